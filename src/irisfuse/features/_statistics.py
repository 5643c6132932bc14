"""Thirteen statistics of a whole image's texture."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import entr

from irisfuse.core import Extractor, Sample

from ._cooccurrence import glcm, glcm_statistic
from ._region import Region

# scikit-image, and so glcm_statistic, names three of these otherwise than the textbook.
_OF_PAIRS = {
    "contrast": "contrast",
    "correlation": "correlation",
    "energy": "ASM",
    "homogeneity": "inverse_difference",
    "inverse_difference_moment": "homogeneity",
}
_OF_PIXELS = ("mean", "deviation", "variance", "rms", "smoothness", "skewness", "kurtosis", "entropy")


class TextureStatistics(Extractor):
    """Thirteen statistics of the usable pixels, as in *Digital Image Processing*.

    Five are of the co-occurrence matrix ``p``, averaged over four angles: contrast, correlation,
    energy ``sum(p**2)``, homogeneity ``sum(p / (1 + |i - j|))`` and the inverse difference moment
    ``sum(p / (1 + (i - j)**2))``. Eight are of the brightness, from 0 to 1: mean, deviation, variance,
    RMS, smoothness ``1 - 1 / (1 + variance)``, skewness, kurtosis (3 for a normal; 0 for a flat image)
    and the histogram's entropy in bits.

    Parameters
    ----------
    levels, distance
        As for :func:`glcm`.

    Examples
    --------
    >>> stripes = np.tile([0, 255], (8, 4))
    >>> table = TextureStatistics().set_output(transform="pandas").transform([stripes])
    >>> table[["mean", "variance", "entropy"]].to_numpy().tolist()
    [[0.5, 0.25, 1.0]]
    """

    def __init__(self, *, levels: int = 8, distance: int = 1) -> None:
        self.levels = levels
        self.distance = distance

    def extract(self, sample: Sample) -> NDArray[np.float32]:
        """Give one sample's statistics, in the order of :meth:`get_feature_names_out`."""
        image, mask, wrap = Region.of(sample)
        matrices = glcm(image, mask, levels=self.levels, distance=self.distance, wrap=wrap)
        of_pairs = [glcm_statistic(matrices, name).mean() for name in _OF_PAIRS.values()]

        shares, brightness = np.bincount(image[mask], minlength=256) / mask.sum(), np.arange(256) / 255
        mean = shares @ brightness
        variance, third, fourth = (shares @ (brightness - mean) ** power for power in (2, 3, 4))
        deviation = np.sqrt(variance)
        spread = [deviation, variance, np.hypot(mean, deviation), variance / (1 + variance)]
        shape = [third / deviation**3, fourth / variance**2] if variance else [0, 0]
        return np.array([*of_pairs, mean, *spread, *shape, entr(shares).sum() / np.log(2)], np.float32)

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        """Name the thirteen statistics."""
        return np.array([*_OF_PAIRS, *_OF_PIXELS], object)

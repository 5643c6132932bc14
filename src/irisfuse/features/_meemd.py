"""Moments of the empirical modes of an iris's rings."""

from typing import Literal

import numpy as np
from numpy.typing import NDArray

from irisfuse.core import Extractor, Sample, check_count, check_shape
from irisfuse.emd import meemd
from irisfuse.preprocessing import resize_image

from ._pooling import Grid, pool_means
from ._region import Region

_FLAT = 1e-4  # A variance, in grey levels squared, below which a mode has no shape to speak of.


class MEEMD(Extractor):
    """The mean, variance, skewness and kurtosis of each empirical mode, in each cell of a grid.

    Each row of the grid is averaged into one signal, which on a strip is a ring of the iris, and the
    signals are decomposed by :func:`irisfuse.emd.meemd`. After *A Hybrid Multi-Domain Feature Fusion
    Model Integrating MEEMD and Dual CNN for Iris Recognition*.

    Parameters
    ----------
    grid : (int, int)
        The number of signals, and of stretches along each in which moments are taken.
    n_imfs, n_trials, n_sifts, noise, method, n_directions
        As in :func:`irisfuse.emd.meemd`.
    random_state : int or None
        Seeds the noise, which is the same for every image. ``None`` means 0.

    Examples
    --------
    >>> MEEMD(grid=(8, 1)).transform([np.zeros((64, 512))]).shape
    (1, 160)
    """

    def __init__(
        self,
        *,
        grid: Grid = (8, 16),
        n_imfs: int = 5,
        n_trials: int = 20,
        n_sifts: int | None = 10,
        noise: float = 0.2,
        method: Literal["channels", "projections"] = "channels",
        n_directions: int = 64,
        random_state: int | None = 0,
    ) -> None:
        self.grid = grid
        self.n_imfs = n_imfs
        self.n_trials = n_trials
        self.n_sifts = n_sifts
        self.noise = noise
        self.method = method
        self.n_directions = n_directions
        self.random_state = random_state

    def extract(self, sample: Sample) -> NDArray[np.float32]:
        """Give one sample's moments, as (rows, columns, modes, 4). The kurtosis is the excess over 3."""
        n_bands, n_stretches = check_shape("grid", self.grid, most=1024)
        region = Region.of(sample)
        shape = (n_bands, region.mask.shape[1])
        modes = meemd(
            resize_image(region.filled().astype(np.float32), shape),
            method=self.method,
            n_directions=self.n_directions,
            n_imfs=self.n_imfs,
            n_trials=self.n_trials,
            n_sifts=self.n_sifts,
            noise=self.noise,
            ends="periodic" if region.wraps else "mirror",
            random_state=check_count("random_state", self.random_state or 0, least=0, most=2**64),
            n_jobs=1,
        )[:, :-1].transpose(0, 2, 1)

        powers = np.cumprod(np.broadcast_to(modes[..., None], (*modes.shape, 4)), axis=-1)
        usable = resize_image(region.mask.astype(np.float32), shape)
        pooled = pool_means(powers.reshape(*shape, -1), usable, (n_bands, n_stretches))
        return _central_moments(pooled.reshape(n_bands, n_stretches, -1, 4)).astype(np.float32)


def _central_moments(raw: np.ndarray) -> np.ndarray:
    """Turn the means of the first four powers, on the last axis, into the four moments."""
    mean, second, third, fourth = np.moveaxis(raw, -1, 0)
    variance = np.maximum(second - mean**2, 0)
    shaped, spread = variance > _FLAT, np.maximum(variance, _FLAT)
    skewness = (third - 3 * mean * second + 2 * mean**3) / spread**1.5
    kurtosis = (fourth - 4 * mean * third + 6 * mean**2 * second - 3 * mean**4) / spread**2 - 3
    return np.stack([mean, variance, skewness * shaped, kurtosis * shaped], axis=-1)

"""The modified multi-texton histogram."""

from typing import Any, Literal

import cv2
import numpy as np
from numpy.typing import NDArray

from irisfuse.core import Extractor, Sample, check_choice, check_count

from ._pooling import Grid, pool_histograms
from ._region import Region

_WINDOW = (3, 3)
_AREA = 9
_REACH = 2  # One pixel for Sobel's kernel, and one for the window.


class MMTH(Extractor):
    """Histograms of the 3 x 3 windows whose centre is typical of them: by grey level, and by orientation.

    A window counts if its centre lies within its mean plus or minus its spread, and is binned by
    that mean. Counts are shares of all usable windows. This is the modified multi-texton histogram
    of *A Dimensionality Reduced Iris Recognition System with Aid of AI Techniques*.

    Parameters
    ----------
    n_levels : int
        Bins of grey.
    n_orientations : int
        Bins of the Sobel gradient's direction, over half a turn.
    spread : {"deviation", "variance"}
        The paper writes the variance, by which nearly every window of a contrasty image counts.
    grid : (int, int)
        Rows and columns of cells, each with its own histograms.

    Examples
    --------
    >>> histograms = MMTH().transform([np.full((16, 16), 90)])[0]
    >>> histograms.shape, np.flatnonzero(histograms).tolist()
    ((274,), [90, 256])
    """

    def __init__(
        self,
        n_levels: int = 256,
        n_orientations: int = 18,
        *,
        spread: Literal["deviation", "variance"] = "deviation",
        grid: Grid = (1, 1),
    ) -> None:
        self.n_levels = n_levels
        self.n_orientations = n_orientations
        self.spread = spread
        self.grid = grid

    def extract(self, sample: Sample) -> NDArray[np.float32]:
        """Give one sample's histograms, as (rows, columns, levels and then orientations)."""
        n_levels = check_count("n_levels", self.n_levels, most=256)
        n_orientations = check_count("n_orientations", self.n_orientations, most=180)
        region = Region.of(sample)
        gray, clear = region.padded(_REACH), region.clear(_REACH)
        across, down = (slope.astype(np.float32) for slope in cv2.spatialGradient(gray))
        # The small offset keeps the axes and diagonals, which are common, from falling between two bins.
        turns = np.arctan2(down, across) / np.pi + 1e-6
        orientations = (np.floor(turns * n_orientations) % n_orientations).astype(np.uint8)
        histograms = []
        for image, span, n_bins in ((gray, 256, n_levels), (orientations, n_orientations, n_orientations)):
            means, is_typical = self._windows(image)
            histograms.append(pool_histograms(means * n_bins // span, n_bins, clear, self.grid, is_typical))
        return np.dstack(histograms)

    def _windows(self, padded: NDArray[np.uint8]) -> tuple[NDArray[np.int32], NDArray[Any]]:
        """Give each window's rounded mean, and 1 where its centre is typical. Sums keep this exact."""
        inner = np.s_[_REACH:-_REACH, _REACH:-_REACH]
        levels = padded.astype(np.float32)
        sums, squares = (
            cv2.boxFilter(plane, -1, _WINDOW, normalize=False)[inner] for plane in (levels, levels**2)
        )
        gaps, variances = np.abs(_AREA * levels[inner] - sums), _AREA * squares - sums**2
        by_variance = check_choice("spread", self.spread, ("deviation", "variance")) == "variance"
        is_typical = gaps * (_AREA if by_variance else gaps) <= variances
        return np.rint(sums / _AREA).astype(np.int32), is_typical.astype(np.float32)

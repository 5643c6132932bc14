"""Histograms of oriented gradients."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from irisfuse.core import Extractor, Sample, check_count, check_shape

from ._pooling import Grid, pool_histograms
from ._region import Region

_CLIP = 0.2


class HOG(Extractor):
    """Histograms of gradient directions on a grid, normalised in overlapping blocks of cells.

    A pixel counts only if its neighbours are usable. After *Histograms of oriented gradients for
    human detection*, with its L2-Hys normalisation.

    Parameters
    ----------
    n_orientations : int
        Bins over half a turn.
    grid : (int, int)
        Rows and columns of cells. The default cuts a 64 x 512 strip into squares of 16 pixels.
    block : (int, int)
        Rows and columns of cells that are normalised together; the whole grid at most.

    Examples
    --------
    >>> HOG(grid=(4, 32), block=(1, 1)).transform([np.zeros((64, 512))]).shape
    (1, 1152)
    """

    def __init__(self, n_orientations: int = 9, *, grid: Grid = (4, 32), block: Grid = (2, 2)) -> None:
        self.n_orientations = n_orientations
        self.grid = grid
        self.block = block

    def extract(self, sample: Sample) -> NDArray[np.float32]:
        """Give one sample's histograms, as (rows of blocks, columns of blocks, cells x orientations)."""
        n_bins = check_count("n_orientations", self.n_orientations, most=180)
        region = Region.of(sample)
        padded = region.padded(1).astype(np.float32)
        down, across = padded[2:, 1:-1] - padded[:-2, 1:-1], padded[1:-1, 2:] - padded[1:-1, :-2]
        # The nudge keeps gradients that lie exactly on a bin's edge from falling to either side by rounding.
        turns = np.arctan2(down, across) / np.float32(np.pi) + np.float32(1 + 1e-6)
        bins = ((turns - np.floor(turns)) * n_bins).astype(np.uint16)
        cells = pool_histograms(bins, n_bins, region.clear(1), self.grid, np.sqrt(down**2 + across**2))

        block = np.minimum(check_shape("block", self.block), cells.shape[:2])
        windows = sliding_window_view(cells, (*block, n_bins))
        return _unit(np.minimum(_unit(windows.reshape(*windows.shape[:2], -1)), _CLIP))


def _unit(vectors: NDArray[np.float32]) -> NDArray[np.float32]:
    return vectors / np.sqrt(np.sum(vectors**2, axis=-1, keepdims=True) + 1e-10)

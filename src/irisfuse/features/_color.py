"""The colour of an iris."""

import cv2
import numpy as np
from numpy.typing import NDArray

from irisfuse.core import Extractor, Sample

from ._pooling import Grid, pool_means
from ._region import Region


class Color(Extractor):
    """The mean and the deviation of CIELAB's lightness and two chromas, in each cell of a grid.

    A grey image has no chroma, so only its lightness tells anything. Colour changes with the light and
    the camera's white balance: fuse it with texture, and test it across sessions.

    Parameters
    ----------
    grid : (int, int)
        Rows and columns of cells.

    Examples
    --------
    >>> Color(grid=(1, 1)).transform([np.full((8, 8, 3), (255, 0, 0), np.uint8)]).round()
    array([[53., 80., 67.,  0.,  0.,  0.]], dtype=float32)
    """

    def __init__(self, grid: Grid = (4, 8)) -> None:
        self.grid = grid

    def extract(self, sample: Sample) -> NDArray[np.float32]:
        """Give one sample's three means and three deviations, as (rows, columns, 6)."""
        region = Region.of(sample, color=True)
        rgb = region.image if region.image.ndim == 3 else np.dstack([region.image] * 3)
        lab = cv2.cvtColor(rgb / np.float32(255), cv2.COLOR_RGB2Lab).astype(np.float64)
        means, squares = np.split(pool_means(np.dstack([lab, lab**2]), region.mask, self.grid), 2, axis=2)
        return np.dstack([means, np.sqrt(np.maximum(squares - means**2, 0))]).astype(np.float32)

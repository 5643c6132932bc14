"""Centre-symmetric local binary patterns."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from irisfuse.core import Extractor, Sample, check_count, check_positive, check_share, kernel
from irisfuse.exceptions import InputError

from ._lbp import UNIT_WEIGHT, circle_taps
from ._maps import MapEncoder
from ._pooling import Grid, pool_histograms
from ._region import Region


class CSLBP(Extractor):
    """Histograms of centre-symmetric local binary patterns, one for each cell of a grid.

    Bit ``i`` of a pixel's code is set if its neighbour ``i``, counted anticlockwise from three o'clock,
    is brighter than the opposite one. A pixel counts only if its whole neighbourhood is usable.
    After *Description of interest regions with local binary patterns*.

    Parameters
    ----------
    n_points : int
        Neighbours on the circle round each pixel; an even number. There are ``2 ** (n_points / 2)`` codes.
    radius : float
        The circle's radius in pixels.
    threshold : float
        The difference that a bit needs, with white as 1.
    grid : (int, int)
        Rows and columns of cells.

    Examples
    --------
    >>> CSLBP(grid=(1, 1)).transform([np.zeros((64, 512))]).shape
    (1, 16)
    """

    def __init__(
        self, n_points: int = 8, radius: float = 2.0, *, threshold: float = 0.01, grid: Grid = (8, 16)
    ) -> None:
        self.n_points = n_points
        self.radius = radius
        self.threshold = threshold
        self.grid = grid

    def extract(self, sample: Sample) -> NDArray[np.float32]:
        """Give one sample's histograms, as (rows, columns, codes)."""
        region = Region.of(sample)
        codes = _codes(region, self.n_points, self.radius, self.threshold)
        clear = region.clear(math.ceil(self.radius))
        return pool_histograms(codes, 2 ** (self.n_points // 2), clear, self.grid)


class CSLBPMap(MapEncoder):
    """Each pixel's centre-symmetric code, from 0 to 15 by default, as a :class:`FeatureMap`.

    Parameters
    ----------
    n_points, radius, threshold
        As for :class:`CSLBP`.
    shape : (int, int)
        The map's rows and columns. An image is first resized to them.

    Examples
    --------
    >>> ramp = np.tile(np.arange(0, 250, 50), (5, 1))
    >>> float(CSLBPMap(shape=(5, 5)).transform([ramp])[0].values[0, 2, 2])
    3.0
    """

    def __init__(
        self,
        n_points: int = 8,
        radius: float = 1.0,
        *,
        threshold: float = 0.01,
        shape: tuple[int, int] = (32, 256),
    ) -> None:
        self.n_points = n_points
        self.radius = radius
        self.threshold = threshold
        self.shape = shape

    def _describe(self, region: Region) -> NDArray[Any]:
        return _codes(region, self.n_points, self.radius, self.threshold)


def _codes(region: Region, n_points: int, radius: float, threshold: float) -> NDArray[np.uint8]:
    if check_count("n_points", n_points, least=2, most=16) % 2:
        raise InputError(f"n_points must be even, so that each has an opposite, not {n_points}.")
    reach = math.ceil(check_positive("radius", radius, most=64))
    least = 255 * check_share("threshold", threshold)
    offsets, weights = circle_taps(n_points, radius)
    codes, half = np.zeros(region.mask.shape, np.uint8), n_points // 2
    _compare_opposites(
        region.padded(reach), reach, offsets[:half], weights[:half], int(least * UNIT_WEIGHT), codes
    )
    return codes


@kernel
def _compare_opposites(
    padded: np.ndarray, reach: int, offsets: np.ndarray, weights: np.ndarray, least: int, codes: np.ndarray
) -> None:
    height, width = codes.shape
    lead = np.empty(width, np.int32)
    for y in range(height):
        for p in range(len(weights)):
            lead[:] = 0
            for tap in range(4):
                down, across, weight = offsets[p, tap, 0], offsets[p, tap, 1], weights[p, tap]
                near = padded[y + reach + down, reach + across :]
                far = padded[y + reach - down, reach - across :]
                for x in range(width):
                    lead[x] += weight * (np.int32(near[x]) - np.int32(far[x]))
            for x in range(width):
                codes[y, x] |= (lead[x] > least) << p

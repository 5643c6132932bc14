"""Local binary patterns."""

import math
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from irisfuse.core import Extractor, Sample, check_count, check_positive, full_turn, kernel

from ._pooling import Grid, pool_histograms
from ._region import Region

UNIT_WEIGHT = 2**22  # Whole-number weights make a flat patch tie exactly, and 255 of these fit 32 bits.


class LBP(Extractor):
    """Histograms of uniform local binary patterns, one for each cell of a grid.

    A pixel counts only if its whole neighbourhood is usable. After *Multiresolution gray-scale and
    rotation invariant texture classification with local binary patterns*.

    Parameters
    ----------
    n_points : int
        Neighbours on the circle round each pixel.
    radius : float
        The circle's radius in pixels.
    grid : (int, int)
        Rows and columns of cells.
    rotation_invariant : bool
        Whether turned copies of a pattern share a bin. A histogram then has ``n_points + 2`` bins,
        and otherwise ``n_points * (n_points - 1) + 3``.

    Examples
    --------
    >>> LBP(grid=(2, 8)).transform([np.zeros((64, 512))]).shape
    (1, 160)
    """

    def __init__(
        self, n_points: int = 8, radius: float = 3.0, *, grid: Grid = (8, 16), rotation_invariant: bool = True
    ) -> None:
        self.n_points = n_points
        self.radius = radius
        self.grid = grid
        self.rotation_invariant = rotation_invariant

    def extract(self, sample: Sample) -> NDArray[np.float32]:
        """Give one sample's histograms, as (rows, columns, bins)."""
        n_points = check_count("n_points", self.n_points, least=2, most=64)
        radius = check_positive("radius", self.radius, most=64)
        region, reach = Region.of(sample), math.ceil(radius)
        codes = np.empty(region.mask.shape, np.uint16)
        offsets, weights = circle_taps(n_points, radius)
        _label(region.padded(reach), reach, offsets, weights, bool(self.rotation_invariant), codes)
        n_bins = n_points + 2 if self.rotation_invariant else n_points * (n_points - 1) + 3
        return pool_histograms(codes, n_bins, region.clear(reach), self.grid)


@lru_cache(maxsize=32)
def circle_taps(n_points: int, radius: float) -> tuple[NDArray[np.intp], NDArray[np.int32]]:
    """Bilinear taps for points that go anticlockwise from three o'clock.

    Returns (row, column) offsets of shape (n_points, 4, 2), and their weights, of shape (n_points, 4).
    """
    angles = full_turn(n_points)
    points = np.round(radius * np.column_stack([-np.sin(angles), np.cos(angles)]), 5)[:, None]
    outward = np.array([[0, 0], [0, 1], [1, 0], [1, 1]], bool)
    # Measured from the centre outwards, so that mirrored points get the very same weights.
    excess = np.abs(points) % 1
    offsets = np.sign(points) * np.where(outward, np.ceil(np.abs(points)), np.floor(np.abs(points)))
    weights = np.where(outward, excess, 1 - excess).prod(axis=2)
    return offsets.astype(np.intp), np.rint(weights * UNIT_WEIGHT).astype(np.int32)


@kernel
def _label(
    padded: np.ndarray,
    reach: int,
    offsets: np.ndarray,
    weights: np.ndarray,
    invariant: bool,
    codes: np.ndarray,
) -> None:
    """Number each pixel's pattern by the length, and if need be the start, of its one run of set bits."""
    height, width = codes.shape
    n = len(weights)
    bits = np.empty((n, width), np.uint8)
    ones, runs, start = np.empty(width, np.uint8), np.empty(width, np.uint8), np.empty(width, np.uint8)
    for y in range(height):
        centre = padded[y + reach, reach:]
        for p in range(n):
            a = padded[y + reach + offsets[p, 0, 0], reach + offsets[p, 0, 1] :]
            b = padded[y + reach + offsets[p, 1, 0], reach + offsets[p, 1, 1] :]
            c = padded[y + reach + offsets[p, 2, 0], reach + offsets[p, 2, 1] :]
            d = padded[y + reach + offsets[p, 3, 0], reach + offsets[p, 3, 1] :]
            wa, wb, wc, wd = weights[p, 0], weights[p, 1], weights[p, 2], weights[p, 3]
            whole, bit = wa + wb + wc + wd, bits[p]
            for x in range(width):
                bit[x] = np.int32(wa * a[x] + wb * b[x] + wc * c[x] + wd * d[x] - whole * centre[x]) >= 0
        for x in range(width):
            ones[x] = runs[x] = start[x] = 0
        for p in range(n):
            bit, previous = bits[p], bits[p - 1]
            for x in range(width):
                begins = bit[x] > previous[x]
                ones[x] += bit[x]
                runs[x] += begins
                start[x] += begins * p
        for x in range(width):
            if invariant:
                codes[y, x] = ones[x] if runs[x] <= 1 else n + 1
            else:
                code = max((np.int32(ones[x]) - 1) * n + 1 + start[x], 0)
                codes[y, x] = code if runs[x] <= 1 else n * (n - 1) + 2

"""Averaging the usable pixels in each cell of a grid.

A cell with no usable pixel takes the whole image's average. A zero there would describe the eyelid.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from irisfuse.core import check_shape, kernel

Grid = tuple[int, int]


def pool_means(maps: NDArray[Any], weights: NDArray[Any], grid: Grid) -> NDArray[Any]:
    """Average maps of shape (height, width, depth) into (rows, columns, depth).

    ``weights`` is a mask, or each pixel's usable share. A pixel on the border of cells is shared out by area.
    """
    rows, columns = check_shape("grid", grid, most=1024)
    height, width, depth = maps.shape
    dtype = np.promote_types(maps.dtype, np.float32)
    down, across = _overlaps(rows, height).astype(dtype), _overlaps(columns, width).astype(dtype)
    weights = weights.astype(dtype)
    # A dense product this large would wake BLAS's threads, which then spin on the cores that images share.
    bands = csr_array(down) @ (maps * weights[..., None]).reshape(height, -1)
    return _divide(across @ bands.reshape(rows, width, depth), down @ weights @ across.T)


def pool_histograms(
    bins: NDArray[Any], n_bins: int, mask: NDArray[np.bool_], grid: Grid, votes: NDArray[Any] | None = None
) -> NDArray[np.float32]:
    """Give each bin's share of the usable pixels, as (rows, columns, n_bins).

    ``bins`` holds whole numbers below ``n_bins``, with the mask's shape. Each pixel casts its
    ``votes``, or one, in the cell that holds its centre.
    """
    rows, columns = check_shape("grid", grid, most=1024)
    if bins.shape != mask.shape or bins.min() < 0 or bins.max() >= n_bins:
        raise ValueError(f"bins must have the mask's shape, and lie in 0..{n_bins - 1}.")
    sums, counts = np.zeros((rows, columns, n_bins)), np.zeros((rows, columns))
    _cast_votes(bins, np.ascontiguousarray(mask), votes, sums, counts)
    return _divide(sums, counts).astype(np.float32)


@kernel
def _cast_votes(
    bins: np.ndarray, mask: np.ndarray, votes: np.ndarray | None, sums: np.ndarray, counts: np.ndarray
) -> None:
    height, width = mask.shape
    rows, columns = counts.shape
    for y in range(height):
        row = (2 * y + 1) * rows // (2 * height)
        start = 0
        for column in range(columns):
            stop = (2 * (column + 1) * width + columns - 1) // (2 * columns)
            count = 0
            for x in range(start, stop):
                if mask[y, x]:
                    sums[row, column, bins[y, x]] += 1.0 if votes is None else votes[y, x]
                    count += 1
            counts[row, column] += count
            start = stop


def _overlaps(n_cells: int, n_pixels: int) -> NDArray[np.float64]:
    """The share of each pixel that lies in each cell, as (n_cells, n_pixels)."""
    edges = np.arange(n_cells + 1) * n_pixels / n_cells
    return np.diff(np.clip(edges[:, None] - np.arange(n_pixels), 0, 1), axis=0)


def _divide(sums: NDArray[Any], weights: NDArray[Any]) -> NDArray[Any]:
    empty = weights == 0
    means = sums / np.where(empty, 1, weights)[..., None]
    means[empty] = sums.sum(axis=(0, 1)) / weights.sum()
    return means

"""Grey-level co-occurrence matrices and their statistics, as plain functions."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from irisfuse.core import check_choice, check_count, kernel
from irisfuse.exceptions import InputError, UnusableImageError

from ._pooling import Grid, pool_histograms

# Statistics that are the mean, over all pairs, of a function of their two levels.
_MEANS: dict[str, Callable[[Any, Any], Any]] = {
    "contrast": lambda i, j: (i - j) ** 2,
    "dissimilarity": lambda i, j: abs(i - j),
    "homogeneity": lambda i, j: 1 / (1 + (i - j) ** 2),
    "inverse_difference": lambda i, j: 1 / (1 + abs(i - j)),
    "mean": lambda i, j: i,
}
_STATISTICS = (*_MEANS, "variance", "std", "correlation", "ASM", "energy", "entropy")
_FLAT = 1e-9  # A variance below this is rounding error.


def glcm(
    image: NDArray[np.uint8],
    mask: NDArray[np.bool_] | None = None,
    *,
    levels: int = 8,
    distance: int = 1,
    grid: Grid = (1, 1),
    wrap: bool = False,
) -> NDArray[np.float64]:
    """Count the pairs of usable pixels by their grey levels, at 0, 45, 90 and 135 degrees.

    Parameters
    ----------
    image : ndarray of uint8, shape (height, width)
    mask : ndarray of bool, optional
    levels : int
        Equal bins over 0 to 255.
    distance : int
        Pixels between the two of a pair, rounded on the diagonals.
    grid : (int, int)
        Rows and columns of cells. A pair belongs to the cell of its first pixel.
    wrap : bool
        Whether the columns wrap round, as a strip's do.

    Returns
    -------
    ndarray of shape (rows, columns, 4, levels, levels)
        Symmetric matrices that each sum to 1.

    Examples
    --------
    >>> glcm(np.array([[0, 255], [0, 255]], np.uint8), levels=2)[0, 0, 0]
    array([[0. , 0.5],
           [0.5, 0. ]])
    """
    shares = [
        pool_histograms(first * levels + second, levels**2, usable, grid)
        for first, second, usable, _ in _pairs(image, mask, levels, distance, wrap)
    ]
    matrices = np.stack(shares, axis=2, dtype=float).reshape(*shares[0].shape[:2], -1, levels, levels)
    return (matrices + matrices.swapaxes(-1, -2)) / 2


def glcm_statistic(matrices: NDArray[Any], name: str = "contrast") -> NDArray[np.float64]:
    """Reduce symmetric matrices of shape (..., levels, levels), each of which sums to 1, to (...).

    Parameters
    ----------
    matrices : ndarray
    name : str
        ``"contrast"``, ``"dissimilarity"``, ``"homogeneity"`` (the inverse difference moment),
        ``"mean"``, ``"variance"``, ``"std"``, ``"correlation"``, ``"ASM"``, ``"energy"`` (its square root)
        or ``"entropy"``, all as in scikit-image; or ``"inverse_difference"``, the mean of
        ``1 / (1 + |i - j|)``.

    Examples
    --------
    >>> float(glcm_statistic(np.array([[0, 0.5], [0.5, 0]]), "correlation"))
    -1.0
    """

    def total(weights: NDArray[Any], bend: Callable[[Any], Any]) -> tuple[Any, Any]:
        return np.tensordot(bend(matrices), weights), matrices.sum(axis=(-2, -1))

    return _statistic(name, matrices.shape[-1], total)


def sliding_glcm(
    image: NDArray[np.uint8],
    mask: NDArray[np.bool_] | None = None,
    statistic: str = "contrast",
    *,
    window: int = 7,
    levels: int = 8,
    distance: int = 1,
    wrap: bool = False,
) -> NDArray[np.float64]:
    """Give a statistic of the co-occurrence matrix in the window round each pixel, at four angles.

    A pair counts if both its pixels are usable and inside the window. A window with none gives NaN.
    ``window`` is the side, an odd number. The other parameters are those of :func:`glcm`, and the
    statistics those of :func:`glcm_statistic`.

    Returns
    -------
    ndarray of shape (4, height, width)

    Examples
    --------
    >>> stripes = np.tile(np.array([0, 255], np.uint8), (8, 4))
    >>> sliding_glcm(stripes, levels=2)[:, 4, 4]
    array([1., 1., 0., 1.])
    """
    angles = list(_pairs(image, mask, levels, distance, wrap))
    if check_count("window", window, least=distance + 1, most=255) % 2 == 0:
        raise InputError(f"window must be odd, so that it has a centre, not {window}.")
    counts = np.arange(2.0 * window**2 + 1)

    def total(weights: NDArray[Any], bend: Callable[[Any], Any]) -> tuple[Any, Any]:
        sums, sizes = np.empty((2, len(angles), *image.shape))
        for index, pairs in enumerate(angles):
            _slide(*pairs, window // 2, wrap, weights, np.diff(bend(counts)), sums[index], sizes[index])
        return sums, np.where(sizes > 0, sizes, np.nan)

    return _statistic(statistic, levels, total)


def _statistic(name: str, levels: int, total: Callable[..., tuple[Any, Any]]) -> NDArray[np.float64]:
    """``total(weights, bend)`` gives the sum of ``weights * bend(counts)``, and that of the counts."""
    i, j = np.indices((levels, levels), float)

    def mean(weights: NDArray[Any]) -> Any:
        return np.divide(*total(weights, lambda counts: counts))

    if check_choice("statistic", name, _STATISTICS) in _MEANS:
        return mean(_MEANS[name](i, j))
    if name == "entropy":
        sums, sizes = total(np.ones_like(i), lambda counts: counts * np.log(np.maximum(counts, 1e-30)))
        return np.log(sizes) - sums / sizes
    if name in ("ASM", "energy"):
        sums, sizes = total(np.ones_like(i), np.square)
        return sums / sizes**2 if name == "ASM" else np.sqrt(sums) / sizes
    variance = np.maximum(mean(i * i) - mean(i) ** 2, 0)
    if name == "correlation":
        return 1 - np.where(variance < _FLAT, 0, mean((i - j) ** 2)) / np.maximum(2 * variance, _FLAT)
    return variance if name == "variance" else np.sqrt(variance)


def _pairs(
    image: NDArray[np.uint8], mask: NDArray[np.bool_] | None, levels: int, distance: int, wrap: bool
) -> Iterator[tuple[NDArray[Any], NDArray[Any], NDArray[np.bool_], Sequence[int]]]:
    """Yield for each angle every pixel's level, its partner's, whether both are usable, and the step."""
    if image.dtype != np.uint8 or image.ndim != 2 or (mask is not None and mask.shape != image.shape):
        raise InputError("A GLCM takes a grey image of uint8, and optionally a mask of the same shape.")
    first = (image.astype(np.uint16) * check_count("levels", levels, least=2, most=256)) >> 8
    mask = np.ones(image.shape, bool) if mask is None else np.asarray(mask, bool)
    straight = check_count("distance", distance, most=64)
    slant, (height, width) = round(straight * 0.5**0.5), image.shape
    for down, across in ((0, straight), (slant, slant), (straight, 0), (slant, -slant)):
        second, seen = (np.roll(plane, (-down, -across), (0, 1)) for plane in (first, mask))
        seen[max(height - down, 0) :] = False
        if not wrap:
            seen[:, max(width - across, 0) :] = seen[:, : max(-across, 0)] = False
        if not (usable := mask & seen).any():
            raise UnusableImageError(f"no usable patch is {distance + 1} pixels across")
        yield first, second, usable, (down, across)


@kernel
def _slide(
    first: np.ndarray,
    second: np.ndarray,
    usable: np.ndarray,
    step: tuple[int, int],
    reach: int,
    wrap: bool,
    weights: np.ndarray,
    rises: np.ndarray,
    sums: np.ndarray,
    sizes: np.ndarray,
) -> None:
    """Move one matrix along each row, a column of pairs in and a column out, keeping its total."""
    height, width = first.shape
    down, across = step
    behind, ahead = reach - max(-across, 0), reach - max(across, 0)
    counts = np.empty(weights.shape, np.int32)
    for y in range(height):
        counts[:] = 0
        total, size = 0.0, 0
        for x in range(-behind - ahead, width):
            for column, change in ((x - behind - 1, -1), (x + ahead, 1)):
                if column < -behind or not (wrap or 0 <= column < width):
                    continue
                column %= width
                for row in range(max(y - reach, 0), min(y + reach - down + 1, height)):
                    if usable[row, column]:
                        a, b = first[row, column], second[row, column]
                        total += change * weights[a, b] * rises[counts[a, b] + min(change, 0)]
                        counts[a, b] += change
                        total += change * weights[b, a] * rises[counts[b, a] + min(change, 0)]
                        counts[b, a] += change
                        size += 2 * change
            if x >= 0:
                sums[y, x], sizes[y, x] = total, size

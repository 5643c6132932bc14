"""The unbalanced Haar transform, whose wavelets change sign where the signal does."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from irisfuse.core import kernel
from irisfuse.exceptions import InputError

_DEVIATIONS_PER_MAD = 1.4826


@dataclass(frozen=True, eq=False)
class HaarExpansion:
    """Signals as a mean plus orthonormal wavelets, each parent before its children.

    A wavelet is positive from its start to its break, and negative from there to its end.

    Attributes
    ----------
    means : ndarray of shape (...)
    coefficients : ndarray of shape (..., n - 1)
    supports : ndarray of int, shape (..., n - 1, 3)
        Each wavelet's first sample, last positive sample and last sample, counted from 0.
    """

    means: NDArray[np.float64]
    coefficients: NDArray[np.float64]
    supports: NDArray[np.intp]

    def thresholded(self, limits: ArrayLike) -> "HaarExpansion":
        """Zero the coefficients no larger than a limit: one for all signals, or one for each."""
        return replace(self, coefficients=hard_threshold(self.coefficients, limits))

    def inverse(self) -> NDArray[np.float64]:
        """Give the signals, of shape (..., n)."""
        *batch, count = self.coefficients.shape
        if self.supports.shape != (*batch, count, 3):
            raise InputError(f"The supports must have the shape {(*batch, count, 3)}, like the coefficients.")
        rows = math.prod(batch)
        details = _synthesize(self.coefficients.reshape(rows, count), self.supports.reshape(rows, count, 3))
        return np.asarray(details.reshape(*batch, count + 1) + np.asarray(self.means)[..., None])


def unbalanced_haar(signals: ArrayLike, balance: float = 0.8) -> HaarExpansion:
    """Split each signal where its two sides differ most, and then each side, down to single samples.

    Parameters
    ----------
    signals : array of shape (..., n)
    balance : float
        The largest share of a stretch that one side may take, from 0.5 to 1. With 0.5 this is Haar's
        own transform. The time is n log n, but can near n squared as the balance nears 1.

    References
    ----------
    Fryzlewicz, "Unbalanced Haar technique for nonparametric function estimation".

    Examples
    --------
    >>> step = np.repeat([5.0, 1.0], [3, 7])
    >>> expansion = unbalanced_haar(step)
    >>> expansion.supports[0].tolist(), int(np.count_nonzero(expansion.coefficients.round(9)))
    ([0, 2, 9], 1)
    >>> expansion.thresholded(1).inverse().round(9).tolist() == step.tolist()
    True
    """
    signals = _as_signals(signals)
    if not 0.5 <= balance <= 1:
        raise InputError(f"balance is the larger side's share, from 0.5 to 1, not {balance!r}.")
    *batch, length = signals.shape
    means = signals.mean(axis=-1)
    coefficients, supports = _analyze((signals - means[..., None]).reshape(-1, length), float(balance))
    return HaarExpansion(
        means, coefficients.reshape(*batch, length - 1), supports.reshape(*batch, length - 1, 3)
    )


def universal_threshold(signals: ArrayLike) -> NDArray[np.float64]:
    """Give, for each signal of shape (..., n), the size that its noise's coefficients seldom reach.

    It is ``sigma * sqrt(2 ln n)``, with sigma from the median absolute deviation of the differences.

    Examples
    --------
    >>> float(universal_threshold(np.repeat([5.0, 1.0], [3, 7])))
    0.0
    """
    signals = _as_signals(signals)
    steps = np.diff(signals) / np.sqrt(2)
    deviations = np.abs(steps - np.median(steps, axis=-1, keepdims=True))
    sigmas = _DEVIATIONS_PER_MAD * np.median(deviations, axis=-1)
    return np.asarray(sigmas * np.sqrt(2 * np.log(signals.shape[-1])))


def hard_threshold(coefficients: NDArray[Any], limits: ArrayLike) -> NDArray[Any]:
    """Zero the coefficients of each row that are no larger than its limit."""
    return np.where(np.abs(coefficients) > np.asarray(limits)[..., None], coefficients, 0)


def _as_signals(signals: ArrayLike) -> NDArray[np.float64]:
    array = np.asarray(signals, np.float64)
    if not array.ndim or array.shape[-1] < 2 or not np.isfinite(array).all():
        raise InputError(f"A signal needs two or more samples, all finite; the shape is {array.shape}.")
    return array


@kernel
def _analyze(signals: np.ndarray, balance: float) -> tuple[np.ndarray, np.ndarray]:
    count, length = signals.shape
    coefficients, supports = np.empty((count, length - 1)), np.empty((count, length - 1, 3), np.intp)
    sums = np.zeros(length + 1)
    for row in range(count):
        sums[1:] = np.cumsum(signals[row])
        queue, queued = supports[row], 1
        queue[0, 0], queue[0, 2] = 0, length - 1
        for index in range(length - 1):
            start, end = queue[index, 0], queue[index, 2]
            cut, coefficients[row, index] = _best_break(sums, start, end, balance)
            queue[index, 1] = cut
            for first, last in ((start, cut), (cut + 1, end)):
                if last > first:
                    queue[queued, 0], queue[queued, 2] = first, last
                    queued += 1
    return coefficients, supports


@kernel
def _best_break(sums: np.ndarray, start: int, end: int, balance: float) -> tuple[int, float]:
    size = end - start + 1
    shortest = min(max(size - int(balance * size + 1e-9), 1), size // 2)
    mean = (sums[end + 1] - sums[start]) / size
    # Ties stay in the middle, which keeps a flat stretch's tree shallow.
    best, best_lead, best_energy = size // 2, 0.0, 0.0
    for left in range(shortest, size - shortest + 1):
        lead = sums[start + left] - sums[start] - left * mean
        energy = lead * lead * size / (left * (size - left))
        if energy > best_energy:
            best, best_lead, best_energy = left, lead, energy
    return start + best - 1, math.copysign(math.sqrt(best_energy), best_lead)


@kernel
def _synthesize(coefficients: np.ndarray, supports: np.ndarray) -> np.ndarray:
    signals = np.zeros((len(coefficients), coefficients.shape[1] + 1))
    for row, index in np.ndindex(coefficients.shape):
        start, cut, end = supports[row, index]
        share, weight = 1 / (end - start + 1), coefficients[row, index]
        signals[row, start : cut + 1] += weight * math.sqrt(1 / (cut - start + 1) - share)
        signals[row, cut + 1 : end + 1] -= weight * math.sqrt(1 / (end - cut) - share)
    return signals

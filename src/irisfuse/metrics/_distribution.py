"""Sorted distances, each of which may stand for several comparisons."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from irisfuse.exceptions import InputError

LARGEST = np.finfo(float).max


def as_distances(distances: ArrayLike) -> NDArray[np.floating]:
    """Give an array of floats, and refuse NaN."""
    array = np.asarray(distances)
    array = array if array.dtype.kind == "f" else array.astype(float)
    if np.isnan(array).any():
        raise InputError("The distances contain NaN. Use inf for a pair that could not be compared.")
    return array


class Distribution:
    """The distances of one kind of comparison. With none, every share is NaN."""

    def __init__(self, distances: ArrayLike, weights: ArrayLike | None = None) -> None:
        distances = as_distances(distances).ravel()
        if weights is None:
            distances, self.weights = np.sort(distances), np.ones(len(distances))
        else:
            weights = np.asarray(weights, float).ravel()
            if weights.shape != distances.shape or not (weights >= 0).all():
                raise InputError(
                    f"Give one weight, zero or more, for each of the {len(distances)} distances."
                )
            order = np.argsort(distances, kind="stable")  # Costs next to nothing on sorted input.
            distances, self.weights = distances[order], weights[order]
        self.precision = distances.dtype.type
        self.values = distances.astype(float)
        self._counts = np.concatenate([[0], np.cumsum(self.weights)])
        self.total = float(self._counts[-1]) or math.nan

    def share_within(self, thresholds: ArrayLike) -> Any:
        """Give the share of comparisons that match at each threshold."""
        return (
            self._counts[np.searchsorted(self.values, np.minimum(thresholds, LARGEST), "right")] / self.total
        )

    def highest_threshold(self, share: float) -> float:
        """Give the highest threshold at which no more than this share matches."""
        if not 0 <= share <= 1:
            raise InputError(f"A rate is a fraction in 0..1, such as 1e-4, not {share}.")
        if math.isnan(self.total):
            return math.nan
        allowed = share * self.total * (1 + 1e-12)  # 0.29 * 100 falls just short of 29.
        first_refused = np.searchsorted(self._counts[1:], allowed, "right")
        limit = self.values[first_refused] if first_refused < len(self.values) else np.inf
        # A step finer than the distances' own type would be rounded away when they are compared.
        return float(np.nextafter(self.precision(limit), self.precision(-np.inf)))

    def moments(self) -> tuple[float, float]:
        """Give the mean and the variance of the finite distances."""
        finite = np.isfinite(self.values)
        values, weights = self.values[finite], self.weights[finite]
        if not weights.any():
            return math.nan, math.nan
        mean = np.average(values, weights=weights)
        return float(mean), float(np.average((values - mean) ** 2, weights=weights))

"""What every minimiser shares: the space, the record of the best point, and the result."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from irisfuse.exceptions import InputError

Points = NDArray[Any]
Values = NDArray[np.float64]
Objective = Callable[[Points], ArrayLike]


@dataclass(frozen=True, eq=False)
class Result:
    """What a minimiser found.

    Attributes
    ----------
    point : ndarray of shape (n_dimensions,)
        The best point that was ever scored.
    value : float
        The objective there.
    history : ndarray of shape (n_iterations + 1,)
        The best value at the start and after each iteration. It never rises.
    population : ndarray of shape (n_points, n_dimensions)
        Where the search ended, best first. Pass it as ``start`` to go on, by any method.
    n_evaluations : int
        How many points were scored.
    """

    point: Points
    value: float
    history: Values = field(repr=False)
    population: Points = field(repr=False)
    n_evaluations: int


def as_generator(random_state: Any) -> np.random.Generator:
    """Give a NumPy generator for ``None``, a seed, a generator or a ``RandomState``.

    Examples
    --------
    >>> as_generator(7).random() == as_generator(7).random()
    True
    """
    if isinstance(random_state, np.random.RandomState):
        random_state = random_state.randint(2**31 - 1)
    return np.random.default_rng(random_state)


class Search:
    """One run of a minimiser, over a box of real points."""

    def __init__(self, objective: Objective, bounds: ArrayLike, random_state: Any) -> None:
        limits = np.asarray(bounds, float)
        if limits.shape[1:] != (2,) or not limits.size:
            raise InputError(f"bounds needs a (low, high) for each dimension, not the shape {limits.shape}.")
        self.low, self.high = limits.T.copy()
        if not (np.isfinite(limits).all() and (self.low <= self.high).all()):
            raise InputError("bounds must be finite, with each low at most its high.")
        self.widths = self.high - self.low
        self.random = as_generator(random_state)
        self._objective = objective
        self._best: tuple[Points, float] | None = None
        self._history: list[float] = []
        self._n_evaluations = 0

    def draw(self, count: int) -> Points:
        """Draw points uniformly."""
        return self.low + self.widths * self.random.random((count, len(self.low)))

    def clip(self, points: ArrayLike) -> Points:
        """Move points to the nearest place in the space."""
        return np.asarray(np.clip(points, self.low, self.high))

    def begin(self, start: ArrayLike | None, count: int) -> tuple[Points, Values]:
        """Give the first population with its values: the points of ``start``, and then random ones."""
        given = np.empty((0, len(self.low))) if start is None else np.atleast_2d(np.asarray(start, float))
        if given.shape[1:] != self.low.shape or not np.isfinite(given).all():
            raise InputError(
                f"start needs points of {len(self.low)} finite values; its shape is {given.shape}."
            )
        given = self.clip(given[:count])
        points = np.concatenate([given, self.draw(count - len(given))])
        values = self.score(points)
        self.record()
        return points, values

    def score(self, points: Points) -> Values:
        """Call the objective once for all the points. NaN counts as the worst value."""
        if not len(points):
            return np.empty(0)
        values = np.array(self._objective(points.copy()), float)
        if values.shape != (len(points),):
            raise InputError(
                f"The objective must give one value for each of the {len(points)} rows, not the shape "
                f"{values.shape}. Wrap a function of one point: lambda points: [f(p) for p in points]."
            )
        values[np.isnan(values)] = np.inf
        self._n_evaluations += len(points)
        if self._best is None or values.min() < self._best[1]:
            self._best = points[values.argmin()].copy(), float(values.min())
        return values

    def record(self) -> None:
        """End an iteration."""
        assert self._best is not None
        self._history.append(self._best[1])

    def result(self, points: Points, values: Values) -> Result:
        """End the run, at this population."""
        assert self._best is not None
        population = points[np.argsort(values, kind="stable")]
        return Result(*self._best, np.array(self._history), population, self._n_evaluations)

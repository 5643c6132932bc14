"""An artificial bee colony."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from irisfuse.core import check_count

from ._search import Objective, Points, Result, Search, Values


def bee_colony(
    objective: Objective,
    bounds: ArrayLike,
    *,
    start: ArrayLike | None = None,
    n_sources: int = 20,
    n_cycles: int = 100,
    limit: int = 50,
    random_state: Any = None,
) -> Result:
    """Minimise with an artificial bee colony.

    In each cycle, an employed bee tries a neighbour of each food source, as many onlookers try
    neighbours of sources chosen in proportion to 1 / (1 + value), and scouts replace stalled sources.

    Parameters
    ----------
    objective : callable
        From points of shape (n_points, n_dimensions) to values of shape (n_points,).
    bounds : array of shape (n_dimensions, 2)
        The lowest and highest value of each dimension.
    start : array of shape (n_dimensions,) or (n_points, n_dimensions), optional
        The first sources. The others are random.
    n_sources, n_cycles : int
    limit : int
        A source is abandoned after more than this many tries without gain.
    random_state : int or generator, optional

    References
    ----------
    Karaboga, "An idea based on honey bee swarm for numerical optimization".

    Examples
    --------
    >>> bee_colony(lambda x: (x**2).sum(axis=1), [(-1, 1)] * 5, random_state=0).value < 1e-9
    True
    """
    check_count("limit", limit)
    search = Search(objective, bounds, random_state)
    points, values = search.begin(start, check_count("n_sources", n_sources, least=2))
    failures = np.zeros(n_sources, np.intp)
    for _ in range(check_count("n_cycles", n_cycles, least=0)):
        _visit(search, np.arange(n_sources), points, values, failures)
        onlookers = search.random.choice(n_sources, n_sources, p=_appeal(values))
        _visit(search, onlookers, points, values, failures)
        stalled = np.flatnonzero(failures > limit)
        points[stalled], failures[stalled] = search.draw(len(stalled)), 0
        values[stalled] = search.score(points[stalled])
        search.record()
    return search.result(points, values)


def _appeal(values: Values) -> Values:
    sizes = 1 + np.minimum(np.abs(values), 1e100)
    fitness = np.where(values >= 0, 1 / sizes, sizes)
    return np.asarray(fitness / fitness.sum())


def _visit(
    search: Search, sources: NDArray[np.intp], points: Points, values: Values, failures: NDArray[np.intp]
) -> None:
    """Move one coordinate of each source towards or away from another source, and keep what gains."""
    count, n_dimensions = points.shape
    partners = (sources + search.random.integers(1, count, count)) % count
    axes = search.random.integers(n_dimensions, size=count)
    gaps = points[sources, axes] - points[partners, axes]
    trials = points[sources]
    trials[np.arange(count), axes] += search.random.uniform(-1, 1, count) * gaps
    trials = search.clip(trials)
    # Several onlookers may share a source, so the trials are judged in turn.
    for source, trial, value in zip(sources.tolist(), trials, search.score(trials).tolist(), strict=True):
        if value < values[source]:
            points[source], values[source], failures[source] = trial, value, 0
        else:
            failures[source] += 1

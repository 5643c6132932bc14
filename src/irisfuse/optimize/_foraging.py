"""Bacterial foraging."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from irisfuse.core import check_count, check_positive, check_share

from ._search import Objective, Points, Result, Search, Values


def bacterial_foraging(
    objective: Objective,
    bounds: ArrayLike,
    *,
    start: ArrayLike | None = None,
    n_bacteria: int = 10,
    step: float = 0.1,
    n_tumbles: int = 10,
    swim_length: int = 4,
    n_reproductions: int = 2,
    n_dispersals: int = 2,
    dispersal: float = 0.25,
    random_state: Any = None,
) -> Result:
    """Minimise with bacteria that tumble in a random direction, and swim on while they improve.

    There is no swarming. An iteration of the result's history is one tumble, with its swim.

    Parameters
    ----------
    objective : callable
        From points of shape (n_points, n_dimensions) to values of shape (n_points,).
    bounds : array of shape (n_dimensions, 2)
        The lowest and highest value of each dimension.
    start : array of shape (n_dimensions,) or (n_points, n_dimensions), optional
        Where the first bacteria begin. The others begin at random.
    n_bacteria : int
    step : float
        The length of a move, with each dimension's range taken as 1.
    n_tumbles : int
        The chemotactic steps in a lifetime.
    swim_length : int
        The most moves that follow a tumble.
    n_reproductions : int
        The lifetimes in a round. After each, the healthier half splits and the other half dies.
    n_dispersals : int
        The rounds. Between two, some bacteria are scattered.
    dispersal : float
        The probability that a bacterium is scattered.
    random_state : int or generator, optional

    References
    ----------
    Passino, "Biomimicry of bacterial foraging for distributed optimization and control".

    Examples
    --------
    >>> found = bacterial_foraging(lambda x: ((x - 2) ** 2).sum(axis=1), [(-5, 5)] * 2, random_state=0)
    >>> found.point.round().tolist()
    [2.0, 2.0]
    """
    step, dispersal = check_positive("step", step), check_share("dispersal", dispersal)
    check_count("n_tumbles", n_tumbles)
    check_count("swim_length", swim_length, least=0)
    check_count("n_reproductions", n_reproductions)
    search = Search(objective, bounds, random_state)
    points, values = search.begin(start, check_count("n_bacteria", n_bacteria))
    for round_ in range(check_count("n_dispersals", n_dispersals)):
        if round_:
            scattered = np.flatnonzero(search.random.random(n_bacteria) < dispersal)
            points[scattered] = search.draw(len(scattered))
            values[scattered] = search.score(points[scattered])
        for _ in range(n_reproductions):
            toil = values.copy()
            for _ in range(n_tumbles):
                _tumble_and_swim(search, points, values, step, swim_length)
                toil += values
                search.record()
            survivors = np.argsort(toil, kind="stable")[np.arange(n_bacteria) // 2]
            points, values = points[survivors], values[survivors]
    return search.result(points, values)


def _tumble_and_swim(search: Search, points: Points, values: Values, step: float, swim_length: int) -> None:
    directions = search.random.normal(size=points.shape)
    moves = step * search.widths * directions / np.linalg.norm(directions, axis=1, keepdims=True)
    moving = np.arange(len(points))
    for _ in range(1 + swim_length):
        before = values[moving]
        points[moving] = search.clip(points[moving] + moves[moving])
        values[moving] = search.score(points[moving])
        moving = moving[values[moving] < before]

"""A genetic algorithm, on bit masks or on real vectors."""

from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from irisfuse.core import check_count, check_share

from ._search import Objective, Points, Result, Search

_BLEND_REACH = 0.5  # How far beyond its parents a real gene may land, in units of their distance.
_MUTATION_STEP = 0.1  # Of a real gene's range.


class _Reals(Search):
    def cross(self, mothers: Points, fathers: Points) -> Points:
        shares = self.random.uniform(-_BLEND_REACH, 1 + _BLEND_REACH, mothers.shape)
        return mothers + shares * (fathers - mothers)

    def mutate(self, points: Points, genes: Points) -> Points:
        return self.clip(points + genes * self.random.normal(0, _MUTATION_STEP, points.shape) * self.widths)


class _Bits(Search):
    def draw(self, count: int) -> Points:
        return self.clip(super().draw(count))

    def clip(self, points: ArrayLike) -> Points:
        return np.asarray(points) > 0.5

    def cross(self, mothers: Points, fathers: Points) -> Points:
        return mothers ^ ((mothers ^ fathers) & self.random.integers(2, size=mothers.shape, dtype=bool))

    def mutate(self, points: Points, genes: Points) -> Points:
        return points ^ genes


def genetic_algorithm(
    objective: Objective,
    bounds: ArrayLike | int,
    *,
    start: ArrayLike | None = None,
    population_size: int = 72,
    n_generations: int = 100,
    tournament_size: int = 3,
    crossover: float = 0.8,
    mutation: float | None = None,
    n_elites: int = 2,
    random_state: Any = None,
) -> Result:
    """Minimise by tournament selection, crossover and mutation.

    Bit masks have uniform crossover and flips. Real vectors have blend crossover and normal steps.

    Parameters
    ----------
    objective : callable
        From points of shape (n_points, n_dimensions) to values of shape (n_points,).
    bounds : array of shape (n_dimensions, 2), or int
        The lowest and highest value of each dimension; or a number of bits, for Boolean points.
    start : array of shape (n_dimensions,) or (n_points, n_dimensions), optional
        The first members of the population. The others are random.
    population_size, n_generations : int
    tournament_size : int
        Each parent is the best of this many, drawn at random.
    crossover : float
        The probability that a child has two parents.
    mutation : float, optional
        The probability that a gene changes; by default 1 / n_dimensions.
    n_elites : int
        How many of the best pass on unchanged.
    random_state : int or generator, optional

    References
    ----------
    Eshelman and Schaffer, "Real-coded genetic algorithms and interval-schemata".

    Examples
    --------
    >>> wanted = np.arange(40) % 3 == 0
    >>> genetic_algorithm(lambda masks: (masks != wanted).sum(axis=1), 40, random_state=0).value
    0.0
    """
    search: _Bits | _Reals
    if isinstance(bounds, Integral):
        search = _Bits(objective, [(0, 1)] * check_count("The number of bits", bounds), random_state)
    else:
        search = _Reals(objective, bounds, random_state)
    size = check_count("population_size", population_size, least=2)
    n_children = size - check_count("n_elites", n_elites, least=0, most=size - 1)
    rivals = (2, n_children, check_count("tournament_size", tournament_size))
    crossover = check_share("crossover", crossover)
    mutation = 1 / len(search.low) if mutation is None else check_share("mutation", mutation)

    points, values = search.begin(start, size)
    for _ in range(check_count("n_generations", n_generations, least=0)):
        ranking = np.argsort(values, kind="stable")
        children, fathers = points[ranking[search.random.integers(size, size=rivals).min(axis=-1)]]
        crossed = search.random.random(n_children) < crossover
        children[crossed] = search.cross(children[crossed], fathers[crossed])
        children = search.mutate(children, search.random.random(children.shape) < mutation)
        elites = ranking[:n_elites]
        points = np.concatenate([points[elites], children])
        values = np.concatenate([values[elites], search.score(children)])
        search.record()
    return search.result(points, values)

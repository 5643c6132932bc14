"""Genetic search and bacterial foraging over subsets of features."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from irisfuse.optimize import bacterial_foraging, genetic_algorithm

from ._information import Information

Masks = NDArray[np.bool_]

_BACTERIA = 10


@dataclass(frozen=True)
class Subsets:
    """The two searches, over masks of allowed sizes whose columns run from the most relevant."""

    information: Information
    fewest: int
    most: int
    random: np.random.Generator

    def seed(self, count: int) -> Masks:
        """Draw masks that range from the most relevant features to nearly random ones."""
        ranks = np.arange(len(self.information.order)) + self.fewest
        noise = self.random.normal(size=(count, len(ranks)))
        keys = np.log(ranks) + np.linspace(0, 1, count)[:, None] * noise
        return np.asarray(keys <= np.partition(keys, self.fewest - 1)[:, [self.fewest - 1]])

    def evolve(self, population: Masks, n_generations: int) -> tuple[Masks, NDArray[np.float64]]:
        """Give a later population, best first, and the best fitness in each generation."""
        size, n_bits = population.shape
        options = {"start": population, "population_size": size, "n_generations": n_generations}
        found = genetic_algorithm(self._cost, n_bits, random_state=self.random, **options)
        return self._repaired(found.population), -found.history[1:]

    def forage(self, population: Masks) -> Masks:
        """Refine the best masks as points in the unit cube, and put the finest in place of the worst."""
        leaders = population[:_BACTERIA]
        # The most relevant features left out, and the least relevant kept, lie nearest to the cut.
        start = np.where(leaders, 1 - _depths(leaders), 0.5 - _depths(~leaders))
        bounds = np.tile([0, 1], (population.shape[1], 1))
        found = bacterial_foraging(
            self._cost, bounds, start=start, n_bacteria=len(start), random_state=self.random
        )
        return np.concatenate([population[:-1], self._repaired(found.point[None])])

    def _cost(self, points: NDArray[Any]) -> NDArray[np.float64]:
        return -self.information.fitness(self._repaired(points))

    def _repaired(self, points: NDArray[Any]) -> Masks:
        """Cut points at 0.5, then add the most relevant features or drop the least, to an allowed size."""
        masks = points > 0.5
        masks |= (~masks).cumsum(axis=1) <= self.fewest - masks.sum(axis=1, keepdims=True)
        return np.asarray(masks & (masks.cumsum(axis=1) <= self.most))


def _depths(masks: Masks) -> NDArray[np.float64]:
    """Spread each mask's true entries evenly between 0 and 0.5, in order."""
    return np.asarray(0.5 * masks.cumsum(axis=1) / (masks.sum(axis=1, keepdims=True) + 1))

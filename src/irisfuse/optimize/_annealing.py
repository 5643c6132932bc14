"""Simulated annealing."""

from typing import Any

from numpy.typing import ArrayLike

from irisfuse.core import check_count, check_positive

from ._search import Objective, Result, Search


def simulated_annealing(
    objective: Objective,
    bounds: ArrayLike,
    *,
    start: ArrayLike | None = None,
    n_steps: int = 100,
    temperature: float = 0.1,
    cooling: float = 0.95,
    step: float = 0.1,
    n_chains: int = 1,
    random_state: Any = None,
) -> Result:
    """Minimise by a random walk that goes uphill less often as it cools.

    Parameters
    ----------
    objective : callable
        From points of shape (n_points, n_dimensions) to values of shape (n_points,).
    bounds : array of shape (n_dimensions, 2)
        The lowest and highest value of each dimension.
    start : array of shape (n_dimensions,) or (n_points, n_dimensions), optional
        Where the first chains begin. The others begin at random.
    n_steps : int
    temperature : float
        A rise of this size is first accepted with probability 1/e.
    cooling : float
        The factor on the temperature after each step.
    step : float
        The deviation of a move, as a share of each dimension's range.
    n_chains : int
        Independent walks, which are scored together.
    random_state : int or generator, optional

    References
    ----------
    Kirkpatrick, Gelatt and Vecchi, "Optimization by simulated annealing".

    Examples
    --------
    >>> found = simulated_annealing(lambda x: (x[:, 0] - 3) ** 2, [(-5, 15)], random_state=0)
    >>> found.point.round().tolist()
    [3.0]
    """
    temperature = check_positive("temperature", temperature)
    cooling = check_positive("cooling", cooling, most=1)
    search = Search(objective, bounds, random_state)
    deviations = check_positive("step", step) * search.widths
    points, values = search.begin(start, check_count("n_chains", n_chains))
    for _ in range(check_count("n_steps", n_steps, least=0)):
        trials = search.clip(points + deviations * search.random.normal(size=points.shape))
        trial_values = search.score(trials)
        # Metropolis's rule, solved for the rise, so that nothing overflows as the temperature vanishes.
        accepted = trial_values <= values + temperature * search.random.exponential(size=len(points))
        points[accepted], values[accepted] = trials[accepted], trial_values[accepted]
        temperature *= cooling
        search.record()
    return search.result(points, values)

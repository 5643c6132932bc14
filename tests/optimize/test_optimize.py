import numpy as np
import pytest

from irisfuse.exceptions import InputError
from irisfuse.optimize import bacterial_foraging, bee_colony, genetic_algorithm, simulated_annealing

BOUNDS = [(-5, 5), (0, 10)]
every_method = pytest.mark.parametrize(
    "minimize", [simulated_annealing, genetic_algorithm, bacterial_foraging, bee_colony]
)


def bowl(points):
    return ((points - [1, 7]) ** 2).sum(axis=1)


def sphere(points):
    return (points**2).sum(axis=1)


def watched(objective):
    calls = []
    return calls, lambda points: calls.append(points) or objective(points)


@every_method
def test_result_is_the_best_point_ever_scored(minimize):
    calls, objective = watched(bowl)
    found = minimize(objective, BOUNDS, random_state=0)
    tried = np.concatenate(calls)
    np.testing.assert_allclose(found.point, [1, 7], atol=0.3)
    assert found.value == bowl(tried).min() == bowl(found.point[None])[0] == found.history[-1]
    assert found.n_evaluations == len(tried)
    assert (np.diff(found.history) <= 0).all()
    assert (np.diff(bowl(found.population)) >= 0).all()
    assert ((tried >= [-5, 0]) & (tried <= [5, 10])).all()


@every_method
@pytest.mark.parametrize("seeded", [int, np.random.RandomState, np.random.default_rng])
def test_the_seed_decides(minimize, seeded):
    first, again, other = (minimize(bowl, BOUNDS, random_state=seeded(seed)).history for seed in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


@every_method
def test_start_is_scored_and_left_alone(minimize):
    start = np.array([1.0, 7.0])
    assert minimize(bowl, BOUNDS, start=start, random_state=0).history[0] == 0
    assert start.tolist() == [1, 7]


@every_method
@pytest.mark.filterwarnings("error")
def test_nan_is_worst_and_values_may_be_negative(minimize):
    found = minimize(lambda x: np.where(x[:, 0] < 0, np.nan, bowl(x) - 9), BOUNDS, random_state=0)
    assert found.value == pytest.approx(-9, abs=0.2)


@every_method
def test_mistakes_are_named(minimize):
    with pytest.raises(InputError, match="one value for each"):
        minimize(np.sum, BOUNDS)
    with pytest.raises(InputError, match="for each dimension"):
        minimize(bowl, (0, 1))
    with pytest.raises(InputError, match="low at most"):
        minimize(bowl, [(1, 0), (0, 1)])
    with pytest.raises(InputError, match="start needs"):
        minimize(bowl, BOUNDS, start=[1, 2, 3])


def test_annealing_accepts_a_rise_as_metropolis_says():
    options = {"start": np.zeros((4000, 1)), "n_chains": 4000, "n_steps": 1, "random_state": 0}
    found = simulated_annealing(lambda x: 0.2 * (x[:, 0] != 0), [(-1, 1)], temperature=0.1, **options)
    assert (found.population != 0).mean() == pytest.approx(np.exp(-2), abs=0.02)


def test_genetic_algorithm_finds_a_mask():
    wanted = np.random.default_rng(0).random(100) < 0.3
    found = genetic_algorithm(lambda masks: (masks != wanted).sum(axis=1), 100, random_state=0)
    assert found.point.dtype == bool
    assert np.array_equal(found.point, wanted)


def test_each_tumble_has_the_length_of_a_step():
    calls, objective = watched(sphere)
    bacterial_foraging(objective, [(0, 1)] * 9, start=np.full((10, 9), 0.5), step=0.07, random_state=0)
    np.testing.assert_allclose(np.linalg.norm(calls[1] - calls[0], axis=1), 0.07)
    gained = sphere(calls[1]) < sphere(calls[0])
    np.testing.assert_allclose(calls[2], (2 * calls[1] - calls[0])[gained])


@pytest.mark.parametrize("minimize", [bee_colony, genetic_algorithm])
def test_beats_random_search_at_equal_cost(minimize):
    found = minimize(sphere, [(-1, 1)] * 10, random_state=0)
    assert (
        found.value < sphere(np.random.default_rng(0).uniform(-1, 1, (found.n_evaluations, 10))).min() / 100
    )


def test_scouts_leave_stalled_sources():
    start = np.zeros((20, 2))
    found = bee_colony(lambda x: np.ones(len(x)), BOUNDS, start=start, limit=3, n_cycles=5, random_state=0)
    assert (found.population != 0).all()

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import approx_fprime
from scipy.special import expit
from sklearn.datasets import make_blobs
from sklearn.exceptions import NotFittedError

from irisfuse.exceptions import InputError
from irisfuse.matching import ColonyNetworkMatcher, GatedNetworkMatcher
from irisfuse.matching._colony_network import descend, forward
from irisfuse.matching._gated_network import soft_loss

X, Y = make_blobs(48, n_features=12, centers=6, random_state=0)


@pytest.fixture(scope="module")
def gated():
    return GatedNetworkMatcher().fit(X, Y)


def test_the_gated_network_follows_the_papers_equations(gated):
    m, f, d1, d2 = gated.gates_
    for other in X[:12]:
        sums = np.abs(X[0] - other).reshape(3, 4).sum(axis=0) / gated.scale_
        hidden = [expit((d1 if x > m else d2) * x) for x in sums]
        expected = expit(sum(s - 0.5 * (s <= f) for s in hidden) - 4)
        assert gated.distances(X[:1], [other]).item() == pytest.approx(expected)
    assert gated.distances(X[:1]).item() == pytest.approx(expit(-4))


@given(st.integers(0, 11), st.integers(0, 47))
def test_the_gated_distance_never_falls_as_a_difference_grows(gated, feature, row):
    others = np.abs(X[row]) / 5 + np.linspace(0, 99, 200)[:, None] * np.eye(12)[feature]
    assert (np.diff(gated.distances(np.zeros((1, 12)), others)) >= 0).all()


def test_the_gates_are_trained_down_the_true_gradient(gated):
    differences, gates = np.random.default_rng(0).random((4, 30)) * 2, np.array([1, 0.75, 2, 0.5])
    numeric = approx_fprime(gates, lambda gates: soft_loss(gates, differences, 0.5)[0])
    assert soft_loss(gates, differences, 0.5)[1] == pytest.approx(numeric, rel=1e-4)
    assert gated.history_["loss"][-1] < 0.9 * gated.history_["loss"][0]
    assert gated.score(X + 0.1, Y) == 1


def test_the_gated_network_needs_fitting_but_one_image_will_do():
    with pytest.raises(NotFittedError):
        GatedNetworkMatcher().distances(X)
    assert GatedNetworkMatcher().fit(X[:1], ["ann"]).predict(X[:1]).tolist() == ["ann"]


def test_a_colony_is_run_as_each_network_would_be_alone():
    random = np.random.default_rng(0)
    colony, inputs = random.normal(size=(5, 3 * 4 + 4 + 1)), random.normal(size=(6, 3))
    expected = [expit(inputs @ each[:12].reshape(3, 4)) @ each[12:16] + each[16] for each in colony]
    assert forward(colony, inputs)[1] == pytest.approx(np.array(expected))


def test_back_propagation_follows_the_true_gradient():
    random, targets = np.random.default_rng(0), np.array([1, 1, 1, 0, 0, 0])
    weights, inputs = random.normal(size=(2, 17)), random.normal(size=(2, 6, 3))

    def error(weights):
        return ((expit(forward(weights[None], inputs[1])[1]) - targets) ** 2).mean()

    expected = weights[1] - 0.3 * approx_fprime(weights[1], error)
    descend(weights, inputs, targets, 0.3)
    assert weights[1] == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("search", ["bees", "genetic"])
def test_a_search_alone_beats_random_weights(search):
    def error(search):
        matcher = ColonyNetworkMatcher(search, n_hidden=3, n_cycles=60, reach=1, n_steps=0, random_state=0)
        distances = matcher.fit(X, Y).identity_distances(X)
        return distances[np.eye(6, dtype=bool)[Y]].mean() + 1 - distances[~np.eye(6, dtype=bool)[Y]].mean()

    assert error(search) < 0.75 * error("none")


def test_networks_verify_identify_and_repeat():
    one, other = (ColonyNetworkMatcher(n_cycles=5, random_state=0).fit(X[:36], Y[:36]) for _ in range(2))
    assert np.array_equal(one.weights_, other.weights_)
    assert one.score(X[36:], Y[36:]) == 1
    assert np.array_equal(one.identity_distances(X[36:]) <= 0.5, np.eye(6, dtype=bool)[Y[36:]])
    assert one.set_params(threshold=0.5).predict([X[0], X.mean(axis=0)]).tolist() == [Y[0], -1]


@pytest.mark.parametrize("setting", [{"search": "ants"}, {"n_hidden": 0}, {"reach": -1}, {"n_sources": 1}])
def test_bad_settings_are_named(setting):
    with pytest.raises(InputError, match=next(iter(setting))):
        ColonyNetworkMatcher(**setting).fit(X, Y)

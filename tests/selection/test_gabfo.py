import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm
from sklearn.neighbors import KNeighborsClassifier
from sklearn.utils.estimator_checks import check_estimator

from irisfuse.exceptions import InputError
from irisfuse.selection import GABFOSelector, _information

METHODS = ["ga-bfo", "ga", "bfo"]


def planted(n_rows=200, n_columns=60, n_planted=5, n_classes=4):
    random = np.random.default_rng(0)
    rows, labels = random.normal(size=(n_rows, n_columns)), np.arange(n_rows) % n_classes
    columns = random.choice(n_columns, n_planted, replace=False)
    rows[:, columns] += random.permuted(np.tile(np.linspace(0, 2, n_classes), (n_planted, 1)), axis=1).T[
        labels
    ]
    return rows, labels, columns


def test_follows_scikit_learn():
    check_estimator(GABFOSelector(population_size=8, n_generations=2, method="ga", cv=2))


@pytest.mark.parametrize("method", METHODS)
def test_recovers_planted_columns_among_2000(method):
    rows, labels, columns = planted(n_columns=2000, n_planted=20)
    selector = GABFOSelector(method=method, n_generations=10, random_state=0).fit(rows, labels)
    assert selector.get_support()[columns].all()
    assert 200 <= selector.get_support().sum() <= 666
    assert len(selector.history_["fitness"]) == 11


@pytest.mark.parametrize("method", METHODS)
def test_search_leaves_out_copies_that_ranking_would_keep(method):
    random, labels = np.random.default_rng(0), np.arange(400) % 2
    sources = random.normal(size=(400, 3)) + labels[:, None] * [1.6, 1.2, 1.2]
    rows = np.c_[np.repeat(sources, 3, axis=1), random.normal(size=(400, 6))]
    selector = GABFOSelector(3, 3, method=method, cv=None, n_generations=25, random_state=0).fit(rows, labels)
    assert set(np.argsort(-selector.relevance_)[:3]) == {0, 1, 2}
    assert (selector.get_support(indices=True) // 3).tolist() == [0, 1, 2]
    assert (np.diff(selector.history_["fitness"]) >= 0).all()
    assert selector.history_["generation"] == [0, 10, 20, 25]


def test_fitness_is_mean_relevance_minus_mean_redundancy():
    random, labels = np.random.default_rng(0), np.arange(20_000) % 20
    signal = norm.ppf((labels + 0.5) / 20)
    rows = signal[:, None] + random.normal(size=(20_000, 2))
    information = _information.Information(np.exp(rows), labels)
    share = signal.var() / (signal.var() + 1)
    relevance, redundancy = -np.log(1 - share) / 2, -np.log(1 - share**2) / 2
    found = information.fitness(np.array([[True, False], [True, True]]))
    np.testing.assert_allclose(found, [relevance, relevance - redundancy], atol=0.015)


def test_a_panel_estimates_the_redundancy_of_wide_tables(monkeypatch):
    rows, labels, _ = planted(n_columns=600)
    rows += np.random.default_rng(1).normal(size=(200, 1))
    masks = np.random.default_rng(2).random((5, 600)) < 0.3
    exact = _information.Information(rows, labels).fitness(masks)
    monkeypatch.setattr(_information, "_PANEL", 200)
    np.testing.assert_allclose(_information.Information(rows, labels).fitness(masks), exact, rtol=0.05)


def test_the_check_keeps_fewer_features_when_noise_hurts_and_stops_the_search():
    rows, labels, _ = planted(n_columns=300)
    selector = GABFOSelector(5, 300, estimator=KNeighborsClassifier(), random_state=0).fit(rows, labels)
    assert selector.get_support().sum() < 50
    history = selector.history_
    assert history["generation"][-1] == history["generation"][np.argmax(history["accuracy"])] + 10


@pytest.mark.parametrize(("limit", "kept"), [({"min_features": 0.5}, 30), ({"max_features": 2}, 2)])
def test_one_limit_overrules_the_default_of_the_other(limit, kept):
    assert GABFOSelector(n_generations=1, **limit).fit_transform(*planted()[:2]).shape == (200, kept)


def test_names_rejected_rows_and_constants():
    rows, labels, columns = planted()
    rows[:, np.setdiff1d(np.arange(60), columns)] = 7
    rows[3] = np.nan
    table = pd.DataFrame(rows).add_prefix("f")
    selector = GABFOSelector(random_state=0).set_output(transform="pandas")
    chosen = selector.fit_transform(table, labels.astype(str))
    pd.testing.assert_frame_equal(chosen, table.iloc[:, np.sort(columns)])


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("n_images", [1, 2, 3])
def test_few_images_of_many_classes_and_one_seed(n_images):
    rows, labels, _ = planted(30 * n_images, n_classes=30)
    first, again = (GABFOSelector(n_generations=10, random_state=1).fit(rows, labels) for _ in range(2))
    assert 6 <= first.get_support().sum() <= 20
    assert np.array_equal(first.get_support(), again.get_support())


@pytest.mark.parametrize(
    "mistake",
    [
        {"method": "pso"},
        {"max_features": 1.5},
        {"min_features": 0},
        {"cv": 1},
        {"min_features": 9, "max_features": 8},
        {"population_size": 1},
    ],
)
def test_mistakes_are_named(mistake):
    with pytest.raises(InputError, match=next(iter(mistake))):
        GABFOSelector(**mistake).fit(*planted()[:2])

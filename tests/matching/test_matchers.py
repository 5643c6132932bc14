import pickle
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.dummy import DummyClassifier
from sklearn.metrics import roc_auc_score
from sklearn.multiclass import OneVsRestClassifier
from sklearn.svm import SVC
from sklearn.utils.estimator_checks import check_estimator

from irisfuse import Sample
from irisfuse.exceptions import InputError, MissingExtraError, MissingStageError
from irisfuse.matching import (
    CosineMatcher,
    EuclideanMatcher,
    GradientBoostingMatcher,
    MLPMatcher,
    RandomForestMatcher,
    SVMMatcher,
    SVMRFMatcher,
    VotingMatcher,
    XGBoostMatcher,
)

MATCHERS = [
    EuclideanMatcher(),
    CosineMatcher(),
    SVMMatcher(),
    SVMRFMatcher(n_estimators=10, cv=2, random_state=0),
    SVMMatcher(kernel="rbf"),
    RandomForestMatcher(15, n_jobs=1, random_state=0),
    GradientBoostingMatcher(10, random_state=0),
    XGBoostMatcher(15, random_state=0),
    MLPMatcher((32,), learning_rate=0.02, max_epochs=15, random_state=0),
    VotingMatcher([SVMMatcher(), RandomForestMatcher(3, n_jobs=1)], n_jobs=1, random_state=0),
]


@pytest.fixture(params=MATCHERS, ids=lambda matcher: type(matcher).__name__)
def matcher(request):
    if isinstance(request.param, XGBoostMatcher):
        pytest.importorskip("xgboost")
    return clone(request.param)


def clusters(n_classes=24, n_images=4, noise=0.3, seed=0):
    """Give enrolment rows, their labels, and one probe for each class in order."""
    random = np.random.default_rng(seed)
    centres = random.normal(size=(n_classes, 30))
    labels = np.repeat(np.arange(n_classes), n_images)
    rows = centres[labels] + noise * random.normal(size=(len(labels), 30))
    return rows, labels, centres + noise * random.normal(size=centres.shape)


@pytest.mark.filterwarnings("ignore")
def test_follows_scikit_learn(matcher):
    check_estimator(matcher)


@pytest.mark.filterwarnings("error")
def test_identifies_and_verifies(matcher):
    rows, labels, probes = clusters()
    names = np.array([f"{index:03}L" for index in range(24)])
    matcher.fit(rows, names[labels])
    assert matcher.score(probes, names) >= 0.85
    scores = matcher.decision_function(probes)
    assert roc_auc_score(np.eye(24).ravel(), scores.ravel()) > 0.98
    assert np.array_equal(pickle.loads(pickle.dumps(matcher)).decision_function(probes), scores)
    assert np.allclose(clone(matcher).fit(rows, names[labels]).decision_function(probes), scores)


@pytest.mark.filterwarnings("error")
def test_one_image_each_is_enough(matcher):
    rows, labels, _ = clusters(n_images=1)
    assert matcher.fit(rows, labels).score(rows, labels) >= 0.9


class Code:
    def __init__(self, signs):
        self.signs = signs

    def __array__(self, dtype=None, copy=None):
        return self.signs


def test_takes_values_that_give_a_vector(matcher):
    rows, labels, _ = clusters(4)
    signs = np.sign(rows).astype(np.int8)
    codes = [Code(row) for row in signs]
    expected = clone(matcher).fit(signs, labels).predict_proba(signs)
    assert np.allclose(matcher.fit(codes, labels).predict_proba(codes), expected)


@pytest.mark.parametrize(
    ("images", "missing"),
    [
        (["a.png", "b.png"], "IrisSegmenter"),
        (pd.Series(["a.png", "b.png"]), "IrisSegmenter"),
        (np.zeros((2, 8, 8)), "IrisSegmenter"),
        ([Sample(np.zeros((8, 8)), unwrapped=True)] * 2, "Put an extractor"),
    ],
)
def test_images_name_the_missing_stage(matcher, images, missing):
    with pytest.raises(MissingStageError, match=missing):
        matcher.fit(images, [0, 1])


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_svm_scores_are_one_against_rest_margins(kernel):
    rows, labels, probes = clusters(6, noise=1)
    mean, scale = rows.mean(axis=0), np.sqrt(rows.var(axis=0).mean())
    oracle = OneVsRestClassifier(SVC(kernel=kernel, gamma="auto")).fit((rows - mean) / scale, labels)
    scores = SVMMatcher(kernel=kernel).fit(rows * 1e-3, labels).decision_function(probes * 1e-3)
    assert np.allclose(scores, oracle.decision_function((probes - mean) / scale), atol=1e-2)


def test_mlp_stops_early_and_keeps_its_curve():
    rows, labels, _ = clusters(noise=2)
    matcher = MLPMatcher((64,), patience=4, random_state=0).fit(rows, labels)
    assert {len(curve) for curve in matcher.history_.values()} == {matcher.n_epochs_ + 4}
    assert matcher.n_epochs_ < 150
    assert matcher.history_["loss"][-1] < matcher.history_["validation_loss"][-1]


def test_confident_guessers_get_no_vote():
    rows, labels, probes = clusters(60)
    guessers = [DummyClassifier(strategy="stratified") for _ in range(3)]
    voting = VotingMatcher([*guessers[:2], CosineMatcher(), guessers[2]], random_state=0).fit(rows, labels)
    assert voting.weights_["cosinematcher"] > 0.9
    assert voting.score(probes, np.arange(60)) == 1
    assert voting.set_params(weights="uniform").fit(rows, labels).score(probes, np.arange(60)) < 0.7


def test_given_weights_average_the_probabilities():
    rows, labels, probes = clusters(5, noise=2)
    members = [SVMMatcher(), CosineMatcher()]
    first, second = (clone(member).fit(rows, labels).predict_proba(probes) for member in members)
    voted = VotingMatcher(members, weights=[3, 1]).fit(rows, labels).predict_proba(probes)
    assert np.allclose(voted, 0.75 * first + 0.25 * second)
    for weights in ([1], [0, 0], [2, -1], "best"):
        with pytest.raises(InputError, match="weights is"):
            VotingMatcher(members, weights=weights).fit(rows, labels)


def test_members_are_tuned_by_name():
    for voting in (VotingMatcher(), VotingMatcher([SVMMatcher(), CosineMatcher()])):
        assert clone(voting.set_params(svmmatcher__C=7)).get_params()["svmmatcher__C"] == 7


def test_only_xgboost_itself_needs_xgboost(monkeypatch):
    monkeypatch.setitem(sys.modules, "xgboost", None)
    rows, labels, probes = clusters(3)
    voting = VotingMatcher(random_state=0).fit(rows, labels)
    assert len(voting.weights_) == 4
    assert voting.predict(probes).tolist() == [0, 1, 2]
    with pytest.raises(MissingExtraError, match=r"irisfuse\[xgboost\]"):
        XGBoostMatcher().fit(rows, labels)

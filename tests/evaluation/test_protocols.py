from dataclasses import replace
from typing import ClassVar

import numpy as np
import pytest
from PIL import Image
from scipy.spatial.distance import cdist
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.linear_model import RidgeClassifier
from sklearn.model_selection import GridSearchCV, PredefinedSplit, StratifiedKFold, cross_val_predict
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import StandardScaler

from irisfuse import Cache, Sample, evaluate, make_pipeline, metrics
from irisfuse.core import _cache
from irisfuse.evaluation import PROTOCOLS, calibrate, tune
from irisfuse.exceptions import IrisfuseError
from irisfuse.matching import EuclideanMatcher, ScoreFusion, VotingMatcher
from irisfuse.normalization import RubberSheet
from irisfuse.selection import PCASelector


class Spy(TransformerMixin, BaseEstimator):
    fits: ClassVar = []

    def __init__(self, factor=1):
        self.factor = factor

    def fit(self, X, y):
        self.fits.append({row.tobytes() for row in X})
        self.scaler_ = StandardScaler().fit(X)
        return self

    def transform(self, X):
        return getattr(self, "scaler_", StandardScaler()).transform(X) * self.factor


def test_identification_agrees_with_cross_validation(make_vectors):
    data = make_vectors()
    report = evaluate(RidgeClassifier(), data, random_state=3)
    folds = StratifiedKFold(5, shuffle=True, random_state=3)
    expected = cross_val_predict(RidgeClassifier(), data.images, data.identities, cv=folds)
    assert report.protocol == "identification"
    assert report.predictions["predicted"].tolist() == expected.tolist()
    assert report.accuracy == report.rank1 == report.cmc[0] == (expected == data.identities).mean()
    assert np.trace(report.confusion_matrix()) == (expected == data.identities).sum()
    assert evaluate(RidgeClassifier(), data, split=folds).accuracy == report.accuracy


def test_verification_agrees_with_the_whole_matrix(make_vectors):
    data = make_vectors()
    report = evaluate(EuclideanMatcher(threshold=4), data)
    genuine, impostor = metrics.split_pairs(cdist(data.images, data.images), data.identities)
    assert report.eer == pytest.approx(metrics.eer(genuine, impostor))
    assert (report.fmr, report.fnmr) == ((impostor <= 4).mean(), (genuine > 4).mean())
    assert report.fnmr_at_fmr(1e-3) == metrics.fnmr_at_fmr(genuine, impostor, 1e-3)
    assert (report.counts["genuine_pairs"], report.counts["impostor_pairs"]) == (200, 4750)


def test_claims_and_open_set_agree_with_the_nearest_enrolled_image(make_vectors):
    data = make_vectors()
    report = evaluate(EuclideanMatcher(threshold=3.2), data, "open-set", split="first-3")
    [fold] = report.folds
    enrolled, owners = np.unique(data.identities[fold.train], return_inverse=True)
    pairs = cdist(data.images[fold.test], data.images[fold.train])
    table = np.column_stack([pairs[:, owners == owner].min(axis=1) for owner in range(len(enrolled))])
    own = data.identities[fold.test, None] == enrolled
    mated = own.any(axis=1)
    assert not set(data.persons[fold.test[~mated]]) & set(data.persons[fold.train])
    assert report.eer == pytest.approx(metrics.eer(table[own], table[~own]))
    assert 0 < report.fpir == metrics.fpir(table[~mated], 3.2)
    assert report.fnir == pytest.approx(metrics.fnir(table[mated], own[mated].argmax(axis=1), 3.2))


@pytest.mark.parametrize(("protocol", "rate"), [("claims", "fmr"), ("open-set", "fpir")])
def test_a_threshold_fitted_on_training_people_holds_on_the_test(make_vectors, protocol, rate):
    report = evaluate(EuclideanMatcher(), make_vectors(80), protocol, split=2, false_accepts=0.2)
    assert getattr(report, rate) == pytest.approx(0.2, abs=0.1)


@pytest.mark.parametrize(
    ("split", "trained"), [("first-3", [0, 1, 2]), ("session", [0, 1]), (0.2, 4), (0.99, 1), (0.01, 4)]
)
def test_single_splits(make_vectors, split, trained):
    [fold] = evaluate(EuclideanMatcher(), make_vectors(), "identification", split=split).folds
    assert sorted([*fold.train, *fold.test]) == list(range(100))
    if isinstance(trained, list):
        assert (fold.train % 5).tolist() == trained * 20
    else:
        assert set(np.bincount(fold.train // 5)) == {trained}


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_nothing_is_fitted_or_tuned_on_test_rows(make_vectors, protocol):
    data, Spy.fits = make_vectors(12, 6), []
    model = make_pipeline(Spy(), EuclideanMatcher())
    [fold] = evaluate(model, data, protocol, split=0.3, tune={"spy__factor": [1, 2]}).folds
    assert len(Spy.fits) > 2
    assert set.union(*Spy.fits) == {row.tobytes() for row in data.images[fold.train]}
    assert not np.isin(fold.test, fold.train).any()


def test_a_model_that_learns_is_verified_on_other_people(make_vectors):
    data = make_vectors()
    report = evaluate(make_pipeline(PCASelector(), EuclideanMatcher()), data)
    assert len(report.folds) == 2
    for fold in report.folds:
        assert not set(data.persons[fold.train]) & set(data.persons[fold.test])
    assert report.counts["impostor_pairs"] == 2 * (50 * 49 // 2 - 100)


@pytest.mark.parametrize("n_trials", [None, 4])
@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_shuffled_labels_give_chance_even_with_tuning(make_vectors, protocol, n_trials):
    if n_trials:
        pytest.importorskip("optuna")
    data = make_vectors(12, 10, noise=0.2)
    data = replace(data, identities=np.random.default_rng(0).permutation(data.identities), persons=None)
    model = make_pipeline(PCASelector(), EuclideanMatcher())
    space = {"pcaselector__n_components": [1, 2, 4, 8]}
    report = evaluate(model, data, protocol, split=2, tune=space, n_trials=n_trials)
    if protocol == "identification":
        assert report.accuracy == pytest.approx(1 / 24, abs=0.04)
    else:
        assert report.eer == pytest.approx(0.5, abs=0.07)


def test_a_pair_list_is_scored_as_given(make_vectors):
    data = make_vectors()
    pairs = np.array([(1, 0), (0, 7), (2, 3), (0, 12), (11, 3), (4, 4)])
    report = evaluate(EuclideanMatcher(), data, pairs=pairs)
    distances = np.linalg.norm(data.images[pairs[:, 0]] - data.images[pairs[:, 1]], axis=1)
    assert report.decidability == pytest.approx(metrics.decidability(distances[[0, 2]], distances[[1, 3, 4]]))
    assert report.counts["pairs_left_out"] == 1
    [fold] = evaluate(make_pipeline(PCASelector(), EuclideanMatcher()), data, pairs=pairs).folds
    assert set(data.persons[fold.train]) == set(range(2, 10))


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_each_image_passes_once_and_a_rejected_one_is_an_error(pictures, stages, protocol):
    Gate, Pixels, calls = stages
    report = evaluate(make_pipeline(Gate(), Pixels(), EuclideanMatcher(threshold=0.2)), pictures, protocol)
    assert calls == {"gate": 40, "pixels4": 39}
    assert list(report.rejections) == [3]
    assert report.fta == 1 / 40
    if protocol == "identification":
        assert report.accuracy == report.baseline_accuracy == 39 / 40
    elif protocol == "verification":
        assert report.eer == pytest.approx(4 / 80) == report.fnmr


def test_an_identity_with_no_usable_image_fails_to_enrol(pictures, stages):
    Gate, Pixels, _ = stages
    images, labels = pictures
    for row in range(5):
        images[row] = np.zeros((16, 16 + row), np.uint8)
    for matcher, protocol in ((GaussianNB(), "claims"), (EuclideanMatcher(), "verification")):
        report = evaluate(make_pipeline(Gate(), Pixels(), matcher), (images, labels), protocol)
        assert report.fte == report.fta == 1 / 8 <= report.eer


def test_a_scikit_learn_search_keeps_its_rejections(pictures, stages):
    Gate, Pixels, calls = stages
    model = make_pipeline(Gate(), Pixels(), KNeighborsClassifier())
    report = evaluate(GridSearchCV(model, {"kneighborsclassifier__n_neighbors": [1]}, cv=2), pictures)
    assert list(report.rejections) == [3]
    assert calls["gate"] == 40


def test_copies_and_small_identities_are_left_out_and_counted(make_vectors):
    data = make_vectors()
    data.images[1] = data.images[0]
    report = evaluate(EuclideanMatcher(), data, "identification")
    assert (report.counts["identical_images_left_out"], report.counts["identities_left_out"]) == (1, 1)
    assert 1 not in evaluate(EuclideanMatcher(), data).folds[0].test


def test_a_copy_in_another_file_format_is_left_out(pictures, stages, tmp_path):
    _, Pixels, _ = stages
    paths = [tmp_path / name for name in ("0.png", "1.png", "5.png", "6.png", "0.bmp")]
    for path in paths:
        Image.fromarray(pictures[0][int(path.stem)]).save(path)
    report = evaluate(make_pipeline(Pixels(), EuclideanMatcher()), (paths, list("aabba")))
    assert report.folds[0].test.tolist() == [0, 1, 2, 3]


def test_a_splitters_rows_are_the_callers_even_when_copies_are_left_out(make_vectors):
    data = make_vectors()
    data.images[1] = data.images[0]
    thirds = np.arange(100) % 5 == 2
    split = PredefinedSplit(np.where(thirds, 0, -1))
    [fold] = evaluate(EuclideanMatcher(), data, "identification", split=split).folds
    assert fold.test.tolist() == np.flatnonzero(thirds).tolist()
    assert len(fold.train) == 79


def test_missing_labels_do_not_become_an_identity(make_vectors):
    labels = np.repeat([1, 2, np.nan, 3], 25)
    with pytest.raises(IrisfuseError, match="identities are missing"):
        evaluate(EuclideanMatcher(), (make_vectors().images, labels))


def test_the_default_members_of_a_vote_can_be_tuned(make_vectors, monkeypatch):
    monkeypatch.setattr("irisfuse.matching._voting.find_spec", lambda name: None)
    model = VotingMatcher(weights=[1, 0, 0, 0])
    assert tune(model, make_vectors(3), {"svmmatcher__C": [7]}).model.get_params()["svmmatcher__C"] == 7


def test_calibration_keeps_its_promise_on_negative_distances(make_vectors):
    data = make_vectors()
    model = make_pipeline(ScoreFusion([EuclideanMatcher()])).fit(data.images, data.identities)
    _, impostor = metrics.split_pairs(model.distances(data.images), data.identities)
    # So low a rate allows none of these 4,750 pairs.
    assert calibrate(model, data, fmr=7e-4).threshold < impostor.min() < 0


def test_strips_beyond_the_caches_budget_are_remade_but_nothing_costly_is(eyes, stages, monkeypatch):
    Gate, Pixels, calls = stages
    monkeypatch.setattr(_cache, "_MOST_PICTURE_BYTES", 200_000)
    cache, data = Cache(), (eyes.samples, eyes.identities)
    for side in (2, 3):
        evaluate(make_pipeline(Gate(), RubberSheet(), Pixels(side), GaussianNB()), data, memory=cache)
    assert calls == {"gate": 30, "pixels2": 30, "pixels3": 30}
    assert sum(isinstance(entry, Sample) for entry in cache._entries.values()) == 3


def test_a_disk_cache_resumes_and_never_serves_other_parameters(pictures, stages, tmp_path):
    Gate, Pixels, calls = stages
    for side in (4, 4, 2):
        evaluate(make_pipeline(Gate(), Pixels(side), EuclideanMatcher()), pictures, memory=tmp_path)
    assert calls == {"gate": 40, "pixels4": 39, "pixels2": 39}


@pytest.mark.parametrize(
    ("model", "options", "message"),
    [
        (GaussianNB(), {"protocol": "verification"}, "claims.*distance matcher"),
        (GaussianNB(), {"protocol": "closed"}, "one of identification"),
        (GaussianNB(), {"split": 6}, "two identities with 6 images"),
        (GaussianNB(), {"split": "half"}, "number of folds"),
        (GaussianNB(), {"tune": {"depth": [1]}}, "cannot take depth"),
        (GaussianNB(), {"tune": {"priors": [None]}, "split": "first-1"}, "Tuning tests on"),
        (GaussianNB(), {"random_state": -1}, "seed"),
        (GaussianNB(), {"tune": {"priors": 1}}, "list for each"),
        (GaussianNB(), {"n_trials": 5}, "needs tune"),
        (GaussianNB(), {"protocol": "open-set", "strangers": 5}, "fraction"),
        (EuclideanMatcher(), {"pairs": [(0, 100)]}, "neither a row"),
        (EuclideanMatcher(), {"pairs": [(0, 1)]}, "no impostor pair"),
        (EuclideanMatcher(), {"split": 11}, "too few people"),
        (StandardScaler(), {}, "End it with a matcher"),
        ("default", {}, "is a pipeline"),
    ],
)
def test_bad_input_names_its_cause(make_vectors, model, options, message):
    with pytest.raises(IrisfuseError, match=message):
        evaluate(model, make_vectors(), **options)

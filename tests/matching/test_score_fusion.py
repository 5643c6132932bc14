import pickle

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import cross_val_score
from sklearn.naive_bayes import GaussianNB
from sklearn.preprocessing import FunctionTransformer

from irisfuse import Extractor, UnusableImageError, make_pipeline
from irisfuse.exceptions import InputError, RejectionWarning
from irisfuse.matching import CosineMatcher, CredibleMatcher, EuclideanMatcher, ScoreFusion, VotingMatcher

random = np.random.default_rng(0)
LABELS = np.repeat(np.arange(20), 4)
VECTORS = random.normal(size=(20, 8))[LABELS] + 0.6 * random.normal(size=(80, 8))


class Row(Extractor):
    """One row of a tiny image, standing for one trait."""

    def __init__(self, row=0):
        self.row = row

    def extract(self, sample):
        if not sample.image[self.row].any():
            raise UnusableImageError(f"row {self.row} is missing")
        return sample.image[self.row].astype(float)


def half(start, factor, matcher):
    return make_pipeline(FunctionTransformer(lambda rows: factor * rows[:, start : start + 4]), matcher)


@pytest.mark.parametrize("rule", ["mean", "min", "max"])
def test_distances_combine_the_members_z_scores(rule):
    members = [("angle", CosineMatcher()), ("length", EuclideanMatcher())]
    fusion = ScoreFusion(members, rule=rule, weights={"angle": 3})
    with pytest.raises(NotFittedError):
        fusion.distances(VECTORS)
    impostor = LABELS[:, None] != LABELS
    tables = [cdist(VECTORS, VECTORS, metric) for metric in ("cosine", "euclidean")]
    z = [(table - table[impostor].mean()) / table[impostor].std() for table in tables]
    expected = {"mean": (3 * z[0] + z[1]) / 4, "min": np.minimum(*z), "max": np.maximum(*z)}[rule]
    fusion = pickle.loads(pickle.dumps(fusion.fit(VECTORS, LABELS)))
    np.testing.assert_allclose(fusion.distances(VECTORS[:5], VECTORS), expected[:5], atol=1e-6)


def test_members_on_different_scales_beat_each_alone():
    members = [half(0, 1000, EuclideanMatcher()), half(4, 1, GaussianNB(var_smoothing=0.3))]
    alone = [cross_val_score(member, VECTORS, LABELS, cv=4).mean() for member in members]
    assert not hasattr(ScoreFusion(members), "distances")
    assert cross_val_score(ScoreFusion(members), VECTORS, LABELS, cv=4).mean() > max(alone) + 0.05


@pytest.mark.parametrize("allow_missing", [False, True])
def test_a_member_that_rejects(allow_missing):
    images = list(np.random.default_rng(1).integers(1, 255, (4, 2, 8), np.uint8))
    one_missing, both_missing = images[1] * np.uint8([[0], [1]]), images[1] * 0
    members = [make_pipeline(Row(row), EuclideanMatcher()) for row in (0, 1)]
    model = make_pipeline(ScoreFusion(members, allow_missing=allow_missing))
    with pytest.warns(RejectionWarning):
        model.fit([images[0], images[1], images[2], images[3] * np.uint8([[1], [0]])], list("abcd"))

    probes = [images[0], one_missing, both_missing]
    assert model.unenrolled_.tolist() == ([] if allow_missing else ["d"])
    assert model.predict(probes).tolist() == ["a", "b" if allow_missing else "", ""]
    assert [why is None for why in model.rejections(probes)] == [True, allow_missing, False]
    assert np.isfinite(model.distances(probes, images[:1])).ravel().tolist() == [True, allow_missing, False]


def test_members_are_reached_by_name_and_a_threshold_names_no_one():
    fusion = ScoreFusion([CosineMatcher(), EuclideanMatcher()], normalize=False, threshold=1)
    changed = clone(fusion).set_params(cosinematcher="drop", euclideanmatcher__threshold=7)
    assert clone(changed).get_params()["euclideanmatcher__threshold"] == 7
    np.testing.assert_allclose(changed.distances(VECTORS), cdist(VECTORS, VECTORS), atol=1e-6)
    assert fusion.fit(VECTORS, LABELS).predict(np.array([VECTORS[5], VECTORS[5] + 9])).tolist() == [1, -1]


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"rule": "sum"}, "rule must be one of"),
        ({"weights": [2]}, "weights maps"),
        ({"weights": {"face": 1}}, "weights"),
        ({"members": []}, "needs a member"),
    ],
)
def test_bad_parameters_name_their_cause(params, message):
    with pytest.raises(InputError, match=message):
        ScoreFusion(**{"members": [CosineMatcher()], **params}).fit(VECTORS, LABELS)


@pytest.mark.parametrize("kind", [ScoreFusion, CredibleMatcher, VotingMatcher])
def test_every_matcher_of_members_sets_parameters_alike(kind):
    members = [CosineMatcher(), ("other", EuclideanMatcher())]
    matcher = kind([]).set_params(members=members)
    assert matcher.members is members
    matcher.set_params(other__threshold=2, other=CosineMatcher())
    assert repr(clone(matcher).get_params()["other"]) == "CosineMatcher(threshold=2)"
    assert members[1][1].threshold is None
    with pytest.raises(ValueError, match="Invalid parameter 'memory'"):
        matcher.set_params(memory="cache")


@pytest.mark.parametrize("threshold", [np.nan, "auto"])
def test_a_threshold_that_is_no_number_is_refused(threshold):
    for matcher in (ScoreFusion([CosineMatcher()], threshold=threshold), CosineMatcher(threshold)):
        with pytest.raises(InputError, match="threshold is a distance"):
            matcher.fit(VECTORS, LABELS).predict(VECTORS)

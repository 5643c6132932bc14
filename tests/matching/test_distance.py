import numpy as np
import pytest
from scipy.spatial.distance import cdist

from irisfuse import make_pipeline
from irisfuse.exceptions import InputError, UnusableImageError
from irisfuse.matching import CosineMatcher, DistanceMatcher, EuclideanMatcher, SVMMatcher

REJECTED = [np.nan, np.nan]


@pytest.mark.parametrize(
    ("matcher", "metric"), [(EuclideanMatcher(), "euclidean"), (CosineMatcher(), "cosine")]
)
def test_distances_match_scipy_and_rejected_rows_are_infinitely_far(matcher, metric):
    rows = np.random.default_rng(0).normal(size=(9, 20)).astype(np.float32)
    rows[2] = np.nan
    expected = np.nan_to_num(cdist(rows, rows, metric), nan=np.inf)
    assert np.allclose(matcher.distances(rows), expected, atol=1e-6)
    assert np.allclose(matcher.distances(rows[:4], rows[1:]), expected[:4, 1:], atol=1e-6)


def test_an_identity_is_as_near_as_its_nearest_image():
    matcher = EuclideanMatcher().fit([[9, 0], [0, 0], [1, 0], [5, 0], REJECTED], list("abacd"))
    assert matcher.classes_.tolist() == list("abc")
    assert np.allclose(matcher.decision_function([[2, 0]]), [[-1, -2, -3]])


def test_strangers_and_rejected_rows_are_no_one():
    matcher = EuclideanMatcher(threshold=1).fit([[0, 0], [5, 0], [9, 0]], np.uint8([7, 8, 9]))
    probes = np.array([[1, 0], [2.5, 0], REJECTED])
    assert matcher.match_indices(probes).tolist() == [0, -1, -1]
    assert matcher.predict(probes).tolist() == [7, -1, -1]
    assert make_pipeline(matcher, unknown_label=0).predict(probes).tolist() == [7, 0, 0]
    assert np.isfinite(matcher.decision_function(probes)).all()
    assert np.allclose(matcher.predict_proba(probes)[2], 1 / 3)


def test_a_vector_of_zeros_has_no_direction():
    assert CosineMatcher().fit([[1, 0]], ["ann"]).predict([[0, 0], [2, 1]]).tolist() == ["", "ann"]


def test_a_subclass_can_compare_any_values():
    class Overlap(DistanceMatcher):
        def _prepare(self, X, reset=False):
            return list(X)

        def _usable(self, rows):
            return np.array([bool(row) for row in rows])

        def _compare(self, probes, references):
            return np.array([[len(a ^ b) for b in references or probes] for a in probes], float)

    assert Overlap().fit([{1, 2}, {3}], [5, 6]).predict([{3, 4}, set()]).tolist() == [6, -1]


def test_bad_input_names_its_cause():
    with pytest.raises(UnusableImageError, match="nothing to enrol"):
        CosineMatcher().fit([REJECTED], [1])
    with pytest.raises(InputError, match="rejected image"):
        SVMMatcher().fit([REJECTED, [1, 2]], [1, 2])
    with pytest.raises(InputError, match="some are missing"):
        CosineMatcher().fit([[1, 0], [0, 1]], ["ann", None])
    with pytest.raises(InputError, match="cannot be nan"):
        CosineMatcher(np.nan).fit([[1, 0]], [1]).predict([[1, 0]])

import numpy as np
import pytest
from sklearn import config_context
from sklearn.exceptions import NotFittedError

from irisfuse import make_pipeline
from irisfuse.exceptions import InputError, MissingStageError, RejectionWarning
from irisfuse.quality import QualityFilter, QualityGrader, derive_grades


@pytest.fixture(scope="module")
def graded(eyes, blur):
    """The same eyes, sharp, soft and blurred in turn."""
    samples = [blur(sample, (0.3, 2.5, 7)[place % 3]) for place, sample in enumerate(eyes.samples)]
    return samples, np.resize(["high", "acceptable", "poor"], len(samples))


def test_it_learns_a_users_grades_and_carries_them_to_other_eyes(graded):
    samples, grades = graded
    model = make_pipeline(QualityGrader(["sharpness"], n_steps=20, random_state=0))
    with pytest.warns(RejectionWarning, match="graded poor"):
        model.fit(samples[:21], qualitygrader__grades=grades[:21])
    grader = model[-1]
    guesses, scores = grader.grade(samples[21:]), grader.score_samples(samples[21:])
    assert np.mean(guesses == grades[21:]) > 0.8
    assert (np.diff(scores.reshape(-1, 3).mean(axis=0)) < 0).all()
    assert [sample.rejection is not None for sample in model.transform(samples[21:])] == list(
        guesses == "poor"
    )
    assert grader.history_.shape == (21,)


def test_annealing_is_seeded_and_beats_its_start(disc):
    # Stripes in one measure, which need a far narrower kernel than the starting one.
    radii = np.linspace(12, 44, 96)
    samples, grades = [disc(radius) for radius in radii], np.where(radii // 4 % 2, "poor", "high")
    a, b = (QualityGrader(["pupil_iris_ratio"], random_state=0).fit(samples, grades=grades) for _ in range(2))
    assert a.svm_.get_params() == b.svm_.get_params()
    assert a.history_[-1] < a.history_[0] / 2
    scores = a.score_samples(samples)
    assert scores[grades == "high"].mean() > scores[grades == "poor"].mean()


def test_derived_grades_single_out_the_image_that_matches_badly(eyes, blur):
    samples, identities = list(eyes.samples[:21]), eyes.identities[:21]
    samples[7] = blur(samples[7], 6)
    grades = derive_grades(samples, identities)
    assert np.flatnonzero(grades == "poor").tolist() == [7]
    assert np.count_nonzero(grades == "high") == 5
    assert grades[20] == ""


def test_an_image_with_no_iris_is_poor(eyes):
    grades = derive_grades([*eyes.images[:3], np.zeros((240, 320))], [0] * 4)
    assert grades[3] == "poor"


def test_rejected_samples_are_left_out_and_rank_last(eyes):
    samples = [*QualityFilter(min_score=1).transform(eyes.samples[:1]), *eyes.samples[1:10]]
    grader = QualityGrader(n_steps=2, random_state=0).fit(samples, eyes.identities[:10])
    assert grader.grade(samples)[0] == "poor"
    assert np.isfinite(grader.score_samples(samples)).tolist() == [False] + [True] * 9


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({}, "identities as y"),
        ({"y": [0, 1, 2]}, "two images or more"),
        ({"grades": ["high"] * 3}, "two grades"),
        ({"grades": ["high", "poor"]}, "3 images"),
        ({"grades": ["high", "poor", "bad"]}, "not 'bad'"),
    ],
)
def test_fitting_names_the_mistake(eyes, arguments, cause):
    with pytest.raises(InputError, match=cause):
        QualityGrader().fit(eyes.samples[:3], **arguments)


def test_it_needs_fitting_and_segmented_images(eyes):
    with pytest.raises(NotFittedError):
        QualityGrader().grade(eyes.samples[:1])
    with pytest.raises(MissingStageError, match="after IrisSegmenter"):
        QualityGrader().fit(eyes.images[:2], [0, 0])


def test_a_global_setting_of_pandas_output_changes_nothing(graded):
    samples, grades = graded
    grader = QualityGrader(["sharpness"], n_steps=2, random_state=0)
    expected = grader.fit(samples, grades=grades).score_samples(samples)
    with config_context(transform_output="pandas"):
        np.testing.assert_array_equal(grader.fit(samples, grades=grades).score_samples(samples), expected)

"""The SVM that grades images, tuned by simulated annealing."""

import warnings
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.exceptions import ConvergenceWarning
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.utils.validation import check_is_fitted

from irisfuse.core import ImageStage, Sample, as_inputs, check_count, read_image
from irisfuse.exceptions import InputError, UnusableImageError
from irisfuse.optimize import as_generator, simulated_annealing

from ._grades import GRADES, UNGRADED, derive_grades
from ._measures import check_measures, take_measures

PAPER_MEASURES = ("gaze", "annulus", "annulus_sharpness")

_LOG2_C, _LOG2_GAMMA = (-5, 15), (-15, 3)
_FOLDS = 3
# Annealing fits hundreds of machines, and with a large C one of them could take minutes.
_MOST_TUNING_IMAGES, _MOST_TUNING_ITERATIONS = 600, 5_000


class QualityGrader(ImageStage):
    """Grade segmented images as high, acceptable or poor, and reject the poor ones.

    An RBF SVM takes standardised quality measures, and simulated annealing tunes its ``C`` and ``gamma``
    for the lowest cross-validated error. From *CBAM-DenseNet with multi-feature quality filtering*.

    Parameters
    ----------
    measures : sequence of str
        Names from ``MEASURES``. The paper's three are ``PAPER_MEASURES``.
    poor, high : float
        The shares of these grades, where :meth:`fit` derives them: see :func:`derive_grades`.
    n_steps : int
        Steps of annealing.
    temperature : float
        Where annealing starts.
    cooling : float
        The factor on the temperature after each step.
    random_state : int, optional

    Attributes
    ----------
    scaler_ : StandardScaler
    svm_ : SVC
        Its classes are 0 for poor, 1 for acceptable and 2 for high.
    history_ : ndarray of shape (n_steps + 1,)
        The lowest cross-validated error after each step.

    Examples
    --------
    >>> from irisfuse.datasets import make_eyes
    >>> eyes = make_eyes(4, 4)
    >>> grader = QualityGrader(n_steps=5, random_state=0).fit(eyes.samples, eyes.identities)
    >>> grader.grade(eyes.samples).shape
    (16,)
    """

    learns = True

    def __init__(
        self,
        measures: Sequence[str] = PAPER_MEASURES,
        *,
        poor: float = 0.05,
        high: float = 0.25,
        n_steps: int = 100,
        temperature: float = 0.1,
        cooling: float = 0.95,
        random_state: Any = None,
    ) -> None:
        self.measures = measures
        self.poor = poor
        self.high = high
        self.n_steps = n_steps
        self.temperature = temperature
        self.cooling = cooling
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None, grades: ArrayLike | None = None) -> Self:
        """Learn from ``grades``, or else from genuine match distances.

        Parameters
        ----------
        X : sequence of Sample
            Segmented images.
        y : array of shape (n_images,), optional
            Their identities, from which grades are derived.
        grades : array of shape (n_images,), optional
            ``"poor"``, ``"acceptable"`` or ``"high"``, and ``""`` to leave an image out.
            A pipeline takes them as ``qualitygrader__grades``.
        """
        n_steps = check_count("n_steps", self.n_steps, least=0)
        samples = [read_image(image) for image in as_inputs(X)]
        rows, usable = self._table(samples)
        if grades is None:
            if y is None:
                raise InputError("QualityGrader needs identities as y, or else grades=, to learn from.")
            grades = derive_grades(samples, y, poor=self.poor, high=self.high)
        ranks = _as_ranks(grades, len(samples))[usable]
        rows, ranks = rows[ranks >= 0], ranks[ranks >= 0]
        if len(set(ranks)) < 2:
            raise InputError("QualityGrader needs usable images of at least two grades.")

        self.scaler_ = StandardScaler().set_output(transform="default").fit(rows)
        rows, random = self.scaler_.transform(rows), as_generator(self.random_state)
        folds = _deal_folds(ranks, random)
        found = simulated_annealing(
            lambda points: [_held_out_error(point, rows, ranks, folds) for point in points],
            [_LOG2_C, _LOG2_GAMMA],
            start=[0, -np.log2(rows.shape[1])],
            n_steps=n_steps,
            temperature=self.temperature,
            cooling=self.cooling,
            random_state=random,
        )
        self.svm_, self.history_ = _machine(found.point).fit(rows, ranks), found.history
        return self

    def grade(self, X: Any) -> NDArray[np.str_]:
        """Grade each segmented image. One that was already rejected is poor."""
        return np.array(GRADES)[self._judge(X)[0]]

    def score_samples(self, X: Any) -> NDArray[np.float64]:
        """Score each segmented image, higher for better. One that was already rejected gets ``-inf``."""
        return self._judge(X)[1]

    def apply(self, sample: Sample) -> Sample:
        """Grade one segmented sample, and record its measures and its ``grade``: 1, or 2 for high."""
        quality = self._measure(sample)
        rank = self.svm_.predict(self.scaler_.transform([list(quality.values())])).item()
        if GRADES[rank] == "poor":
            raise UnusableImageError("the image was graded poor")
        return sample.replace(quality={**sample.quality, **quality, "grade": rank})

    def _measure(self, sample: Sample) -> dict[str, float]:
        return take_measures(sample, check_measures(self.measures), type(self).__name__)

    def _table(self, samples: list[Sample]) -> tuple[NDArray[np.float64], NDArray[np.bool_]]:
        """Give the measures of the samples that are not rejected, and which those are."""
        rows = [list(self._measure(sample).values()) for sample in samples if not sample.rejection]
        return np.array(rows), np.array([not sample.rejection for sample in samples], bool)

    def _judge(self, X: Any) -> tuple[NDArray[np.intp], NDArray[np.float64]]:
        check_is_fitted(self)
        rows, usable = self._table([read_image(image) for image in as_inputs(X)])
        ranks, scores = np.zeros(len(usable), np.intp), np.full(len(usable), -np.inf)
        if usable.any():
            rows = self.scaler_.transform(rows)
            ranks[usable], margins = self.svm_.predict(rows), self.svm_.decision_function(rows)
            # Among three classes, each pair's margin is positive for its worse grade.
            scores[usable] = margins if margins.ndim == 1 else -margins.mean(axis=1)
        return ranks, scores


def _as_ranks(grades: ArrayLike, count: int) -> NDArray[np.intp]:
    rank_of = {grade: rank for rank, grade in enumerate((UNGRADED, *GRADES), start=-1)}
    if np.shape(grades) != (count,):
        raise InputError(f"There are {count} images, but grades has the shape {np.shape(grades)}.")
    try:
        return np.array([rank_of[grade] for grade in np.asarray(grades).tolist()], np.intp)
    except KeyError as error:
        raise InputError(f"A grade is 'poor', 'acceptable', 'high' or '' for none, not {error}.") from None


def _deal_folds(ranks: NDArray[np.intp], random: np.random.Generator) -> list[NDArray[np.intp]]:
    """Deal images round in order of grade, which stratifies even a grade with one image."""
    chosen = random.permutation(len(ranks))[:_MOST_TUNING_IMAGES]
    chosen = chosen[np.argsort(ranks[chosen], kind="stable")]
    return [chosen[fold::_FOLDS] for fold in range(min(_FOLDS, len(chosen)))]


def _held_out_error(
    point: NDArray[np.float64], rows: NDArray[np.float64], ranks: NDArray[np.intp], folds: list[Any]
) -> float:
    errors, chosen = 0, np.concatenate(folds)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        for test in folds:
            train = np.setdiff1d(chosen, test)
            guesses = ranks[train[0]]
            if (ranks[train] != guesses).any():
                machine = _machine(point).set_params(max_iter=_MOST_TUNING_ITERATIONS)
                guesses = machine.fit(rows[train], ranks[train]).predict(rows[test])
            errors += int(np.count_nonzero(guesses != ranks[test]))
    return errors / len(chosen)


def _machine(point: NDArray[np.float64]) -> SVC:
    cost, gamma = (2.0**point).tolist()
    return SVC(C=cost, gamma=gamma, decision_function_shape="ovo")

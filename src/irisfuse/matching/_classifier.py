"""The base of matchers that train a classifier on the enrolled identities."""

from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax, softmax
from sklearn.utils.validation import check_is_fitted

from irisfuse.core import as_vectors
from irisfuse.exceptions import InputError

from ._base import Matcher, as_decision

_LEAST_PROBABILITY = 1e-30


class ClassifierMatcher(Matcher):
    """Name the most probable enrolled identity, which is always someone.

    A subclass writes ``_build``, to give a classifier, or else ``_train`` and ``_scores``.
    Either way it sees the identities as 0, 1, 2 and so on.

    Attributes
    ----------
    classes_ : ndarray
        The identities.
    """

    _sharpness = 1.0  # Log odds for each unit of score.

    def fit(self, X: Any, y: Any) -> Self:
        """Learn the identities ``y`` from ``X``, of shape (n_images, n_features)."""
        vectors = as_vectors(self, X, reset=True)
        identities, owners = self._encode(y, len(vectors))
        if len(identities) < 2:
            raise InputError(
                f"{type(self).__name__} tells identities apart, but was given 1 class. "
                "To enrol one identity, use CosineMatcher() or HammingMatcher() with a threshold."
            )
        self.classes_ = identities
        self._train(vectors, owners)
        return self

    def predict(self, X: Any) -> NDArray[Any]:
        """Name each row's identity."""
        indices = self._checked_scores(X).argmax(axis=1)
        return self.classes_[indices]

    def predict_proba(self, X: Any) -> NDArray[np.floating]:
        """Give probabilities of shape (n_rows, n_classes). They are not calibrated."""
        return softmax(self._checked_scores(X) * self._sharpness, axis=1)

    def decision_function(self, X: Any) -> NDArray[np.floating]:
        """Give finite scores, higher for more alike, of shape (n_rows, n_classes); 1-D for two classes."""
        return as_decision(self._checked_scores(X))

    def _build(self) -> Any:
        """Give an unfitted classifier that has ``predict_proba``."""
        raise NotImplementedError(f"{type(self).__name__} must define _build().")

    def _train(self, vectors: NDArray[np.floating], owners: NDArray[np.intp]) -> None:
        self.estimator_ = self._build().fit(*doubled_if_scarce(vectors, owners))

    def _scores(self, vectors: NDArray[np.floating]) -> NDArray[np.floating]:
        return log_probabilities(self.estimator_, vectors)

    def _checked_scores(self, X: Any) -> NDArray[np.floating]:
        check_is_fitted(self, "classes_")
        return self._scores(as_vectors(self, X))


def log_probabilities(classifier: Any, vectors: NDArray[np.floating]) -> NDArray[np.floating]:
    """Give the logarithm of ``predict_proba``, kept finite."""
    return np.log(np.maximum(classifier.predict_proba(vectors), _LEAST_PROBABILITY, dtype=np.float64))


def doubled_if_scarce(vectors: NDArray[np.floating], owners: NDArray[np.intp]) -> tuple[Any, Any]:
    """Repeat the rows when classes average under two, which scikit-learn takes for a regression."""
    if len(owners) >= 2 * (owners.max() + 1):
        return vectors, owners
    return np.repeat(vectors, 2, axis=0), np.repeat(owners, 2)


def hold_out(owners: NDArray[np.intp], random: np.random.RandomState) -> NDArray[np.bool_]:
    """Mark a fifth of each identity's rows: at least one, but never its only one."""
    order = np.lexsort((random.permutation(len(owners)), owners))
    counts = np.bincount(owners)
    ranks = np.empty_like(owners)
    ranks[order] = np.arange(len(owners)) - np.repeat(counts.cumsum() - counts, counts)
    return np.asarray(ranks < np.clip(counts // 5, 1, counts - 1)[owners])


def common_scale(vectors: NDArray[np.floating]) -> tuple[NDArray[np.float64], float]:
    """Give the mean, and the one divisor that brings the features to a variance of 1 on average.

    Scaling each feature by itself would raise the last principal components to equal the first.
    """
    variance = vectors.var(axis=0, dtype=np.float64).mean()
    return vectors.mean(axis=0, dtype=np.float64), float(np.sqrt(variance)) or 1.0


def raised(scores: NDArray[np.floating], power: float) -> NDArray[np.floating]:
    """Raise probabilities to a power and rescale them, all as logarithms."""
    return np.asarray(log_softmax(scores * power, axis=1))


def calibrate(
    scores: NDArray[np.floating], owners: NDArray[np.intp], powers: tuple[float, float]
) -> tuple[float, Any]:
    """Give the power that makes the true identities likeliest, and each row's log likelihood under it."""

    def likelihoods(power: float) -> Any:
        return raised(scores, power)[np.arange(len(owners)), owners]

    power = minimize_scalar(lambda power: -likelihoods(power).mean(), bounds=powers).x
    return float(power), likelihoods(power)

"""What all matchers share."""

from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin

from irisfuse.core import encode_labels
from irisfuse.exceptions import InputError

FARTHEST = 1e30  # Stands for inf in a score, and leaves room to subtract and to scale.


class Matcher(ClassifierMixin, BaseEstimator):
    """A classifier of identities, which may have any type and as little as one image each."""

    def _encode(self, y: Any, n_rows: int) -> tuple[NDArray[Any], NDArray[np.intp]]:
        """Give the sorted identities, and each row's index among them."""
        return encode_labels(self, y, n_rows)


def as_decision(scores: NDArray[np.floating]) -> NDArray[np.floating]:
    """Follow scikit-learn, which gives two classes one score: the second's lead over the first."""
    return scores[:, 1] - scores[:, 0] if scores.shape[1] == 2 else scores


def check_threshold(threshold: Any, least: float = 0.0) -> float:
    """Give the largest distance that is a match, which is ``inf`` for ``None``, or raise."""
    if threshold is not None and not (isinstance(threshold, Real) and float(threshold) >= least):
        raise InputError(f"The threshold is a distance, so it cannot be {threshold!r}.")
    return np.inf if threshold is None else float(threshold)

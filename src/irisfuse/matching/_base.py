"""What all matchers share."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import column_or_1d

from irisfuse.exceptions import InputError


class Matcher(ClassifierMixin, BaseEstimator):
    """A classifier of identities, which may have any type and as little as one image each."""

    def _encode(self, y: Any, n_rows: int) -> tuple[NDArray[Any], NDArray[np.intp]]:
        """Give the sorted identities, and each row's index among them."""
        name = type(self).__name__
        if y is None:
            raise InputError(
                f"{name} requires y to be passed, but the target y is None. Give the identities."
            )
        labels = column_or_1d(y, warn=True)
        if len(labels) != n_rows:
            raise InputError(f"{name} was given {n_rows} rows, but {len(labels)} identities.")
        # scikit-learn's own check warns when most labels are distinct, which is usual here.
        if labels.dtype.kind == "f" and not (np.isfinite(labels) & (labels == labels.round())).all():
            raise InputError("Identities are text or whole numbers, but these are continuous or NaN.")
        try:
            return np.unique(labels, return_inverse=True)
        except TypeError as error:
            raise InputError("The identities mix types, or some are missing. Make them all text.") from error


def as_decision(scores: NDArray[np.floating]) -> NDArray[np.floating]:
    """Follow scikit-learn, which gives two classes one score: the second's lead over the first."""
    return scores[:, 1] - scores[:, 0] if scores.shape[1] == 2 else scores

"""Support vector machines, one for each identity."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics.pairwise import linear_kernel, rbf_kernel
from sklearn.svm import SVC

from irisfuse.core import check_choice

from ._classifier import ClassifierMatcher, common_scale


class SVMMatcher(ClassifierMatcher):
    """Separate each identity from all the others with a support vector machine.

    The machines share one kernel matrix, so hundreds fit in a second. The scores are their
    margins, which unlike the votes of pairwise machines can be held against a threshold.
    The features are centred, and scaled together to a variance of 1 on average.

    Parameters
    ----------
    C : float
        The penalty on rows inside the margin.
    kernel : {"linear", "rbf"}
    gamma : float, optional
        The RBF kernel's inverse squared width. By default one over the number of features.
    random_state : int, optional
        Unused, as the fit is deterministic. It lets one seed be set on any classifier.

    Examples
    --------
    >>> SVMMatcher().fit([[0, 0], [0, 4], [4, 0]], ["ann", "bob", "eve"]).predict([[1, 5]]).tolist()
    ['bob']
    """

    _sharpness = 5.0

    def __init__(
        self, C: float = 1.0, *, kernel: str = "linear", gamma: float | None = None, random_state: Any = None
    ) -> None:
        self.C = C
        self.kernel = kernel
        self.gamma = gamma
        self.random_state = random_state

    def _train(self, vectors: NDArray[np.floating], owners: NDArray[np.intp]) -> None:
        check_choice("kernel", self.kernel, ("linear", "rbf"))
        self.mean_, self.scale_ = common_scale(vectors)
        rows = (vectors - self.mean_) / self.scale_
        similarities = linear_kernel(rows) if self.kernel == "linear" else rbf_kernel(rows, gamma=self.gamma)

        weights = np.zeros((len(self.classes_), len(rows)))
        self.intercept_ = np.zeros(len(self.classes_))
        for index in range(len(self.classes_)):
            machine = SVC(C=self.C, kernel="precomputed").fit(similarities, owners == index)
            weights[index, machine.support_] = machine.dual_coef_[0]
            self.intercept_[index] = machine.intercept_[0]
        self.support_vectors_ = None if self.kernel == "linear" else rows
        self.weights_ = weights @ rows if self.kernel == "linear" else weights

    def _scores(self, vectors: NDArray[np.floating]) -> NDArray[np.floating]:
        rows = (vectors - self.mean_) / self.scale_
        if self.support_vectors_ is not None:
            rows = rbf_kernel(rows, self.support_vectors_, gamma=self.gamma)
        return np.asarray(rows @ self.weights_.T + self.intercept_)

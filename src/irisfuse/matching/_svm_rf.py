"""A random forest that refines a support vector machine."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from irisfuse.core import check_count, inner_folds
from irisfuse.optimize import as_generator

from ._classifier import ClassifierMatcher, calibrate
from ._svm import SVMMatcher
from ._trees import RandomForestMatcher

_MARGIN_WEIGHTS = (0.0, 10.0)
_SPARE_VOTE = 0.01  # An identity that no tree voted for is unlikely, not impossible.


class SVMRFMatcher(ClassifierMatcher):
    """Give a Gini random forest the features, with a linear SVM's margin for each identity.

    The forest learns from margins that are out of fold, so it sees the SVM's real mistakes. That needs
    two images of an identity. For an only image, it sees the margins of the SVM that was fitted on it.

    Parameters
    ----------
    C : float
        The SVM's penalty.
    n_estimators : int
        The number of trees.
    cv : int
        The number of folds.
    blend : bool
        Whether to add the margins to the forest's log votes, weighted as far as they proved right out
        of fold. The forest alone, with few images of each identity, is worse than the SVM it refines.
    n_jobs : int, optional
        Threads for fitting the forest; by default all cores.
    random_state : int, optional

    Attributes
    ----------
    svm_ : SVMMatcher
    fold_svms_ : list of SVMMatcher
        A new row's votes are averaged over these machines' margins.
    forest_ : RandomForestMatcher
    margin_weight_ : float
        Log odds for each unit of margin, in the blend. It is near 0 where the SVM is of no use.

    References
    ----------
    *Optimized hybrid SVM-RF multi-biometric framework for enhanced authentication using fingerprint,
    iris, and face recognition*.

    Examples
    --------
    >>> corners, xor = [[0, 0], [1, 1], [0, 1], [1, 0]], ["same", "same", "other", "other"]
    >>> SVMRFMatcher(random_state=0).fit(corners * 10, xor * 10).predict(corners).tolist()
    ['same', 'same', 'other', 'other']
    """

    def __init__(
        self,
        C: float = 1.0,
        *,
        n_estimators: int = 100,
        cv: int = 5,
        blend: bool = True,
        n_jobs: int | None = None,
        random_state: Any = None,
    ) -> None:
        self.C = C
        self.n_estimators = n_estimators
        self.cv = cv
        self.blend = blend
        self.n_jobs = n_jobs
        self.random_state = random_state

    def _train(self, vectors: NDArray[np.floating], owners: NDArray[np.intp]) -> None:
        random = as_generator(self.random_state)
        folds = inner_folds(owners, check_count("cv", self.cv, least=2), random)
        self.svm_ = SVMMatcher(self.C).fit(vectors, owners)
        self.fold_svms_ = [SVMMatcher(self.C).fit(vectors[~held], owners[~held]) for held in folds]
        margins = self.svm_._scores(vectors)
        for svm, held in zip(self.fold_svms_, folds, strict=True):
            margins[held] = svm._scores(vectors[held])

        self.forest_ = RandomForestMatcher(
            self.n_estimators, criterion="gini", n_jobs=self.n_jobs, random_state=int(random.integers(2**31))
        ).fit(np.c_[vectors, margins], owners)
        judged = np.any(folds, axis=0) if folds else slice(None)
        self.margin_weight_, _ = calibrate(margins[judged], owners[judged], _MARGIN_WEIGHTS)

    def _scores(self, vectors: NDArray[np.floating]) -> NDArray[np.floating]:
        # The forest knows the folds' machines. Where no line fits, the whole one's margins are unlike theirs.
        machines = self.fold_svms_ or [self.svm_]
        votes = sum(self.forest_.predict_proba(np.c_[vectors, svm._scores(vectors)]) for svm in machines)
        scores = np.log(votes / len(machines) + _SPARE_VOTE)
        return np.asarray(scores + self.margin_weight_ * self.svm_._scores(vectors) if self.blend else scores)

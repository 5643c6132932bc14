"""Forests and boosted trees, set up for many classes of few images."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.utils import check_random_state
from threadpoolctl import threadpool_limits

from irisfuse.core import count_workers, import_extra

from ._classifier import ClassifierMatcher

_BINS = 16  # A few images of an identity cannot place a split more finely.
_FEWEST_CANDIDATES = 8


class RandomForestMatcher(ClassifierMatcher):
    """Match with scikit-learn's random forest.

    Parameters
    ----------
    n_estimators : int
        The number of trees.
    criterion : {"entropy", "gini"}
        With many classes, Gini splits off one at a time, so its trees are deep and slow.
    max_depth : int, optional
    max_features : {"sqrt", "log2"}, int or float
        How many features each split chooses from.
    n_jobs : int, optional
        Threads for fitting; by default all cores.
    random_state : int, optional

    Examples
    --------
    >>> matcher = RandomForestMatcher(random_state=0).fit([[0], [1], [8], [9]], ["ann", "ann", "bob", "bob"])
    >>> matcher.predict([[7]]).tolist()
    ['bob']
    """

    def __init__(
        self,
        n_estimators: int = 100,
        *,
        criterion: str = "entropy",
        max_depth: int | None = None,
        max_features: str | float = "sqrt",
        n_jobs: int | None = None,
        random_state: Any = None,
    ) -> None:
        self.n_estimators = n_estimators
        self.criterion = criterion
        self.max_depth = max_depth
        self.max_features = max_features
        self.n_jobs = n_jobs
        self.random_state = random_state

    def _build(self) -> Any:
        return RandomForestClassifier(
            self.n_estimators,
            criterion=self.criterion,
            max_depth=self.max_depth,
            max_features=self.max_features,
            n_jobs=count_workers(self.n_jobs),
            random_state=self.random_state,
        )

    def _train(self, vectors: NDArray[np.floating], owners: NDArray[np.intp]) -> None:
        super()._train(vectors, owners)
        # Threads would add the votes up in any order, and so break ties differently on each call.
        self.estimator_.set_params(n_jobs=1)


class _BoostingMatcher(ClassifierMatcher):
    """Both boosters grow a tree for each identity in each round, too small to share between threads."""

    n_features_in_: int

    def __init__(
        self,
        n_estimators: int = 100,
        *,
        learning_rate: float = 0.3,
        max_depth: int = 1,
        max_features: float | None = None,
        random_state: Any = None,
    ) -> None:
        self.n_estimators = n_estimators
        self.learning_rate = learning_rate
        self.max_depth = max_depth
        self.max_features = max_features
        self.random_state = random_state

    def _feature_share(self) -> float:
        if self.max_features is not None:
            return float(self.max_features)
        return min(max(self.n_features_in_**0.5, _FEWEST_CANDIDATES) / self.n_features_in_, 1.0)


class GradientBoostingMatcher(_BoostingMatcher):
    """Match with scikit-learn's histogram gradient boosting.

    By default it adds up stumps on random features. Deeper trees, or a free choice of
    features, learn a few images by heart.

    Parameters
    ----------
    n_estimators : int
        The number of rounds.
    learning_rate : float
    max_depth : int
    max_features : float, optional
        The share of the features that a split chooses from. By default, the square root of
        their number, and at least eight.
    random_state : int, optional

    Examples
    --------
    >>> GradientBoostingMatcher().fit([[0], [1], [8], [9]], [3, 3, 7, 7]).predict([[8]])
    array([7])
    """

    def _build(self) -> Any:
        return HistGradientBoostingClassifier(
            max_iter=self.n_estimators,
            learning_rate=self.learning_rate,
            max_depth=self.max_depth,
            max_features=self._feature_share(),
            max_bins=_BINS,
            min_samples_leaf=1,
            l2_regularization=1.0,
            early_stopping=False,
            random_state=self.random_state,
        )

    def _train(self, vectors: NDArray[np.floating], owners: NDArray[np.intp]) -> None:
        with threadpool_limits(1, "openmp"):
            super()._train(vectors, owners)

    def _scores(self, vectors: NDArray[np.floating]) -> NDArray[np.floating]:
        with threadpool_limits(1, "openmp"):
            return super()._scores(vectors)


class XGBoostMatcher(_BoostingMatcher):
    """Match with XGBoost, from the extra ``irisfuse[xgboost]``.

    It has the parameters and the defaults of :class:`GradientBoostingMatcher`, and is faster.

    Examples
    --------
    >>> XGBoostMatcher().fit([[0], [1], [8], [9]], [3, 3, 7, 7]).predict([[8]])
    array([7])
    """

    def _build(self) -> Any:
        return import_extra("xgboost", "xgboost").XGBClassifier(
            n_estimators=self.n_estimators,
            learning_rate=self.learning_rate,
            max_depth=self.max_depth,
            colsample_bytree=self._feature_share(),
            max_bin=_BINS,
            min_child_weight=0,  # The default is more than all of an identity's images weigh.
            n_jobs=1,
            random_state=check_random_state(self.random_state).randint(2**31 - 1),
        )

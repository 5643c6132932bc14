"""Feature selection by a genetic algorithm and bacterial foraging."""

import math
from collections.abc import Callable
from numbers import Integral
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import issparse
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from irisfuse.core import as_vectors, check_choice, check_count, check_positive, encode_labels, inner_folds
from irisfuse.exceptions import InputError
from irisfuse.matching import SVMMatcher
from irisfuse.optimize import as_generator

from ._information import Information
from ._inner_check import InnerCheck
from ._subsets import Masks, Subsets


class GABFOSelector(SelectorMixin, BaseEstimator):
    """Keep features that tell much about the class and little about each other.

    A subset's fitness is its features' mean mutual information with the class, minus that between its
    pairs. A genetic algorithm searches over subsets, and every tenth generation bacterial foraging
    refines the ten best. A classifier, cross-validated inside the training rows, stops the search
    and picks among the subsets that were fittest after each round. It also sets the size: that is
    ``max_features``, unless fewer do clearly better.

    Rows with NaN, which stand for rejected images, are left out of fitting and stay NaN.

    Parameters
    ----------
    min_features, max_features : float or int, optional
        The fewest and the most features to keep, as a share or a count. By default a tenth and a
        third, as far as the other limit allows. Constant features are never kept.
    method : {"ga-bfo", "ga", "bfo"}
        Both searches, or one alone. For ``"bfo"``, one foraging counts as ``forage_every``
        generations.
    population_size, n_generations : int
    forage_every : int
        Generations between one foraging, with its classifier check, and the next.
    estimator : classifier, optional
        For the check. By default a linear :class:`SVMMatcher` on standardised features.
    cv : int or None
        The check's folds. With ``None``, or one row of each class, there is no check: the search
        aims for ``min_features``, runs to the end and keeps the fittest subset.
    patience : int
        Stop when the check has not improved for so many generations.
    random_state : int, optional

    Attributes
    ----------
    support_ : ndarray of bool, shape (n_features,)
    relevance_ : ndarray of shape (n_features,)
        Each feature's mutual information with the class, in nats.
    history_ : dict of str to list
        At the start and after each generation, the best ``"fitness"`` so far. At the start and
        after each round, the fittest subset's ``"generation"``, ``"n_features"`` and inner ``"accuracy"``.
        That accuracy is optimistic, as the fitness has seen all the training rows.

    References
    ----------
    *Optimized hybrid SVM-RF multi-biometric framework for enhanced authentication using fingerprint,
    iris, and face recognition*.

    Examples
    --------
    >>> features, labels = np.random.default_rng(0).normal(size=(60, 30)), np.arange(60) % 2
    >>> features[:, [4, 17]] += 4 * labels[:, None]
    >>> GABFOSelector(2, 2, random_state=0).fit(features, labels).get_feature_names_out().tolist()
    ['x4', 'x17']
    """

    def __init__(
        self,
        min_features: float | None = None,
        max_features: float | None = None,
        *,
        method: str = "ga-bfo",
        population_size: int = 72,
        n_generations: int = 100,
        forage_every: int = 10,
        estimator: Any = None,
        cv: int | None = 3,
        patience: int = 10,
        random_state: Any = None,
    ) -> None:
        self.min_features = min_features
        self.max_features = max_features
        self.method = method
        self.population_size = population_size
        self.n_generations = n_generations
        self.forage_every = forage_every
        self.estimator = estimator
        self.cv = cv
        self.patience = patience
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> Self:
        """Choose among the columns of ``X``, of shape (n_images, n_features), for the labels ``y``."""
        check_choice("method", self.method, ("ga-bfo", "ga", "bfo"))
        check_count("population_size", self.population_size, least=3)
        check_count("n_generations", self.n_generations)
        check_count("patience", self.patience)
        check_count("forage_every", self.forage_every)
        vectors, owners = self._usable_rows(X, y)
        information, random = Information(vectors, owners), as_generator(self.random_state)
        fewest, most = self._limits(len(information.order))
        folds = [] if self.cv is None else inner_folds(owners, check_count("cv", self.cv, least=2), random)
        model = make_pipeline(StandardScaler(), SVMMatcher()) if self.estimator is None else self.estimator
        check = InnerCheck(model, vectors, owners, information, folds) if folds else None
        if check:  # The fitness alone always prefers fewer features.
            fewest = check.best_size(fewest, most, random)
        best = self._search(Subsets(information, fewest, most, random), check)

        self.support_, self.relevance_ = np.zeros(vectors.shape[1], bool), np.zeros(vectors.shape[1])
        self.support_[information.order], self.relevance_[information.order] = best, information.relevance
        return self

    def transform(self, X: Any) -> Any:
        """Give the chosen columns."""
        check_is_fitted(self, "support_")
        return super().transform(X) if issparse(X) else as_vectors(self, X, allow_nan=True)[:, self.support_]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = tags.target_tags.required = True
        return tags

    def _get_support_mask(self) -> Masks:
        check_is_fitted(self, "support_")
        return self.support_

    def _usable_rows(self, X: Any, y: Any) -> tuple[NDArray[np.floating], NDArray[np.intp]]:
        vectors = as_vectors(self, X.toarray() if issparse(X) else X, reset=True, allow_nan=True)
        usable = ~np.isnan(vectors).any(axis=1)
        classes, owners = np.unique(encode_labels(self, y, len(vectors))[1][usable], return_inverse=True)
        vectors = vectors if usable.all() else vectors[usable]
        if len(classes) < 2 or not np.ptp(vectors, axis=0).any():
            raise InputError(
                "GABFOSelector needs rows without NaN that differ, from two or more classes. "
                f"It has {len(vectors)} such rows, of {len(classes)} class(es)."
            )
        return vectors, owners

    def _limits(self, n_varying: int) -> tuple[int, int]:
        def count(name: str, default: float, rounding: Callable[[float], int]) -> int:
            value = default if getattr(self, name) is None else getattr(self, name)
            if isinstance(value, Integral):
                return check_count(name, value, most=10**9)
            return max(rounding(round(check_positive(name, value, most=1) * self.n_features_in_, 6)), 1)

        fewest, most = count("min_features", 0.1, math.ceil), count("max_features", 1 / 3, math.floor)
        if self.min_features is not None and self.max_features is None:
            most = max(fewest, most)
        if self.min_features is not None and count("min_features", 0.1, math.floor) > most:
            raise InputError(f"min_features asks for {fewest} features, but max_features allows {most}.")
        return min(fewest, most, n_varying), min(most, n_varying)

    def _search(self, subsets: Subsets, check: InnerCheck | None) -> Masks:
        population = subsets.seed(self.population_size)
        history: dict[str, list[float]] = {"fitness": [], "generation": [], "n_features": [], "accuracy": []}
        generation, gained_at, best_accuracy, curve = 0, 0, -1.0, np.full(1, -np.inf)
        while True:
            fitness = subsets.information.fitness(population)
            population, curve[-1] = population[np.argsort(-fitness, kind="stable")], fitness.max()
            accuracy = check.accuracy(population[0]) if check else math.nan
            history["fitness"] += curve.tolist()
            history["generation"].append(generation)
            history["n_features"].append(int(population[0].sum()))
            history["accuracy"].append(accuracy)
            if not check or accuracy >= best_accuracy:
                best = population[0].copy()
            if not check or accuracy > best_accuracy:
                best_accuracy, gained_at = accuracy, generation
            if generation >= min(self.n_generations, gained_at + self.patience):
                break
            curve = np.full(min(self.forage_every, self.n_generations - generation), fitness.max())
            if self.method != "bfo":
                population, curve = subsets.evolve(population, len(curve))
            if self.method != "ga":
                population = subsets.forage(population)
            generation += len(curve)
        self.history_ = history | {"fitness": np.maximum.accumulate(history["fitness"]).tolist()}
        return best

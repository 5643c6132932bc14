"""Fuzzy clusters of features, each reduced by itself."""

from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.spatial.distance import cdist
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin, clone
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from irisfuse.core import as_vectors, check_count, check_positive
from irisfuse.exceptions import InputError
from irisfuse.optimize import as_generator

from ._pca import PCASelector

_TINY = np.finfo(float).tiny


class FuzzyClusters(NamedTuple):
    """What :func:`fuzzy_c_means` found.

    Attributes
    ----------
    memberships : ndarray of shape (n_points, n_clusters)
        Each row sums to 1.
    centres : ndarray of shape (n_clusters, n_dimensions)
    history : ndarray
        The objective after each iteration. It never rises.
    """

    memberships: NDArray[np.float64]
    centres: NDArray[np.float64]
    history: NDArray[np.float64]


def fuzzy_c_means(
    points: ArrayLike,
    n_clusters: int = 2,
    *,
    fuzziness: float = 2.0,
    tolerance: float = 1e-5,
    max_iterations: int = 300,
    random_state: Any = None,
) -> FuzzyClusters:
    """Share each point among clusters, by how near it lies to their centres.

    Parameters
    ----------
    points : array of shape (n_points, n_dimensions)
    n_clusters : int
    fuzziness : float
        The exponent of the memberships, above 1. Near 1 this is k-means.
    tolerance : float
        Stop when no membership moves by more than this.
    max_iterations : int
    random_state : int or generator, optional

    References
    ----------
    Bezdek, Ehrlich and Full, "FCM: The fuzzy c-means clustering algorithm".

    Examples
    --------
    >>> clusters = fuzzy_c_means([[0], [1], [10], [11]], random_state=0)
    >>> np.sort(clusters.centres.ravel()).round(1).tolist()
    [0.5, 10.5]
    """
    points = np.asarray(points, float)
    if points.ndim != 2 or not points.size or not np.isfinite(points).all():
        raise InputError(f"points must be finite, of shape (n_points, n_dimensions), not {points.shape}.")
    if check_positive("fuzziness", fuzziness, most=100) <= 1:
        raise InputError(f"fuzziness must be above 1, not {fuzziness}.")
    evenly = np.ones(check_count("n_clusters", n_clusters, most=len(points)))
    memberships, history = as_generator(random_state).dirichlet(evenly, len(points)), []
    for _ in range(check_count("max_iterations", max_iterations)):
        weights = memberships**fuzziness + _TINY
        centres = (weights / weights.sum(axis=0)).T @ points
        squares = cdist(points, centres, "sqeuclidean")
        previous, memberships = memberships, softmax(np.log(squares + _TINY) / (1 - fuzziness), axis=1)
        history.append((memberships**fuzziness * squares).sum())
        if np.abs(memberships - previous).max() < tolerance:
            break
    return FuzzyClusters(memberships, centres, np.array(history))


class ClusterPCASelector(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """Group the features by fuzzy c-means, and keep the leading principal components of each group.

    A feature joins the cluster in which it has the highest membership, once each cluster has taken
    the ``n_components`` that suit it best. Constant features are dropped. Rows with NaN, which stand
    for rejected images, are left out of fitting and stay NaN. After *A Dimensionality Reduced Iris
    Recognition System with Aid of AI Techniques*.

    Parameters
    ----------
    n_clusters : int
    n_components : int
        The most to keep in each cluster.
    fuzziness : float
        As for :func:`fuzzy_c_means`.
    standardize, whiten : bool
        As for :class:`PCASelector`.
    random_state : int, optional

    Attributes
    ----------
    columns_ : list of ndarray
        Each cluster's features.
    selectors_ : list of PCASelector

    Examples
    --------
    >>> features = np.random.default_rng(0).random((20, 274))
    >>> ClusterPCASelector(random_state=0).fit_transform(features).shape
    (20, 6)
    """

    def __init__(
        self,
        n_clusters: int = 2,
        n_components: int = 3,
        *,
        fuzziness: float = 2.0,
        standardize: bool = False,
        whiten: bool = False,
        random_state: Any = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.n_components = n_components
        self.fuzziness = fuzziness
        self.standardize = standardize
        self.whiten = whiten
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None) -> Self:
        """Find the clusters and components of ``X``, of shape (n_images, n_features)."""
        n_components = check_count("n_components", self.n_components)
        vectors = as_vectors(self, X, reset=True, allow_nan=True)
        vectors = vectors[~np.isnan(vectors).any(axis=1)]
        varying = np.flatnonzero((vectors != vectors[:1]).any(axis=0))
        if not len(varying):
            raise InputError(
                f"ClusterPCASelector needs two rows that differ, but has n_samples={len(vectors)}, all alike."
            )
        n_clusters = min(check_count("n_clusters", self.n_clusters), len(varying))
        clusters = fuzzy_c_means(
            vectors.T[varying], n_clusters, fuzziness=self.fuzziness, random_state=self.random_state
        )
        homes = _assign(clusters.memberships, min(n_components, len(varying) // n_clusters))
        self.columns_ = [varying[homes == cluster] for cluster in range(n_clusters)]
        pca = PCASelector(n_components, standardize=self.standardize, whiten=self.whiten)
        self.selectors_ = [clone(pca).fit(vectors[:, columns]) for columns in self.columns_]
        self._n_features_out = sum(len(selector.components_) for selector in self.selectors_)
        return self

    def transform(self, X: Any) -> NDArray[np.floating]:
        """Give the components' scores, cluster by cluster."""
        check_is_fitted(self, "selectors_")
        vectors = as_vectors(self, X, allow_nan=True)
        parts = zip(self.selectors_, self.columns_, strict=True)
        return np.hstack([selector.transform(vectors[:, columns]) for selector, columns in parts])

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


def _assign(memberships: NDArray[np.float64], least: int) -> NDArray[np.intp]:
    """Give each point's cluster, so that none has fewer than ``least``."""
    homes, free = memberships.argmax(axis=1), np.ones(len(memberships), bool)
    for cluster, shares in enumerate(memberships.T):
        keenest = np.argsort(np.where(free, -shares, np.inf), kind="stable")[:least]
        homes[keenest], free[keenest] = cluster, False
    return homes

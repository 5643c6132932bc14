"""Principal components of standardised features."""

from numbers import Integral, Real
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import eigh
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.preprocessing import StandardScaler
from sklearn.utils import Tags
from sklearn.utils.extmath import svd_flip
from sklearn.utils.validation import check_is_fitted

from irisfuse.core import as_vectors
from irisfuse.exceptions import InputError

_NEGLIGIBLE = 1e-10  # Of the leading variance: below it lies rounding error.


class PCASelector(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """Standardise each feature, and keep the leading principal components.

    The result is that of scikit-learn's ``StandardScaler`` and ``PCA``. Rows with NaN, which
    stand for rejected images, are left out of fitting and stay NaN.

    Parameters
    ----------
    n_components : float or int
        The share of the variance to keep, or the most components to keep.
    standardize : bool
        Whether to give each feature unit variance first, as fused features need.
    whiten : bool
        Whether to give each component unit variance.

    Attributes
    ----------
    n_components_ : int
    components_ : ndarray of shape (n_components, n_features)
    explained_variance_, explained_variance_ratio_ : ndarray of shape (n_components,)

    Examples
    --------
    >>> features = np.random.default_rng(0).normal(size=(20, 5000))
    >>> PCASelector().fit_transform(features).shape
    (20, 17)
    """

    def __init__(self, n_components: float = 0.9, *, standardize: bool = True, whiten: bool = False) -> None:
        self.n_components = n_components
        self.standardize = standardize
        self.whiten = whiten

    def fit(self, X: Any, y: Any = None) -> Self:
        """Find the components of ``X``, of shape (n_images, n_features)."""
        wanted = self.n_components
        if not (isinstance(wanted, Real) and wanted > 0 and (wanted <= 1 or isinstance(wanted, Integral))):
            raise InputError(
                f"n_components is a share of the variance, up to 1.0, or a count, not {wanted!r}."
            )
        vectors = as_vectors(self, X, reset=True, allow_nan=True)
        vectors = vectors[~np.isnan(vectors).any(axis=1)].astype(np.float64, copy=False)
        if len(vectors) < 2 or not np.ptp(vectors, axis=0).any():
            raise InputError(
                f"PCASelector needs two usable rows that differ, but has n_samples={len(vectors)}, all alike."
            )
        self.scaler_: StandardScaler = (
            StandardScaler(with_std=self.standardize).set_output(transform="default").fit(vectors)
        )
        centred = self.scaler_.transform(vectors, copy=False)

        # Features far outnumber images, and scikit-learn's exact solvers do not gain from that.
        is_wide = centred.shape[1] > len(centred)
        energies, axes = eigh(centred @ centred.T if is_wide else centred.T @ centred, driver="evd")
        shares = energies[::-1] / energies.sum()
        count = self._count(shares)
        energies, axes = energies[::-1][:count], axes[:, ::-1][:, :count]
        components = (axes / np.sqrt(energies)).T @ centred if is_wide else axes.T.copy()

        self.components_: NDArray[np.float64] = svd_flip(None, components, u_based_decision=False)[1]
        self.n_components_ = self._n_features_out = count
        self.explained_variance_: NDArray[np.float64] = energies / (len(centred) - 1)
        self.explained_variance_ratio_ = shares[:count]
        return self

    def transform(self, X: Any) -> NDArray[np.floating]:
        """Give the components' scores, of shape ``(n_images, n_components_)``."""
        check_is_fitted(self, "components_")
        vectors = as_vectors(self, X, allow_nan=True).astype(np.float64)
        scores = self.scaler_.transform(vectors, copy=False) @ self.components_.T
        return np.asarray(scores / np.sqrt(self.explained_variance_) if self.whiten else scores)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _count(self, shares: NDArray[np.floating]) -> int:
        rank = int(np.count_nonzero(shares > _NEGLIGIBLE * shares[0]))
        if isinstance(self.n_components, Integral):
            return min(int(self.n_components), rank)
        return min(int(np.searchsorted(np.cumsum(shares), self.n_components, side="right")) + 1, rank)

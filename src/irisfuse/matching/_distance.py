"""The base of matchers that compare pairs."""

from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from irisfuse.core import as_vectors, name_rows, take
from irisfuse.exceptions import UnusableImageError

from ._base import FARTHEST, Matcher, as_decision, check_threshold

_SPREAD_TEMPLATES = 64
_ODDS_PER_DEVIATION = 3  # The slope of a normal's log density, three deviations out.


class DistanceMatcher(Matcher):
    """Name the enrolled identity that lies nearest. A subclass writes ``_compare``.

    For values that are not vectors it also writes ``_prepare`` and ``_usable``. It may write
    ``_pool``, to combine an identity's images, and ``_limit``, to adapt the threshold.

    Parameters
    ----------
    threshold : float, optional
        The largest distance that is a match. By default the nearest identity always is one.

    Attributes
    ----------
    classes_ : ndarray
        The identities that have a usable row.
    templates_ : sequence
        Their rows, in the order of ``classes_``.
    starts_ : ndarray of int
        Where each identity's rows begin in ``templates_``.

    Examples
    --------
    >>> from scipy.spatial.distance import cdist
    >>> class Manhattan(DistanceMatcher):
    ...     def _compare(self, probes, references):
    ...         return cdist(probes, probes if references is None else references, "cityblock")
    >>> Manhattan(threshold=2).fit([[0, 0], [5, 5]], ["ann", "bob"]).predict([[4, 5], [9, 9]]).tolist()
    ['bob', '']
    """

    def __init__(self, threshold: float | None = None) -> None:
        self.threshold = threshold

    def fit(self, X: Any, y: Any) -> Self:
        """Enrol the rows of ``X`` under the identities ``y``, leaving out those of rejected images."""
        rows = self._prepare(X, reset=True)
        identities, owners = self._encode(y, len(rows))
        kept = np.flatnonzero(self._usable(rows))
        if not len(kept):
            raise UnusableImageError("There is nothing to enrol: every row is that of a rejected image.")
        kept = kept[np.argsort(owners[kept], kind="stable")]
        enrolled, self.starts_ = np.unique(owners[kept], return_index=True)
        self.classes_ = identities[enrolled]
        self.templates_ = take(rows, kept)
        self.spread_ = self._impostor_spread(owners[kept])
        return self

    def distances(self, probes: Any, references: Any = None) -> NDArray[np.floating]:
        """Compare every probe with every reference, or all pairs of probes. Needs no fitting.

        Returns
        -------
        ndarray of shape (n_probes, n_references)
            Lower is more alike. A pair with a rejected image is ``inf``.
        """
        return self._between(self._prepare(probes), None if references is None else self._prepare(references))

    def identity_distances(self, X: Any) -> NDArray[np.floating]:
        """Give each row's distance to each enrolled identity, of shape (n_rows, n_classes)."""
        check_is_fitted(self, "templates_")
        return self._pool(self._between(self._prepare(X), self.templates_))

    def match_indices(self, X: Any) -> NDArray[np.intp]:
        """Give each row's nearest identity as an index into ``classes_``, or -1 for no one."""
        distances = self.identity_distances(X)
        nearest = distances.min(axis=1)
        return np.where(np.isfinite(nearest) & (nearest <= self._limit()), distances.argmin(axis=1), -1)

    def predict(self, X: Any) -> NDArray[Any]:
        """Name each row's identity. No one is -1 among numbers, and ``""`` among strings."""
        indices = self.match_indices(X)
        return name_rows(self.classes_, indices) if (indices < 0).any() else self.classes_[indices]

    def decision_function(self, X: Any) -> NDArray[np.floating]:
        """Give minus :meth:`identity_distances`, kept finite; 1-D for two classes."""
        return as_decision(self._scores(X))

    def predict_proba(self, X: Any) -> NDArray[np.floating]:
        """Share belief among the identities by distance. It ignores the threshold and is not calibrated."""
        return softmax(self._scores(X) * (_ODDS_PER_DEVIATION / self.spread_), axis=1)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _prepare(self, X: Any, reset: bool = False) -> Any:
        """Check ``X``, and give it as the array or list that ``_compare`` takes. ``reset`` means fitting."""
        return as_vectors(self, X, reset=reset, allow_nan=True)

    def _usable(self, rows: Any) -> NDArray[np.bool_]:
        """Mark the prepared rows that do not stand for a rejected image."""
        return np.asarray(~np.isnan(rows).any(axis=1))

    def _compare(self, probes: Any, references: Any) -> NDArray[np.floating]:
        """Give the distances between usable rows; among the probes when ``references`` is ``None``."""
        raise NotImplementedError(f"{type(self).__name__} must define _compare(probes, references).")

    def _pool(self, distances: NDArray[np.floating]) -> NDArray[np.floating]:
        """Reduce a column for each template to a column for each identity."""
        return np.minimum.reduceat(distances, self.starts_, axis=1)

    def _limit(self) -> float:
        """Give the largest distance at which an identity is named."""
        return check_threshold(self.threshold)

    def _between(self, probes: Any, references: Any) -> NDArray[np.floating]:
        rows = self._usable(probes)
        columns = rows if references is None else self._usable(references)
        if rows.all() and columns.all():
            return self._compare(probes, references)
        distances = np.full((len(rows), len(columns)), np.inf)
        if rows.any() and columns.any():
            references = None if references is None else take(references, np.flatnonzero(columns))
            distances[np.ix_(rows, columns)] = self._compare(take(probes, np.flatnonzero(rows)), references)
        return distances

    def _scores(self, X: Any) -> NDArray[np.floating]:
        return -np.minimum(self.identity_distances(X), FARTHEST, dtype=np.float64)

    def _impostor_spread(self, owners: NDArray[np.intp]) -> float:
        """Measure how much distances between different identities vary, on a few templates."""
        few = np.linspace(0, len(owners) - 1, min(len(owners), _SPREAD_TEMPLATES)).astype(np.intp)
        distances = self._compare(take(self.templates_, few), None)
        distances = distances[(owners[few, None] != owners[few]) & np.isfinite(distances)]
        # A handful of templates may happen to lie equally far apart.
        return float(max(distances.std(), distances.mean() / 100) or 1) if distances.size else 1.0

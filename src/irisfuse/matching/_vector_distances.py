"""Nearest neighbours among feature vectors."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics.pairwise import cosine_distances, euclidean_distances

from ._distance import DistanceMatcher


class EuclideanMatcher(DistanceMatcher):
    """Match by the straight-line distance to an identity's nearest enrolled vector.

    Parameters
    ----------
    threshold : float, optional
        The largest distance that is a match. By default the nearest identity always is one.

    Examples
    --------
    >>> EuclideanMatcher().distances([[0, 0]], [[3, 4], [np.nan, np.nan]])
    array([[ 5., inf]])
    """

    def _compare(self, probes: Any, references: Any) -> NDArray[np.floating]:
        return euclidean_distances(*_in_double_precision(probes, references))


class CosineMatcher(DistanceMatcher):
    """Match by one minus the cosine of the angle between vectors, from 0 to 2.

    A vector of zeros has no direction, so it counts as a rejected image.

    Parameters
    ----------
    threshold : float, optional
        The largest distance that is a match. By default the nearest identity always is one.

    Examples
    --------
    >>> CosineMatcher().fit([[1, 0], [0, 1]], ["ann", "bob"]).predict([[9, 2]]).tolist()
    ['ann']
    """

    def _usable(self, rows: Any) -> NDArray[np.bool_]:
        return np.asarray(super()._usable(rows) & rows.any(axis=1))

    def _compare(self, probes: Any, references: Any) -> NDArray[np.floating]:
        return cosine_distances(*_in_double_precision(probes, references))


def _in_double_precision(*tables: Any) -> list[Any]:
    """In single precision, a distance would depend visibly on the batch that it was computed in."""
    return [None if table is None else np.asarray(table, np.float64) for table in tables]

"""One-to-many error rates, from each probe's distance to every enrolled identity."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from irisfuse.exceptions import InputError

from ._distribution import as_distances
from ._verification import fmr, fnmr


def mate_ranks(distances: ArrayLike, mates: ArrayLike) -> NDArray[np.floating]:
    """Rank each probe's own identity, from 1. A tie counts against it, and ``inf`` has no rank.

    Parameters
    ----------
    distances : array-like of shape (n_probes, n_identities)
    mates : array-like of int, shape (n_probes,)
        The column of each probe's own identity.

    Examples
    --------
    >>> mate_ranks([[0.1, 0.5], [0.3, 0.3], [np.inf, np.inf]], [0, 0, 1])
    array([ 1.,  2., inf])
    """
    own = _own_distances(distances, mates)
    return np.where(own < np.inf, (np.asarray(distances) <= own[:, None]).sum(axis=1), np.inf)


def cmc(distances: ArrayLike, mates: ArrayLike) -> NDArray[np.floating]:
    """Give the cumulative match characteristic: the share of probes found within rank 1, 2, and so on.

    Examples
    --------
    >>> cmc([[0.1, 0.5], [0.4, 0.3]], [0, 0])
    array([0.5, 1. ])
    """
    ranks = np.sort(mate_ranks(distances, mates))
    return np.searchsorted(ranks, np.arange(np.shape(distances)[1]) + 1, "right") / len(ranks)


def fpir(distances: ArrayLike, threshold: float) -> float:
    """Give the false positive identification rate: the share of strangers who match someone.

    Examples
    --------
    >>> fpir([[0.3, 0.5], [0.45, 0.5]], 0.35)
    0.5
    """
    return fmr(as_distances(distances).min(axis=1), threshold)


def fnir(distances: ArrayLike, mates: ArrayLike, threshold: float, rank: int = 1) -> float:
    """Give the false negative identification rate: the share of enrolled probes that are not found.

    A probe is found if its own identity is within both the threshold and the rank.

    Examples
    --------
    >>> fnir([[0.1, 0.5], [0.3, 0.2], [0.4, 0.5], [0.2, 0.5]], [0, 0, 0, 0], 0.35)
    0.5
    """
    ranked = mate_ranks(distances, mates) <= rank
    return fnmr(np.where(ranked, _own_distances(distances, mates), np.inf), threshold)


def _own_distances(distances: ArrayLike, mates: ArrayLike) -> NDArray[np.floating]:
    distances, mates = as_distances(distances), np.asarray(mates)
    fits = distances.ndim == 2 and mates.shape == distances.shape[:1] and mates.dtype.kind in "iu"
    if not fits or ((mates < 0) | (mates >= distances.shape[1])).any():
        raise InputError(
            f"mates must give one column number for each row of the distances, of shape {distances.shape}."
        )
    return distances[np.arange(len(mates)), mates]

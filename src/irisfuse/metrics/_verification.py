"""One-to-one error rates, from genuine and impostor distances."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from irisfuse.exceptions import InputError

from ._curve import ErrorCurve
from ._distribution import Distribution


def split_pairs(
    distances: ArrayLike, identities: ArrayLike
) -> tuple[NDArray[np.floating], NDArray[np.floating]]:
    """Give the genuine and the impostor distances of a square matrix, each pair once.

    Examples
    --------
    >>> split_pairs([[0, 0.2, 0.5], [0.2, 0, 0.4], [0.5, 0.4, 0]], ["a", "a", "b"])
    (array([0.2]), array([0.5, 0.4]))
    """
    distances, labels = np.asarray(distances), np.unique(identities, return_inverse=True)[1]
    if distances.shape != (len(labels), len(labels)):
        raise InputError(f"{len(labels)} labels need a square matrix of that size, not {distances.shape}.")
    same, above = labels[:, None] == labels, ~np.tri(len(labels), dtype=bool)
    return distances[same & above], distances[~same & above]


def fmr(impostor: ArrayLike, threshold: float) -> float:
    """Give the false match rate: the share of impostor distances at or below the threshold.

    Examples
    --------
    >>> fmr([0.3, 0.4, 0.5, np.inf], 0.3)
    0.25
    """
    distribution = Distribution(impostor)
    with np.errstate(over="ignore"):
        return float(distribution.share_within(float(distribution.precision(threshold))))


def fnmr(genuine: ArrayLike, threshold: float) -> float:
    """Give the false non-match rate: the share of genuine distances above the threshold.

    Examples
    --------
    >>> fnmr([0.1, 0.2, 0.4, np.inf], 0.3)
    0.5
    """
    return 1 - fmr(genuine, threshold)


def eer(genuine: ArrayLike, impostor: ArrayLike) -> float:
    """Give the equal error rate, where FMR and FNMR cross. Tied distances are interpolated.

    Examples
    --------
    >>> eer([0.1, 0.2, 0.3, 0.45], [0.4, 0.5, 0.5, 0.6])
    0.25
    """
    return ErrorCurve(genuine, impostor).eer


def fnmr_at_fmr(genuine: ArrayLike, impostor: ArrayLike, fmr: float) -> float:
    """Give the lowest FNMR within this FMR, or NaN with fewer than ``1 / fmr`` impostor pairs.

    Examples
    --------
    >>> fnmr_at_fmr([0.1, 0.55], [0.4, 0.5, 0.5, 0.6], 0.25), fnmr_at_fmr([0.1], [0.4], 1e-4)
    (0.5, nan)
    """
    return ErrorCurve(genuine, impostor).fnmr_at_fmr(fmr)


def threshold_at_fmr(impostor: ArrayLike, fmr: float) -> float:
    """Give the highest threshold at which no more than this share of the impostor pairs match.

    With fewer than ``1 / fmr`` pairs it lies just below the closest, and promises nothing about new ones.

    Examples
    --------
    >>> round(threshold_at_fmr([0.3, 0.4, 0.5, 0.6], 0.25), 6)
    0.4
    """
    return Distribution(impostor).highest_threshold(fmr)


def auc(genuine: ArrayLike, impostor: ArrayLike) -> float:
    """Give the area under the ROC curve.

    Examples
    --------
    >>> auc([0.1, 0.5], [0.5, 0.6])
    0.875
    """
    return ErrorCurve(genuine, impostor).auc


def decidability(genuine: ArrayLike, impostor: ArrayLike) -> float:
    """Give d', from Daugman's "How Iris Recognition Works". Infinite distances are left out.

    Examples
    --------
    >>> decidability([0, 2], [6, 8])
    6.0
    """
    return ErrorCurve(genuine, impostor).decidability

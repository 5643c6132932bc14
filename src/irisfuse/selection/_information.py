"""The worth of subsets of features, by mutual information.

Information is estimated through a Gaussian copula: each feature is ranked, and its ranks are given a
normal distribution. Unlike a histogram, that works with two images of each class. After Ince and others,
"A statistical framework for neuroimaging data analysis based on mutual information estimated via a
Gaussian copula".
"""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.special import ndtri
from scipy.stats import rankdata

_MOST_EXPLAINED = 0.999  # A copy would carry infinite information.
_PANEL = 2048
_BLOCK = 512


class Information:
    """Mean relevance minus mean redundancy, for many subsets at once.

    Attributes
    ----------
    order : ndarray of int
        The columns that vary, most relevant first. Masks are over these.
    relevance : ndarray
        What each of them tells about the class, in nats.
    """

    def __init__(self, vectors: NDArray[np.floating], owners: NDArray[np.intp]) -> None:
        varying = np.flatnonzero(np.ptp(vectors, axis=0))
        blocks = np.array_split(varying, len(varying) // _BLOCK + 1)
        scores = np.concatenate([_normal_scores(vectors[:, block].T) for block in blocks])
        explained = _explained_by_class(scores, owners)
        ranking = np.argsort(-explained, kind="stable")
        self.order, self.relevance, scores = varying[ranking], _nats(explained[ranking]), scores[ranking]
        self._scores, self._owners = scores, owners

        # Redundancy is measured against a panel of the columns, so memory grows only linearly with them.
        self._panel = np.linspace(0, len(scores) - 1, min(len(scores), _PANEL)).round().astype(np.intp)
        self._redundancy = _nats(np.square(scores @ scores[self._panel].T))
        self._redundancy[self._panel, np.arange(len(self._panel))] = 0

    def ranks_within(self, rows: NDArray[np.bool_], random: np.random.Generator) -> NDArray[np.intp]:
        """Rank the features, from 0 for the most relevant, by the labels of these rows alone."""
        explained = _explained_by_class(self._scores[:, rows], self._owners[rows])
        return np.argsort(np.lexsort((random.random(len(explained)), -explained)))

    def fitness(self, masks: NDArray[np.bool_]) -> NDArray[np.float64]:
        """Score masks of shape (n_subsets, len(order)), none of them empty. Higher is better."""
        sizes, on_panel = masks.sum(axis=1), masks[:, self._panel]
        shared = (masks.astype(np.float32) @ self._redundancy).sum(axis=1, where=on_panel, dtype=float)
        pairs = (sizes - 1) * on_panel.sum(axis=1)
        # Rounding keeps the last bits, which depend on the batch, from ranking equal masks.
        return np.round(masks @ self.relevance.astype(float) / sizes - shared / np.maximum(pairs, 1), 7)


def _normal_scores(columns: NDArray[np.floating]) -> NDArray[np.float32]:
    """Give each row of ``columns`` a normal distribution, a mean of 0 and a length of 1."""
    scores = ndtri(rankdata(columns, axis=1) / (columns.shape[1] + 1))
    scores -= scores.mean(axis=1, keepdims=True)
    return np.asarray(scores / np.linalg.norm(scores, axis=1, keepdims=True), np.float32)


def _explained_by_class(scores: NDArray[np.float32], owners: NDArray[np.intp]) -> NDArray[np.float64]:
    """Give the share of each feature's variance that lies between classes, beyond what chance gives."""
    sizes, count = np.bincount(owners), len(owners)
    if count == len(sizes):
        return np.zeros(len(scores))
    sums = csr_array((np.ones(count, np.float32), (owners, np.arange(count)))) @ scores.T
    total = np.maximum(count * scores.var(axis=1), 1e-9)
    between = (1 / sizes) @ np.square(sums) - np.square(sums.sum(axis=0)) / count
    return np.asarray(1 - (1 - between / total) * (count - 1) / (count - len(sizes)))


def _nats(explained: NDArray[np.floating]) -> NDArray[np.floating]:
    return np.asarray(-0.5 * np.log1p(-np.clip(explained, 0, _MOST_EXPLAINED)))

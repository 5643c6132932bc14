"""Judging subsets of features by a classifier."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import clone

from ._information import Information
from ._subsets import Masks

_SIZES_TRIED = 3
_LEAST_LEAD = 2  # In standard deviations.


@dataclass(frozen=True)
class InnerCheck:
    """A classifier's accuracy on inner folds. Masks are over ``information.order``."""

    model: Any
    vectors: NDArray[np.floating]
    owners: NDArray[np.intp]
    information: Information
    folds: list[Masks]
    known: dict[bytes, float] = field(default_factory=dict)

    def best_size(self, fewest: int, most: int, random: np.random.Generator) -> int:
        """Try a few numbers of the most relevant features, ranked anew in each fold."""
        if fewest == most:
            return most
        ranks = [self.information.ranks_within(~held, random) for held in self.folds]
        best, best_hits = most, self._hits([rank < most for rank in ranks])
        for size in np.geomspace(most, fewest, _SIZES_TRIED)[1:].round().astype(int).tolist():
            hits = self._hits([rank < size for rank in ranks])
            # A sign test. Chance wins on a few inner rows cost accuracy on new ones.
            if hits.sum() - best_hits.sum() > _LEAST_LEAD * np.sqrt((hits != best_hits).sum()):
                best, best_hits = size, hits
        return best

    def accuracy(self, mask: Masks) -> float:
        """Give the share of held-out rows that these features name correctly."""
        if (key := mask.tobytes()) not in self.known:
            self.known[key] = float(self._hits([mask] * len(self.folds)).mean())
        return self.known[key]

    def _hits(self, masks: list[Masks]) -> NDArray[np.bool_]:
        hits = []
        for mask, held in zip(masks, self.folds, strict=True):
            rows = self.vectors[:, np.sort(self.information.order[mask])]
            fitted = clone(self.model).fit(rows[~held], self.owners[~held])
            hits.append(fitted.predict(rows[held]) == self.owners[held])
        return np.concatenate(hits)

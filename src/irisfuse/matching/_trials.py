"""Claims made within the training data, which show how far a matcher can be trusted."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression

from irisfuse.core import Pipeline, Templates
from irisfuse.exceptions import InputError
from irisfuse.metrics import threshold_at_fmr

from ._classifier import hold_out

_ONE_STRANGER_IN = 5
_MOST_PROBES = 1000
_MOST_FITTED = 5000  # Trials of each kind in the regression of the odds.
_BLIND_FMR = 0.01  # For a threshold, where no identity has two images.
_LEAST_SLOPE = 1e-6  # Further must never be likelier, and no overlap must stay infinite.


class Calibration(NamedTuple):
    """A distance's margin is ``(distance - threshold) / deviation``.

    The log odds against a claim are ``slope * margin + offset``.
    """

    threshold: float
    deviation: float
    slope: float
    offset: float


def split_trials(
    owners: NDArray[np.intp], random: np.random.RandomState
) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Give the rows to enrol, and the probes: a fifth of the identities, and of the others' images."""
    count = owners.max() + 1
    strangers = random.permutation(count)[: max(count // _ONE_STRANGER_IN, int(count > 2))]
    probes = hold_out(owners, random) | np.isin(owners, strangers)
    if count < 2 or not probes.any():
        raise InputError(
            f"Members are tried on unseen images, but {len(owners)} images of {count} class(es) leave none "
            "to hold back. Give three identities, or two with a second image."
        )
    return np.flatnonzero(~probes), np.sort(random.permutation(np.flatnonzero(probes))[:_MOST_PROBES])


class Trials(NamedTuple):
    """Each probe's claim to each enrolled identity, as (n_probes, n_identities)."""

    distances: NDArray[np.floating]
    is_genuine: NDArray[np.bool_]

    @classmethod
    def of(cls, member: Pipeline, probes: Any, identities: NDArray[Any]) -> "Trials":
        """Try a fitted member."""
        enrolled = member.last_stage.classes_
        distances = Templates.of(member, probes).identity_distances(enrolled)
        return cls(distances.astype(float), identities[:, None] == enrolled)

    def calibrate(self, name: str, threshold: float | None) -> Calibration:
        """Measure the member's scale, and find a threshold if it has none."""
        finite = np.isfinite(self.distances)
        genuine, impostor = (
            np.sort(self.distances[finite & kind]) for kind in (self.is_genuine, ~self.is_genuine)
        )
        if not len(impostor):
            raise InputError(f"The member {name!r} rejected all the held-back images. Fit on more images.")
        if threshold is None:
            threshold = (
                _equal_errors(genuine, impostor) if len(genuine) else threshold_at_fmr(impostor, _BLIND_FMR)
            )
        deviation = float(impostor.std() or self.distances[finite].std() or 1)
        if not len(genuine):
            return Calibration(threshold, deviation, 1.0, 0.0)
        kinds = [
            (kind[:: 1 + len(kind) // _MOST_FITTED] - threshold) / deviation for kind in (genuine, impostor)
        ]
        odds = LogisticRegression(class_weight="balanced")
        odds.fit(np.concatenate(kinds)[:, None], np.repeat([0, 1], [len(kind) for kind in kinds]))
        return Calibration(threshold, deviation, max(odds.coef_.item(), _LEAST_SLOPE), odds.intercept_.item())

    def credibility(
        self, threshold: float, conditions: NDArray[np.intp], n_conditions: int, balanced: bool
    ) -> NDArray[np.float64]:
        """Give the share of correct decisions: of all probes, of enrolled ones and of strangers.

        The shape is (3, n_conditions + 1). The last column is for all conditions together, and stands
        in for a condition that lacks the trials.
        """
        correct = (self.distances <= threshold) == self.is_genuine
        groups = np.vstack([conditions == np.arange(n_conditions)[:, None], np.ones(len(conditions))])
        is_enrolled = np.broadcast_to(self.is_genuine.any(axis=1, keepdims=True), correct.shape)

        def share(counted: NDArray[np.bool_]) -> NDArray[np.float64]:
            with np.errstate(invalid="ignore"):
                return np.asarray(groups @ (correct & counted).sum(axis=1) / (groups @ counted.sum(axis=1)))

        if balanced and self.is_genuine.any():
            overall = (share(self.is_genuine) + share(~self.is_genuine)) / 2
        else:
            overall = share(np.ones_like(correct))
        return np.array([np.nan_to_num(overall, nan=overall[-1]), share(is_enrolled), share(~is_enrolled)])


def _equal_errors(genuine: NDArray[np.floating], impostor: NDArray[np.floating]) -> float:
    """Give the threshold, between two of the sorted distances, at which FMR and FNMR are nearest."""
    levels = np.union1d(genuine, impostor)
    fmr, hits = (np.searchsorted(kind, levels, side="right") / len(kind) for kind in (impostor, genuine))
    best = np.abs(fmr + hits - 1).argmin()
    return float(levels[best : best + 2].mean())

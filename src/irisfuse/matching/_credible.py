"""A decision layer, which trusts the matcher that does best in the probe's lighting."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import clone
from sklearn.utils import check_random_state
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from irisfuse.core import Cache, Sample, check_choice, check_count, take
from irisfuse.exceptions import InputError

from ._score_fusion import ScoreFusion, _as_rows, _compares_pairs, _Encoded
from ._trials import Calibration, Trials, split_trials


@dataclass(frozen=True)
class _Lit(_Encoded):
    """The members' templates, and each input's row of ``credibility_``."""

    conditions: NDArray[np.intp]

    def __getitem__(self, rows: Any) -> "_Lit":
        return _Lit(super().__getitem__(rows).parts, self.conditions[rows])


class CredibleMatcher(ScoreFusion):
    """Run several matchers in parallel, and let the most credible one in the probe's lighting decide.

    ``fit`` holds back some images, and some whole identities as strangers, and has each claim every
    enrolled identity. These trials set each member's threshold, at equal errors unless it has its
    own, and count its correct decisions. The members are then fitted on everything. This is the decision
    layer of *Unsteady State Lightweight Iris Certification Based on Multi-Algorithm Parallel Integration*.

    To give the lighting, number its conditions in ``Sample(image, quality={"lighting": 2})``. Otherwise
    it is estimated from the brightness that :class:`~irisfuse.quality.BrightnessMeter` noted, or else
    from that of the sample as it arrives. In unknown lighting, the best member overall decides.

    Parameters
    ----------
    members : list of estimator or of (str, estimator)
        Matchers, or pipelines that end in one. Set a member to ``"drop"`` to leave it out.
    rule : {"credible", "majority", "weighted", "posterior"}
        Who accepts a claim: the most credible member; more than half of them; more than half of their
        credibility; or the product of their odds.
    n_conditions : int
        Estimated lighting is cut into so many ranges, with equal shares of the training images.
    balanced : bool
        Whether genuine trials together count as much as impostor ones. The paper counts each trial
        once, by which a member that refuses everyone looks nearly perfect.
    threshold : float or None
        The largest distance that is a match. A distance is how far the deciding member is beyond its
        own threshold, in deviations of its impostors; for ``"posterior"``, minus the log odds.
        With ``None``, the nearest identity is always named.
    random_state : int, optional
        Chooses the trials.

    Attributes
    ----------
    credibility_ : ndarray of shape (n_conditions + 1, n_members)
        The share of correct decisions in each condition, and then in all.
    enrolled_credibility_, stranger_credibility_ : ndarray
        The same for enrolled probes alone (the paper's w) and for strangers alone (its k), never
        balanced. NaN where there was no trial.
    conditions_ : ndarray
        The given conditions, or the brightness at which each estimated one begins.
    calibrations_ : ndarray of shape (n_members, 4)
        Each member's threshold, its impostors' deviation, and the slope and offset of its log odds.

    Examples
    --------
    >>> from sklearn.datasets import make_blobs
    >>> from irisfuse.matching import EuclideanMatcher, SVMMatcher
    >>> X, y = make_blobs(40, n_features=8, centers=8, random_state=0)
    >>> CredibleMatcher([EuclideanMatcher(), SVMMatcher()], random_state=0).fit(X, y).score(X, y)
    1.0
    """

    _rules = ("credible", "majority", "weighted", "posterior")
    weights = None
    normalize = True
    allow_missing = False

    def __init__(
        self,
        members: Sequence[Any],
        *,
        rule: Literal["credible", "majority", "weighted", "posterior"] = "credible",
        n_conditions: int = 3,
        balanced: bool = True,
        threshold: float | None = 0.0,
        random_state: Any = None,
    ) -> None:
        self.members = members
        self.rule = rule
        self.n_conditions = n_conditions
        self.balanced = balanced
        self.threshold = threshold
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> Self:
        """Put each member on trial, and then fit it on all the inputs."""
        X = _as_rows(X)
        identities, owners = self._encode(y, len(X))
        labels, cache = identities[owners], Cache()
        enrolled, probes = split_trials(owners, check_random_state(self.random_state))
        self._learn_conditions(X)
        conditions, n_conditions = self._conditions(take(X, probes)), len(self.conditions_)

        calibrations, shares, self.members_ = [], [], {}
        for name, member in self._pipelines().items():
            memory = member.memory or cache
            understudy = clone(member).set_params(memory=memory).fit(take(X, enrolled), labels[enrolled])
            trials = Trials.of(understudy, take(X, probes), labels[probes])
            calibration = trials.calibrate(name, understudy.threshold)
            calibrations.append(calibration)
            shares.append(trials.credibility(calibration.threshold, conditions, n_conditions, self.balanced))
            fitted = clone(member).set_params(memory=memory).fit(X, labels)
            self.members_[name] = fitted.set_params(memory=member.memory)
        self.calibrations_ = np.array(calibrations)
        self.credibility_, self.enrolled_credibility_, self.stranger_credibility_ = np.stack(shares, -1)
        return self._enrol()

    def encode(self, X: Any) -> Any:
        """Extract every member's features. The other methods take the result in place of ``X``."""
        if isinstance(X, _Lit):
            return X
        check_is_fitted(self, "classes_")
        X = _as_rows(X)
        return _Lit(super().encode(X).parts, self._conditions(X))

    @available_if(_compares_pairs)
    def distances(self, probes: Any, references: Any = None) -> NDArray[np.floating]:
        """Compare every probe with every reference. The probe's lighting counts, so the order can matter."""
        rows = self.encode(probes)
        columns = [None] * len(rows.parts) if references is None else self.encode(references).parts
        tables = [row.distances(column) for row, column in zip(rows.parts, columns, strict=True)]
        return self._decide(tables, rows.conditions)

    def identity_distances(self, X: Any) -> NDArray[np.floating]:
        """Give each input's distance to each enrolled identity, of shape (n_inputs, n_classes)."""
        rows = self.encode(X)
        return self._decide([part.identity_distances(self.classes_) for part in rows.parts], rows.conditions)

    def combine(self, tables: list[NDArray[np.floating]]) -> NDArray[np.floating]:
        """Fuse tables of distances, one from each active member, for probes in unknown lighting."""
        check_is_fitted(self, "classes_")
        return self._decide(tables, np.array([-1]))

    def _learn_conditions(self, X: Any) -> None:
        count = check_count("n_conditions", self.n_conditions, most=100)
        given, brightness = (values[np.isfinite(values)] for values in _lighting(X))
        self.lighting_given_ = bool(len(given))
        if self.lighting_given_ or not len(brightness):
            self.conditions_ = np.unique(given)
        else:
            self.conditions_ = np.r_[0, np.quantile(brightness, np.arange(1, count) / count)]

    def _conditions(self, X: Any) -> NDArray[np.intp]:
        """Number each input's condition, with -1, the last row of ``credibility_``, for an unknown one."""
        given, brightness = _lighting(X)
        values = given if self.lighting_given_ else brightness
        known = np.isin(given, self.conditions_) if self.lighting_given_ else np.isfinite(brightness)
        return np.where(known, np.searchsorted(self.conditions_, values, side="right") - 1, -1)

    def _decide(
        self, tables: list[NDArray[np.floating]], conditions: NDArray[np.intp]
    ) -> NDArray[np.floating]:
        rule = check_choice("rule", self.rule, self._rules)
        members = Calibration(*self.calibrations_.T[..., None, None])
        margins = (np.array(tables, float) - members.threshold) / members.deviation
        credibility = self.credibility_[conditions].T[..., None]
        if rule == "posterior":
            return np.asarray((members.slope * margins + members.offset).sum(axis=0))
        if rule == "credible":
            return np.take_along_axis(margins, credibility.argmax(axis=0)[None], axis=0)[0]
        return _carried(margins, credibility if rule == "weighted" else np.ones_like(credibility))


def _carried(margins: NDArray[np.floating], votes: NDArray[np.floating]) -> NDArray[np.floating]:
    """Give the least margin within which more than half of the votes lie, so that a vote has an EER too."""
    result = margins.max(axis=0)
    for margin in margins:
        is_carried = (votes * (margins <= margin)).sum(axis=0) > votes.sum(axis=0) / 2
        result = np.where(is_carried, np.minimum(result, margin), result)
    return np.asarray(result)


def _lighting(X: Any) -> NDArray[np.float64]:
    """Give each input's given condition and its brightness, as (2, n_inputs), with NaN for the unknown."""
    notes = np.full((2, len(X)), np.nan)
    for place, row in enumerate(X if isinstance(X, list) else ()):
        if isinstance(row, Sample) and row.mask.any():
            given = row.quality.get("lighting", np.nan)
            if isinstance(given, str):
                raise InputError(f'quality["lighting"] numbers the condition, so it cannot be {given!r}.')
            noted = row.quality.get("brightness")
            notes[:, place] = given, row.gray[row.mask].mean() if noted is None else noted
    return notes

"""Several matchers' opinions as one distance."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import clone
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from irisfuse.core import (
    Cache,
    Pipeline,
    Rejection,
    Templates,
    as_inputs,
    as_pipeline,
    check_choice,
    name_rows,
    take,
)
from irisfuse.exceptions import InputError, UnusableImageError

from ._base import FARTHEST, Matcher, as_decision, check_threshold
from ._members import NamedMembers

_CALIBRATION_ROWS = 256


@dataclass(frozen=True)
class _Encoded:
    """Every member's templates for the same inputs. It is indexed like an array."""

    parts: list[Templates]

    @property
    def shape(self) -> tuple[int, ...]:
        return self.parts[0].places.shape

    def __getitem__(self, rows: Any) -> "_Encoded":
        return _Encoded([part[rows] for part in self.parts])


def _as_rows(X: Any) -> Any:
    """Leave a table as it is, and list any other inputs, which each member reads in turn."""
    return X if hasattr(X, "shape") else as_inputs(X)


def _compares_pairs(fusion: "ScoreFusion") -> bool:
    return all(hasattr(member.last_stage, "distances") for member in fusion._pipelines().values())


class ScoreFusion(NamedMembers, Matcher):
    """Give each input to several matchers, and combine their distances.

    It comes last in a pipeline, or stands alone. It compares pairs if every member does.
    A classifier's distance to an identity is minus its probability.

    Parameters
    ----------
    members : list of estimator or of (str, estimator)
        Matchers, or pipelines that end in one. Set a member to ``"drop"`` to leave it out.
    weights : dict, optional
        Some members' weights in the mean, by name. The others weigh 1.
    rule : {"mean", "min", "max"}
        The weighted mean, the most convinced member, or the least convinced.
    normalize : bool
        Whether to turn each member's distances into z-scores, measured on the training data: among
        impostor pairs, or else among all scores for identities. Without it, members must share a scale.
    allow_missing : bool
        Whether to go on with the other members when one rejects an input. A person can then
        choose to face the weakest member alone.
    threshold : float, optional
        The largest combined distance that is a match, such as -5 for five deviations closer than
        the mean impostor. By default the nearest identity always is one.

    Attributes
    ----------
    classes_ : ndarray
        The identities that every member enrolled, or with ``allow_missing`` any member.
    members_ : dict of str to Pipeline

    References
    ----------
    Jain, Nandakumar and Ross, "Score normalization in multimodal biometric systems".

    Examples
    --------
    >>> from irisfuse.matching import CosineMatcher, EuclideanMatcher
    >>> fusion = ScoreFusion([CosineMatcher(), EuclideanMatcher()])
    >>> fusion.fit([[9, 0], [0, 9], [6, 6]], ["ann", "bob", "cy"]).predict([[1, 8]]).tolist()
    ['bob']
    """

    _rules: tuple[str, ...] = ("mean", "min", "max")

    def __init__(
        self,
        members: Sequence[Any],
        *,
        weights: Mapping[str, float] | None = None,
        rule: str = "mean",
        normalize: bool = True,
        allow_missing: bool = False,
        threshold: float | None = None,
    ) -> None:
        self.members = members
        self.weights = weights
        self.rule = rule
        self.normalize = normalize
        self.allow_missing = allow_missing
        self.threshold = threshold

    def fit(self, X: Any, y: Any) -> Self:
        """Fit each member on the inputs that it can use, and measure its scale."""
        X = _as_rows(X)
        identities, owners = self._encode(y, len(X))
        self.members_ = {name: clone(member) for name, member in self._pipelines().items()}
        few = np.linspace(0, len(X) - 1, min(len(X), _CALIBRATION_ROWS)).astype(np.intp)
        self.scales_ = {}
        for name, member in self.members_.items():
            memory, member.memory = member.memory, member.memory or Cache()
            member.fit(X, identities[owners])
            if self.normalize:
                self.scales_[name] = self._scale(name, Templates.of(member, take(X, few)), owners[few])
            member.memory = memory
        return self._enrol()

    def _enrol(self) -> Self:
        enrolled = [member.last_stage.classes_ for member in self.members_.values()]
        self.classes_ = reduce(np.union1d if self.allow_missing else np.intersect1d, enrolled)
        if not len(self.classes_):
            raise UnusableImageError("No identity is usable by every member. Consider allow_missing=True.")
        return self

    def encode(self, X: Any) -> Any:
        """Extract every member's features. The other methods take the result in place of ``X``."""
        if isinstance(X, _Encoded):
            return X
        X = _as_rows(X)
        return _Encoded([Templates.of(member, X) for member in self.active_members().values()])

    def rejections(self, X: Any) -> list[Rejection | None]:
        """Give, for each input, why it is rejected, or ``None`` if it is usable."""
        verdicts = zip(*(part.rejections for part in self.encode(X).parts), strict=True)
        return [
            None if self.allow_missing and not all(row) else next(filter(None, row), None) for row in verdicts
        ]

    @available_if(_compares_pairs)
    def distances(self, probes: Any, references: Any = None) -> NDArray[np.floating]:
        """Compare every probe with every reference, or all pairs of probes. Lower is more alike."""
        rows = self.encode(probes).parts
        columns = [None] * len(rows) if references is None else self.encode(references).parts
        return self.combine([row.distances(column) for row, column in zip(rows, columns, strict=True)])

    def identity_distances(self, X: Any) -> NDArray[np.floating]:
        """Give each input's distance to each enrolled identity, of shape (n_inputs, n_classes)."""
        check_is_fitted(self, "classes_")
        return self.combine([part.identity_distances(self.classes_) for part in self.encode(X).parts])

    def match_indices(self, X: Any) -> NDArray[np.intp]:
        """Give each input's nearest identity as an index into ``classes_``, or -1 for no one."""
        distances = self.identity_distances(X)
        limit = min(check_threshold(self.threshold, least=-np.inf), FARTHEST)
        return np.where(distances.min(axis=1) <= limit, distances.argmin(axis=1), -1)

    def predict(self, X: Any) -> NDArray[Any]:
        """Name each input's identity. No one is -1 among numbers, and ``""`` among strings."""
        return name_rows(self.classes_, self.match_indices(X))

    def decision_function(self, X: Any) -> NDArray[np.floating]:
        """Give minus :meth:`identity_distances`, kept finite; 1-D for two classes."""
        return as_decision(-np.minimum(self.identity_distances(X), FARTHEST))

    def _pipelines(self) -> dict[str, Pipeline]:
        named = self._named_members()
        members = {name: as_pipeline(member) for name, member in named if member != "drop"}
        if not members or len(dict(named)) < len(named):
            raise InputError(
                f"{type(self).__name__} needs a member that is not dropped, and a name for each."
            )
        check_choice("rule", self.rule, self._rules)
        weights = {} if self.weights is None else self.weights
        if not (
            isinstance(weights, Mapping) and all(key in dict(named) and weights[key] > 0 for key in weights)
        ):
            raise InputError(f"weights maps some of {[*dict(named)]} to positive numbers, not {weights}.")
        return members

    def active_members(self) -> dict[str, Pipeline]:
        """Give the members that are not dropped, fitted if the fusion is."""
        return self.members_ if hasattr(self, "members_") else self._pipelines()

    def _scale(self, name: str, templates: Templates, owners: NDArray[np.intp]) -> tuple[float, float]:
        if _compares_pairs(self):
            distances = templates.distances()[owners[:, None] != owners]
        else:
            distances = templates.identity_distances(templates.matcher.classes_)
        distances = distances[np.isfinite(distances)].astype(float)
        if not (distances.size and np.ptp(distances) > 0):
            raise InputError(
                f"The distances of {name!r} do not vary between the training identities, so they have no "
                "scale. Fit on more identities, or pass normalize=False."
            )
        return float(distances.mean()), float(distances.std())

    def combine(self, tables: list[NDArray[np.floating]]) -> NDArray[np.floating]:
        """Fuse tables of distances, one from each active member."""
        names = list(self.active_members())
        distances = np.array(tables, float)
        if self.normalize:
            check_is_fitted(self, "classes_")
            means, deviations = np.transpose([self.scales_[name] for name in names])[..., None, None]
            distances = (distances - means) / deviations
        known = np.isfinite(distances)
        if self.rule == "mean":
            weights = np.reshape([(self.weights or {}).get(name, 1.0) for name in names], (-1, 1, 1)) * known
            with np.errstate(invalid="ignore"):
                combined = (weights * distances).sum(axis=0, where=known) / weights.sum(axis=0)
        elif self.rule == "min":
            combined = distances.min(axis=0)
        else:
            combined = distances.max(axis=0, where=known, initial=-np.inf)
        return np.where(known.any(axis=0) if self.allow_missing else known.all(axis=0), combined, np.inf)

"""What happened in an experiment, before any rate is taken."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from irisfuse.core import Rejection

from ._scores import SCORE, Scores
from ._study import Rows, Study

# One probe against every enrolled identity. "answer" is an identity's number, or -1 for no one.
SEARCH = np.dtype(
    [
        ("probe", np.intp),
        ("answer", np.intp),
        ("enrolled", bool),
        ("rank", float),
        ("nearest", float),
    ]
)


@dataclass(frozen=True, eq=False)
class Fold:
    """One fit, and what it was tested on.

    Attributes
    ----------
    train, test : ndarray of int
        Rows of the data.
    threshold : float or None
        The matcher's own, or else the one fitted on the training rows.
    tuned : dict
        The parameters that tuning chose.
    history : dict of str to list
        The matcher's training curves.
    """

    train: Rows
    test: Rows
    threshold: float | None
    tuned: dict[str, Any]
    history: dict[str, list[float]]


@dataclass(eq=False)
class Outcome:
    """The record that a protocol fills.

    Attributes
    ----------
    events : dict
        For each rate that is a plain share, blocks of rows with whether it befell each.
    left_out : dict of str to int
        Counts of what the protocol could not use.
    notes : set of str
        What a reader of the figures should know.
    """

    folds: list[Fold] = field(default_factory=list)
    scores: Scores = field(default_factory=lambda: np.empty(0, SCORE))
    searches: NDArray[np.void] = field(default_factory=lambda: np.empty(0, SEARCH))
    rejections: dict[int, Rejection] = field(default_factory=dict)
    events: dict[str, list[tuple[Rows, NDArray[np.bool_]]]] = field(default_factory=dict)
    left_out: dict[str, int] = field(default_factory=dict)
    notes: set[str] = field(default_factory=set)

    def note(self, name: str, rows: Rows, happened: NDArray[np.bool_]) -> None:
        """Add trials to the rate of this name."""
        self.events.setdefault(name, []).append((rows, happened))

    def note_rejections(self, rows: Rows, rejections: Any) -> None:
        """Keep the reason for each rejected row."""
        self.rejections |= {row: why for row, why in zip(rows.tolist(), rejections, strict=True) if why}

    def people_tested(self, study: Study) -> Rows:
        """Give the people who were tested, and not only learned from."""
        return np.unique(study.persons[np.concatenate([fold.test for fold in self.folds])])

    @property
    def rows(self) -> Rows:
        """Every row that took part."""
        return np.unique(np.concatenate([rows for fold in self.folds for rows in (fold.train, fold.test)]))

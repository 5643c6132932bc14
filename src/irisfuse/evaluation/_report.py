"""The result of an experiment."""

import json
import os
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from irisfuse import metrics
from irisfuse.core import write_csv
from irisfuse.exceptions import InputError

from ._figures import LABELS, Figure, as_figure, measure, resample
from ._outcome import Outcome
from ._scores import curve_of
from ._setup import plain, versions
from ._study import Study
from ._tables import figure_cells, notebook_html, terminal_text

if TYPE_CHECKING:
    import pandas as pd

PathLike = str | os.PathLike[str]

_ENOUGH_PEOPLE = 20
_COLUMNS = ("probe", "reference", "probe_identity", "reference_identity", "genuine", "distance", "weight")


class Report:
    """What :func:`evaluate` measured. Print it, or leave it as the last line of a notebook's cell.

    Each figure is an attribute, such as ``report.eer`` or ``report.accuracy``. Rates are fractions,
    and NaN where the data are too few to show them.

    Attributes
    ----------
    protocol : str
    folds : list
        Each fold's ``train`` and ``test`` rows, ``threshold``, ``tuned`` parameters and ``history``.
    rejections : dict of int to Rejection
        The rejected images, by row.
    setup : dict
        The parameters, seed and versions that repeat the run.
    """

    def __init__(self, protocol: str, study: Study, outcome: Outcome, setup: dict[str, Any]) -> None:
        self.protocol = protocol
        self.folds = outcome.folds
        self.rejections = dict(sorted(outcome.rejections.items()))
        self.setup = {**setup, "versions": versions()}
        self._study, self._outcome = study, outcome
        self._readings = measure(study, outcome, protocol)

    def __getattr__(self, name: str) -> Any:
        readings = vars(self).get("_readings", {})
        if name in readings:
            return readings[name][0]
        raise AttributeError(f"This report has no {name!r}. Its figures are {', '.join(readings)}.")

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *filter(str.isidentifier, self._readings)]

    @cached_property
    def figures(self) -> dict[str, Figure]:
        """Each figure's ``value``, its ``trials``, and ``low`` and ``high`` from a bootstrap over people."""
        return {name: as_figure(name, *pair, self._resampled[name]) for name, pair in self._readings.items()}

    @cached_property
    def counts(self) -> dict[str, int]:
        """How many images, identities, people and pairs took part, and how many could not."""
        study, rows, scores = self._study, self._outcome.rows, self._outcome.scores
        identities = len(np.unique(study.identities[rows]))
        counts = {
            "images": len(rows),
            "identities": identities,
            "people": len(np.unique(study.persons[rows])),
            "people_tested": len(self._outcome.people_tested(study)),
            "genuine_pairs": int(scores["weight"][scores["genuine"]].sum()),
            "impostor_pairs": int(scores["weight"][~scores["genuine"]].sum()),
            "images_rejected": len(self.rejections),
            "identical_images_left_out": len(study.originals) - len(study.rows),
            "identities_left_out": len(study.classes) - identities,
        }
        if self.protocol == "verification":
            sizes = np.bincount(study.identities[rows])
            counts["identities_with_one_image"] = int((sizes == 1).sum())
        return counts | {f"{what}_left_out": count for what, count in self._outcome.left_out.items()}

    @cached_property
    def curve(self) -> metrics.ErrorCurve:
        """FMR against FNMR, for DET and ROC plots."""
        return curve_of(self._outcome.scores)

    @property
    def cmc(self) -> NDArray[np.floating]:
        """The share of enrolled probes found within rank 1, 2, and so on. Empty for verification."""
        searches = self._outcome.searches
        ranks = np.sort(searches["rank"][searches["enrolled"]])
        steps = (
            np.arange(len(np.unique(self._study.identities[self.folds[0].train])) if len(ranks) else 0) + 1
        )
        return np.searchsorted(ranks, steps, "right") / max(len(ranks), 1)

    @property
    def predictions(self) -> "pd.DataFrame":
        """Each probe's ``image``, ``identity``, ``predicted`` identity and ``rank``, indexed by row."""
        import pandas as pd

        if self.protocol == "verification":
            raise InputError("Verification names no one. save_scores gives its pairs.")
        study, searches = self._study, np.sort(self._outcome.searches, order="probe")
        rows, answers = searches["probe"], np.array([*study.classes.tolist(), None], object)
        table = {
            "image": np.array(study.names(), object)[rows],
            "identity": study.labels(rows),
            "predicted": pd.Series(answers[searches["answer"]], rows, object),
            "rank": searches["rank"],
        }
        return pd.DataFrame(table, rows)

    def confusion_matrix(self) -> "pd.DataFrame":
        """Count true identities against predicted ones. The last column counts no one."""
        predictions = self.predictions
        return metrics.confusion_matrix(predictions["identity"], predictions["predicted"])

    def fnmr_at_fmr(self, fmr: float) -> float:
        """Give the lowest FNMR within this FMR, or NaN with fewer than ``1 / fmr`` impostor pairs."""
        return self.curve.fnmr_at_fmr(fmr)

    def to_frame(self) -> "pd.DataFrame":
        """Give a row for each figure, with its interval and number of trials."""
        import pandas as pd

        return pd.DataFrame(list(self.figures.values()), pd.Index(self.figures, name="figure"))

    def to_dict(self) -> dict[str, Any]:
        """Give the figures, counts and setup as plain values, with ``None`` for NaN."""
        folds = [
            {
                "train": len(fold.train),
                "test": len(fold.test),
                "threshold": fold.threshold,
                "tuned": fold.tuned,
            }
            for fold in self.folds
        ]
        summary = {
            "protocol": self.protocol,
            **{name: figure.value for name, figure in self.figures.items()},
            "intervals": {name: (figure.low, figure.high) for name, figure in self.figures.items()},
            "counts": self.counts,
            "rejections": self._reasons,
            "notes": self._caveats,
            "folds": folds,
            "setup": self.setup,
        }
        return dict(plain(summary))

    def to_json(self, path: PathLike | None = None) -> str:
        """Give :meth:`to_dict` as JSON, and write it to ``path`` if there is one."""
        return deliver(json.dumps(self.to_dict(), indent=2), path)

    def to_html(self, path: PathLike | None = None, *, pictures: bool = False) -> str:
        """Give one self-contained page, and write it to ``path`` if there is one.

        With ``pictures`` it shows the worst pairs, and so holds biometric data.
        """
        from ._page import render_page

        return deliver(render_page(self, pictures), path)

    def save_scores(self, path: PathLike) -> None:
        """Write a CSV file with a row for each pair.

        Where a probe is scored against an enrolled identity, ``reference`` is empty. Above four million
        pairs the easy ones are thinned, and ``weight`` says how many pairs a row stands for.
        """
        study, pairwise = self._study, self.protocol == "verification"
        names, labels = study.names(), study.classes[study.identities].tolist()

        def rows() -> Iterator[tuple[Any, ...]]:
            for block in np.array_split(self._outcome.scores, 100):  # As tuples, all would not fit.
                for distance, one, other, weight, genuine, _ in block.tolist():
                    reference = names[other] if pairwise else None
                    yield names[one], reference, labels[one], labels[other], int(genuine), distance, weight

        write_csv(path, _COLUMNS, rows())

    def __repr__(self) -> str:
        return terminal_text(self._heading, self._table, self._notes)

    def _repr_html_(self) -> str:
        return notebook_html(self._heading, self._table, self._notes)

    @cached_property
    def _resampled(self) -> dict[str, NDArray[np.floating]]:
        return resample(self._study, self._outcome, self.protocol, self.setup["random_state"])

    @property
    def _reasons(self) -> dict[str, int]:
        return dict(Counter(map(str, self.rejections.values())).most_common())

    @property
    def _heading(self) -> list[str]:
        title = "{}: {images:,} images, {identities:,} identities, {people:,} people"
        pairs = "{genuine_pairs:,} genuine and {impostor_pairs:,} impostor comparisons".format(**self.counts)
        if len(self.folds) > 1:
            pairs += f", in {len(self.folds)} folds" + " of people" * (self.protocol == "verification")
        return [
            title.format(self.protocol.capitalize(), **self.counts),
            " > ".join(self.setup["stages"]),
            pairs,
        ]

    @property
    def _table(self) -> list[list[str]]:
        rows = [[LABELS[name], *figure_cells(name, figure)] for name, figure in self.figures.items()]
        return [["", "Value", "95% interval"], *rows]

    @property
    def _caveats(self) -> list[str]:
        caveats = [*self._study.notes, *sorted(self._outcome.notes)]
        if self.protocol == "open-set" and any(fold.threshold is None for fold in self.folds):
            caveats.append("The matcher has no threshold, so nothing turns a stranger away.")
        if self.counts["people_tested"] < _ENOUGH_PEOPLE:
            caveats.append(
                f"With fewer than {_ENOUGH_PEOPLE} people tested, the intervals are likely too narrow."
            )
        return caveats

    @property
    def _notes(self) -> list[str]:
        notes = []
        if thresholds := sorted({fold.threshold for fold in self.folds if fold.threshold is not None}):
            ends = dict.fromkeys(f"{threshold:.4g}" for threshold in (thresholds[0], thresholds[-1]))
            notes.append(f"Threshold: {' to '.join(ends)}")
        for name, count in self.counts.items():
            if count and name.endswith(("left_out", "one_image", "rejected")):
                notes.append(f"{name.replace('_', ' ').capitalize()}: {count:,}")
        return notes + self._caveats


def deliver(text: str, path: PathLike | None) -> str:
    """Give the text back, having written it to the path if there is one."""
    if path is not None:
        Path(path).expanduser().write_text(text, encoding="utf-8", errors="backslashreplace")
    return text

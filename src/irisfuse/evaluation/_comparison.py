"""Several models on the same splits, and the members of a fusion one by one."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from sklearn.base import clone

from irisfuse.core import Fusion, as_pipeline, name_steps
from irisfuse.exceptions import InputError, MissingStageError
from irisfuse.matching import ScoreFusion

from ._evaluate import evaluate, make_plan
from ._figures import LABELS, headline, interval
from ._report import PathLike, Report, deliver
from ._setup import plain
from ._study import Study
from ._tables import figure_cells, notebook_html, number, span, terminal_text
from ._verification import FOLDS_OF_PEOPLE, learns

if TYPE_CHECKING:
    import pandas as pd


class Comparison(Mapping[str, Report]):
    """Reports by name, each tested against the first.

    The test is a paired bootstrap: every model is measured on the same draws of people.
    Its p-values are two-sided, and are not adjusted for the number of models.

    Parameters
    ----------
    reports : dict of str to Report
        From the same data, protocol, splits and seed.
    """

    def __init__(self, reports: Mapping[str, Report]) -> None:
        self._reports = dict(reports)
        if len({_conditions(report) for report in reports.values()}) != 1:
            raise InputError(
                "A paired test needs reports from the same data, protocol, splits and seed. "
                "compare_models arranges that."
            )
        self._first = next(iter(reports.values()))

    def __getitem__(self, name: str) -> Report:
        return self._reports[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._reports)

    def __len__(self) -> int:
        return len(self._reports)

    def to_dict(self, figure: str | None = None) -> dict[str, Any]:
        """Give each model's figure and its difference from the first's. By default, accuracy or EER."""
        return dict(plain(self._tests(figure)))

    def to_json(self, path: PathLike | None = None, figure: str | None = None) -> str:
        """Give :meth:`to_dict` as JSON, and write it to ``path`` if there is one."""
        return deliver(json.dumps(self.to_dict(figure), indent=2), path)

    def to_frame(self, figure: str | None = None) -> "pd.DataFrame":
        """Give :meth:`to_dict` with a row for each model."""
        import pandas as pd

        return pd.DataFrame.from_dict(self._tests(figure), orient="index")

    def __repr__(self) -> str:
        return terminal_text(self._first._heading[:1], self._table(), self._first._caveats)

    def _repr_html_(self) -> str:
        return notebook_html(self._first._heading[:1], self._table(), self._first._caveats)

    def _tests(self, figure: str | None) -> dict[str, dict[str, float]]:
        figure = figure or headline(self._first.protocol)
        if not all(figure in report.figures for report in self.values()):
            raise InputError(
                f"Not every report has {figure!r}. The first has {', '.join(self._first.figures)}."
            )
        # However large the gap, this is the chance that every person favours one side by luck.
        tests, least_p = {}, 0.5 ** (self._first.counts["people_tested"] - 1)
        for name, report in self.items():
            value, low, high, _ = report.figures[figure]
            gaps = report._resampled[figure] - self._first._resampled[figure]
            gaps = gaps[np.isfinite(gaps)]
            rarer_side = min((gaps <= 0).sum(), (gaps >= 0).sum())
            tests[name] = {
                figure: value,
                "low": low,
                "high": high,
                "difference": value - self._first.figures[figure].value,
                **dict(zip(("difference_low", "difference_high"), interval(gaps), strict=True)),
                "p_value": float(np.clip(2 * (rarer_side + 1) / (len(gaps) + 1), least_p, 1)),
            }
        return tests

    def _table(self) -> list[list[str]]:
        figure = headline(self._first.protocol)
        rows = [["", LABELS[figure], "95% interval", "Difference", "95% interval", "p"]]
        for name, test in self._tests(figure).items():
            gap = [
                number(figure, test["difference"], "+"),
                span(figure, test["difference_low"], test["difference_high"], "+"),
                f"{test['p_value']:.3f}",
            ]
            cells = figure_cells(figure, self[name].figures[figure])
            rows.append([str(name), *cells, *(gap if len(rows) > 1 else [""] * len(gap))])
        return rows


def _conditions(report: Report) -> tuple[Any, ...]:
    tested = tuple(fold.test.tobytes() for fold in report.folds)
    pairs = report.counts["genuine_pairs"], report.counts["impostor_pairs"]
    return report.protocol, report.setup["data_digest"], report.setup["random_state"], tested, pairs


def compare_models(
    models: Mapping[str, Any], data: Any, protocol: str | None = None, **options: Any
) -> Comparison:
    """Evaluate several models on the same splits. Stages that they share run once for each image.

    Parameters
    ----------
    models : dict of str to Pipeline
        The first is the reference for the paired test.
    data, protocol, **options
        As for :func:`evaluate`. If any model learns, verification tests all on the same unseen people.

    Examples
    --------
    >>> from sklearn.datasets import make_blobs
    >>> from irisfuse.matching import CosineMatcher, EuclideanMatcher
    >>> models = {"euclidean": EuclideanMatcher(), "cosine": CosineMatcher()}
    >>> comparison = compare_models(models, make_blobs(200, centers=40, random_state=0))
    >>> comparison["euclidean"].eer < comparison["cosine"].eer
    True
    """
    if not (isinstance(models, Mapping) and models):
        raise InputError('Give the models by name, as in {"lbp": first, "hog": second}.')
    study, first = Study.of(data), next(iter(models.values()))
    if protocol is None and not all(hasattr(as_pipeline(m).last_stage, "distances") for m in models.values()):
        protocol = "identification"
    plan = make_plan(first, protocol, options.get("memory"), options.get("random_state", 0))
    options |= {"memory": plan.cache, "random_state": plan.seed}
    unsplit = plan.protocol == "verification" and options.get("split") is None
    if unsplit and any(learns(model, study, plan) for model in models.values()):
        options["split"] = FOLDS_OF_PEOPLE
    return Comparison(
        {name: evaluate(model, study, plan.protocol, **options) for name, model in models.items()}
    )


def ablate(
    model: Any,
    data: Any,
    protocol: str | None = None,
    *,
    subsets: Iterable[Sequence[str]] | None = None,
    **options: Any,
) -> Comparison:
    """Measure what each member of a model's outermost ``Fusion`` or ``ScoreFusion`` contributes.

    Parameters
    ----------
    model, data, protocol, **options
        As for :func:`evaluate`.
    subsets : list of list of str, optional
        The members to keep in each row, by name. By default all of them, then all but each one,
        then each alone. The first row is the reference for the paired test.

    Examples
    --------
    >>> from sklearn.datasets import make_blobs
    >>> from irisfuse.matching import CosineMatcher, EuclideanMatcher
    >>> model = ScoreFusion([("angle", CosineMatcher()), ("length", EuclideanMatcher())])
    >>> list(ablate(model, make_blobs(60, centers=12, random_state=0)))
    ['angle + length', 'length', 'angle']
    """
    _, members = _find_fusion(model)
    if subsets is None:
        all_but_one = [[other for other in members if other != name] for name in members]
        subsets = filter(None, [members, *all_but_one, *([name] for name in members)])
    variants = {}
    for subset in subsets:
        kept = [subset] if isinstance(subset, str) else list(subset)
        if not kept or not set(kept) <= set(members):
            raise InputError(f"A subset names some of the members {members}, not {kept}.")
        variants[" + ".join(kept)] = variant = clone(model)
        _find_fusion(variant)[0].set_params(**{name: "drop" for name in members if name not in kept})
    return compare_models(variants, data, protocol, **options)


def _find_fusion(model: Any) -> tuple[Any, list[str]]:
    """Give the least deeply nested fusion, and the names of its members."""
    parts = sorted(as_pipeline(model).get_params().items(), key=lambda item: item[0].count("__"))
    for _, part in parts:
        if isinstance(part, Fusion | ScoreFusion):
            members = part.transformer_list if isinstance(part, Fusion) else name_steps(part.members)
            return part, [name for name, member in members if member != "drop"]
    raise MissingStageError("Ablation needs a Fusion or a ScoreFusion. For whole models, use compare_models.")

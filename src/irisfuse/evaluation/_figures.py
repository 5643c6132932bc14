"""The rates of an outcome, with each person counted any number of times."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from irisfuse.metrics import ErrorCurve, class_rates, classification_rates

from ._outcome import Outcome
from ._scores import thin
from ._study import Study

LABELS = {
    "accuracy": "Accuracy",
    "baseline_accuracy": "Thumbnail baseline",
    "rank1": "Rank 1",
    "rank5": "Rank 5",
    "precision": "Precision",
    "recall": "Recall",
    "f1": "F1",
    "specificity": "Specificity",
    "npv": "NPV",
    "fdr": "FDR",
    "mcc": "MCC",
    "fpir": "FPIR at the threshold",
    "fnir": "FNIR at the threshold",
    "fnir_at_fpir_1e-2": "FNIR at FPIR 1e-2",
    "eer": "EER",
    "fnmr_at_fmr_1e-2": "FNMR at FMR 1e-2",
    "fnmr_at_fmr_1e-3": "FNMR at FMR 1e-3",
    "fnmr_at_fmr_1e-4": "FNMR at FMR 1e-4",
    "fmr": "FMR at the threshold",
    "fnmr": "FNMR at the threshold",
    "decidability": "Decidability",
    "auc": "AUC",
    "fta": "FTA (images rejected)",
    "fte": "FTE (not enrolled)",
}
NOT_RATES = ("decidability", "auc", "mcc")

_RESAMPLES = 500
_HARDEST_RESAMPLED = 4000
_RISK = 0.05

Counts = NDArray[np.floating]
Readings = Iterator[tuple[str, float, float]]


class Figure(NamedTuple):
    """A measured value, its 95% interval, and the number of trials behind it."""

    value: float
    low: float
    high: float
    trials: int


def headline(protocol: str) -> str:
    """Name the figure by which models are compared and tuned."""
    return "accuracy" if protocol == "identification" else "eer"


def measure(study: Study, outcome: Outcome, protocol: str) -> dict[str, tuple[float, float]]:
    """Give each figure's value, with its number of trials."""
    return _meter(study, outcome, protocol)(np.ones(study.persons.max() + 1))


def resample(study: Study, outcome: Outcome, protocol: str, seed: int) -> dict[str, NDArray[np.floating]]:
    """Measure again on people drawn with replacement. The same seed and people give the same draws."""
    scores = outcome.scores[:0] if protocol == "identification" else outcome.scores
    people = outcome.people_tested(study)
    # Thinning adds a little spread of its own, which must stay below that of the people.
    scores = thin(scores, max(_HARDEST_RESAMPLED, 5 * len(people)))
    meter = _meter(study, replace(outcome, scores=scores), protocol)
    draws = np.random.default_rng(seed).choice(people, (_RESAMPLES, len(people)))
    readings = [meter(np.bincount(draw, minlength=study.persons.max() + 1).astype(float)) for draw in draws]
    spread = {name: np.array([reading[name][0] for reading in readings]) for name in readings[0]}
    return spread if len(people) > 1 else {name: values * np.nan for name, values in spread.items()}


def interval(resampled: NDArray[np.floating]) -> tuple[float, float]:
    """Give the middle 95% of the values that could be measured."""
    values = resampled[np.isfinite(resampled)]
    low, high = np.quantile(values, [_RISK / 2, 1 - _RISK / 2]) if len(values) else (math.nan, math.nan)
    return float(low), float(high)


def as_figure(name: str, value: float, trials: float, resampled: NDArray[np.floating]) -> Figure:
    """Add the interval. No resample shows an event that never happened, so that gets a binomial bound."""
    low, high = (math.nan, math.nan) if math.isnan(value) else interval(resampled)
    if name not in NOT_RATES and value in (0, 1):
        bound = 1 - _RISK ** (1 / trials)
        low, high = (0.0, max(bound, high)) if value == 0 else (min(1 - bound, low), 1.0)
    return Figure(value, low, high, round(trials))


def _meter(
    study: Study, outcome: Outcome, protocol: str
) -> Callable[[Counts], dict[str, tuple[float, float]]]:
    decides = all(fold.threshold is not None for fold in outcome.folds)
    meters = [_events(study, outcome)]
    if protocol == "identification":
        meters.append(_closed_set(study, outcome.searches))
    else:
        meters.append(_pairs(study, outcome.scores, decides))
    if protocol == "open-set":
        meters.append(_open_set(study, outcome.searches))

    def read(counts: Counts) -> dict[str, tuple[float, float]]:
        readings = {name: (value, trials) for meter in meters for name, value, trials in meter(counts)}
        return {name: readings[name] for name in LABELS if name in readings}

    return read


def _share(name: str, happened: NDArray[np.bool_], weights: Counts) -> tuple[str, float, float]:
    total = float(weights.sum())
    return name, float(weights[happened].sum()) / total if total else math.nan, total


def _events(study: Study, outcome: Outcome) -> Callable[[Counts], Readings]:
    events = {
        name: [*map(np.concatenate, zip(*parts, strict=True))] for name, parts in outcome.events.items()
    }
    distinct = {name: len(np.unique(rows)) for name, (rows, _) in events.items()}

    def read(counts: Counts) -> Readings:
        for name, (rows, happened) in events.items():
            _, share, _ = _share(name, happened, counts[study.persons[rows]])
            yield name, share, distinct[name]  # A row that comes up in several folds is one trial.

    return read


def _closed_set(study: Study, searches: NDArray[np.void]) -> Callable[[Counts], Readings]:
    truth, persons = study.identities[searches["probe"]], study.persons[searches["probe"]]
    per_class, owners = (
        class_rates(truth, searches["answer"]),
        persons[np.unique(truth, return_index=True)[1]],
    )

    def read(counts: Counts) -> Readings:
        weights = counts[persons]
        rates = classification_rates(truth, searches["answer"], sample_weight=weights)
        # A class keeps its rates. Counted afresh, errors towards people who were not drawn would vanish.
        rates |= {name: float(np.average(each, weights=counts[owners])) for name, each in per_class.items()}
        yield from ((name, value, float(weights.sum())) for name, value in rates.items())
        yield from (_share(f"rank{rank}", searches["rank"] <= rank, weights) for rank in (1, 5))

    return read


def _open_set(study: Study, searches: NDArray[np.void]) -> Callable[[Counts], Readings]:
    mated, strange = searches[searches["enrolled"]], searches[~searches["enrolled"]]
    missed = mated["answer"] != study.identities[mated["probe"]]
    found_at = np.where(mated["rank"] == 1, mated["nearest"], np.inf)

    def read(counts: Counts) -> Readings:
        weights = [counts[study.persons[side["probe"]]] for side in (mated, strange)]
        yield _share("fnir", missed, weights[0])
        yield _share("fpir", strange["answer"] >= 0, weights[1])
        curve = ErrorCurve(found_at, strange["nearest"], *weights)
        yield "fnir_at_fpir_1e-2", curve.fnmr_at_fmr(1e-2), float(weights[0].sum())

    return read


def _pairs(study: Study, scores: Any, decides: bool) -> Callable[[Counts], Readings]:
    genuine, impostor = scores[scores["genuine"]], scores[~scores["genuine"]]
    owners = study.persons[genuine["probe"]]
    first, second = study.persons[impostor["probe"]], study.persons[impostor["reference"]]
    second[first == second] = -1  # A person's two eyes come up as often as the person.

    def read(counts: Counts) -> Readings:
        genuine_weights = genuine["weight"] * counts[owners]
        impostor_weights = impostor["weight"] * counts[first] * np.append(counts, 1)[second]
        curve = ErrorCurve(genuine["distance"], impostor["distance"], genuine_weights, impostor_weights)
        trials = float(genuine_weights.sum())
        yield from ((name, getattr(curve, name), trials) for name in ("eer", "decidability", "auc"))
        yield from (
            (f"fnmr_at_fmr_{fmr}", curve.fnmr_at_fmr(float(fmr)), trials) for fmr in ("1e-2", "1e-3", "1e-4")
        )
        if decides:
            yield _share("fmr", impostor["accepted"], impostor_weights)
            yield _share("fnmr", ~genuine["accepted"], genuine_weights)

    return read

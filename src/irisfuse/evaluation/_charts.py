"""A report's charts, as SVG."""

import io
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

import matplotlib as mpl
import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, NullLocator, PercentFormatter
from scipy.special import ndtr, ndtri

if TYPE_CHECKING:
    from ._report import Report

_BLUE, _RED = "#0072b2", "#d55e00"
_HELD_OUT = "validation_"
_MOST_POINTS = 1500
_MOST_RANKS = 30
_STYLE = {
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "grid.color": "0.92",
    "axes.axisbelow": True,
    "font.size": 9,
    "text.parse_math": False,
    "svg.hashsalt": "irisfuse",
}


def draw_charts(report: "Report") -> Iterator[tuple[str, bytes]]:
    """Yield the title and the picture of each chart that this report has data for."""
    if np.isfinite(report._outcome.scores["distance"]).any() and not np.isnan(report.curve.eer):
        yield "Distances", _svg(_histograms, report)
        yield "DET", _svg(_det, report)
        yield "ROC", _svg(_roc, report)
    if len(report.cmc):
        yield "CMC", _svg(_cmc, report.cmc)
    histories = [fold.history for fold in report.folds]
    for name in dict.fromkeys(name.removeprefix(_HELD_OUT) for history in histories for name in history):
        yield f"Training: {name.replace('_', ' ')}", _svg(_training, histories, name)


def _svg(draw: Callable[..., None], *subjects: Any) -> bytes:
    with mpl.rc_context(_STYLE), io.BytesIO() as file:  # type: ignore[arg-type]
        figure = Figure((4.4, 3.2), layout="constrained")
        draw(figure.subplots(), *subjects)
        figure.savefig(file, format="svg", metadata=dict.fromkeys(("Creator", "Date", "Format", "Type")))
        return file.getvalue()


def _histograms(axes: Any, report: "Report") -> None:
    scores = report._outcome.scores
    scores = scores[np.isfinite(scores["distance"])]
    edges = np.histogram_bin_edges(scores["distance"], 60)
    for genuine, label, colour in ((True, "Genuine", _BLUE), (False, "Impostor", _RED)):
        side = scores[scores["genuine"] == genuine]
        counts, _ = np.histogram(side["distance"], edges, weights=side["weight"].astype(float))
        axes.stairs(counts, edges, fill=True, color=colour, alpha=0.55, label=label)
    for number, threshold in enumerate({fold.threshold for fold in report.folds} - {None}):
        axes.axvline(
            threshold, color="0.3", linestyle="--", linewidth=0.8, label=None if number else "Threshold"
        )
    axes.set(xlabel="Distance (lower is more alike)", ylabel="Comparisons", yscale="log")
    axes.set_ylim(bottom=0.5)
    axes.yaxis.set_major_formatter("{x:,.0f}")
    axes.yaxis.set_minor_locator(NullLocator())
    axes.legend(frameon=False, ncols=3, loc="lower center", bbox_to_anchor=(0.5, 1))


def _det(axes: Any, report: "Report") -> None:
    """Plot on normal deviates. Each axis ends at the least rate that the pairs can show."""
    floors = [min(0.5 / report.counts[f"{kind}_pairs"], 0.01) for kind in ("impostor", "genuine")]
    top = 0.6 if report.curve.eer < 0.4 else 0.95
    rates = [np.clip(rate, floor, 1 - floor) for rate, floor in zip(_points(report), floors, strict=True)]
    axes.plot([min(floors), top], [min(floors), top], color="0.75", linewidth=0.8)
    axes.plot(*rates, color=_BLUE)
    crossing = tuple(np.clip(report.curve.eer, floors, top))
    axes.plot(*crossing, "o", color=_RED)
    axes.annotate("EER", crossing, (7, 4), textcoords="offset points", color=_RED)
    axes.set_xscale("function", functions=(ndtri, ndtr))
    axes.set_yscale("function", functions=(ndtri, ndtr))
    ticks = {
        1e-8: "1e-8",
        1e-6: "1e-6",
        1e-4: "1e-4",
        1e-3: "1e-3",
        0.01: "1%",
        0.1: "10%",
        0.5: "50%",
        0.9: "90%",
    }
    axes.set(xticks=[*ticks], xticklabels=ticks.values(), yticks=[*ticks], yticklabels=ticks.values())
    axes.set(xlabel="FMR", ylabel="FNMR", xlim=(0.8 * floors[0], top), ylim=(0.8 * floors[1], top))


def _roc(axes: Any, report: "Report") -> None:
    fmr, fnmr = _points(report)
    floor = min(1 / report.counts["impostor_pairs"], 0.01)
    axes.plot(np.maximum(fmr, floor), 1 - fnmr, color=_BLUE)
    axes.set(xlabel="FMR", ylabel="1 - FNMR", xscale="log", xlim=(floor, 1))
    axes.xaxis.set_major_formatter(
        lambda rate, _: f"1e{np.log10(rate):.0f}" if rate < 0.01 else f"{rate:.0%}"
    )
    axes.xaxis.set_minor_locator(NullLocator())
    _as_shares(axes, 1 - fnmr[fmr <= floor].min())


def _cmc(axes: Any, shares: Any) -> None:
    shown = shares[:_MOST_RANKS]
    axes.plot(np.arange(len(shown)) + 1, shown, ".-", color=_BLUE)
    axes.set(xlabel="Rank", ylabel="Probes found")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    _as_shares(axes, shown[0])


def _training(axes: Any, histories: list[dict[str, list[float]]], name: str) -> None:
    for key, label, colour in ((name, "Training", _BLUE), (_HELD_OUT + name, "Validation", _RED)):
        for number, curve in enumerate(history[key] for history in histories if key in history):
            steps = np.arange(len(curve)) + 1
            axes.plot(steps, curve, color=colour, alpha=0.7, linewidth=1, label=None if number else label)
    axes.legend(frameon=False)
    axes.set(xlabel="Step (a line for each fold)")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))


def _as_shares(axes: Any, lowest: float) -> None:
    height = max(1 - lowest, 0.01)
    axes.set_ylim(1 - 1.08 * height, 1 + 0.03 * height)
    axes.yaxis.set_major_formatter(PercentFormatter(1))


def _points(report: "Report") -> tuple[Any, Any]:
    """Pick corners of the curve, most densely at its two ends."""
    curve = report.curve
    steps = np.geomspace(1, len(curve.fmr), _MOST_POINTS).astype(int)
    chosen = np.union1d(steps - 1, len(curve.fmr) - steps)
    return curve.fmr[chosen], curve.fnmr[chosen]

"""A report as one HTML page, which loads nothing and runs nothing."""

import base64
import html
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import cv2
import numpy as np

from irisfuse.core import as_inputs, read_image
from irisfuse.exceptions import InputError, InputTypeError

from ._charts import draw_charts
from ._setup import plain
from ._tables import element, html_table

if TYPE_CHECKING:
    from ._report import Report

_WORST = 6
_MOST_LISTED = 200
_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
_STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; color: #1c2430; background: #fff; max-width: 62rem;
  margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere }
h1 { font-size: 1.5rem; line-height: 1.25; margin-bottom: .4rem }
h2 { font-size: 1.15rem; margin: 2.2rem 0 .5rem }
p { margin: .15rem 0; color: #4a5565 }
table { border-collapse: collapse; margin: 1rem 0; font-variant-numeric: tabular-nums }
th, td { padding: .2rem 2rem .2rem 0; text-align: left; vertical-align: top;
  border-bottom: 1px solid #e3e7ec }
th { border-color: #1c2430 }
tr > :last-child { padding-right: 0 }
.numbers tr > * + * { text-align: right; overflow-wrap: normal }
.text td:first-child { min-width: 9rem }
.grid { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(25rem, 100%), 1fr));
  gap: 1.5rem; margin-top: 1.5rem }
figure { margin: 0; break-inside: avoid }
figcaption, summary { font-weight: 600 }
summary { cursor: pointer }
img { width: 100% }
.pair img { width: 49%; margin-right: 1% }
.pair p { font-size: .8rem }
"""


def render_page(report: "Report", pictures: bool) -> str:
    """Lay out the figures, the charts, the rejections and the setup."""
    title, *lines = report._heading
    charts = (
        f"<figure>{element('figcaption', name)}{_image(svg, 'svg+xml', name)}</figure>"
        for name, svg in draw_charts(report)
    )
    parts = [
        '<!doctype html><html lang="en"><meta charset="utf-8">',
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"{element('title', title)}<style>{_STYLE}</style>{element('h1', title)}",
        *(element("p", line) for line in lines),
        html_table(report._table),
        *(element("p", note) for note in report._notes),
        f'<div class="grid">{"".join(charts)}</div>',
        *_rejections(report),
        *(_worst_pairs(report) if pictures else ()),
        *_setup(report),
        "</html>",
    ]
    return "\n".join(parts)


def _rejections(report: "Report") -> Iterator[str]:
    yield element("h2", "Rejections")
    if not report.rejections:
        yield element("p", "No image was rejected.")
        return
    names = report._study.names()
    listed = [(names[row], reason) for row, reason in report.rejections.items()][:_MOST_LISTED]
    yield html_table([("Reason", "Images"), *report._reasons.items()])
    yield _folded(f"{len(listed)} of {len(report.rejections)} by name", [("Image", "Reason"), *listed])


def _worst_pairs(report: "Report") -> Iterator[str]:
    study, scores = report._study, report._outcome.scores
    names, labels = study.names(), study.classes[study.identities]
    for genuine, title in ((True, "Farthest genuine pairs"), (False, "Closest impostor pairs")):
        side = scores[(scores["genuine"] == genuine) & np.isfinite(scores["distance"])]
        yield element("h2", title)
        if report.protocol != "verification":
            yield element("p", "The right-hand picture is the first image that the identity enrolled.")
        yield '<div class="grid">'
        for score in side[np.argsort(side["distance"])[:: -1 if genuine else 1][:_WORST]]:
            rows = [int(score["probe"]), int(score["reference"])]
            yield '<figure class="pair">' + element("figcaption", f"Distance {score['distance']:.4g}")
            yield "".join(_image(_jpeg(study.inputs([row])), "jpeg", names[row]) for row in rows)
            yield "".join(element("p", f"{labels[row]}: {names[row]}") for row in rows) + "</figure>"
        yield "</div>"


def _setup(report: "Report") -> Iterator[str]:
    setup = report.setup
    options = {"protocol": report.protocol, "random_state": setup["random_state"], **setup["options"]}
    versions = ", ".join(f"{name} {version}" for name, version in setup["versions"].items())
    yield element("h2", "To repeat this run")
    settings = [
        ("Setting", "Value"),
        *options.items(),
        ("data digest", setup["data_digest"]),
        ("versions", versions),
    ]
    yield html_table(settings, "text")
    yield _folded("Parameters", [("Parameter", "Value"), *setup["parameters"].items()])
    if any(fold.tuned for fold in report.folds):
        choices = [(number, plain(fold.tuned)) for number, fold in enumerate(report.folds, 1)]
        yield _folded("Chosen by tuning", [("Fold", "Parameters"), *choices])


def _folded(summary: str, rows: list[Any]) -> str:
    return f"<details>{element('summary', summary)}{html_table(rows, 'text')}</details>"


def _jpeg(one_image: Any) -> bytes:
    try:
        picture = read_image(as_inputs(one_image)[0]).overlay(max_side=320)
    except (InputError, InputTypeError) as error:
        raise InputError("pictures=True needs data whose rows are single images.") from error
    return bytes(cv2.imencode(".jpg", picture[..., ::-1])[1])


def _image(content: bytes, kind: str, description: str) -> str:
    encoded = base64.b64encode(content).decode()
    return f'<img alt="{html.escape(description)}" src="data:image/{kind};base64,{encoded}">'

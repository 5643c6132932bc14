"""Figures as text, and rows of text as a table for a terminal or a page."""

import html
import math
from collections.abc import Iterable, Sequence
from typing import Any

from ._figures import NOT_RATES, Figure


def number(name: str, value: float, sign: str = "") -> str:
    """Write a rate as a percentage, with enough digits that it never rounds to none or all."""
    if math.isnan(value):
        return "too few to show"
    if name in NOT_RATES:
        return f"{value:{sign}.{2 if name == 'decidability' else 4}f}"
    margin = min(abs(value), 1 - abs(value))
    digits = max(2, -1 - math.floor(math.log10(margin))) if margin > 1e-12 else 0
    return f"{value:{sign}z.{digits}%}"


def span(name: str, low: float, high: float, sign: str = "") -> str:
    """Write an interval."""
    return "" if math.isnan(low) else f"{number(name, low, sign)} to {number(name, high, sign)}"


def figure_cells(name: str, figure: Figure) -> list[str]:
    """Write a value and its interval. A rate of zero shows only that none happened in so many trials."""
    never = figure.value == 0 and name not in NOT_RATES
    value = f"none in {figure.trials:,}" if never else number(name, figure.value)
    return [value, span(name, figure.low, figure.high)]


def _text_table(rows: Sequence[Sequence[str]]) -> str:
    """Align the first column to the left, and the others to the right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join(
        "   ".join([first.ljust(widths[0]), *map(str.rjust, others, widths[1:])]).rstrip()
        for first, *others in rows
    )


def terminal_text(heading: Sequence[str], rows: Sequence[Sequence[str]], notes: Sequence[str]) -> str:
    """Lay out a heading, a table and its notes for a terminal."""
    return "\n\n".join(filter(None, ["\n".join(heading), _text_table(rows), "\n".join(notes)]))


def element(tag: str, text: Any) -> str:
    """Wrap text in an HTML element, where it stays text."""
    return f"<{tag}>{html.escape(str(text))}</{tag}>"


def notebook_html(heading: Sequence[str], rows: Iterable[Sequence[Any]], notes: Sequence[str]) -> str:
    """Lay out a title, any lines below it, a table and its notes for a notebook."""
    above, below = ("".join(element("p", line) for line in lines) for lines in (heading[1:], notes))
    content = element("h4", heading[0]) + above + html_table(rows) + below
    # The classes stop Jupyter from reading dollar signs as mathematics.
    return f'<div class="tex2jax_ignore mathjax_ignore">{content}</div>'


def html_table(rows: Iterable[Sequence[Any]], kind: str = "numbers") -> str:
    """Make a table whose first row is its header."""
    cells = ("".join(element("td" if n else "th", cell) for cell in row) for n, row in enumerate(rows))
    return f'<table class="{kind}">{"".join(f"<tr>{row}</tr>" for row in cells)}</table>'

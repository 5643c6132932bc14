"""Writing tables that are safe to open in a spreadsheet."""

import csv
import io
import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, TextIO

_FORMULA_MARKS = ("=", "+", "-", "@")


def write_csv(path: str | os.PathLike[str], header: Sequence[str], rows: Iterable[Iterable[Any]]) -> None:
    """Write a CSV file in UTF-8, in which text stays text: see :func:`format_csv`."""
    with Path(path).expanduser().open("w", newline="", encoding="utf-8", errors="backslashreplace") as file:
        _write(file, header, rows)


def format_csv(header: Sequence[str], rows: Iterable[Iterable[Any]]) -> str:
    """Give a table as CSV, in which text stays text.

    Text is quoted, and gets a leading apostrophe if a spreadsheet would run it as a formula.
    Numbers are written as they are, and ``None`` as an empty cell.
    """
    text = io.StringIO()
    _write(text, header, rows)
    return text.getvalue()


def _write(file: TextIO, header: Sequence[str], rows: Iterable[Iterable[Any]]) -> None:
    writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
    writer.writerow(map(_inert, header))
    writer.writerows(map(_inert, row) for row in rows)


def _inert(cell: Any) -> Any:
    if isinstance(cell, os.PathLike):
        cell = os.fsdecode(cell)
    if not isinstance(cell, str):
        return cell
    return f"'{cell}" if cell.lstrip().startswith(_FORMULA_MARKS) else str(cell)

"""Writing tables that are safe to open in a spreadsheet."""

import csv
import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

_FORMULA_MARKS = ("=", "+", "-", "@")


def write_csv(path: str | os.PathLike[str], header: Sequence[str], rows: Iterable[Iterable[Any]]) -> None:
    """Write a CSV file in UTF-8, in which text stays text.

    Text is quoted, and gets a leading apostrophe if a spreadsheet would run it as a formula.
    Numbers are written as they are, and ``None`` as an empty cell.
    """
    with Path(path).open("w", newline="", encoding="utf-8", errors="backslashreplace") as file:
        writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
        writer.writerow(map(_inert, header))
        writer.writerows(map(_inert, row) for row in rows)


def _inert(cell: Any) -> Any:
    if isinstance(cell, os.PathLike):
        cell = os.fsdecode(cell)
    if not isinstance(cell, str):
        return cell
    return f"'{cell}" if cell.lstrip().startswith(_FORMULA_MARKS) else str(cell)

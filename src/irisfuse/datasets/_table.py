"""Reading a table of paths and labels, as spreadsheets save it."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path

from irisfuse.exceptions import InputError, MissingFileError

from ._dataset import Dataset
from ._labels import Fields, identity_in, labelled, side_in

# Each column's headings, in order of preference, without case, spaces or punctuation.
_HEADINGS = {
    "path": ("path", "filepath", "imagepath", "file", "filename", "image"),
    "identity": ("identity", "label", "class"),
    "person": ("person", "personid", "subject", "subjectid"),
    "eye": ("eye", "side"),
    "session": ("session",),
    "mask": ("mask", "maskpath"),
}


def read_table(table: Path, encoding: str, keep_missing: bool) -> Dataset:
    """Read a CSV file whose paths are absolute, or relative to its own folder."""
    lines: dict[Path, int] = {}
    rows = []
    for line, fields in _records(table, encoding):
        for column, cell in fields.items():
            if "\n" in cell:  # An open quote swallows the rows below it.
                raise InputError(
                    f"The {column} that ends on line {line} of {table} spans several lines. "
                    "Is a quote missing?"
                )
            if not cell and column != "mask":
                raise InputError(f"Line {line} of {table} has no {column}. Fill it in, or delete the row.")
        image = _locate(fields["path"], table)
        if lines.setdefault(image, line) != line:
            raise InputError(f"Lines {lines[image]} and {line} of {table} both name {image}. Delete one.")
        # Labels that look alike are alike, whatever spaces or accents a spreadsheet wrote.
        rows.append(
            {name: cell if name in ("path", "mask") else _plain(cell) for name, cell in fields.items()}
        )
    if not rows:
        raise InputError(f"The table {table} has a header, but lists no image.")
    missing = [image for image in lines if not image.is_file()]
    if missing and (not keep_missing or len(missing) == len(lines)):
        raise MissingFileError(
            f"Line {lines[missing[0]]} of {table} names {missing[0]}, which does not exist "
            f"({len(missing)} of {len(lines)} are missing). "
            "Paths start from the table's folder, and their letter case counts."
        )
    _refuse_clashes(dict(zip(lines.values(), rows, strict=True)), table)
    masks = [_locate(row["mask"], table) if row.get("mask") else None for row in rows]
    return labelled(list(lines), rows, masks if any(masks) else None)


def _plain(label: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", label).split())


def _locate(cell: str, table: Path) -> Path:
    return table.parent / cell.replace("\\", "/")


def _refuse_clashes(rows: dict[int, Fields], table: Path) -> None:
    """Refuse an identity that is spelt in two ways, or that stands for two eyes."""
    firsts: dict[str, int] = {}
    for line, row in rows.items():
        identity = identity_in(row)
        first = firsts.setdefault(identity.casefold(), line)
        if (spelling := identity_in(rows[first])) != identity:
            raise InputError(
                f"The identities {spelling!r} and {identity!r} in {table} differ only in letter case. "
                "Spell them alike, or rename one."
            )
        if side_in(rows[first]).casefold() != side_in(row).casefold():
            raise InputError(
                f"Lines {first} and {line} of {table} give the identity {identity!r} to two eyes, but an "
                "identity is one eye. If that column names people, head it person."
            )


def _records(table: Path, encoding: str) -> Iterator[tuple[int, Fields]]:
    """Yield each row below the header with its line number, keeping only the columns that have content."""
    header, *rows = _rows_from_header(table, encoding)
    places = _columns(header[1])
    rows = [(line, cells) for line, cells in rows if any(cells) and cells != header[1]]
    for line, cells in rows:
        if any(cells[len(header[1]) :]):
            raise InputError(f"Line {line} of {table} has more cells than the header. Is a quote missing?")
        cells.extend([""] * (len(header[1]) - len(cells)))
    needed = ("path", "identity" if "identity" in places else "person")
    places = {name: at for name, at in places.items() if name in needed or any(row[at] for _, row in rows)}
    return ((line, {name: cells[place] for name, place in places.items()}) for line, cells in rows)


def _rows_from_header(table: Path, encoding: str) -> list[tuple[int, list[str]]]:
    """Find the delimiter and the header together: only the right pair shows the columns that are needed."""
    try:
        text = table.read_text(encoding)
        for delimiter in ",;\t|":
            reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
            rows = [(reader.line_num, [cell.strip() for cell in cells]) for cells in reader]
            for start, (_, cells) in enumerate(rows):
                columns = _columns(cells)
                if "path" in columns and ("identity" in columns or "person" in columns):
                    return rows[start:]
    except (UnicodeError, LookupError) as error:
        raise InputError(
            f"{table} is not text in the encoding {encoding}. Save it as CSV UTF-8, or name its encoding."
        ) from error
    except (OSError, csv.Error) as error:
        raise InputError(f"Cannot read the table {table}: {error}.") from error
    raise InputError(
        f"{table} has no header with the columns path and identity (or path, person and eye). "
        f"It begins with {text.lstrip()[:60]!r}."
    )


def _columns(cells: list[str]) -> dict[str, int]:
    """Give the place of each known column among a header's cells."""
    titles = [re.sub(r"[\W_]", "", cell.casefold()) for cell in cells]
    return {
        name: titles.index(heading)
        for name, headings in _HEADINGS.items()
        for heading in reversed(headings)
        if heading in titles
    }

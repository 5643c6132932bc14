"""From the fields that a path or a table gives, to a data set."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from ._dataset import Dataset

Fields = Mapping[str, str]

_SIDES = {"l": "L", "left": "L", "r": "R", "right": "R"}


def side_in(fields: Fields) -> str:
    """Give the eye as the end of an identity: ``L``, ``R``, any other name after ``_``, or nothing."""
    eye = fields.get("eye", "")
    return _SIDES.get(eye.casefold(), f"_{eye}") if eye else ""


def identity_in(fields: Fields) -> str:
    """Give the identity, or else join the person and the eye, as in ``001L``."""
    return fields.get("identity") or fields["person"] + side_in(fields)


def labelled(
    images: Sequence[Path], rows: Sequence[Fields], masks: Sequence[Path | None] | None = None
) -> Dataset:
    """Label images by their ``identity``, ``person``, ``eye`` and ``session`` fields."""
    return Dataset(
        images,
        np.array([identity_in(row) for row in rows]),
        np.array([row.get("person") or row["identity"] for row in rows]),
        np.array([row.get("session") or "0" for row in rows]),
        masks,
    )

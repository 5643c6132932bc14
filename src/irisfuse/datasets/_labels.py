"""From the fields that a path or a table gives, to a data set."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from ._dataset import Dataset

Fields = Mapping[str, str]

_SIDES = {"l": "L", "left": "L", "r": "R", "right": "R"}


def identity_in(fields: Fields) -> str:
    """Give the identity, or else join the person and the eye, as in ``001L``."""
    eye = fields.get("eye", "")
    side = _SIDES.get(eye.casefold(), f"_{eye}") if eye else ""
    return fields.get("identity") or fields["person"] + side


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

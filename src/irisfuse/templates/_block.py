"""Many templates, side by side in memory."""

from dataclasses import dataclass
from typing import Any

from irisfuse.core import Codes


@dataclass(frozen=True, eq=False)
class Block:
    """Templates as matchers take them. Index it by a slice or by row numbers.

    Attributes
    ----------
    parts : tuple of Codes or ndarray
        A row for each template. There is one part, or one for each member of a score fusion.
    """

    parts: tuple[Any, ...]

    def __len__(self) -> int:
        return len(self.parts[0])

    def __getitem__(self, rows: Any) -> "Block":
        return Block(tuple(part[rows] for part in self.parts))

    def __setitem__(self, rows: Any, new: "Block") -> None:
        for part, new_part in zip(self.parts, new.parts, strict=True):
            if isinstance(part, Codes):
                part.redundancies[rows], part.words[rows] = new_part.redundancies, new_part.words
            else:
                part[rows] = new_part

    def blank(self, rows: Any, fill: float) -> None:
        """Overwrite some rows: a code with an empty one, and a vector with ``fill``."""
        for part in self.parts:
            if isinstance(part, Codes):
                part.redundancies[rows], part.words[rows] = 1, 0
            else:
                part[rows] = fill

"""Many codes in one block of memory."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from irisfuse.exceptions import InputError

from ._code import Code, CodeLayout


@dataclass(frozen=True, eq=False)
class Codes:
    """Codes of one layout, side by side. An integer index gives a :class:`Code`, and any other more of these.

    Attributes
    ----------
    words : ndarray of uint32, shape ``(n_codes, *layout.packed_shape)``
    layout : CodeLayout
    redundancies : ndarray of float32, shape (n_codes,)
    """

    words: NDArray[np.uint32]
    layout: CodeLayout
    redundancies: NDArray[np.float32]

    def __post_init__(self) -> None:
        # Kernels trust these shapes, and the arrays may come from a file.
        expected = (len(self.redundancies), *self.layout.packed_shape)
        if self.words.shape != expected or self.words.dtype != np.uint32:
            raise InputError(f"The words of these codes must be uint32 of shape {expected}.")
        if self.redundancies.ndim != 1 or self.redundancies.dtype != np.float32:
            raise InputError("The redundancies of codes must be float32, one for each.")

    @classmethod
    def of(cls, codes: Sequence[Code]) -> "Codes":
        """Gather one or more codes."""
        for code in codes:
            require_same_layout(codes[0].layout, code.layout)
        redundancies = np.array([code.redundancy for code in codes], np.float32)
        return cls(np.array([code.words for code in codes]), codes[0].layout, redundancies)

    @property
    def shape(self) -> tuple[int]:
        """The number of codes."""
        return (len(self),)

    @property
    def n_bits(self) -> NDArray[np.intp]:
        """How many bits count in each code."""
        return np.asarray(np.bitwise_count(self.words[:, :, 1]).sum(axis=(1, 2), dtype=np.intp))

    def __len__(self) -> int:
        return len(self.words)

    def __getitem__(self, rows: Any) -> Any:
        if isinstance(rows, int | np.integer):
            return Code(self.words[rows], self.layout, float(self.redundancies[rows]))
        return Codes(self.words[rows], self.layout, self.redundancies[rows])


def require_same_layout(one: CodeLayout, other: CodeLayout) -> None:
    """Refuse to mix the codes of different encoders, whose distance would mean nothing."""
    if one is not other and one != other:
        raise InputError(f"Codes from different encoders cannot be compared: {one} and {other}.")

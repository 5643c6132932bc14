"""Binary codes, packed as the Hamming kernel reads them.

A code is cut into 8 angular sectors and 2 radial bands. Each of these 16 cells fills one lane
of 32-bit words, so that one vector instruction counts all cells at once, and each on its own.
"""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import fft

from irisfuse.exceptions import InputError

SECTORS, BANDS, WORD_BITS = 8, 2, 32

_NEAR_ROWS, _NEAR_COLUMNS = 3, 12


@dataclass(frozen=True)
class CodeLayout:
    """What made a code, and its shape. Only codes of equal layouts can be compared.

    Attributes
    ----------
    encoder : str
        Names the method and its settings.
    shape : (int, int, int)
        Planes, rows and columns.
    cyclic : bool
        Whether the columns run round the iris, so that a rotation shifts them.
    """

    encoder: str
    shape: tuple[int, int, int]
    cyclic: bool

    def __post_init__(self) -> None:
        if len(self.shape) != 3 or min(self.shape) < 1:
            raise InputError(f"A code has the shape (planes, rows, columns), not {self.shape}.")
        if self.cyclic and (self.shape[2] % SECTORS or self.shape[1] % BANDS):
            raise InputError(
                f"A cyclic code needs an even number of rows and a multiple of {SECTORS} columns, "
                f"but its shape is {self.shape}."
            )

    @property
    def words_per_column(self) -> int:
        """The words that one column takes in each band."""
        planes, rows, _ = self.shape
        return -(-planes * rows // (BANDS * WORD_BITS)) if self.cyclic else 1

    @property
    def packed_shape(self) -> tuple[int, int, int]:
        """Words in a cell; bits, then mask; cells."""
        cells = SECTORS * BANDS
        if self.cyclic:
            return self.shape[2] // SECTORS * self.words_per_column, 2, cells
        return -(-int(np.prod(self.shape)) // (cells * WORD_BITS)), 2, cells

    def positions(self) -> NDArray[np.intp]:
        """Give, for each packed bit, its flat index in the code, or -1 for padding."""
        indices, words = np.arange(np.prod(self.shape)), self.packed_shape[0]
        if not self.cyclic:
            padding = words * SECTORS * BANDS * WORD_BITS - len(indices)
            return np.pad(indices, (0, padding), constant_values=-1).reshape(words, -1, WORD_BITS)
        # Planes vary fastest within a word, so that shifting the word moves all of them by a row.
        cells = indices.reshape(self.shape).T.reshape(SECTORS, self.shape[2] // SECTORS, BANDS, -1)
        cells = np.pad(cells, [(0, 0)] * 3 + [(0, -cells.shape[3] % WORD_BITS)], constant_values=-1)
        cells = cells.reshape(*cells.shape[:3], -1, WORD_BITS).transpose(1, 3, 0, 2, 4)
        return cells.reshape(words, -1, WORD_BITS)


@dataclass(frozen=True, eq=False, repr=False)
class Code:
    """One image's bits, with a mask of those that count. Make one with :meth:`pack`.

    As an array it is a vector of -1 and 1, with 0 where masked.

    Attributes
    ----------
    words : ndarray of uint32, of the layout's ``packed_shape``
    layout : CodeLayout
    redundancy : float
        How many of its bits are worth one independent bit. Blur raises it.

    Examples
    --------
    >>> code = Code.pack([[[1, 0, 1]]], [[[1, 1, 0]]], encoder="example")
    >>> np.asarray(code).astype(int).tolist(), code.n_bits
    ([1, -1, 0], 2)
    """

    words: NDArray[np.uint32]
    layout: CodeLayout
    redundancy: float = 1.0

    @classmethod
    def pack(cls, bits: ArrayLike, mask: ArrayLike = True, *, encoder: str, cyclic: bool = False) -> "Code":
        """Pack bits of shape (planes, rows, columns), and a mask that is true where they count."""
        bits = np.asarray(bits, bool)
        mask = np.broadcast_to(np.asarray(mask, bool), bits.shape)
        layout = CodeLayout(encoder, bits.shape, cyclic)
        planes = [np.append(plane, False).take(_positions(layout)) for plane in (bits & mask, mask)]
        words = np.packbits(np.stack(planes, axis=1), bitorder="little").view("<u4")
        words = words.reshape(layout.packed_shape)
        words.flags.writeable = False
        return cls(words, layout, _redundancy(bits, mask) if cyclic and mask.any() else 1.0)

    @property
    def bits(self) -> NDArray[np.bool_]:
        """The bits, of shape (planes, rows, columns); false where masked."""
        return self._unpack(0)

    @property
    def mask(self) -> NDArray[np.bool_]:
        """Which bits count."""
        return self._unpack(1)

    @property
    def n_bits(self) -> int:
        """How many bits count."""
        return int(np.bitwise_count(self.words[:, 1]).sum())

    def blank(self) -> "Code":
        """Give the code of this layout that stands for a rejected image. As an array it is NaN."""
        return Code(np.zeros_like(self.words), self.layout)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[np.floating]:
        mask = self.mask
        vector = _signs(self.bits, mask) if mask.any() else np.full(mask.shape, np.nan, np.float32)
        return vector.ravel().astype(dtype or np.float32)

    def __eq__(self, other: object) -> bool:
        is_like = isinstance(other, Code) and self.layout == other.layout
        return is_like and np.array_equal(self.words, other.words)  # type: ignore[attr-defined]

    def __repr__(self) -> str:
        return f"Code({self.n_bits:,} of {np.prod(self.layout.shape):,} bits, from {self.layout.encoder})"

    def _unpack(self, plane: int) -> NDArray[np.bool_]:
        packed = np.ascontiguousarray(self.words[:, plane], "<u4").view(np.uint8)
        flat = np.zeros(np.prod(self.layout.shape) + 1, bool)
        flat[_positions(self.layout).ravel()] = np.unpackbits(packed, bitorder="little")
        return flat[:-1].reshape(self.layout.shape)


_positions = lru_cache(maxsize=16)(CodeLayout.positions)


def _signs(bits: NDArray[np.bool_], mask: NDArray[np.bool_]) -> NDArray[np.float32]:
    return (2 * bits.astype(np.float32) - 1) * mask


def _redundancy(bits: NDArray[np.bool_], mask: NDArray[np.bool_]) -> float:
    """Sum the squared autocorrelation over nearby bits, which scales the variance of chance agreement."""
    _, rows, columns = bits.shape
    size = (rows + _NEAR_ROWS, columns)
    spectrum = fft.rfft2(_signs(bits, mask), size)
    products = fft.irfft2(spectrum.real**2 + spectrum.imag**2, size)
    near_rows, near_columns = (
        np.arange(-_NEAR_ROWS, _NEAR_ROWS + 1),
        np.arange(-_NEAR_COLUMNS, _NEAR_COLUMNS + 1),
    )
    near = np.rint(products[:, near_rows[:, None] % size[0], near_columns % columns]).astype(np.int64)
    counts = np.maximum(mask.sum(axis=(1, 2)), 1)
    return float(np.float32(((near**2).sum(axis=(1, 2)) / counts).sum() / counts.sum()))

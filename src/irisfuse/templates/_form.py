"""The bytes of a template: a header that describes it, its values, and a CRC-32 of both.

The header is ``IRIS``, the format's version and the description's length (16 bits each), and the
description in JSON. Numbers are little-endian.
"""

import json
import struct
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from irisfuse.core import CodeLayout, Codes
from irisfuse.exceptions import EncoderMismatchError, FormatError

from ._block import Block

_MAGIC, VERSION = b"IRIS", 1
_PREFIX = struct.Struct("<4sHH")
_CRC_OF_CHECKED_BYTES = 0x2144DF1C  # Any bytes that end in their own CRC-32 give this one.
_LEAST_REDUNDANCY = 0.5  # Real codes have 1 or more. Near 0, a code would match anything.
_CACHE_LINE = 64


@dataclass(frozen=True)
class Form:
    """What all templates of one encoder share.

    Attributes
    ----------
    header : bytes
    encoder : str
        The encoder's digest.
    layouts : tuple of CodeLayout or None
        Each part's layout, or ``None`` for a vector.
    record : dtype
        One whole template.
    """

    header: bytes
    encoder: str
    layouts: tuple[CodeLayout | None, ...]
    record: np.dtype[Any]

    @staticmethod
    def of_block(block: Block, encoder: str) -> "Form":
        """Describe the templates that an encoder has made."""
        parts = [
            {"code": part.layout.encoder, "shape": part.layout.shape, "cyclic": part.layout.cyclic}
            if isinstance(part, Codes)
            else {"vector": part.dtype.name, "length": part.shape[1]}
            for part in block.parts
        ]
        description = json.dumps({"encoder": encoder, "parts": parts}, separators=(",", ":")).encode()
        return _parse(_PREFIX.pack(_MAGIC, VERSION, len(description)) + description)

    @staticmethod
    def of_bytes(content: bytes) -> "Form":
        """Read a template's header."""
        if len(content) < _PREFIX.size or not content.startswith(_MAGIC):
            raise FormatError("These bytes are not a template of irisfuse.")
        _, version, length = _PREFIX.unpack_from(content)
        if version != VERSION:
            raise FormatError(
                f"This template has format version {version}, and this irisfuse reads {VERSION}. Upgrade it."
            )
        return _parse(content[: _PREFIX.size + length])

    def require(self, other: "Form") -> None:
        """Refuse templates of another form."""
        if other.header != self.header:
            one, another = (form.header[_PREFIX.size :].decode() for form in (self, other))
            raise EncoderMismatchError(
                f"Templates from different encoders cannot be compared: {one} and {another}."
            )

    def write(self, block: Block) -> list[bytes]:
        """Give each row's bytes."""
        records = np.zeros(len(block), self.record)
        records["header"] = np.void(self.header)
        for index, part in enumerate(block.parts):
            if isinstance(part, Codes):
                records[f"redundancy{index}"], part = part.redundancies, part.words
            records[f"values{index}"] = part
        bodies = (row[:-4].tobytes() for row in records.view(np.uint8).reshape(-1, self.record.itemsize))
        return [body + zlib.crc32(body).to_bytes(4, "little") for body in bodies]

    def read(self, contents: Sequence[bytes]) -> Block:
        """Check some templates of this form, and gather them."""
        for content in contents:
            if zlib.crc32(content) != _CRC_OF_CHECKED_BYTES:
                raise FormatError("A template is damaged: its checksum is wrong.")
            if not content.startswith(self.header):
                self.require(Form.of_bytes(content))
            if len(content) != self.record.itemsize:
                raise FormatError("A template is damaged: its length does not fit its header.")
        records, parts = np.frombuffer(b"".join(contents), self.record), list[Any]()
        for index, layout in enumerate(self.layouts):
            values = records[f"values{index}"]
            values = values.astype(values.dtype.name)
            if layout is None:
                is_sound = not np.isinf(values).any()
            else:
                redundancies = records[f"redundancy{index}"].astype(np.float32)
                is_sound = bool(((redundancies >= _LEAST_REDUNDANCY) & (redundancies < np.inf)).all())
            if not is_sound:
                raise FormatError("A template is damaged: it holds a number that no encoder gives.")
            parts.append(values if layout is None else Codes(values, layout, redundancies))
        return Block(tuple(parts))

    def allocate(self, size: int) -> Block:
        """Give room for so many templates. It takes up memory only as it is written."""
        parts = list[Any]()
        for index, layout in enumerate(self.layouts):
            values = _aligned_zeros(size, self.record[f"values{index}"])
            parts.append(values if layout is None else Codes(values, layout, np.ones(size, np.float32)))
        return Block(tuple(parts))


@lru_cache(maxsize=32)
def _parse(header: bytes) -> Form:
    fields: list[Any] = [("header", f"V{len(header)}")]
    layouts: list[CodeLayout | None] = []
    try:
        description = json.loads(header[_PREFIX.size :].decode())
        for index, part in enumerate(description["parts"] or [None]):
            match part:
                case {
                    "code": str(name),
                    "shape": [int(planes), int(rows), int(columns)],
                    "cyclic": bool(cyclic),
                }:
                    layouts.append(layout := CodeLayout(name, (planes, rows, columns), cyclic))
                    fields += [(f"redundancy{index}", "<f4"), (f"values{index}", "<u4", layout.packed_shape)]
                case {"vector": "float32" | "float64" as name, "length": int(length)} if length > 0:
                    layouts.append(None)
                    fields.append((f"values{index}", np.dtype(name).newbyteorder("<"), (length,)))
                case _:
                    raise ValueError(part)
        return Form(header, str(description["encoder"]), tuple(layouts), np.dtype([*fields, ("crc", "<u4")]))
    except (ValueError, TypeError, KeyError, OverflowError, RecursionError) as error:
        raise FormatError("A template is damaged: its header cannot be read.") from error


def _aligned_zeros(size: int, row: np.dtype[Any]) -> NDArray[Any]:
    """Keep the kernels' loads from straddling cache lines."""
    memory = np.zeros(size * row.itemsize + _CACHE_LINE, np.uint8)
    start = -memory.ctypes.data % _CACHE_LINE
    return memory[start : start + size * row.itemsize].view(row.base.name).reshape(size, *row.shape)

"""What a command hands back, and how it is printed."""

import dataclasses
import json
import math
from collections.abc import Mapping
from enum import Enum, IntEnum
from typing import Any, NamedTuple, TextIO


class Exit(IntEnum):
    """The exit status."""

    SUCCESS = 0
    NO_MATCH = 1
    ERROR = 2
    UNUSABLE = 3
    INTERRUPTED = 130


class Outcome(NamedTuple):
    """A command's result: ``text`` for people, and ``data`` for ``--json``."""

    text: str
    data: Any
    status: Exit = Exit.SUCCESS


def as_json(data: Any) -> str:
    """Give strict JSON, in which a number that is not finite is ``null``."""
    return json.dumps(_plain(data), indent=2, allow_nan=False)


def say(text: str, stream: TextIO) -> None:
    """Print text, escaping what the terminal could not show or would obey."""
    text = "".join(char if char.isprintable() or char in "\n\t" else ascii(char)[1:-1] for char in text)
    encoding = stream.encoding or "utf-8"
    print(text.encode(encoding, "backslashreplace").decode(encoding), file=stream, flush=True)


def _plain(value: Any) -> Any:
    if isinstance(value, Enum):
        return _plain(value.value)
    if hasattr(value, "tolist"):
        return _plain(value.tolist())
    if dataclasses.is_dataclass(value):
        return {field.name: _plain(getattr(value, field.name)) for field in dataclasses.fields(value)}
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        return [_plain(item) for item in value]
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    return value if value is None or isinstance(value, (int, str)) else str(value)

"""Digests that change whenever a cached result could."""

import dis
import hashlib
import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from types import CodeType, FunctionType
from typing import Any

import joblib
from PIL import Image
from sklearn.base import BaseEstimator

import irisfuse

from ._reading import ENCODED, PATH, read_bytes, read_image
from ._sample import Sample

_VERSIONED_PACKAGES = ("builtins", "irisfuse", "numpy", "sklearn")
_STORES = ("STORE_GLOBAL", "STORE_DEREF", "STORE_ATTR", "STORE_SUBSCR")
_MUTATORS = ("add", "append", "extend", "update")


def digest_image(image: Any) -> str:
    """Digest an image's content, whatever its file is called.

    Examples
    --------
    >>> digest_image(b"the same bytes") == digest_image(bytearray(b"the same bytes"))
    True
    """
    if isinstance(image, (*PATH, *ENCODED)) or hasattr(image, "read"):
        return hashlib.sha256(read_bytes(image)).hexdigest()
    if isinstance(image, Mapping):
        return joblib.hash({trait: digest_image(part) for trait, part in image.items()})
    if isinstance(image, Image.Image):
        image = read_image(image)
    if isinstance(image, Sample):
        image = (
            image.image,
            image.mask,
            repr((image.geometry, image.quality, image.rejection, image.unwrapped)),
        )
    return str(joblib.hash(image))


def digest_stage(stage: Any) -> str:
    """Digest a stage's parameters, what it has learned, its code and the library's version."""
    return hashlib.sha256(repr((irisfuse.__version__, _describe(stage, set()))).encode()).hexdigest()


def _describe(value: Any, seen: set[int]) -> Any:
    if isinstance(value, BaseEstimator):
        learned = {name: part for name, part in vars(value).items() if name.endswith("_")}
        return _describe([type(value), value.get_params(deep=False), learned], seen)
    if isinstance(value, Mapping):
        return [(repr(name), _describe(part, seen)) for name, part in value.items()]
    if isinstance(value, list | tuple):
        return [_describe(part, seen) for part in value]
    if isinstance(value, type | FunctionType):
        return value.__module__, value.__qualname__, _describe(list(_definition(value, seen)), seen)
    if isinstance(value, CodeType):
        return value.co_code, value.co_names, _describe(value.co_consts, seen)
    if isinstance(value, PATH) and os.path.isfile(value):  # noqa: PTH113  (never raises on odd text)
        status = Path(value).stat()
        return os.fspath(value), status.st_size, status.st_mtime_ns, status.st_ino
    if value is None or isinstance(value, str | int | float):
        return value
    try:
        return joblib.hash(value)
    except Exception:  # Modules, locks and the like, which a function may refer to.
        return repr(value)


def _definition(source: Any, seen: set[int]) -> Iterator[Any]:
    """Yield the parts of a user's class or function, so that editing it in a notebook counts as a change."""
    if id(source) in seen or str(source.__module__).partition(".")[0] in _VERSIONED_PACKAGES:
        return
    seen.add(id(source))
    if isinstance(source, type):
        yield source.__bases__
        members = {
            name: getattr(member, "__func__", None) or getattr(member, "fget", member)
            for name, member in vars(source).items()
            if not name.startswith("__annotate")  # From Python 3.14, a function that holds the whole class.
        }
        written = _written(member.__code__ for member in members.values() if isinstance(member, FunctionType))
        for name, member in members.items():
            if isinstance(member, FunctionType) or not (name.startswith("__") or name in written):
                yield member if callable(member) or not hasattr(member, "__get__") else name
        return
    code, written = source.__code__, _written([source.__code__])
    names = (name for part in _with_nested([code]) for name in part.co_names)
    referred = {name: source.__globals__[name] for name in names if name in source.__globals__}
    cells = zip(code.co_freevars, source.__closure__ or (), strict=True)
    referred |= {name: cell.cell_contents for name, cell in cells}
    yield code, source.__defaults__, source.__kwdefaults__
    yield {name: value for name, value in referred.items() if callable(value) or name not in written}


def _written(codes: Iterable[CodeType]) -> set[str]:
    """Name what the code changes but never reads, such as a count of calls.

    It cannot affect a result, and in a digest it would make every call a miss.
    """
    steps = [(step, step.positions) for code in _with_nested(codes) for step in dis.get_instructions(code)]
    # A store or a method call begins at the same place in the source as the name that it acts on.
    placed = [(step, (at.lineno, at.col_offset)) for step, at in steps if at and at.col_offset is not None]
    named = [(step, place) for step, place in placed if step.opcode not in dis.hasconst]
    writes = {place for step, place in named if step.opname in _STORES or step.argval in _MUTATORS}
    uses = [(step.argval, place in writes) for step, place in named if isinstance(step.argval, str)]
    return {name for name, _ in uses} - {name for name, is_write in uses if not is_write}


def _with_nested(codes: Iterable[CodeType]) -> Iterator[CodeType]:
    for code in codes:
        yield code
        yield from _with_nested(constant for constant in code.co_consts if isinstance(constant, CodeType))

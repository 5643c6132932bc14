"""Digests that change whenever a cached result could."""

import hashlib
import os
from collections.abc import Iterator, Mapping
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
        for name, member in vars(source).items():
            member = getattr(member, "__func__", None) or getattr(member, "fget", member)
            if isinstance(member, FunctionType) or not name.startswith("__"):
                yield member if callable(member) or not hasattr(member, "__get__") else name
        return
    yield source.__code__, source.__defaults__, source.__kwdefaults__
    yield [cell.cell_contents for cell in source.__closure__ or ()]
    yield {name: source.__globals__[name] for name in _names(source.__code__) if name in source.__globals__}


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)

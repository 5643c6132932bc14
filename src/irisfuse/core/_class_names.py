"""The names by which a file refers to classes, and which of them it may use."""

import dataclasses
import re
from collections.abc import Iterable
from contextlib import suppress
from importlib import import_module
from typing import Any

from sklearn.base import BaseEstimator

from irisfuse.exceptions import FormatError, InputTypeError

_PUBLIC = re.compile(r"(irisfuse|sklearn)(\.[a-z]\w*)?\.[A-Z]\w*")
# These have no public name, and may hold our stages.
_SKLEARN_HOLDERS = (
    "sklearn.calibration._CalibratedClassifier",
    "sklearn.calibration._SigmoidCalibration",
    "sklearn.calibration._TemperatureScaling",
    "sklearn.metrics._scorer._PassthroughScorer",
)


def full_name(thing: Any) -> str:
    """Name a class or a function by the module that defines it."""
    return f"{thing.__module__}.{thing.__qualname__}"


def is_record(kind: type) -> bool:
    """Say whether a class is a dataclass or a named tuple, which its constructor rebuilds and checks."""
    return dataclasses.is_dataclass(kind) or (issubclass(kind, tuple) and hasattr(kind, "_fields"))


def name_for_file(kind: type) -> str | None:
    """Give the name to write for a class, or ``None`` if its objects are left to skops."""
    root, *inner = kind.__module__.split(".")
    if full_name(kind) in _SKLEARN_HOLDERS:
        return full_name(kind)
    if root not in ("irisfuse", "sklearn"):
        return _users_name(kind) if issubclass(kind, BaseEstimator) and root != "xgboost" else None
    for name in (".".join([root, *inner[:1], kind.__name__]), f"{root}.{kind.__name__}"):
        if _public_class(name) is kind:
            return name
    if root == "irisfuse":
        raise InputTypeError(f"A model cannot be saved with {full_name(kind)} in it.")
    return None


def class_named(name: str, trusted: Iterable[Any]) -> type:
    """Give the class that a file names. Nothing is imported from outside irisfuse and scikit-learn."""
    kind = {_users_name(thing): thing for thing in trusted}.get(name)
    kind = kind or (_imported(name) if name in _SKLEARN_HOLDERS else _public_class(name))
    if isinstance(kind, type):
        return kind
    if name.startswith(("irisfuse.", "sklearn.")):
        raise FormatError(f"it needs {name}, which this installation cannot load")
    raise untrusted([name])


def untrusted(names: list[str]) -> FormatError:
    """Say how to load a file that holds someone else's classes."""
    return FormatError(
        f"it holds {', '.join(names)}. If that is code you trust, import it and list it in trusted="
    )


def _users_name(thing: Any) -> str:
    """A spawned process knows the main script by another name."""
    return re.sub(r"^__mp_main__\.", "__main__.", full_name(thing))


def _public_class(name: str) -> type | None:
    with suppress(ImportError, AttributeError):
        kind = _imported(name) if _PUBLIC.fullmatch(name) else None
        if isinstance(kind, type) and (
            issubclass(kind, BaseEstimator) or (name.startswith("irisfuse") and is_record(kind))
        ):
            return kind
    return None


def _imported(name: str) -> Any:
    module, _, attribute = name.rpartition(".")
    return getattr(import_module(module), attribute)

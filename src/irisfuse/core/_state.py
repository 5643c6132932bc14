"""A model as a JSON tree, with its arrays and other libraries' objects set beside it.

A stage may write ``_before_saving``, which gives attributes to save in place of its own, and
``_after_loading``. Raising its ``revision`` refuses the files that earlier revisions wrote.
"""

import dataclasses
import hashlib
import inspect
import json
import os
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path, PurePath
from types import FunctionType
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.utils import Bunch

from irisfuse.exceptions import FormatError, InputTypeError

from ._class_names import class_named, full_name, is_record, name_for_file

_SEQUENCES: dict[str, Any] = {"tuple": tuple, "set": set, "frozenset": frozenset}
_NEWER_THAN_FILE = "_newer_than_file"  # Parameters that took their defaults on loading, which digests skip.
_WITHOUT_EFFECT = ("_sklearn_version", "_sklearn_output_config", "batch_size", "device", "memory", "n_jobs")


class Content(bytes):
    """A file that a model carries within it."""

    def __repr__(self) -> str:
        return f"<{len(self):,} bytes>"

    __str__ = __repr__


class Writer:
    """Turns values into JSON, and collects what JSON should not hold in ``arrays`` and ``foreign``.

    ``omit`` names attributes of matchers and pipelines. Another stage may mean something else by them.
    """

    def __init__(self, omit: Collection[str] = ()) -> None:
        self.omit = omit
        self.arrays: list[NDArray[Any]] = []
        self.foreign: list[Any] = []
        self.named: set[Any] = set()

    def write(self, value: Any) -> Any:
        kind = type(value)
        if value is None or kind in (bool, int, float, str):
            return value
        if kind is list:
            return [self.write(item) for item in value]
        if kind in _SEQUENCES.values():
            return {kind.__name__: self.write([*value] if kind is tuple else sorted(value, key=repr))}
        if kind is range:
            return {"range": [value.start, value.stop, value.step]}
        if isinstance(value, PurePath):
            return {"path": str(value)}
        if isinstance(value, bytes):
            return {"bytes": self._keep(np.frombuffer(value, np.uint8))}
        if isinstance(value, Mapping):
            return {"bunch" if kind is Bunch else "dict": [self.write([*item]) for item in value.items()]}
        if (kind is np.ndarray or isinstance(value, np.generic)) and value.dtype.kind in "biufUSO":
            return self._array(value)
        if name := name_for_file(kind):
            self.named.add(kind)
            state = {key: self.write(part) for key, part in sorted(self._state(value).items())}
            return {"class": name, "revision": getattr(kind, "revision", 1), "state": state}
        return self._foreign(value)

    def _array(self, value: Any) -> Any:
        if isinstance(value, np.generic):
            return {"scalar": self._array(np.asarray(value))}
        if value.dtype.kind in "USO":
            return {
                "items": self.write(value.ravel().tolist()),
                "dtype": value.dtype.kind,
                "shape": [*value.shape],
            }
        # The order in memory decides how a product rounds.
        by_column = value.flags.f_contiguous and not value.flags.c_contiguous
        return {"columns": self._keep(value.T)} if by_column else {"array": self._keep(value)}

    def _keep(self, array: NDArray[Any]) -> int:
        self.arrays.append(np.asarray(array, order="C"))
        return len(self.arrays) - 1

    def _state(self, value: Any) -> dict[str, Any]:
        if is_record(type(value)):
            names = getattr(value, "_fields", None) or [
                field.name for field in dataclasses.fields(value) if field.init
            ]
            return {name: getattr(value, name) for name in names}
        state = {**(value.__getstate__() or {}), **getattr(value, "_before_saving", dict)()}
        omit = self.omit if hasattr(type(value), "distances") else ()
        return {key: part for key, part in _without_cache(state).items() if key not in omit}

    def _foreign(self, value: Any) -> Any:
        if isinstance(value, FunctionType) and "<" in value.__qualname__:
            raise InputTypeError(
                f"A model cannot be saved with {full_name(value)} in it. Use a module's own function."
            )
        self.named.add(value if isinstance(value, FunctionType | type) else type(value))
        self.foreign.append(value)
        return {"foreign": len(self.foreign) - 1}


@dataclasses.dataclass(frozen=True)
class Reader:
    """Rebuilds what a :class:`Writer` wrote."""

    arrays: Sequence[NDArray[Any]]
    foreign: Sequence[Any]
    trusted: Sequence[Any]

    def read(self, node: Any) -> Any:
        match node:
            case None | int() | float() | str():
                return node
            case list():
                return [self.read(item) for item in node]
            case {"class": str(name), "revision": int(revision), "state": dict(state)}:
                kind = class_named(name, self.trusted)
                if revision != (current := getattr(kind, "revision", 1)):
                    raise FormatError(
                        f"it was made with revision {revision} of {name}, which revision {current} in this "
                        "version cannot reproduce. Use the version that wrote it, or enrol or fit again"
                    )
                return _build(kind, {key: self.read(part) for key, part in state.items()})
            case {"dict": list(items)}:
                return dict(self.read(items))
            case {"bunch": list(items)}:
                return Bunch(**dict(self.read(items)))
            case {"array": int(index)}:
                return self.arrays[index]
            case {"columns": int(index)}:
                return self.arrays[index].T
            case {"scalar": dict(array)}:
                return self.read(array)[()]
            case {"items": list(items), "dtype": "U" | "S" | "O" as dtype, "shape": list(shape)}:
                return np.fromiter(self.read(items), object).astype(dtype).reshape(shape)
            case {"bytes": int(index)}:
                return Content(self.arrays[index].tobytes())
            case {"path": str(path)}:
                return Path(path)
            case {"range": list(bounds)}:
                return range(*bounds)
            case {"foreign": int(index)}:
                return self.foreign[index]
        [(name, items)] = node.items()
        return _SEQUENCES[name](self.read(items))


def _without_cache(state: dict[str, Any]) -> dict[str, Any]:
    """A cache is read with pickle, so no file may name one."""
    return {**state, "memory": None} if "memory" in state else state


def _build(kind: Any, state: dict[str, Any]) -> Any:
    if is_record(kind):
        return kind(**state)
    built = kind.__new__(kind)
    getattr(built, "__setstate__", vars(built).update)(_without_cache(state))
    for name, parameter in inspect.signature(kind).parameters.items():
        if parameter.default is not parameter.empty and not hasattr(built, name):
            setattr(built, name, parameter.default)
            vars(built).setdefault(_NEWER_THAN_FILE, {})[name] = repr(parameter.default)
    getattr(built, "_after_loading", dict)()
    return built


class _Digester(Writer):
    """Describes by content what a :class:`Writer` leaves to skops or to the file system."""

    def _state(self, value: Any) -> dict[str, Any]:
        state = {key: part for key, part in super()._state(value).items() if key not in _WITHOUT_EFFECT}
        newer = state.pop(_NEWER_THAN_FILE, {})
        state = {key: part for key, part in state.items() if key not in newer or repr(part) != newer[key]}
        if isinstance(weights := state.get("weights"), str | PurePath) and os.path.isfile(weights):  # noqa: PTH113
            with Path(weights).open("rb") as file:
                state["weights"] = hashlib.file_digest(file, "sha256").hexdigest()
        return state

    def _foreign(self, value: Any) -> Any:
        if isinstance(value, np.ndarray):
            return self.write(value.tolist())
        if isinstance(value, np.random.RandomState):
            return self.write(value.get_state(legacy=False))
        if isinstance(value, np.random.Generator):
            return self.write(value.bit_generator.state)
        if hasattr(value, "__name__"):
            return value.__name__
        return [type(value).__name__, self.write([*value.__reduce_ex__(2)[1:3]])]


def digest_model(model: Any, omit: Collection[str] = ()) -> str:
    """Digest all that decides a model's results. Saving, loading and upgrading leave it unchanged.

    Examples
    --------
    >>> from irisfuse.features import IrisCode
    >>> digest_model(IrisCode()) == digest_model(IrisCode()) != digest_model(IrisCode(scale=2))
    True
    """
    writer = _Digester(omit)
    return digest_of(
        [np.frombuffer(json.dumps(writer.write(model)).encode(), np.uint8), *writer.arrays]
    ).hex()


def digest_of(arrays: Sequence[NDArray[Any]]) -> bytes:
    """Digest arrays, with their types and shapes."""
    digest = hashlib.sha256()
    for array in arrays:
        digest.update(f"{array.dtype.str}{array.shape}".encode())
        digest.update(array.ravel().view(np.uint8).data)
    return digest.digest()

"""Models in files.

A file is a safetensors archive of ``manifest`` (the model's JSON tree), ``array/N``, ``skops/N``
and ``checksum``.
"""

import json
import os
import tempfile
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy
from sklearn.base import BaseEstimator

import irisfuse
from irisfuse.exceptions import FormatError, InputTypeError, MissingFileError, StorageError

from ._foreign import check_indices, pack, unpack
from ._state import Reader, Writer, digest_of

FORMAT, VERSION = "irisfuse model", 1


def save(model: Any, path: str | os.PathLike[str]) -> None:
    """Write a pipeline or a stage, fitted or not, to one file that only its owner can read.

    The file appears whole or not at all. It holds the segmenter's network and any enrolled templates,
    but neither a cache nor a pretrained backbone's weights.

    Examples
    --------
    >>> from irisfuse.matching import CosineMatcher
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     save(CosineMatcher().fit([[1, 0], [0, 1]], ["ann", "bob"]), f"{folder}/staff.model")
    ...     load(f"{folder}/staff.model").predict([[1, 9]]).tolist()
    ['bob']
    """
    content, path = dump_model(model), Path(path).expanduser()
    try:
        _write_atomically(content, path.resolve())
    except OSError as error:
        raise StorageError(f"Cannot write the model to {path}: {error.strerror}.") from error


def load(path: str | os.PathLike[str], *, trusted: Iterable[Any] = ()) -> Any:
    """Read a model that :func:`save` wrote. No code from the file is run.

    Parameters
    ----------
    path : path
    trusted : sequence of classes and functions
        What the model holds beyond irisfuse, scikit-learn and XGBoost, such as stages of your own.
    """
    try:
        content = Path(path).expanduser().read_bytes()
    except FileNotFoundError as error:
        raise MissingFileError(f"The model {path} does not exist.") from error
    except OSError as error:
        raise StorageError(f"Cannot read the model {path}: {error.strerror}.") from error
    return load_model(content, trusted=trusted, source=str(path))


def dump_model(model: Any, *, omit: Collection[str] = ()) -> bytes:
    """Give the content of a model's file, without the matchers' attributes named in ``omit``."""
    if not isinstance(model, BaseEstimator):
        raise InputTypeError(
            f"The model is a pipeline or a stage, not {type(model).__name__}. It comes before the path."
        )
    writer = Writer(omit)
    manifest = {
        "format": FORMAT,
        "version": VERSION,
        "irisfuse": irisfuse.__version__,
        "model": writer.write(model),
    }
    tensors = {
        "manifest": _as_tensor(json.dumps(manifest).encode()),
        **{f"array/{index}": array for index, array in enumerate(writer.arrays)},
        **{f"skops/{index}": _as_tensor(archive) for index, archive in enumerate(pack(writer.foreign))},
    }
    return bytes(safetensors.numpy.save({**tensors, "checksum": _as_tensor(_checksum(tensors))}))


def load_model(content: bytes, *, trusted: Iterable[Any] = (), source: str = "the model") -> Any:
    """Rebuild a model from what :func:`dump_model` gave."""
    trusted = list(trusted)
    if not all(hasattr(thing, "__qualname__") for thing in trusted):
        raise InputTypeError("trusted lists classes and functions themselves, not their names or instances.")
    try:
        return _rebuild(safetensors.numpy.load(content), trusted)
    except (FormatError, ImportError) as error:
        raise FormatError(f"Cannot load {source}: {error}.") from error
    except Exception as error:  # A malformed file can fail anywhere, in any way.
        raise FormatError(
            f"Cannot load {source}: it is damaged, or not a model of irisfuse ({error!r})."
        ) from error


def classes_in(model: Any) -> list[Any]:
    """List the classes and functions that a model's file would name."""
    writer = Writer()
    writer.write(model)
    return list(writer.named)


def _rebuild(tensors: dict[str, Any], trusted: list[Any]) -> Any:
    manifest = json.loads(tensors["manifest"].tobytes())
    if (manifest["format"], manifest["version"]) != (FORMAT, VERSION):
        raise FormatError(
            f"it has format version {manifest['version']}, and this irisfuse reads {VERSION}. Upgrade it"
        )
    if tensors.pop("checksum").tobytes() != _checksum(tensors):
        raise FormatError("it is damaged, as its checksum is wrong")

    def numbered(prefix: str) -> list[Any]:
        return [
            tensors[f"{prefix}{index}"] for index in range(sum(name.startswith(prefix) for name in tensors))
        ]

    foreign = [item for archive in numbered("skops/") for item in unpack(archive.tobytes(), trusted)]
    model = Reader(numbered("array/"), foreign, trusted).read(manifest["model"])
    if not isinstance(model, BaseEstimator):
        raise FormatError("it holds no model")
    check_indices(model)
    return model


def _checksum(tensors: dict[str, Any]) -> bytes:
    return digest_of([tensors[name] for name in sorted(tensors)])


def _as_tensor(content: bytes) -> Any:
    return np.frombuffer(content, np.uint8)


def _write_atomically(content: bytes, path: Path) -> None:
    descriptor, name = tempfile.mkstemp(dir=path.parent, prefix=".irisfuse-")
    try:
        with os.fdopen(descriptor, "wb") as file:
            file.write(content)
            file.flush()
            os.fsync(descriptor)
        Path(name).replace(path)
    finally:
        Path(name).unlink(missing_ok=True)

"""Where each image's results are kept between calls."""

import os
import pickle
import tempfile
from pathlib import Path
from typing import Any

import joblib

from irisfuse.exceptions import InputTypeError

from ._sample import Sample

_MOST_PICTURE_BYTES = 400_000_000


class Cache:
    """A store for what stages make of each image, to pass as a pipeline's ``memory``.

    Results are keyed by the image's content, the parameters of every stage up to that point,
    and the library's version. Copies and clones of a cache share its entries. In memory it keeps
    every segmentation and feature, but only 400 MB of strips, which are large and cheap to remake.

    Parameters
    ----------
    folder : path, optional
        Keep the results here, private to their owner, rather than in memory. They show real
        irises and are read with pickle, so use only a folder that you trust.
    """

    def __init__(self, folder: str | os.PathLike[str] | None = None) -> None:
        self.folder = None if folder is None else Path(folder).expanduser()
        self._entries: dict[str, Any] = {}
        self._picture_bytes = 0
        self._frozen = False

    def get(self, key: str) -> Any:
        """Give the entry under this key, or ``None``."""
        if self.folder is None:
            return self._entries.get(key)
        try:
            return pickle.loads((self.folder / key[:2] / key).read_bytes())
        except (FileNotFoundError, EOFError, pickle.UnpicklingError):  # A power cut leaves short files.
            return None

    def put(self, key: str, entry: Any) -> None:
        """Store an entry, whole or not at all."""
        if self._frozen:
            return
        if self.folder is None:
            is_picture = isinstance(entry, Sample)
            self._picture_bytes += entry.image.nbytes + entry.mask.nbytes if is_picture else 0
            if not is_picture or self._picture_bytes <= _MOST_PICTURE_BYTES:
                self._entries[key] = entry
            return
        shard = self.folder / key[:2]
        shard.mkdir(mode=0o700, parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile(dir=shard, delete=False) as file:
            pickle.dump(entry, file)
        Path(file.name).replace(shard / key)

    def freeze(self) -> None:
        """Keep serving the entries so far, but store no more."""
        self._frozen = True

    def __deepcopy__(self, memo: dict[int, Any]) -> "Cache":
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        # A pickled model must not carry its training images along.
        return type(self), (self.folder,)

    def __repr__(self) -> str:
        return "Cache()" if self.folder is None else f"Cache({str(self.folder)!r})"


def as_cache(memory: Any) -> Cache | None:
    """Interpret a ``memory`` parameter."""
    if isinstance(memory, joblib.Memory):
        memory = memory.location
    if memory is None or isinstance(memory, Cache):
        return memory
    if isinstance(memory, str | os.PathLike):
        return Cache(memory)
    raise InputTypeError(f"memory must be None, a folder or a Cache, not {type(memory).__name__}.")

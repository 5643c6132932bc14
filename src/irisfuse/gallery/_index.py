"""A gallery's templates in one block of memory, kept in step with the file.

It only nominates slots. Decisions are taken on what the file then holds in them, so a search that
overlaps a removal can never name the wrong person.
"""

import threading
from dataclasses import dataclass
from functools import partial
from itertools import compress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from irisfuse.core import Shard, map_shards
from irisfuse.templates import Block, Form, compare_blocks

from . import _tables
from ._database import Database
from ._results import Entry

SHARD_SIZE = 16_384
_ROWS_PER_READ = 1024  # Writers get their turn between reads.
_HEADROOM, _LEAST_HEADROOM = 1.25, 1024


@dataclass(frozen=True)
class View:
    """The index at some revision. ``live`` marks the slots in use."""

    shards: list[Shard]
    live: NDArray[np.bool_]
    revision: int

    def distances(self, matcher: Any, probes: Block, exact: bool, n_jobs: int | None) -> NDArray[np.floating]:
        """Give the distance from each probe to each slot."""
        work = partial(compare_blocks, matcher, probes, exact=exact)
        distances = np.hstack(
            [np.empty((len(probes), 0), np.float32), *map_shards(work, self.shards, n_jobs=n_jobs)]
        )
        distances[:, ~self.live] = np.inf
        return distances


class Index:
    """Any thread may ask for a view. The first call reads the whole file."""

    def __init__(self, database: Database) -> None:
        self._database, self._lock = database, threading.Lock()
        self._reset()

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process reads the file for itself."""
        return Index, (self._database,)

    def view(self) -> View:
        """Catch up with the file."""
        with self._lock:
            while self._read_changes():
                pass
            for start in range(0, self._size, SHARD_SIZE):
                if start not in self._shards:
                    self._shards[start] = Shard(self._block[start : min(start + SHARD_SIZE, self._size)])
            shards = [shard for _, shard in sorted(self._shards.items())]
            return View(shards, self._live[: self._size].copy(), self._revision)

    def _reset(self, form: Form | None = None, capacity: int = 0) -> None:
        self._shards: dict[int, Shard] = {}
        self._block = form.allocate(capacity) if form else Block(())
        self._live = np.zeros(capacity, bool)
        self._size = self._revision = 0

    def _read_changes(self) -> bool:
        """Read some changes, and say whether there may be more."""
        with self._database.transaction() as db:
            form, (size, revision) = _tables.form(db), _tables.extent(db)
            # Reading again costs more than a copy, but never needs twice the memory.
            if size > len(self._live) or revision < self._revision:
                self._reset(form, int(size * _HEADROOM) + _LEAST_HEADROOM if size else 0)
            changes = _tables.changes(db, self._revision, _ROWS_PER_READ)
        if form and changes:
            self._apply(form, changes)
        return len(changes) == _ROWS_PER_READ

    def _apply(self, form: Form, changes: list[Entry]) -> None:
        slots = np.array([entry.slot for entry in changes])
        is_live = np.array([entry.identity is not None for entry in changes])
        self._block[slots[is_live]] = _tables.as_block(form, [*compress(changes, is_live)])
        self._block.blank(slots[~is_live], 0)
        self._live[slots] = is_live
        for shard in np.unique(slots // SHARD_SIZE).tolist():
            self._shards.pop(shard * SHARD_SIZE, None)
        self._size, self._revision = max(self._size, int(slots.max()) + 1), changes[-1].revision

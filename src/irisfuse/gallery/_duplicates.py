"""Finding new eyes that are already enrolled under another identity."""

from collections import defaultdict
from collections.abc import Sequence
from sqlite3 import Connection

import numpy as np

from irisfuse.core import map_chunks, progress
from irisfuse.templates import Template, TemplateEncoder

from . import _tables
from ._database import Database
from ._index import View
from ._results import Entry

_PAIRS_PER_BATCH = 2_000_000
_ENTRIES_PER_BATCH = 256


class DuplicateCheck:
    """The long part runs while others may write, and :meth:`finish` then looks at what they added."""

    def __init__(
        self,
        encoder: TemplateEncoder,
        templates: Sequence[Template],
        identities: Sequence[str],
        threshold: float,
    ) -> None:
        self._encoder, self._identities, self._threshold = encoder, identities, threshold
        self._form, self._block = templates[0].form, encoder.gather(templates)
        self._enrolled_twins: dict[str, str] = {}
        self._new_twins: dict[str, set[str]] = defaultdict(set)
        self._revision = 0

    def start(self, database: Database, view: View) -> None:
        """Compare the new templates with the gallery, and with each other."""
        n_new, n_jobs = len(self._block), self._encoder.model.n_jobs
        step = int(np.clip(_PAIRS_PER_BATCH // (len(view.live) + n_new), 1, _ENTRIES_PER_BATCH))
        with progress(n_new, "Checking for duplicates") as bar:
            for start in range(0, n_new, step):
                rows = range(start, min(start + step, n_new))
                near = (
                    view.distances(self._encoder.matcher, self._block[rows], False, n_jobs) <= self._threshold
                )
                with database.transaction() as db:
                    entries = _tables.entries_at(db, np.flatnonzero(near.any(axis=0)).tolist())
                self._compare_with(entries, rows)
                for pairs in map_chunks(self._among_new, rows, max_size=step, n_jobs=n_jobs):
                    for one, other in pairs:
                        self._new_twins[one].add(other)
                        self._new_twins[other].add(one)
                bar.update(len(rows))
        self._revision = view.revision

    def finish(self, db: Connection) -> dict[str, str]:
        """Give each identity to refuse, with the one that has its eye. Among new ones, the first wins."""
        while changes := _tables.changes(db, self._revision, _ENTRIES_PER_BATCH):
            self._compare_with(
                [entry for entry in changes if entry.identity is not None], range(len(self._block))
            )
            self._revision = changes[-1].revision
        refused, accepted = dict(self._enrolled_twins), set[str]()
        for identity in dict.fromkeys(self._identities):
            if twins := self._new_twins[identity] & accepted:
                refused.setdefault(identity, min(twins))
            if identity not in refused:
                accepted.add(identity)
        return refused

    def _compare_with(self, entries: list[Entry], rows: range) -> None:
        if not entries:
            return
        references = _tables.as_block(self._form, entries)
        distances = self._encoder.distances(self._block[rows.start : rows.stop], references)
        for row, column in np.argwhere(distances <= self._threshold).tolist():
            identity, other = self._identities[rows[row]], entries[column].identity
            if other is not None and other != identity:
                self._enrolled_twins.setdefault(identity, other)

    def _among_new(self, rows: range) -> list[tuple[str, str]]:
        distances = self._encoder.distances(self._block[rows], self._block[: rows.stop], exact=False)
        pairs = np.argwhere(distances <= self._threshold).tolist()
        return [(self._identities[rows[row]], self._identities[column]) for row, column in pairs]

"""A gallery's tables, and every statement on them.

Templates lie in slots that are overwritten and reused, but never deleted. Deleting rows makes SQLite
move their neighbours between pages, which leaves copies that even ``secure_delete`` misses.
Each change to a slot takes the next revision, so a reader can ask what is new.
An entry's seal ties its identity to its template: one flipped bit could otherwise make 017 into 016.
"""

import json
import zlib
from collections.abc import Iterable, Mapping, Sequence
from itertools import count
from sqlite3 import Connection
from typing import Any

from irisfuse.exceptions import FormatError
from irisfuse.templates import Block, Form, Template

from ._results import Entry

_SCHEMA = (
    "CREATE TABLE settings (name TEXT PRIMARY KEY, value)",
    "CREATE TABLE slots (slot INTEGER PRIMARY KEY, template BLOB NOT NULL)",
    "CREATE TABLE entries (slot INTEGER PRIMARY KEY, revision INTEGER UNIQUE, identity BLOB, eye TEXT, seal)",
    "CREATE INDEX entries_by_identity ON entries (identity)",
)
_ENTRIES = (
    "SELECT slot, revision, CAST(identity AS BLOB), eye, seal, ifnull(CAST(template AS BLOB), x'') "
    "FROM entries JOIN slots USING (slot)"
)
_OF_IDENTITY = "identity = :identity AND (:eye IS NULL OR eye = :eye)"


def create(db: Connection, settings: Mapping[str, Any]) -> None:
    for statement in _SCHEMA:
        db.execute(statement)
    db.executemany("INSERT INTO settings VALUES (?, ?)", settings.items())


def setting(db: Connection, name: str) -> Any:
    return db.execute("SELECT (SELECT value FROM settings WHERE name = ?)", [name]).fetchone()[0]


def form(db: Connection) -> Form | None:
    """Give the form of the templates, which the first enrolment settles."""
    header = setting(db, "form")
    return None if header is None else Form.of_bytes(header)


def extent(db: Connection) -> tuple[int, int]:
    """Give the number of slots, and the latest revision."""
    query = "SELECT (SELECT max(slot) + 1 FROM entries), (SELECT max(revision) FROM entries)"
    slots, revision = db.execute(query).fetchone()
    return slots or 0, revision or 0


def identities(db: Connection) -> list[str]:
    rows = db.execute("SELECT DISTINCT identity FROM entries WHERE identity NOTNULL ORDER BY identity")
    return [_as_text(identity) for (identity,) in rows]


def count_identities(db: Connection) -> int:
    return int(db.execute("SELECT count(DISTINCT identity) FROM entries").fetchone()[0])


def entries_of(db: Connection, identity: str, eye: str | None = None) -> list[Entry]:
    return _entries(db, f"{_OF_IDENTITY} ORDER BY revision", {"identity": _as_key(identity), "eye": eye})


def entries_at(db: Connection, slots: Sequence[int]) -> list[Entry]:
    return _entries(db, "slot IN (SELECT value FROM json_each(?)) AND +identity NOTNULL", [json.dumps(slots)])


def one_of_each(db: Connection, limit: int) -> list[Entry]:
    """Give an entry for each of the first identities."""
    firsts = "SELECT min(slot) FROM entries WHERE identity NOTNULL GROUP BY identity LIMIT ?"
    return _entries(db, f"slot IN ({firsts})", [limit])


def changes(db: Connection, since: int, limit: int) -> list[Entry]:
    """Give the slots that were filled or freed after a revision, oldest first."""
    return _entries(db, "revision > ? ORDER BY revision LIMIT ?", [since, limit])


def as_block(form: Form, entries: Sequence[Entry]) -> Block:
    """Gather stored templates. If one is damaged, say whose it is."""
    try:
        return form.read([entry.content for entry in entries])
    except FormatError as error:
        if len(entries) == 1:
            raise _damaged(entries[0].identity) from error
        for entry in entries:
            as_block(form, [entry])
        raise


def add(db: Connection, rows: Sequence[tuple[str, str | None, Template]]) -> None:
    """Store (identity, eye, template) rows."""
    for header in {template.form.header for _, _, template in rows}:
        db.execute("INSERT OR IGNORE INTO settings VALUES ('form', ?)", [header])
        Form.of_bytes(setting(db, "form")).require(Form.of_bytes(header))
    size, revision = extent(db)
    free = [
        slot for (slot,) in db.execute("SELECT slot FROM entries WHERE identity ISNULL LIMIT ?", [len(rows)])
    ]
    slots = [*free, *range(size, size + len(rows) - len(free))]
    db.executemany(
        "INSERT INTO slots VALUES (?, ?) ON CONFLICT (slot) DO UPDATE SET template = excluded.template",
        ((slot, template.to_bytes()) for slot, (_, _, template) in zip(slots, rows, strict=True)),
    )
    keyed = ((_as_key(identity), eye, template.to_bytes()) for identity, eye, template in rows)
    _label(db, slots, revision, ((key, eye, _seal(key, content)) for key, eye, content in keyed))


def erase(db: Connection, identity: str, eye: str | None) -> int:
    """Overwrite an identity's templates with zeros, and count them."""
    label = {"identity": _as_key(identity), "eye": eye}
    slots = [slot for (slot,) in db.execute(f"SELECT slot FROM entries WHERE {_OF_IDENTITY}", label)]
    db.executemany("UPDATE slots SET template = zeroblob(length(template)) WHERE slot = ?", zip(slots))
    _label(db, slots, extent(db)[1], [(None, None, None)] * len(slots))
    return len(slots)


def _label(db: Connection, slots: list[int], revision: int, labels: Iterable[tuple[Any, ...]]) -> None:
    rows = ((slot, number, *label) for slot, number, label in zip(slots, count(revision + 1), labels))
    db.executemany("REPLACE INTO entries VALUES (?, ?, ?, ?, ?)", rows)


def _entries(db: Connection, condition: str, parameters: Any) -> list[Entry]:
    entries = []
    for slot, revision, key, eye, seal, content in db.execute(f"{_ENTRIES} WHERE {condition}", parameters):
        entries.append(Entry(slot, revision, None if key is None else _as_text(key), eye, content))
        if key is not None and seal != _seal(key, content):
            raise _damaged(entries[-1].identity)
    return entries


def _seal(key: bytes, content: bytes) -> int:
    return zlib.crc32(key + content[-4:])  # A template ends in its own checksum.


def _damaged(identity: str | None) -> FormatError:
    return FormatError(
        f"A template in the gallery is damaged. Remove {identity!r} and enrol again, or restore a backup."
    )


def _as_key(identity: str) -> bytes:
    """As bytes, even a NUL or a lone surrogate is kept exactly."""
    return identity.encode("utf-8", "surrogatepass")


def _as_text(key: bytes) -> str:
    return key.decode("utf-8", "surrogatepass")

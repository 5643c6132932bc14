"""Transactions on a gallery's SQLite file.

It uses a rollback journal, which is gone after each commit: a write-ahead log would keep a removed
template for as long as any reader is open. Each transaction has a connection of its own, so threads
and forked processes share nothing.
"""

import os
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from irisfuse.exceptions import FormatError, StorageError

APPLICATION_ID, VERSION = int.from_bytes(b"IRIS"), 1

_FOR_WRITING = (
    "journal_mode = DELETE",
    "synchronous = EXTRA",  # Also flushes the journal's removal, which is the commit.
    "fullfsync = ON",
    "secure_delete = ON",
    "temp_store = MEMORY",
    "cache_size = -65536",
)
# Closing any descriptor of a file drops all the locks that this process has on it.
_CREATING = threading.Lock()


class Database:
    """A gallery's file, which may not exist yet."""

    def __init__(self, path: Path, timeout: float) -> None:
        self.path, self.timeout = path, timeout

    def is_gallery(self) -> bool:
        """Say whether there is a gallery, or room for one. Anything else is refused without a trace."""
        with _CREATING:
            if not self.path.exists() or (self.path.is_file() and not self.path.stat().st_size):
                return False
        if not self.path.is_file():
            raise self._foreign()
        with self._connection("mode=ro&immutable=1") as connection:
            connection.execute("PRAGMA writable_schema = ON")  # Read the header even in mid-commit.
            if _pragma(connection, "application_id") != APPLICATION_ID:
                raise self._foreign()
            self._check_version(connection)
        with self.transaction() as connection:
            return _pragma(connection, "user_version") > 0

    @contextmanager
    def creation(self) -> Iterator[sqlite3.Connection | None]:
        """Give the transaction in which to fill a new file, or ``None`` if someone else was first."""
        try:
            with _CREATING, suppress(FileExistsError):
                os.close(os.open(self.path, os.O_CREAT | os.O_EXCL | os.O_WRONLY, 0o600))
            self.path.chmod(0o600)  # SQLite gives the journal the same mode.
        except OSError as error:
            raise StorageError(f"Cannot create the gallery {self.path}: {error.strerror}.") from error
        # The mark goes first and alone, so that a half-made file is never taken for a foreign one.
        with self.transaction(write=True) as connection:
            connection.execute(f"PRAGMA application_id = {APPLICATION_ID}")
        with self.transaction(write=True) as connection:
            yield None if _pragma(connection, "user_version") else connection
            connection.execute(f"PRAGMA user_version = {VERSION}")

    @contextmanager
    def transaction(self, write: bool = False) -> Iterator[sqlite3.Connection]:
        """Commit at the end, or leave nothing if there is an error."""
        with self._connection("mode=rw") as connection:
            for pragma in ("trusted_schema = OFF", *(_FOR_WRITING if write else ())):
                connection.execute(f"PRAGMA {pragma}")
            connection.execute("BEGIN IMMEDIATE" if write else "BEGIN")
            self._check_version(connection)
            yield connection
            connection.execute("COMMIT")

    @contextmanager
    def _connection(self, options: str) -> Iterator[sqlite3.Connection]:
        try:
            uri = f"{self.path.as_uri()}?{options}"
            connection = sqlite3.connect(uri, timeout=self.timeout, isolation_level=None, uri=True)
            with closing(connection):
                yield connection
        except (sqlite3.Error, UnicodeDecodeError) as error:
            raise self._explained(error) from error

    def _explained(self, error: Exception) -> Exception:
        match getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF:  # Garbled text has no code.
            case sqlite3.SQLITE_NOTADB:
                return self._foreign()
            case sqlite3.SQLITE_CORRUPT | sqlite3.SQLITE_ERROR:
                return FormatError(f"The gallery {self.path} is damaged ({error}). Restore it from a backup.")
            case sqlite3.SQLITE_FULL:
                cause = "the disk is full"
            case sqlite3.SQLITE_IOERR:
                cause = f"{error}; the disk may be full, or a limit reached"
            case sqlite3.SQLITE_BUSY:
                cause = f"someone else has held it for over timeout={self.timeout:g} seconds"
            case _:
                cause = str(error)
        return StorageError(f"Cannot use the gallery {self.path}: {cause}. Nothing was changed.")

    def _check_version(self, connection: sqlite3.Connection) -> None:
        if (version := _pragma(connection, "user_version")) > VERSION:
            raise FormatError(
                f"The gallery {self.path} has format version {version}, which is newer than this irisfuse "
                f"reads ({VERSION}). Upgrade it."
            )

    def _foreign(self) -> FormatError:
        return FormatError(f"{self.path} is not a gallery of irisfuse. It was left as it is.")


def _pragma(connection: sqlite3.Connection, name: str) -> int:
    return int(connection.execute(f"PRAGMA {name}").fetchone()[0])

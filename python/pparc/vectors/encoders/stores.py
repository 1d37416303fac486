"""Where an encoder's states are kept, so that no sentence is encoded twice."""

from __future__ import annotations

import sqlite3
import threading
from collections import OrderedDict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path

from pparc.base.errors import InputError

_BUSY_SECONDS = 120


class MemoryStore:
    """Holds up to `limit` bytes, forgetting what was used longest ago."""

    def __init__(self, limit: int) -> None:
        self.limit = limit
        self.size = 0
        self._entries: OrderedDict[bytes, bytes] = OrderedDict()
        self._lock = threading.Lock()

    def get(self, keys: Iterable[bytes]) -> dict[bytes, bytes]:
        with self._lock:
            found = {key: self._entries[key] for key in keys if key in self._entries}
            for key in found:
                self._entries.move_to_end(key)
        return found

    def put(self, entries: Mapping[bytes, bytes]) -> None:
        with self._lock:
            for key, states in entries.items():
                self.size += len(states) - len(self._entries.pop(key, b""))
                self._entries[key] = states
            while self.size > self.limit:
                self.size -= len(self._entries.popitem(last=False)[1])


class DiskStore:
    """An SQLite file that several processes can read while others write.

    Each call opens its own connection, which makes the store safe across threads and forks.
    """

    def __init__(self, path: Path) -> None:
        self.path = path

    def get(self, keys: Iterable[bytes]) -> dict[bytes, bytes]:
        query = "SELECT key, states FROM states WHERE key = ?"
        with self._connect() as database:
            return dict(row for key in keys for row in database.execute(query, (key,)))

    def holds(self, keys: Iterable[bytes]) -> list[bool]:
        query = "SELECT 1 FROM states WHERE key = ?"
        with self._connect() as database:
            return [database.execute(query, (key,)).fetchone() is not None for key in keys]

    def put(self, entries: Mapping[bytes, bytes]) -> None:
        with self._connect() as database, database:
            database.executemany("INSERT OR IGNORE INTO states VALUES (?, ?)", entries.items())

    @contextmanager
    def _connect(self) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(self.path, timeout=_BUSY_SECONDS)) as database:
                database.execute("PRAGMA journal_mode = WAL")
                database.execute("PRAGMA synchronous = NORMAL")
                database.execute(
                    "CREATE TABLE IF NOT EXISTS states (key BLOB PRIMARY KEY, states BLOB NOT NULL)"
                )
                yield database
        except sqlite3.DatabaseError as error:
            raise InputError(
                f"cannot be used as an encoder cache ({error})",
                "name a new file in a writable folder",
                self.path,
            ) from error

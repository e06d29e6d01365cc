"""Copying the write-ahead file into the database, without making a commit wait for it.

Left to itself, SQLite does that inside whichever COMMIT finds the file long enough, and all
games' output waits for a thousand scattered pages to reach the disk.
"""

import sqlite3
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

from realtime.store import database

#: It waits for no reader or writer, and holds none up.
_COPY = "PRAGMA wal_checkpoint(PASSIVE)"


class Checkpoints:
    """For the writer's thread. The copying has a thread and a connection of its own."""

    def __init__(self, db: sqlite3.Connection, thread: ThreadPoolExecutor) -> None:
        self._db = db
        self._thread = thread
        self._copying: Future[None] | None = None

    def start(self) -> None:
        if self._copying is None:
            self._copying = self._thread.submit(self._copy)

    def _copy(self) -> None:
        # The second pass takes what was committed during the first, and so is much shorter.
        self._db.executescript(f"{_COPY}; {_COPY}")

    def finish(self, writer: sqlite3.Connection) -> None:
        """Between commits: copy the last few pages, or a busy file would never start over."""
        if self._copying is not None and self._copying.done():
            copying, self._copying = self._copying, None
            copying.result()
            writer.executescript(_COPY)


@contextmanager
def open_checkpoints(path: Path) -> Iterator[Checkpoints]:
    with database.syncing(path) as db, ThreadPoolExecutor(1, "checkpoints") as thread:
        yield Checkpoints(db, thread)

"""Commits.

Filing each entry under its game would dirty a page for each game in a commit. So a commit
appends one row to a log, and entries wait in memory to be filed as a chapter with their game's
next snapshot. Those that wait too long are filed without one, which keeps the log short.
"""

import logging
import math
import sqlite3
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import orjson
from attrs import frozen

from realtime.store.checkpoints import Checkpoints
from realtime.store.database import SEPARATOR, run_over
from realtime.store.interface import Batch, Snapshot
from realtime.store.reader import Tail, Tails

log = logging.getLogger("rumpus")

#: Bounds the entries that wait in memory, and what a start has to read.
LOG_BYTES = 8 * 2**20
_BYTES_PER_COMMIT = 200
_GAMES_PER_STEP = 50
_PAGE_BYTES = 4096
PAGES_PER_CHECKPOINT = 1000
_ANY_DISCARDED = "SELECT 1 FROM discarded LIMIT 1"
#: Each table that holds a game's data, its key, and how many rows one step of a sweep deletes.
_SWEPT = (
    ("chapters", "rowid", 250),
    ("table_rows", "game, name, key", 2000),
    ("earlier_rows", "game, sequence, name, key", 2000),
)


@frozen
class Retention:
    history_entries: int
    #: Past this size, what is kept only for replay gives way, so that games do not fill the disk.
    store_bytes: float


class Writer:
    """After any failure it is out of step with the file, and must not be used again."""

    def __init__(
        self, db: sqlite3.Connection, checkpoints: Checkpoints, tails: Tails, retention: Retention
    ) -> None:
        self._db = db
        self._checkpoints = checkpoints
        self._written_bytes = 0
        self._next_checkpoint = PAGES_PER_CHECKPOINT
        self._tails = tails
        self._retention = retention
        self._too_large = self._warned = False
        sizes = f"SELECT id, length(entries) + {_BYTES_PER_COMMIT} FROM log ORDER BY id"
        self._log: deque[tuple[int, int]] = deque(db.execute(sizes))
        self._log_bytes = sum(size for _, size in self._log)
        #: Set while a sweep is unfinished. Each commit takes it a step further.
        self._sweep_before: int | None = None

    @contextmanager
    def _transaction(self) -> Iterator[None]:
        db = self._db
        self._checkpoints.finish(db)
        db.execute("BEGIN IMMEDIATE")
        with db:
            yield
        # Python cannot ask SQLite how many pages it wrote, and a guess will do.
        pages = db.total_changes + self._written_bytes // _PAGE_BYTES
        if pages >= self._next_checkpoint:
            self._next_checkpoint = pages + PAGES_PER_CHECKPOINT
            self._checkpoints.start()
            if self._measure() and self._sweep_before is None:
                self._sweep_before = 0

    def _measure(self) -> bool:
        (size,) = self._db.execute(
            """SELECT (page_count - freelist_count) * page_size
            FROM pragma_page_count, pragma_freelist_count, pragma_page_size"""
        ).fetchone()
        self._too_large = int(size) > self._retention.store_bytes
        if self._too_large and not self._warned:
            self._warned = True
            log.warning("the store has reached store_bytes, so it keeps less for `rumpus replay`")
        return self._too_large

    def commit(self, batch: Batch) -> None:
        with self._transaction():
            self._write(batch)
            if self._sweep_before is not None:
                self._sweep_step()

    def _write(self, batch: Batch) -> None:
        db = self._db
        snapshots, entries = batch.without_replaced_games()
        commit_id = self._log[-1][0] + 1 if self._log else 1
        for snapshot in snapshots:
            if snapshot.sequence == 0:
                self._tails.pop(snapshot.address, None)
        self._append(commit_id, batch.alive_ms, entries)
        chapters = [self._chapter(snapshot, commit_id) for snapshot in snapshots]
        chapters += self._shorten_log()
        self._written_bytes += sum(len(row[2]) + len(row[3] or b"") for row in chapters)
        run_over(db, "INSERT INTO put_chapter {rows}", chapters)
        run_over(db, "INSERT INTO put_row {rows}", _changed_rows(snapshots))
        run_over(db, "INSERT INTO put_note {rows}", _notes(batch))
        run_over(db, "INSERT INTO put_aside {rows}", list(batch.set_aside.items()))

    def _append(self, commit_id: int, alive_ms: int, entries: list[tuple[str, int, bytes]]) -> None:
        tails = self._tails
        for address, sequence, entry in entries:
            if tail := tails.get(address):
                tail.entries.append(entry)
            else:
                tails[address] = Tail(commit_id, sequence, [entry])
        places = orjson.dumps([entry[:2] for entry in entries])
        joined = SEPARATOR.join([entry[2] for entry in entries])
        row = commit_id, alive_ms, places, joined
        self._db.execute("INSERT INTO log VALUES (?, ?, ?, ?)", row)
        size = len(joined) + _BYTES_PER_COMMIT
        self._log.append((commit_id, size))
        self._log_bytes += size
        self._written_bytes += size

    def _chapter(self, snapshot: Snapshot, commit_id: int) -> tuple[Any, ...]:
        address, sequence, entries = snapshot.address, snapshot.sequence, []
        if (tail := self._tails.get(address)) and tail.sequence <= sequence:
            del self._tails[address]
            count = sequence - tail.sequence + 1
            entries = tail.entries[:count]
            if later := tail.entries[count:]:
                self._tails[address] = Tail(commit_id, sequence + 1, later)
        about = snapshot.kind, snapshot.status, snapshot.time_ms, snapshot.wake_ms
        keep_from = sequence - (0 if self._too_large else self._retention.history_entries)
        joined = SEPARATOR.join(entries)
        return address, sequence, joined, snapshot.head, *about, commit_id, keep_from

    def _chapter_of_tail(self, address: str) -> tuple[Any, ...]:
        tail = self._tails.pop(address)
        return address, tail.last, SEPARATOR.join(tail.entries), *[None] * 7

    def _shorten_log(self) -> list[tuple[Any, ...]]:
        """Drop the oldest commits, and return the chapters that have to take their place."""
        commits, tails = self._log, self._tails
        chapters = []
        oldest = commits[0][0]
        while len(commits) > 1:
            address = next(iter(tails), "")
            if not tails or tails[address].commit_id > commits[0][0]:
                self._log_bytes -= commits.popleft()[1]
            elif self._log_bytes > LOG_BYTES:
                chapters.append(self._chapter_of_tail(address))
            else:
                break
        if commits[0][0] > oldest:
            self._db.execute("DELETE FROM log WHERE id < ?", [commits[0][0]])
        return chapters

    def sweep(self, finished_before_ms: int) -> None:
        self._sweep_before = finished_before_ms
        with self._transaction():
            self._sweep_step()

    def _sweep_step(self) -> None:
        db = self._db
        # No more go early until the space of those that already went has been freed.
        early = self._too_large and self._measure() and not db.execute(_ANY_DISCARDED).fetchone()
        expired = db.execute(
            f"""DELETE FROM games WHERE id IN (SELECT id FROM games
            WHERE status = 'finished' AND time_ms < ? ORDER BY time_ms LIMIT {_GAMES_PER_STEP})""",
            [math.inf if early else self._sweep_before],
        ).rowcount
        these = f"game IN (SELECT game FROM discarded ORDER BY game LIMIT {_GAMES_PER_STEP})"
        for table, key, most in _SWEPT:
            some = f"SELECT {key} FROM {table} WHERE {these} LIMIT {most}"
            if db.execute(f"DELETE FROM {table} WHERE ({key}) IN ({some})").rowcount == most:
                return
        cleared = db.execute(f"DELETE FROM discarded WHERE {these}").rowcount
        if max(expired, cleared) < _GAMES_PER_STEP and not (self._too_large and cleared):
            self._sweep_before = None

    def move(self, address: str, new_address: str, batch: Batch) -> None:
        with self._transaction():
            self._write(batch)
            if address in self._tails:
                chapter = self._chapter_of_tail(address)
                run_over(self._db, "INSERT INTO put_chapter {rows}", [chapter])
            rename = "UPDATE games SET address = ? WHERE address = ?"
            self._db.execute(rename, [new_address, address])


def _changed_rows(snapshots: list[Snapshot]) -> list[tuple[Any, ...]]:
    rows: list[tuple[Any, ...]] = []
    for snapshot in snapshots:
        address, sequence = snapshot.address, snapshot.sequence
        if snapshot.whole and sequence:
            rows.append((address, sequence, None, None, None))
        rows += [
            (address, sequence, name, orjson.dumps(key), value)
            for name, key, value in snapshot.rows
        ]
    return rows


def _notes(batch: Batch) -> list[tuple[Any, ...]]:
    notes: list[tuple[Any, ...]] = [("mail", *item) for item in batch.mail.items()]
    notes += [("receipts", *item) for item in batch.receipts.items()]
    notes += [("bots", *item) for item in batch.bots.items()]
    notes += [("settings", *item) for item in batch.settings.items()]
    if batch.outages is not None:
        notes.append(("outages", "", batch.outages))
    return notes

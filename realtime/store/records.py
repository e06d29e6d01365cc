"""Whole games, history and all, out of a SQLite store and into a new one."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import orjson

from realtime.store import database
from realtime.store.database import SEPARATOR, split
from realtime.store.folder import explained, new_file
from realtime.store.interface import Chapter, Contents, Record, Summary
from realtime.store.reader import Reader, Tails


def read_record(reader: Reader, summary: Summary) -> Record:
    db, address = reader.db, summary.address
    (game,) = db.execute("SELECT id FROM games WHERE address = ?", [address]).fetchone()
    earlier: defaultdict[int, list[tuple[str, str, bytes | None]]] = defaultdict(list)
    query = "SELECT sequence, name, key, value FROM earlier_rows WHERE game = ?"
    for sequence, name, key, value in db.execute(query, [game]):
        earlier[sequence].append((name, orjson.loads(key), value))
    query = "SELECT sequence, head, entries FROM chapters WHERE game = ? ORDER BY sequence"
    (first, head, _), *later = db.execute(query, [game])
    chapters = [Chapter(first, head, [], [])]
    chapters += [Chapter(n, head, split(entries), earlier[n]) for n, head, entries in later]
    if tail := reader.tails.get(address):
        chapters.append(Chapter(tail.last, None, tail.entries, []))
    return Record(summary, reader.load([address])[address].rows, chapters)


def add_record(db: sqlite3.Connection, record: Record) -> None:
    summary = record.summary
    status, reason = record.status_and_reason()
    about = summary.kind, status, summary.time_ms, summary.wake_ms, reason
    game = db.execute(
        "INSERT INTO games VALUES (NULL, ?, 0, ?, ?, ?, ?, ?, ?, ?)",
        (summary.address, record.last_snapshot, summary.sequence, *about),
    ).lastrowid
    db.executemany(
        "INSERT INTO chapters VALUES (?, ?, ?, ?)",
        ((game, c.sequence, c.head, SEPARATOR.join(c.entries)) for c in record.chapters),
    )
    db.executemany(
        "INSERT INTO table_rows VALUES (?, ?, ?, ?)",
        (
            (game, name, orjson.dumps(key), value)
            for name, table in record.rows.items()
            for key, value in table.items()
        ),
    )
    db.executemany(
        "INSERT INTO earlier_rows VALUES (?, ?, ?, ?, ?)",
        (
            (game, chapter.sequence, name, orjson.dumps(key), value)
            for chapter in record.chapters
            for name, key, value in chapter.earlier_rows
        ),
    )


@contextmanager
def new_store(path: Path, notes: Contents, *, replace: bool) -> Iterator[sqlite3.Connection]:
    """For `add_record`. The file appears only once it is whole."""
    with (
        explained("write", path),
        new_file(path, replace=replace) as draft,
        closing(database.start_empty(draft)) as db,
    ):
        db.execute("BEGIN")
        db.execute("INSERT INTO log VALUES (1, ?, ?, ?)", (notes.alive_ms, b"[]", b""))
        shelves = {name: getattr(notes, name) for name in ("mail", "receipts", "bots", "settings")}
        shelves["outages"] = {"": notes.outages} if notes.outages else {}
        rows = ((name, *item) for name, shelf in shelves.items() for item in shelf.items())
        db.executemany("INSERT INTO notes VALUES (?, ?, ?)", rows)
        yield db
        db.execute("COMMIT")


def reader_of(record: Record) -> Reader:
    """Holds that one game, in memory."""
    db = database.start_empty(None)
    add_record(db, record)
    return Reader(db, Tails())

"""Reading games from the database, for the server and for the commands beside it."""

import sqlite3
from collections import OrderedDict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import orjson
from attrs import define

from realtime.store.database import reading, run_over, split
from realtime.store.folder import DATABASE, damaged
from realtime.store.interface import Contents, StoredGame, Summary

_SUMMARIES = "SELECT address, kind, status, snapshot, filed, time_ms, wake_ms, reason FROM games"
_WANTED = "FROM ({rows}) CROSS JOIN games ON address = column1"


@define
class Tail:
    """A game's latest entries, which are in the log but in no chapter yet."""

    #: The log has all of them from this commit on.
    commit_id: int
    #: Of the first.
    sequence: int
    entries: list[bytes]

    @property
    def last(self) -> int:
        return self.sequence + len(self.entries) - 1


#: By address, the oldest first.
Tails = OrderedDict[str, Tail]


def read_tails(db: sqlite3.Connection, path: Path) -> Tails:
    logged: list[tuple[int, str, int, bytes]] = []
    for commit_id, places, entries in db.execute("SELECT id, places, entries FROM log ORDER BY id"):
        try:
            pairs = zip(orjson.loads(places), split(entries), strict=True)
            logged += [(commit_id, address, number, entry) for (address, number), entry in pairs]
        except ValueError, TypeError:
            raise damaged(path, f"commit {commit_id} cannot be read") from None
    addresses = [(address,) for address in {address for _, address, _, _ in logged}]
    found = run_over(db, f"SELECT address, born, filed {_WANTED}", addresses)
    games = {address: (born, filed) for address, born, filed in found}
    tails = Tails()
    for commit_id, address, sequence, entry in logged:
        if address in games and commit_id >= games[address][0] and sequence > games[address][1]:
            tails.setdefault(address, Tail(commit_id, sequence, [])).entries.append(entry)
    return tails


@define
class Reader:
    db: sqlite3.Connection
    tails: Tails

    def summaries(self) -> list[Summary]:
        """Of all games, finished ones too."""
        return self._summaries("ORDER BY address")

    def _summaries(self, clause: str) -> list[Summary]:
        summaries = []
        for row in self.db.execute(f"{_SUMMARIES} {clause}"):
            address, kind, status, snapshot, filed, time_ms, wake_ms, reason = row
            last = self.tails[address].last if address in self.tails else filed
            summaries.append(
                Summary.of(address, kind, status, snapshot, last, time_ms, wake_ms, reason)
            )
        return summaries

    def shelf(self, name: str) -> dict[Any, bytes]:
        query = "SELECT key, value FROM notes WHERE shelf = ? ORDER BY key"
        return dict(self.db.execute(query, [name]))

    def contents(self) -> Contents:
        alive = self.db.execute("SELECT alive_ms FROM log ORDER BY id DESC LIMIT 1").fetchone()
        return Contents(
            self._summaries("WHERE status != 'finished' OR reason IS NOT NULL"),
            self.shelf("mail"),
            self.shelf("receipts"),
            self.shelf("settings"),
            alive[0] if alive else 0,
            self.shelf("outages").get(""),
            self.shelf("bots"),
        )

    def load(self, addresses: Sequence[str]) -> dict[str, StoredGame]:
        wanted = [(address,) for address in set(addresses)]
        chapters = f"""SELECT address, head, CASE WHEN head IS NULL THEN entries END {_WANTED}
            CROSS JOIN chapters ON game = id AND sequence >= snapshot ORDER BY sequence"""
        games: dict[str, StoredGame] = {}
        for address, head, entries in run_over(self.db, chapters, wanted):
            if head is None:
                games[address].entries.extend(split(entries))
            else:
                games[address] = StoredGame(head, {}, [])
        # One result for each game, since each result is a wait for Python's lock.
        tables = f"""SELECT address, (
                SELECT CAST(group_concat(name || x'1e' || key || x'1e' || value, x'1e') AS BLOB)
                FROM table_rows WHERE game = id
            ) {_WANTED} WHERE EXISTS (SELECT 1 FROM table_rows WHERE game = id)"""
        for address, joined in run_over(self.db, tables, wanted):
            rows, parts = games[address].rows, iter(split(joined))
            for name, key, value in zip(parts, parts, parts, strict=True):
                rows.setdefault(name.decode(), {})[orjson.loads(key)] = value
        for address, game in games.items():
            if tail := self.tails.get(address):
                game.entries.extend(tail.entries)
        return games

    def heads(self, address: str) -> Iterator[tuple[int, bytes]]:
        """The sequence and head of each snapshot that is kept of a game, the latest first."""
        return self.db.execute(
            """SELECT sequence, head FROM games JOIN chapters ON game = id
            WHERE address = ? AND head IS NOT NULL ORDER BY sequence DESC""",
            [address],
        )

    def history(self, address: str, start: int = 0) -> StoredGame:
        """A known game from its last snapshot up to sequence `start`, or else its oldest one."""
        (game,) = self.db.execute("SELECT id FROM games WHERE address = ?", [address]).fetchone()
        sequence, head = self.db.execute(
            """SELECT sequence, head FROM chapters WHERE game = :game AND head IS NOT NULL
            ORDER BY sequence > :start, abs(sequence - :start) LIMIT 1""",
            {"game": game, "start": start},
        ).fetchone()
        later = "WHERE game = ? AND sequence > ? ORDER BY sequence"
        rows = self.load([address])[address].rows
        undo = f"SELECT name, key, value FROM earlier_rows {later} DESC"
        for name, key, value in self.db.execute(undo, [game, sequence]):
            if value is None:
                rows.get(name, {}).pop(orjson.loads(key), None)
            else:
                rows.setdefault(name, {})[orjson.loads(key)] = value
        chapters = self.db.execute(f"SELECT entries FROM chapters {later}", [game, sequence])
        entries = [entry for (joined,) in chapters for entry in split(joined)]
        if tail := self.tails.get(address):
            entries += tail.entries
        return StoredGame(head, {name: table for name, table in rows.items() if table}, entries)


@contextmanager
def open_reader(folder: Path) -> Iterator[Reader]:
    """Safe beside a running server, whose write-ahead file grows for as long as this is open."""
    with reading(folder) as db:
        yield Reader(db, read_tails(db, folder / DATABASE))

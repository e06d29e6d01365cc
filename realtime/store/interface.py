"""What every store does. All bytes here are JSON text, and all times Unix milliseconds."""

from collections.abc import Iterator, Sequence
from typing import Literal, Protocol

from attrs import Factory, define, frozen

#: `idle` games are live ones that need not be loaded before `wake_ms`, or a request.
type Status = Literal["live", "idle", "finished", "aside"]


class StoreError(Exception):
    """The store cannot be opened, read or written. The text is one line for the operator."""


@frozen
class Snapshot:
    """A game as of one journal entry.

    Sequence 0 starts a game, and replaces any finished game of that id, history and all. A second
    snapshot of the same sequence replaces the first one's head and status, and adds to its rows.
    Any snapshot brings back a game that was set aside.
    """

    #: `service/id`, as in `robots/AB3DE` or `robots/lobby`.
    address: str
    #: The game's class.
    kind: str
    sequence: int
    time_ms: int
    status: Status
    head: bytes
    #: Table, key and value of each row that changed since the last snapshot. None deletes it.
    rows: Sequence[tuple[str, str, bytes | None]] = ()
    #: Whether `rows` are all the rows there are, and none of the earlier ones count.
    whole: bool = False
    wake_ms: int | None = None


@define
class Batch:
    """What one commit writes, all or nothing. A value of None in a dict deletes."""

    #: Address, sequence and text of each journal entry, in order. Sequences count from 1.
    entries: list[tuple[str, int, bytes]] = Factory(list)
    #: In order. They are applied before `entries`, so a game's start may come with its entries.
    snapshots: list[Snapshot] = Factory(list)
    #: Messages between games that have not taken effect yet, by a rising number.
    mail: dict[int, bytes | None] = Factory(dict)
    #: Answers to requests that carried a retry id.
    receipts: dict[str, bytes | None] = Factory(dict)
    #: The bots that sit in live games.
    bots: dict[str, bytes | None] = Factory(dict)
    #: Settings that games refer to, by their digest.
    settings: dict[str, bytes] = Factory(dict)
    #: The reason for each game that is set aside. All its data stays.
    set_aside: dict[str, str] = Factory(dict)
    #: When the server was last known to be alive. Every commit sets it.
    alive_ms: int = 0
    #: The server's account of its outages. None leaves it as it is.
    outages: bytes | None = None

    def without_replaced_games(self) -> tuple[list[Snapshot], list[tuple[str, int, bytes]]]:
        """The snapshots and entries, less those of a game whose id this same batch reuses."""
        starts = {s.address: n for n, s in enumerate(self.snapshots) if s.sequence == 0}
        snapshots = []
        endings: dict[str, list[int]] = {}
        for position, snapshot in enumerate(self.snapshots):
            if position >= starts.get(snapshot.address, 0):
                snapshots.append(snapshot)
            elif snapshot.status == "finished" and snapshot.sequence:
                endings.setdefault(snapshot.address, []).append(snapshot.sequence)
        if not endings:
            return snapshots, self.entries
        entries = []
        for entry in self.entries:
            if not (ahead := endings.get(entry[0])):
                entries.append(entry)
            elif entry[1] == ahead[0]:
                del ahead[0]
        return snapshots, entries


@frozen
class Summary:
    address: str
    kind: str
    #: That of the last snapshot, except that an idle game with later entries is live.
    status: Status
    #: Of the last entry.
    sequence: int
    #: Of the last snapshot.
    time_ms: int
    wake_ms: int | None = None
    #: Why the game was set aside.
    reason: str = ""

    @classmethod
    def of(
        cls,
        address: str,
        kind: str,
        status: Status,
        snapshot_sequence: int,
        sequence: int,
        time_ms: int,
        wake_ms: int | None,
        reason: str | None,
    ) -> Summary:
        """From what is stored, in which `status` is that of the last snapshot."""
        if reason is not None:
            status = "aside"
        elif status == "idle" and sequence > snapshot_sequence:
            status = "live"
        return cls(address, kind, status, sequence, time_ms, wake_ms, reason or "")


@frozen
class Contents:
    """What a server needs at its start."""

    #: All games but the finished ones.
    games: list[Summary]
    #: In order of number.
    mail: dict[int, bytes]
    receipts: dict[str, bytes]
    settings: dict[str, bytes]
    #: 0 and None in a new store.
    alive_ms: int
    outages: bytes | None
    bots: dict[str, bytes] = Factory(dict)


@frozen
class StoredGame:
    """A snapshot, and the entries after it."""

    head: bytes
    #: By table, then by key.
    rows: dict[str, dict[str, bytes]]
    entries: list[bytes]


@frozen
class Chapter:
    """A game's entries since the chapter before, and any snapshot as of the last of them."""

    sequence: int
    head: bytes | None
    entries: list[bytes]
    #: What each row that this snapshot changed was before it. None means that it did not exist.
    earlier_rows: list[tuple[str, str, bytes | None]]


@frozen
class Record:
    """All that is kept of one game, for carrying it to another store."""

    summary: Summary
    #: As of its last snapshot.
    rows: dict[str, dict[str, bytes]]
    #: The first is a snapshot alone.
    chapters: list[Chapter]

    @property
    def last_snapshot(self) -> int:
        return max(chapter.sequence for chapter in self.chapters if chapter.head is not None)

    def status_and_reason(self) -> tuple[Status, str | None]:
        """As stores keep them: being set aside is a reason beside a status."""
        summary = self.summary
        return ("live", summary.reason) if summary.status == "aside" else (summary.status, None)


class Shelves(Protocol):
    """What `rumpus games`, `rumpus replay` and the console read. `Reader` explains each."""

    def summaries(self) -> list[Summary]: ...

    def shelf(self, name: Literal["settings"]) -> dict[str, bytes]: ...

    def heads(self, address: str) -> Iterator[tuple[int, bytes]]: ...

    def history(self, address: str, start: int = 0) -> StoredGame: ...


class Store(Protocol):
    """The server makes one call at a time. Each may raise `StoreError`."""

    async def contents(self) -> Contents: ...

    async def commit(self, batch: Batch) -> None:
        """Return only once the whole batch would survive a crash or a power cut."""

    async def load(self, addresses: Sequence[str]) -> dict[str, StoredGame]:
        """Each game from its last snapshot. An unknown address is left out."""

    async def sweep(self, finished_before_ms: int) -> None:
        """Delete games that finished before that time. Many may go only over the next commits."""

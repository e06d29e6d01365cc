"""A store that lasts as long as the process: for tests, and for `--store memory`."""

from collections.abc import Iterable, Sequence

import attrs
import trio

from realtime.store.interface import Batch, Contents, Snapshot, StoredGame, Summary


@attrs.define
class _Kept:
    snapshot: Snapshot
    rows: dict[str, dict[str, bytes]] = attrs.Factory(dict)
    #: Those after the snapshot, by sequence.
    entries: dict[int, bytes] = attrs.Factory(dict)
    reason: str | None = None

    def summary(self) -> Summary:
        snapshot = self.snapshot
        status = "live" if self.entries and snapshot.status == "idle" else snapshot.status
        return Summary(
            snapshot.address,
            snapshot.kind,
            status if self.reason is None else "aside",
            max(self.entries, default=snapshot.sequence),
            snapshot.time_ms,
            snapshot.wake_ms,
            self.reason or "",
        )


class MemoryStore:
    """It keeps no history before each game's last snapshot."""

    def __init__(self) -> None:
        self._games: dict[str, _Kept] = {}
        self._mail: dict[int, bytes] = {}
        self._receipts: dict[str, bytes] = {}
        self._bots: dict[str, bytes] = {}
        self._settings: dict[str, bytes] = {}
        self._alive_ms = 0
        self._outages: bytes | None = None

    async def contents(self) -> Contents:
        summaries = (game.summary() for game in self._games.values())
        return Contents(
            [summary for summary in summaries if summary.status != "finished"],
            dict(sorted(self._mail.items())),
            dict(self._receipts),
            dict(self._settings),
            self._alive_ms,
            self._outages,
            dict(self._bots),
        )

    async def commit(self, batch: Batch) -> None:
        await trio.lowlevel.checkpoint()
        snapshots, entries = batch.without_replaced_games()
        for snapshot in snapshots:
            self._keep(snapshot)
        for address, sequence, entry in entries:
            game = self._games[address]
            if sequence > game.snapshot.sequence:
                game.entries[sequence] = entry
        for address, reason in batch.set_aside.items():
            if address in self._games:
                self._games[address].reason = reason
        _update(self._mail, batch.mail.items())
        _update(self._receipts, batch.receipts.items())
        _update(self._bots, batch.bots.items())
        self._settings |= batch.settings
        self._alive_ms = batch.alive_ms
        self._outages = batch.outages or self._outages

    def _keep(self, snapshot: Snapshot) -> None:
        before = self._games.get(snapshot.address)
        rows = {} if before is None or snapshot.whole else before.rows
        for table, key, value in snapshot.rows:
            _update(rows.setdefault(table, {}), [(key, value)])
        self._games[snapshot.address] = _Kept(attrs.evolve(snapshot, rows=()), rows)

    async def load(self, addresses: Sequence[str]) -> dict[str, StoredGame]:
        return {
            address: StoredGame(
                game.snapshot.head,
                {table: dict(rows) for table, rows in game.rows.items() if rows},
                list(game.entries.values()),
            )
            for address in addresses
            if (game := self._games.get(address))
        }

    async def sweep(self, finished_before_ms: int) -> None:
        self._games = {
            address: game
            for address, game in self._games.items()
            if game.snapshot.status != "finished" or game.snapshot.time_ms >= finished_before_ms
        }


def _update[K](kept: dict[K, bytes], changes: Iterable[tuple[K, bytes | None]]) -> None:
    for key, value in changes:
        if value is None:
            kept.pop(key, None)
        else:
            kept[key] = value

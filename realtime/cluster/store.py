"""The store interface for one shard, as of one fence."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from operator import itemgetter
from typing import Any

import msgpack
from attrs import frozen

from realtime.cluster.engine import Engine
from realtime.cluster.link import Link
from realtime.cluster.room import Retention
from realtime.store.interface import Batch, Contents, Snapshot, StoredGame, Summary

#: Between a table's name and a row's key.
_JOINT = "\x1e"


def pairs(flat: Sequence[Any]) -> Iterator[tuple[Any, Any]]:
    return zip(flat[::2], flat[1::2], strict=True)


def by_text(flat: Sequence[bytes]) -> dict[str, bytes]:
    return {key.decode(): value for key, value in pairs(flat)}


def encode_rows(rows: Iterable[tuple[str, str, bytes | None]]) -> list[Any]:
    return [part for table, key, value in rows for part in (table + _JOINT + key, value or False)]


def decode_rows(flat: Sequence[Any]) -> Iterator[tuple[str, str, bytes | None]]:
    for field, value in pairs(flat):
        table, _, key = field.decode().partition(_JOINT)
        yield table, key, value or None


def summary_of(address: bytes, card: Sequence[Any]) -> Summary:
    _, kind, status, time_ms, wake_ms, reason, last, snapshot = card[:8]
    wake_ms = None if wake_ms is False else wake_ms
    reason = None if reason is False else reason.decode()
    return Summary.of(
        address.decode(), kind.decode(), status.decode(), snapshot, last, time_ms, wake_ms, reason
    )


async def read_rows(
    engine: Engine, game: int, page: Sequence[Any] | None = None
) -> dict[str, dict[str, bytes]]:
    """A page at a time, so that a large world does not hold up the engine."""
    tables: dict[str, dict[str, bytes]] = {}
    cursor, flat = page or await engine.call("rows", game, 0)
    while True:
        for table, key, value in decode_rows(flat):
            tables.setdefault(table, {})[key] = value or b""
        if cursor == b"0":
            return tables
        cursor, flat = await engine.call("rows", game, cursor)


def decode_letters(flat: Sequence[bytes]) -> dict[int, bytes]:
    """By number, in the order in which they were stored."""
    letters = [(msgpack.unpackb(value, raw=True), int(number)) for number, value in pairs(flat)]
    return {number: text for (_, text), number in sorted(letters)}


@frozen
class ShardStore:
    _link: Link
    shard: int
    fence: int
    _retention: Retention

    async def contents(self) -> Contents:
        """Its `mail`, `settings` and `bots` are those of all shards."""
        cards, mail, receipts, settings, alive_ms, outages, bots = await self._link.engine.call(
            "contents", self.shard
        )
        return Contents(
            [summary_of(address, card) for address, card in cards],
            decode_letters(mail),
            by_text(receipts),
            by_text(settings),
            alive_ms,
            outages or None,
            by_text(bots),
        )

    async def is_large(self) -> bool:
        """Whether one of its games has more than a page of rows."""
        return bool(await self._link.engine.call("is_large", self.shard))

    async def commit(self, batch: Batch) -> None:
        encoded = encode_batch(batch, self._retention.entries)
        await self._link.commit(self.shard, self.fence, encoded)

    async def load(self, addresses: Sequence[str]) -> dict[str, StoredGame]:
        engine = self._link.engine
        return {
            address.decode(): StoredGame(texts[0], await read_rows(engine, game, page), texts[1:])
            for address, game, texts, page in await engine.call("load", addresses)
        }

    async def sweep(self, finished_before_ms: int) -> None:
        while await self._link.engine.call("sweep", finished_before_ms):
            pass


def encode_batch(batch: Batch, history_entries: int) -> tuple[Any, ...]:
    return _games(batch), history_entries, batch.alive_ms, encode_notes(batch)


def _games(batch: Batch) -> list[tuple[str, list[Any]]]:
    snapshots, entries = batch.without_replaced_games()
    steps: defaultdict[str, list[Any]] = defaultdict(list)
    for address, sequence, entry in entries:
        steps[address].append((sequence, entry))
    for snapshot in snapshots:
        steps[snapshot.address].append(_step(snapshot))
    for address in {snapshot.address for snapshot in snapshots}:
        steps[address].sort(key=itemgetter(0))
    return list(steps.items())


def _step(snapshot: Snapshot) -> tuple[Any, ...]:
    wake_ms = False if snapshot.wake_ms is None else snapshot.wake_ms
    about = snapshot.kind, snapshot.status, snapshot.time_ms, wake_ms, snapshot.whole
    return snapshot.sequence, snapshot.head, *about, encode_rows(snapshot.rows)


def encode_notes(batch: Batch) -> list[Any] | bool:
    shelves: list[Mapping[Any, Any]] = [
        batch.set_aside,
        batch.mail,
        batch.receipts,
        batch.bots,
        batch.settings,
    ]
    if not (any(shelves) or batch.outages):
        return False
    changes = [sorted((key, value or False) for key, value in shelf.items()) for shelf in shelves]
    return [*changes, batch.outages or False]

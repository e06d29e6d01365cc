"""What the commands do with a cluster's store."""

from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Sequence
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

import attrs
import trio

from realtime.cluster import copying
from realtime.cluster.engine import Engine, open_engine
from realtime.cluster.link import RESTORING, Link
from realtime.cluster.room import Retention
from realtime.cluster.roster import Roster, new_node_name, next_mail_number, shard_of
from realtime.cluster.safety import check_settings
from realtime.cluster.store import ShardStore, by_text, encode_batch
from realtime.store.folder import DATABASE, InUse, locked
from realtime.store.interface import Batch, Contents, StoredGame, StoreError, Summary
from realtime.store.reader import Reader, open_reader
from realtime.store.records import add_record, new_store, read_record, reader_of

_LEASE_SECONDS = 30


@asynccontextmanager
async def _open_existing(url: str) -> AsyncIterator[Engine]:
    async with open_engine(url) as engine:
        if not await engine.call("format"):
            raise StoreError(f"there is no store in {engine.name}")
        if await engine.call("importing"):
            raise StoreError(f"{engine.name} has only part of a store: let `rumpus move` finish")
        yield engine


async def _require_stopped(engine: Engine) -> None:
    if await engine.call("running_nodes"):
        raise InUse(f"{engine.name} is in use by a Rumpus server")


@attrs.define
class ClusterReader:
    """See `Shelves`. Each game is as of when it was first asked for."""

    _url: str
    _games: dict[str, Reader] = attrs.field(factory=dict, init=False)

    def _run[T](self, work: Callable[[Engine], Awaitable[T]]) -> T:
        async def connected() -> T:
            async with _open_existing(self._url) as engine:
                return await work(engine)

        return trio.run(connected)

    def summaries(self) -> list[Summary]:
        return self._run(copying.read_summaries)

    def shelf(self, name: str) -> dict[Any, bytes]:
        return by_text(self._run(lambda engine: engine.call(name)))

    def heads(self, address: str) -> Iterator[tuple[int, bytes]]:
        return self._game(address).heads(address)

    def history(self, address: str, start: int = 0) -> StoredGame:
        return self._game(address).history(address, start)

    def _game(self, address: str) -> Reader:
        async def read(engine: Engine) -> Reader:
            if not (card := await engine.call("card", address)):
                raise StoreError(f"{address} has just been deleted")
            return reader_of(await copying.read_record(engine, (address.encode(), card)))

        if address not in self._games:
            self._games[address] = self._run(read)
        return self._games[address]


async def back_up(url: str, file: Path, replace: bool) -> None:
    async with _open_existing(url) as engine:
        await _write_file(engine, file, replace=replace)


async def _write_file(engine: Engine, file: Path, *, replace: bool) -> int:
    notes, records = await copying.cut(engine)
    count = 0
    with new_store(file, notes, replace=replace) as db:
        async for record in records:
            add_record(db, record)
            count += 1
    return count


async def move_to_folder(url: str, folder: Path) -> int:
    """Returns the number of games."""
    async with _open_existing(url) as engine:
        await _require_stopped(engine)
        with locked(folder):
            if any(await trio.Path(folder).glob(f"{DATABASE}*")):
                raise StoreError(f"{folder} has a store already: choose an empty folder")
            return await _write_file(engine, folder / DATABASE, replace=False)


async def move_to_engine(folder: Path, url: str, accept_loss: bool) -> int:
    """Returns the number of games."""
    with open_reader(folder) as reader, locked(folder):
        async with open_engine(url) as engine:
            await check_settings(engine, accept_loss=accept_loss)
            await _require_stopped(engine)
            games = reader.summaries()
            records = (read_record(reader, summary) for summary in games)
            await copying.fill(engine, reader.contents(), records)
    return len(games)


@attrs.frozen
class LoneShard:
    """One game's shard, for `rumpus restore`."""

    _link: Link
    store: ShardStore

    async def contents(self) -> Contents:
        """Its `games` are those of all shards."""
        games = await copying.read_summaries(self._link.engine)
        return attrs.evolve(await self.store.contents(), games=games)

    async def load(self, addresses: Sequence[str]) -> dict[str, StoredGame]:
        return await self.store.load(addresses)

    async def commit(self, batch: Batch) -> None:
        await self.store.commit(self._renumbered(batch))

    async def move(self, address: str, new_address: str, batch: Batch) -> None:
        encoded = encode_batch(self._renumbered(batch), 0)
        places = shard_of(address), address, shard_of(new_address), new_address
        await self._link.engine.call("rename", *places, encoded)

    def _renumbered(self, batch: Batch) -> Batch:
        shard, mail = self.store.shard, {}
        number = self._link.roster.mailed[shard]
        for text in batch.mail.values():
            mail[number := next_mail_number(number, shard)] = text
        return attrs.evolve(batch, mail=mail)


@asynccontextmanager
async def open_shard(url: str, address: str, history_entries: int) -> AsyncIterator[LoneShard]:
    """Joins as the only node, which keeps servers out meanwhile."""
    async with open_engine(url) as engine:
        await _require_stopped(engine)
        # A time of 0, because this is no sign of life of the games.
        link = Link(engine, new_node_name(), _LEASE_SECONDS, lambda: 0)
        inbox = await engine.subscribe(f"rumpus:{link.name}")
        await link.join("", RESTORING, {})
        link.adopt(Roster.from_notice(await anext(inbox)))
        shard = shard_of(address)
        store = ShardStore(link, shard, link.roster.fences[shard], Retention(history_entries))
        async with trio.open_nursery() as nursery:
            nursery.start_soon(link.keep_up)
            try:
                yield LoneShard(link, store)
            finally:
                nursery.cancel_scope.cancel()
                with trio.CancelScope(shield=True):
                    await engine.call("leave", link.name)

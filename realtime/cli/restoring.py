"""`rumpus restore`: what can be done for a game that was set aside."""

import itertools
from collections.abc import AsyncIterator, Sequence
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from pathlib import Path
from typing import Protocol

import orjson

from realtime.actors.mail import encode_mail
from realtime.actors.outages import account_for_outage
from realtime.api.clients import LOBBY
from realtime.cli.failures import Failure, first_cause
from realtime.cli.finding import RETIRED, find_game, service_for
from realtime.cli.place import Place
from realtime.cli.printing import cause_of
from realtime.engine.effects import Post
from realtime.engine.instance import Instance
from realtime.engine.rule import SYSTEM
from realtime.engine.service import Service
from realtime.engine.snapshots import Diverged, replay, restore, take_snapshot
from realtime.store.folder import InUse
from realtime.store.interface import Batch, Contents, StoredGame
from realtime.store.sqlite import open_store

_ALL_HISTORY = 2**53


class _Mendable(Protocol):
    async def contents(self) -> Contents: ...

    async def load(self, addresses: Sequence[str]) -> dict[str, StoredGame]: ...

    async def commit(self, batch: Batch) -> None: ...

    async def move(self, address: str, new_address: str, batch: Batch) -> None: ...


def find_address(place: Place, wanted: str) -> str:
    with place.reading() as reader:
        address = find_game(reader, wanted).address
    if RETIRED in address:
        raise Failure(f"{address} was given up with --afresh, and can only be replayed")
    return address


def _open(place: Place, address: str) -> AbstractAsyncContextManager[_Mendable]:
    if place.url is None:
        return open_store(place.data, history_entries=_ALL_HISTORY)
    from realtime.cluster.tools import open_shard

    return open_shard(place.url, address, _ALL_HISTORY)


@asynccontextmanager
async def _opened(place: Place, address: str) -> AsyncIterator[tuple[_Mendable, Contents]]:
    try:
        async with _open(place, address) as store:
            contents = await store.contents()
            if not any(g.address == address and g.status == "aside" for g in contents.games):
                raise Failure(f"{address} is not set aside, so there is nothing to restore")
            yield store, contents
    except* InUse as errors:
        advice = "stop it, restore the game, and start it again"
        raise Failure(f"{first_cause(errors)}: {advice}") from None


async def bring_back(
    place: Place, address: str, specs: Sequence[str], config: Path | None, accept: bool
) -> str:
    async with _opened(place, address) as (store, contents):
        service = service_for(address, specs, config, place.data, contents.settings)
        stored = (await store.load([address]))[address]
        try:
            instance = _rebuild(service, address, stored, accept)
            _stop_player_clocks(instance, contents)
            snapshot = take_snapshot(instance, "finished" if instance.ended else "live", whole=True)
        except Diverged as error:
            raise Failure(
                f"{address} stays aside: {cause_of(error)}. "
                "`rumpus replay` shows what today's code makes of it, and --accept takes that"
            ) from None
        except Exception as error:
            raise Failure(
                f"{address} stays aside: {cause_of(error)}. "
                "Mend the code or add a migration, or give the game up with --afresh"
            ) from None
        batch = _batch(contents, address, ended=instance.ended)
        batch.snapshots.append(snapshot)
        await store.commit(batch)
    if instance.ended:
        return f"{address} has ended under today's rules, and is now a finished game."
    return f"{address} is restored as of entry {instance.sequence}. Start the server."


def _rebuild(service: Service, address: str, stored: StoredGame, accept: bool) -> Instance:
    instance = restore(service, address.partition("/")[2], stored)
    for entry in stored.entries:
        if instance.ended:
            instance.sequence += 1
        else:
            replay(instance, entry, strict=not accept)
    return instance


def _stop_player_clocks(instance: Instance, contents: Contents) -> None:
    """For this game, the outage began with its last entry, though the server may have run on."""
    name = instance.service.name
    downtime, _ = account_for_outage(contents, [name], contents.alive_ms, 0)
    instance.downtime = downtime[name] - (contents.alive_ms - instance.time_ms)


def _batch(contents: Contents, address: str, *, ended: bool) -> Batch:
    """The server's last sign of life must stay as it is, since the outage counts from it."""
    batch = Batch(alive_ms=contents.alive_ms)
    if ended:
        name, _, game_id = address.partition("/")
        post = Post(LOBBY, SYSTEM, "$ended", orjson.dumps([game_id]))
        batch.mail[max(contents.mail, default=0) + 1] = encode_mail(name, game_id, post)
    return batch


async def start_afresh(place: Place, address: str) -> str:
    async with _opened(place, address) as (store, contents):
        name, _, game_id = address.partition("/")
        taken = {game.address for game in contents.games}
        candidates = (f"{name}{RETIRED}{number}/{game_id}" for number in itertools.count(1))
        kept_as = next(candidate for candidate in candidates if candidate not in taken)
        await store.move(address, kept_as, _batch(contents, address, ended=game_id != LOBBY))
    if game_id == LOBBY:
        return f"{address} is kept as {kept_as}. The next start makes a new, empty lobby."
    return f"{address} is kept as {kept_as}. The next start tells its lobby that it has ended."

"""One process's part in the cluster, from joining to leaving."""

import logging
import math
from collections.abc import Awaitable, Callable, Collection, Sequence
from typing import Any

import trio

from realtime.actors.limits import Limits
from realtime.actors.site import Interrupted
from realtime.api.clients import LOBBY
from realtime.cluster.edge import Edge
from realtime.cluster.link import Link
from realtime.cluster.post import receiver_shard
from realtime.cluster.retries import Retries
from realtime.cluster.room import Retention
from realtime.cluster.roster import SHARDS, Roster, sender_shard, shard_of
from realtime.cluster.shard import ShardHub
from realtime.cluster.store import ShardStore, by_text, decode_letters
from realtime.cluster.tenure import Tenure
from realtime.engine.service import Service

log = logging.getLogger("rumpus")

#: More would keep the event loop from renewing the lease.
_LOADS_AT_ONCE = 2
_BALANCE_SECONDS = 0.5


class Node:
    def __init__(
        self,
        nursery: trio.Nursery,
        link: Link,
        services: Sequence[Service],
        limits: Limits,
        run_slow: Callable[..., Awaitable[Any]],
    ) -> None:
        self.link = link
        self.edge = Edge(nursery, services, limits, link, self._hubs, run_slow)
        self.on_shard_start: Callable[[ShardHub], None] = lambda hub: None
        self.retention = Retention(limits.history_entries)
        self._nursery = nursery
        self._tenures: dict[int, Tenure] = {}
        self._retries = Retries(link.engine)
        self._turn_to_load = trio.CapacityLimiter(_LOADS_AT_ONCE)
        self._handing_over = trio.Lock()
        self._has_roster = trio.Event()
        link.handlers["shard"] = self._on_shard_message
        self.edge.questions.experts["has_players_besides"] = self._has_players_besides

    def _hubs(self) -> list[ShardHub]:
        return [tenure.hub for tenure in self._tenures.values() if tenure.hub is not None]

    async def hub_for(self, address: str) -> ShardHub:
        if tenure := self._tenures.get(shard_of(address)):
            await tenure.settled.wait()
        if tenure is None or tenure.hub is None:
            raise Interrupted("The game is moving to another node: try again")
        return tenure.hub

    async def _has_players_besides(self, address: str, players: Collection[str]) -> bool:
        actor = (await self.hub_for(address)).actors.get(address)
        return actor is not None and await actor.has_players_besides(set(players))

    def _on_shard_message(self, shard: int, fence: int, kind: str, *details: Any) -> None:
        tenure = self._tenures.get(shard)
        if tenure is not None and tenure.fence == fence:
            tenure.take(kind, details)

    # --- Changes in the cluster ---

    async def follow(self, roster: Roster) -> None:
        link, before = self.link, self.link.roster
        moved, gone = roster.moved_since(before), before.nodes - roster.nodes
        mail = decode_letters(await link.engine.call("mail"))
        # A node that has joined may create games with settings that are new to this one.
        settings = by_text(await link.engine.call("settings"))
        for service in self.edge.services.values():
            service.recorded_settings = {**service.recorded_settings, **settings}

        link.adopt(roster)
        self._take_shards([shard for shard in moved if roster.owners[shard] == link.name])
        for number, text in mail.items():
            orphaned = sender_shard(number) in moved and roster.was_mailed_before(number)
            if orphaned and (tenure := self._tenures.get(receiver_shard(text))):
                tenure.take("stored mail", (number, text))
        for hub in self._hubs():
            hub.drop_visitors_from(gone)
        self.edge.cut_off(moved)
        if roster.nodes != before.nodes:
            count, mine = len(roster.nodes), len(self._tenures)
            log.info("node %s is one of %d, with %d of %d shards", link.name, count, mine, SHARDS)
        self._has_roster.set()

    def _take_shards(self, shards: Sequence[int]) -> None:
        lobbies = {shard_of(service.address(LOBBY)) for service in self.edge.services.values()}
        for shard in shards:
            store = ShardStore(self.link, shard, self.link.roster.fences[shard], self.retention)
            tenure = self._tenures[shard] = Tenure(self.edge, store)
            # Nobody can connect without a lobby, so those do not wait their turn.
            turn = trio.CapacityLimiter(1) if shard in lobbies else self._turn_to_load
            self._nursery.start_soon(tenure.run, turn, self._retries, self.on_shard_start)

    async def wait_until_loaded(self) -> None:
        await self._has_roster.wait()
        for tenure in list(self._tenures.values()):
            await tenure.settled.wait()

    async def keep_balance(self) -> None:
        """Give up what is beyond this node's share, but never at the cost of someone's seat."""
        while True:
            await trio.sleep(_BALANCE_SECONDS)
            roster = self.link.roster
            share = math.ceil(SHARDS / max(1, len(roster.nodes - roster.leaving)))
            if (excess := len(self._tenures) - share) > 0:
                costs = sorted(
                    (cost, shard)
                    for shard, tenure in self._tenures.items()
                    if (cost := tenure.clients_to_disturb()) is not None
                )[:excess]
                # One at a time of those with clients, so that not all reconnect at once.
                chosen = [shard for cost, shard in costs if not cost or shard == costs[0][1]]
                await self._hand_over(chosen)

    async def _hand_over(self, shards: Collection[int]) -> None:
        async with self._handing_over:
            shards = [shard for shard in shards if shard in self._tenures]
            async with trio.open_nursery() as nursery:
                for shard in shards:
                    nursery.start_soon(self._tenures.pop(shard).end)
            if shards:
                await self.link.flush()
                await self.link.engine.call("release", self.link.name, shards)

    async def stop_games(self) -> None:
        """Hand every shard to the other nodes, if there are any."""
        link = self.link
        await link.engine.call("begin_leaving", link.name)
        await link.flush()
        await self._hand_over(range(SHARDS))
        await link.flush()

"""One node's time as the owner of one shard."""

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from typing import Any

import attrs
import trio

from realtime.api.clients import LOBBY
from realtime.cluster.edge import Edge
from realtime.cluster.post import receiver_shard
from realtime.cluster.retries import Retries
from realtime.cluster.shard import ShardHub
from realtime.cluster.store import ShardStore


class Tenure:
    def __init__(self, edge: Edge, store: ShardStore) -> None:
        self.fence = store.fence
        #: Set while its games are being served.
        self.hub: ShardHub | None = None
        #: Set once it serves, or never will.
        self.settled = trio.Event()
        self._edge = edge
        self._store = store
        self._first_roster = edge.link.roster
        self._scope = trio.CancelScope()
        self._ended = trio.Event()
        self._is_large = False
        #: Messages that came while it was loading: one for each client at most, and stored mail.
        self._early: list[tuple[str, Sequence[Any]]] = []

    async def run(
        self, turn: trio.CapacityLimiter, retries: Retries, on_start: Callable[[ShardHub], None]
    ) -> None:
        with self._scope:
            async with trio.open_nursery() as nursery, turn:
                hub = await self._load(nursery, retries)
                self.hub = hub
                early, self._early = self._early, []
                for kind, details in early:
                    self.take(kind, details)
                on_start(hub)
                self.settled.set()
        self.settled.set()
        self._ended.set()

    async def _load(self, nursery: trio.Nursery, retries: Retries) -> ShardHub:
        store, roster = self._store, self._first_roster
        contents = await store.contents()
        # Later mail is on its way from its sender, with any client that waits for it.
        letters = {
            number: text
            for number, text in contents.mail.items()
            if roster.was_mailed_before(number) and receiver_shard(text) == store.shard
        }
        contents = attrs.evolve(contents, mail=letters)
        hub = ShardHub(nursery, self._edge, retries, store, contents, roster.mailed)
        # Were a large world to cost its new owner the lease, it would do so on each node in turn.
        self._is_large = await store.is_large()
        async with self._edge.stalling() if self._is_large else nullcontext():
            await hub.start(contents)
        return hub

    def take(self, kind: str, details: Sequence[Any]) -> None:
        if self.hub is not None:
            self.hub.handlers[kind](*details)
        elif not self.settled.is_set():
            self._early.append((kind, details))

    def clients_to_disturb(self) -> int | None:
        """How many would have to reconnect if it moved now. None if one could lose by that."""
        # A large world would be out of reach for as long as it takes to load.
        if self.hub is None or self._is_large:
            return None
        for visitor in self.hub.visitors.values():
            if not visitor.client.has_token or any(g.game_id == LOBBY for g in visitor.games):
                return None
        return len(self.hub.visitors)

    async def end(self) -> None:
        """Snapshot its games, so that the next owner replays nothing."""
        hub, self.hub = self.hub, None
        if hub is not None:
            await hub.freeze()
        self._scope.cancel()
        await self._ended.wait()

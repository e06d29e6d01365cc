"""A node's line to the others: its lease, its commits and its messages.

One exchange with the engine is under way at a time, and carries all that has gathered since the
last. The engine checks the lease, then writes and publishes in one step. So a node that has lost
its lease can do neither, and no message can overtake one that led to it.
"""

import logging
import math
import time
from collections import Counter, defaultdict
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping, Sequence
from contextlib import asynccontextmanager
from typing import Any, NoReturn

import msgpack
import trio

from realtime.cluster.engine import Engine, EngineLost
from realtime.cluster.roster import Roster

log = logging.getLogger("rumpus")

_RENEWALS_PER_LEASE = 8
_LEASES_PER_STALL = 12
_ROSTER = ord("r")

#: The `about` of `rumpus restore`.
RESTORING = b"{}"

#: Its kind, which names its handler, and then that handler's arguments.
type Message = Sequence[Any]


class Disagreement(Exception):
    """The running nodes serve something else. The argument is their `about`."""


class Link:
    def __init__(
        self, engine: Engine, name: str, lease_seconds: float, now_ms: Callable[[], int]
    ) -> None:
        self.engine = engine
        self.name = name
        self.roster = Roster()
        self.handlers: dict[str, Callable[..., object]] = {}
        #: Each is told which nodes have gone, at every change of the roster.
        self.on_departure: list[Callable[[frozenset[str]], None]] = []
        #: By receiver. The last message of a list can still be added to.
        self.unsent: defaultdict[str, list[Message]] = defaultdict(list)
        self._lease_seconds = lease_seconds
        self._now_ms = now_ms
        self._lease_ends = -math.inf
        self._stalls = 0
        self._commits: list[Any] = []
        self._work = trio.Event()
        self._done = trio.Event()
        self._roster_changed = trio.lowlevel.ParkingLot()
        #: Envelopes to and from each node. Pub/sub can lose one, which then leaves a gap.
        self._sent: Counter[str] = Counter()
        self._received: Counter[str] = Counter()

    @property
    def has_lease(self) -> bool:
        """By this machine's clock, on which it ends no later than on the engine's."""
        return time.monotonic() < self._lease_ends

    def send(self, node: str, *message: Any) -> None:
        if node == self.name:
            self._handle(message)
        elif node in self.roster.nodes:
            self.unsent[node].append(message)
            if not self._work.is_set():
                self._work.set()

    def send_to_shard(self, shard: int, *message: Any) -> None:
        """It is dropped if the shard has moved on by the time that it arrives."""
        roster = self.roster
        self.send(roster.owners[shard], "shard", shard, roster.fences[shard], *message)

    async def commit(self, shard: int, fence: int, batch: Sequence[Any]) -> None:
        self._commits.append((shard, fence, batch))
        await self.flush()

    async def flush(self) -> None:
        self._work.set()
        await self._done.wait()

    @asynccontextmanager
    async def stalling(self) -> AsyncIterator[None]:
        """The lease is longer meanwhile, and so is a failover if the node dies just then."""
        self._stalls += 1
        try:
            await self.flush()
            yield
        finally:
            self._stalls -= 1

    async def join(self, former_name: str, about: bytes, settings: Mapping[str, bytes]) -> None:
        began = time.monotonic()
        renewal = self._renewal(self._lease_seconds)
        arguments = self.name, former_name, about, list(settings.items()), *renewal
        if theirs := await self.engine.call("join", *arguments):
            raise Disagreement(theirs)
        self._lease_ends = began + self._lease_seconds

    def _renewal(self, seconds: float) -> tuple[int, int]:
        return math.ceil(seconds * 1000), self._now_ms()

    # --- Going out ---

    async def keep_up(self) -> NoReturn:
        renewal_due, granted = -math.inf, self._lease_seconds
        while True:
            if not self._work.is_set():
                with trio.move_on_after(max(0, renewal_due - time.monotonic())):
                    await self._work.wait()
            began = time.monotonic()
            wanted = self._lease_seconds * (_LEASES_PER_STALL if self._stalls else 1)
            if renews := began >= renewal_due or wanted > granted:
                # A renewal can also shorten the lease, from the moment that it is sent.
                self._lease_ends = min(self._lease_ends, began + wanted)
            with trio.move_on_after(max(0, self._lease_ends - began)) as waiting:
                await self._exchange(renews and self._renewal(wanted))
            if waiting.cancelled_caught or not self.has_lease:
                raise EngineLost(f"the lease ran out before {self.engine.name} could renew it")
            if renews:
                self._lease_ends, granted = began + wanted, wanted
                renewal_due = began + self._lease_seconds / _RENEWALS_PER_LEASE

    async def _exchange(self, renewal: tuple[int, int] | bool) -> None:
        done, self._done, self._work = self._done, trio.Event(), trio.Event()
        commits, self._commits = self._commits, []
        unsent, self.unsent = self.unsent, defaultdict(list)
        # With each renewal every node gets an envelope, so that a lost last one is noticed too.
        receivers = self.roster.nodes - {self.name} if renewal else unsent.keys()
        posts = [(node, self._envelope(node, unsent.get(node, ()))) for node in receivers]
        epoch = await self.engine.call("exchange", self.name, commits, posts, renewal)
        if epoch is False:
            raise EngineLost(f"{self.engine.name} has given this node's games to others")
        # Mail that was just stored must go to its shard's owner as of now, or a later one.
        while self.roster.epoch < epoch:
            await self._roster_changed.park()
        done.set()

    def _envelope(self, node: str, messages: Sequence[Message]) -> bytes:
        self._sent[node] += 1
        envelope: bytes = msgpack.packb((self.name, self._sent[node], messages))
        return envelope

    # --- Coming in ---

    async def listen(
        self, inbox: AsyncIterator[bytes], on_roster: Callable[[Roster], Awaitable[None]]
    ) -> None:
        """`on_roster` is to call `adopt`. No later message is read before it returns."""
        async for data in inbox:
            if data[0] != _ROSTER:
                self._open(data)
                continue
            roster = Roster.from_notice(data)
            if self.roster.epoch not in (0, roster.epoch - 1):
                raise EngineLost("a change in the cluster did not reach this node")
            await on_roster(roster)

    def adopt(self, roster: Roster) -> None:
        gone = self.roster.nodes - roster.nodes
        self.roster = roster
        for node in gone:
            del self._sent[node], self._received[node]
        for callback in self.on_departure:
            callback(gone)
        self._roster_changed.unpark_all()

    def _open(self, data: bytes) -> None:
        sender, number, messages = msgpack.unpackb(memoryview(data)[1:])
        self._received[sender] += 1
        if number != self._received[sender]:
            raise EngineLost("a message from another node did not reach this one")
        for message in messages:
            self._handle(message)

    def _handle(self, message: Message) -> None:
        # A process that was frozen past its lease must not act before it has found that out.
        if self.has_lease:
            try:
                self.handlers[message[0]](*message[1:])
            except Exception:
                # Or one request could end every node that it is tried on.
                log.exception("error in a message of the kind %r", message[0])


def check_portable(value: object) -> None:
    """Raises unless a node could send this, and another read it."""
    # A message lies a few levels deep in its envelope.
    msgpack.unpackb(msgpack.packb([[[[value]]]]))

"""All the games of one server: finds them, starts them, and stops them in order."""

import logging
import math
import secrets
from collections import Counter
from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from typing import Any, Protocol

import trio

from realtime.actors.actor import Actor
from realtime.actors.calls import Call, Caller
from realtime.actors.clock import Alarm
from realtime.actors.front import Front
from realtime.actors.journal import Journal
from realtime.actors.limits import Limits
from realtime.actors.mail import Mail, PostOffice
from realtime.actors.meters import Meters
from realtime.actors.outages import account_for_outage
from realtime.actors.receipts import Receipts
from realtime.api.clients import LOBBY
from realtime.api.errors import GameError
from realtime.engine.context import RuleContext
from realtime.engine.effects import Post
from realtime.engine.instance import Instance
from realtime.engine.rule import SYSTEM
from realtime.engine.rulebook import Rulebook, overrides
from realtime.engine.service import Service
from realtime.engine.snapshots import take_snapshot
from realtime.engine.timers import Timers
from realtime.store.interface import Contents, Store, Summary

log = logging.getLogger("rumpus")

_WAKE_EARLY_MS = 2000


class Observer(Protocol):
    """The test kit's window on every game. An exception from it counts as the rule's."""

    def on_load(self, instance: Instance) -> None: ...

    def after_input(self, ctx: RuleContext) -> None: ...

    def on_fault(self, description: str, error: Exception) -> None: ...


class Hub(Front):
    def __init__(
        self,
        nursery: trio.Nursery,
        services: Sequence[Service],
        store: Store,
        contents: Contents,
        limits: Limits,
        *,
        now_ms: int,
        run_slow: Callable[..., Awaitable[Any]],
        new_id: Callable[[], str],
        observer: Observer | None = None,
        take_turn: Callable[[str], Awaitable[None]] | None = None,
        meters: Meters | None = None,
    ) -> None:
        super().__init__(
            nursery,
            services,
            limits,
            meters or Meters(),
            # A system clock that was set back must not take the games back with it.
            now_ms=max(now_ms, contents.alive_ms),
            run_slow=run_slow,
            new_id=new_id,
        )
        self.observer = observer
        #: Trio runs ready tasks in random order. The soak uses this to impose one that repeats.
        self.take_turn = take_turn
        self.journal = Journal(store, self.clock, self.meters, take_turn)
        self.post_office = PostOffice(self, contents.mail)
        self.receipts = Receipts(self.journal, limits, services[0].keys, contents.receipts)
        self.stored_bots = contents.bots
        self.actors: dict[str, Actor] = {}
        self.set_aside: set[str] = set()
        self.downtime: dict[str, int] = {}
        #: No game takes an input before all are loaded, and the downtime is known.
        self.loaded = trio.Event()
        self.frozen = False
        self._asleep: dict[str, Rulebook] = {}
        self._wake_ups = Timers()
        self._alarm = Alarm(self.clock, nursery, self._wake_due)
        #: Live games of each service, in memory or not.
        self.population: Counter[str] = Counter()

    # --- Start and stop ---

    async def start(self, contents: Contents, seed: Callable[[], str] = secrets.token_hex) -> None:
        """Returns once every game that cannot stay asleep is loaded and has caught up."""
        self.nursery.start_soon(self.journal.run)
        batch = self.journal.batch()
        # Any commit says that the server is alive, so the outage's beginning is noted first.
        _, batch.outages = account_for_outage(contents, (), self.started_ms, 0)
        for service in self.services.values():
            service.recorded_settings = {**service.recorded_settings, **contents.settings}
            if service.settings_digest not in contents.settings:
                batch.settings[service.settings_digest] = service.settings_json
        actors = [actor for summary in contents.games if (actor := self._take_in(summary))]
        sender, steps = trio.open_memory_channel[None](len(actors))
        for actor in actors:
            self.nursery.start_soon(actor.run, partial(sender.send_nowait, None))
        await _count(steps, len(actors))

        self._end_outage(contents)
        for service in self.services.values():
            if self.holds(service.address(LOBBY)) and not self._exists(service.address(LOBBY)):
                self._open_lobby(service, seed())
        self.post_office.redeliver(contents.mail)
        await _count(steps, len(actors))
        await self.journal.flush()

    def _end_outage(self, contents: Contents) -> None:
        """It lasts until players can connect, and catching up takes no longer than loading did."""
        now = self.clock.now_ms()
        allowance = int(self.limits.reconnect_seconds * 1000) + now - self.started_ms
        self.downtime, self.journal.batch().outages = account_for_outage(
            contents, self.services, now, allowance
        )
        self.started_ms = now
        self.loaded.set()

    def _take_in(self, summary: Summary) -> Actor | None:
        address = summary.address
        name, _, game_id = address.partition("/")
        if (service := self.services.get(name)) is None:
            return None
        rulebook = service.rulebooks.get(summary.kind)
        if summary.status == "aside":
            self.set_aside.add(address)
            log.warning("%s is set aside: %s", address, summary.reason)
        elif rulebook is None:
            self.put_aside(address, GameError(f"{name} has no class {summary.kind} any more"))
        elif summary.status == "idle" and game_id != LOBBY:
            self.let_sleep(address, rulebook, summary.wake_ms or math.inf)
        else:
            return self._register(service, rulebook, game_id)
        return None

    def _open_lobby(self, service: Service, seed: str) -> None:
        lobby = Instance(
            service,
            service.lobby,
            LOBBY,
            service.lobby.cls(),
            seed=seed,
            time_ms=self.clock.now_ms(),
            downtime=self.downtime[service.name],
            settings_digest=service.settings_digest,
        )
        self.adopt([lobby])
        if overrides(service.lobby.cls, "on_create"):
            post = Post(LOBBY, SYSTEM, "$create", b"[]")
            self.post_office.deliver(
                self.post_office.accept(service, LOBBY, post, None, stored=True)
            )

    def each_second(self) -> None:
        """Any commit notes that the server is alive."""
        self.journal.batch()

    async def freeze(self) -> None:
        """Snapshot every game as it stands. The sockets can close after that, unnoticed."""
        self.frozen = True
        for actor in self.actors.values():
            actor.freeze()
        self.journal.batch()
        await self.journal.flush()

    # --- Finding games ---

    def hubs(self) -> Sequence[Hub]:
        return [self]

    def holds(self, address: str) -> bool:
        """Whether a game of this address belongs here. In a cluster, most do not."""
        return True

    def session_of(self, service: Service, client_id: str) -> Caller | None:
        session = self.sessions.get(client_id)
        return session if session is not None and session.service is service else None

    def claim(self, call: Call, receipt: str) -> bool:
        return self.receipts.claim(call, receipt)

    def post(self, mail: Mail) -> None:
        self.post_office.deliver(mail)

    def reach(self, service: Service, rulebook: Rulebook, game_id: str) -> Actor | None:
        actor = self.find(service, game_id)
        return actor if actor is not None and actor.rulebook is rulebook else None

    def lobby_of(self, service: Service) -> Actor | None:
        return self.actors.get(service.address(LOBBY))

    def find(self, service: Service, game_id: str) -> Actor | None:
        """The live game of this id. One that is asleep starts to load."""
        address = service.address(game_id)
        if rulebook := self._asleep.pop(address, None):
            self._wake_ups.cancel(address)
            self._wake_ups.table.changed.clear()
            self.population[service.name] -= 1
            self.nursery.start_soon(self._register(service, rulebook, game_id).run)
        return self.actors.get(address)

    def _exists(self, address: str) -> bool:
        return address in self.actors or address in self._asleep or address in self.set_aside

    def _register(self, service: Service, rulebook: Rulebook, game_id: str) -> Actor:
        actor = Actor(self, service, rulebook, game_id)
        self.actors[actor.address] = actor
        self.population[service.name] += 1
        return actor

    # --- What actors report ---

    def adopt(self, instances: Sequence[Instance]) -> None:
        """Start new games: all of them, or none if this raises."""
        addresses = [instance.address for instance in instances]
        for instance in instances:
            if self._exists(instance.address) or addresses.count(instance.address) > 1:
                raise GameError(f"the id {instance.game_id!r} is in use")
            if self.games_of(instance.service) >= self.limits.games_per_service:
                raise GameError("there are as many games as games_per_service allows")
        snapshots = [take_snapshot(instance, "live") for instance in instances]
        for instance, snapshot in zip(instances, snapshots, strict=True):
            self.journal.batch().snapshots.append(snapshot)
            actor = self._register(instance.service, instance.rulebook, instance.game_id)
            actor.instance = instance
            actor.output.in_order(_nothing, stored=True)
            self.nursery.start_soon(actor.run)
            if self.observer is not None:
                self.observer.on_load(instance)

    def forget(self, actor: Actor) -> None:
        del self.actors[actor.address]
        self.population[actor.service.name] -= 1

    def let_sleep(self, address: str, rulebook: Rulebook, next_due: float) -> None:
        self._asleep[address] = rulebook
        self.population[address.partition("/")[0]] += 1
        if math.isfinite(next_due):
            self._wake_ups.start(address, int(next_due) - _WAKE_EARLY_MS)
            self._alarm.no_later_than(self._wake_ups.next_due)

    def _wake_due(self) -> None:
        while self._wake_ups.next_due <= self.clock.now_ms():
            name, _, game_id = self._wake_ups.first().partition("/")
            self.find(self.services[name], game_id)
        self._alarm.no_later_than(self._wake_ups.next_due)

    def put_aside(self, address: str, error: Exception) -> None:
        reason = f"{type(error).__name__}: {error}"
        self.set_aside.add(address)
        self.journal.batch().set_aside[address] = reason
        log.error("%s is set aside until `rumpus restore %s`: %s", address, address, reason)
        if self.observer is not None:
            self.observer.on_fault(f"{address} was set aside", error)

    def report_fault(self, address: str, what: str, error: Exception) -> None:
        super().report_fault(address, what, error)
        if self.observer is not None:
            self.observer.on_fault(f"{address} failed in {what}", error)


async def _count(steps: trio.MemoryReceiveChannel[None], count: int) -> None:
    for _ in range(count):
        try:
            steps.receive_nowait()
        except trio.WouldBlock:
            await steps.receive()


def _nothing() -> None:
    pass

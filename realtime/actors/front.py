"""What clients' sessions need of a server, wherever its games are."""

import logging
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Collection, Mapping, Sequence
from contextlib import AbstractAsyncContextManager, nullcontext
from typing import TYPE_CHECKING, Any, Protocol

import trio

from realtime.actors.calls import Call
from realtime.actors.clock import Clock
from realtime.actors.limits import Limits
from realtime.actors.meters import Meters
from realtime.actors.recovery import Recovery
from realtime.api.clients import Client
from realtime.api.errors import Refused
from realtime.engine.rule import Rule
from realtime.engine.rulebook import Rulebook
from realtime.engine.service import Service

if TYPE_CHECKING:
    from realtime.actors.hub import Hub
    from realtime.actors.mail import Mail
    from realtime.actors.session import Session

log = logging.getLogger("rumpus")

_SWEEP_SECONDS = 600
_DAY_MS = 86_400_000


class Handle(Protocol):
    """A game as a session knows it: its actor, or the way to the node that has it."""

    address: str
    rulebook: Rulebook
    requests: Mapping[str, Rule]

    def request(self, call: Call, rule: Rule) -> None: ...

    def refuse(self, call: Call, refusal: Refused) -> None: ...

    def lose(self, client: Client, recovery_seconds: float = 0) -> None: ...

    def notify(self, name: str, client: Client, *values: Any) -> None: ...

    def add_listener(self, session: Session) -> None: ...

    def remove_listener(self, client_id: str) -> None: ...

    async def has_players_besides(self, players: Collection[str]) -> bool: ...


class Front(ABC):
    def __init__(
        self,
        nursery: trio.Nursery,
        services: Sequence[Service],
        limits: Limits,
        meters: Meters,
        *,
        now_ms: int,
        run_slow: Callable[..., Awaitable[Any]],
        new_id: Callable[[], str],
    ) -> None:
        self.nursery = nursery
        self.services = {service.name: service for service in services}
        self.limits = limits
        self.meters = meters
        self.run_slow = run_slow
        self.new_id = new_id
        self.clock = Clock(now_ms)
        self.started_ms = self.clock.now_ms()
        self.sessions: dict[str, Session] = {}
        self.recovery = Recovery(self)

    @abstractmethod
    def hubs(self) -> Sequence[Hub]:
        """Those that run games in this process."""

    @abstractmethod
    def lobby_of(self, service: Service) -> Handle | None: ...

    @abstractmethod
    def reach(self, service: Service, rulebook: Rulebook, game_id: str) -> Handle | None:
        """The game of this class and id. A handle that leads nowhere answers `NO_SUCH_GAME`."""

    @abstractmethod
    def claim(self, call: Call, receipt: str) -> bool:
        """False if the call is known to be a repeat, which then gets the first one's answer."""

    @abstractmethod
    def post(self, mail: Mail) -> None: ...

    @abstractmethod
    def each_second(self) -> None: ...

    def stalling(self) -> AbstractAsyncContextManager[None]:
        """Goes around work that may hold the event loop for seconds."""
        return nullcontext()

    def games_in_memory(self) -> int:
        return sum(len(hub.actors) for hub in self.hubs())

    def games_of(self, service: Service) -> int:
        """Live games that this process owns, in memory or not."""
        return sum(hub.population[service.name] for hub in self.hubs())

    def report_fault(self, address: str, what: str, error: Exception) -> None:
        self.meters.faults += 1
        log.error("%s failed in %s", address, what, exc_info=error)

    def pause(self, call: Call) -> None:
        """Each fault costs a rebuild, so one client cannot be let to cause them back to back."""

        async def release_later() -> None:
            await trio.sleep(self.limits.fault_pause_seconds)
            call.release()

        call.hold()
        self.nursery.start_soon(release_later)

    async def keep_house(self) -> None:
        """Do each second's chores, and clear out old finished games."""
        while True:
            kept_ms = int(self.limits.keep_finished_days * _DAY_MS)
            for hub in self.hubs()[:1]:
                hub.journal.sweep(self.clock.now_ms() - kept_ms)
            for _ in range(_SWEEP_SECONDS):
                due = trio.current_time() + 1
                await trio.sleep_until(due)
                self.meters.loop_lag.observe(trio.current_time() - due)
                self.each_second()

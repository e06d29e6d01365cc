"""The base class of every bot: events in, requests and pauses out."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, ClassVar

from realtime.api.chance import Chance
from realtime.bots.soak import Soak

if TYPE_CHECKING:
    from realtime.bots.driver import Driver


type Action = Callable[[], object]


def hears[F: Callable[..., Any]](*events: str) -> Callable[[F], F]:
    """A bot's method for these events. It takes their arguments, as plain JSON data."""

    def decorate(function: F) -> F:
        vars(function)["heard_events"] = events
        return function

    return decorate


class Bot:
    """A player that sees only what a client sees. A live seat builds it with no arguments."""

    #: How a soak and a load test are run, and what a soak checks.
    soak: ClassVar[type[Soak]] = Soak
    #: One of the game's `socket_paths` or `plain_paths`, if it is not to use the usual one.
    path: ClassVar[str] = "/socket.io/"
    revision: ClassVar[int] = 4
    #: The shortest and the longest pause of `think`.
    think_seconds: ClassVar[tuple[float, float]] = (0.5, 2.5)
    #: With nothing planned, and nothing sent or heard for this many seconds, it leaves.
    patience: ClassVar[float] = 300
    #: In a live seat, it leaves when no person has been in its game for this many seconds.
    lonely_seconds: ClassVar[float] = 60
    #: Whether it waits to connect until another bot of its party calls `invite`.
    needs_invitation: bool = False

    # These are set before the first hook runs.
    #: Letters and digits, and unlike any other bot's.
    name: str
    #: The same on each of its connections.
    token: str
    chance: Chance
    #: What `invite` was given, or what a person asked for. Empty if there was neither.
    invitation: Mapping[str, Any]
    _driver: Driver

    _handlers: ClassVar[Mapping[str, str]] = {}

    def __init_subclass__(cls) -> None:
        cls._handlers = {
            event: name
            for base in reversed(cls.__mro__)
            for name, member in vars(base).items()
            for event in getattr(member, "heard_events", ())
        }

    # --- Hooks ---

    def query(self) -> Mapping[str, str]:
        """The query of its next connection."""
        return {}

    def on_connect(self) -> None:
        """It is connected, for the first time or again. It may have missed any number of events."""

    def on_event(self, event: str, *arguments: Any) -> None:
        """Calls the method that `hears` the event, if there is one."""
        if name := self._handlers.get(event):
            getattr(self, name)(*arguments)

    def on_disconnect(self) -> None:
        """The connection is lost, and its plans with it. It comes back, unless this leaves."""

    # --- Acting ---

    @property
    def now(self) -> float:
        """Unix time in seconds."""
        return self._driver.venue.now()

    def send(self, event: str, *arguments: Any, then: Callable[..., object] | None = None) -> None:
        """`then` gets the acknowledgement, unless the connection is lost first."""
        self._driver.send(event, arguments, then)

    def after(self, seconds: float, action: Action, key: str = "") -> None:
        """Plan an action, in place of any other with this key."""
        self._driver.plan(seconds, action, key)

    def think(self, action: Action, key: str = "") -> None:
        """Plan an action, after as long a pause as a person might make."""
        shortest, longest = self.think_seconds
        self.after(shortest + self.chance.random() * (longest - shortest), action, key)

    def has_plan(self, key: str = "") -> bool:
        return key in self._driver.plans

    def cancel(self, key: str = "") -> None:
        self._driver.cancel(key)

    # --- Coming and going ---

    def invite(self, invitation: Mapping[str, Any]) -> None:
        """Give the rest of the party an `invitation`, and so start those that wait for one."""
        self._driver.invite(invitation)

    def go_offline(self, seconds: float) -> None:
        """Hang up, and connect again later."""
        self._driver.go_offline(seconds)

    def leave(self) -> None:
        """Hang up for good: its game is over, or it has no place in one."""
        self._driver.leave()

"""A rule's only way to time, chance and the outside world."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, Protocol

from realtime.api.chance import Chance
from realtime.api.clients import EVERYONE, Audience, Client

if TYPE_CHECKING:
    from realtime.api.game import Game


class Context[S = Any](Protocol):
    """Nothing that a rule asks for here happens unless it returns, and its change is on disk."""

    __slots__ = ()

    @property
    def settings(self) -> S:
        """The settings that this game was created with. The lobby's are always the present ones."""

    @property
    def game_id(self) -> str: ...

    @property
    def client(self) -> Client:
        """Who caused this input. Timers and messages between games have no client."""

    @property
    def event(self) -> str:
        """The name of the event, timer or message class that is being handled."""

    @property
    def now_ms(self) -> int:
        """Unix time in milliseconds. It never runs backwards, and in a timer it is the due time."""

    @property
    def now(self) -> float:
        """The same in seconds."""

    @property
    def chance(self) -> Chance: ...

    # --- Sending ---

    def send(
        self,
        event: str,
        *arguments: Any,
        to: Audience = EVERYONE,
        skip: Audience = (),
        within: str | None = None,
    ) -> None:
        """Send once to each client in `to` that is not in `skip` and, if given, is in `within`.

        Arguments are JSON data, bytes or attrs instances, and are encoded at once.
        """

    def reply(self, *arguments: Any) -> None:
        """Acknowledge the request now, ahead of what the rule sends next."""

    def listen(self, client_id: str, groups: Iterable[str]) -> None:
        """Set the groups that a client hears in this game. This is not a change of state."""

    def unchanged(self) -> None:
        """Promise that this input left the state alone, so that it need not wait for the disk."""

    # --- Timers ---

    def start_timer(self, name: str, seconds: float, key: str = "") -> None:
        """Start the timer of a `@timer` rule, replacing one of the same name and key."""

    def cancel_timer(self, name: str, key: str = "") -> None: ...

    def time_left(self, name: str, key: str = "") -> float | None:
        """Seconds until a timer fires, or None if it is not running."""

    # --- Clients ---

    def is_connected(self, client_id: str) -> bool:
        """Whether a client is in this game, and not merely being waited for."""

    def remove(self, client_id: str) -> None:
        """Take a client out of this game and end any grace, without `on_leave`."""

    def disconnect(self, client_id: str) -> None:
        """Remove a client and disconnect it. Its other games see a lost connection."""

    # --- Other games ---

    def create(self, game: Game, game_id: str | None = None) -> str:
        """Start a game and return its id, which by default is random and hard to guess."""

    def tell(self, game_id: str, message: object) -> None:
        """Send an attrs message to another game's `@receive` rule: once, and in order."""

    def hand_over(self, game_id: str, ticket: object) -> None:
        """Pass the client and its request to the other game's `@receive` rule for `ticket`."""

    def end(self) -> None:
        """End this game once the rule returns. Its clients stay connected, in the lobby."""

    # --- Secrets ---

    def derive_secret(self, purpose: str) -> str:
        """A secret that is always the same for this game and purpose, and is stored nowhere."""

    def issued_token(self) -> str | None:
        """The token that the server made for this client, if it did. Keep it out of state."""

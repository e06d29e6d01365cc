"""The base class of every game."""

from annotationlib import Format, get_annotations
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar

from attrs import frozen

from realtime.api.checking import check_data
from realtime.api.clients import Client
from realtime.api.context import Context
from realtime.api.errors import GameError, Refused
from realtime.api.web import Route, Site
from realtime.net import Request


@frozen
class NoSettings:
    pass


class Game:
    """Subclass this with `@attrs.define`: the fields are the state, the methods the rules.

    The class that is served is the lobby. One instance of it exists, and every connection
    enters it. It may be the whole game, or create games of the classes in `creates`.
    """

    __slots__ = ()

    # --- Of any game class ---

    #: Raise it when stored state no longer fits, and supply `migrate`.
    version: ClassVar[int] = 1
    #: Seconds for which a seat is held, if `keeps_seat` says so.
    grace: ClassVar[float] = 45
    #: Entering an exclusive game leaves the client's other exclusive one. Not for the lobby.
    exclusive: ClassVar[bool] = True
    #: The reason given to a client that sends one of this class's events from outside.
    outside: ClassVar[str] = "Not in a game"
    #: Each event that is sent, and the type of its argument: None for none, a tuple for several.
    emits: ClassVar[Mapping[str, Any]] = {}

    # --- Of the lobby, for the whole service ---

    #: The namespace, and the name for `--game` and in the settings file.
    name: ClassVar[str]
    #: The other game classes.
    creates: ClassVar[Sequence[type[Game]]] = ()
    #: The attrs class of `ctx.settings`.
    settings_class: ClassVar[type] = NoSettings
    #: The reasons for a request of the wrong shape, and for an event that no rule takes.
    invalid: ClassVar[str] = "Invalid request"
    unknown_event: ClassVar[str] = "Unknown event"
    #: Ping interval and timeout in seconds. The server uses the shortest that a game asks for.
    heartbeat: ClassVar[tuple[float, float]] = (25, 20)
    routes: ClassVar[Sequence[Route]] = ()
    #: Further Socket.IO paths, on which this game is the default namespace.
    socket_paths: ClassVar[Sequence[str]] = ()
    #: Paths for plain WebSocket JSON, where each object counts as the event `message`.
    plain_paths: ClassVar[Sequence[str]] = ()
    #: The `realtime.Bot` subclass that plays it, or `"file.py:Class"` beside the game's file.
    bot: ClassVar[Any] = None
    #: A folder with the game's page, for `/play/NAME/`. By default `page` beside its file.
    page: ClassVar[Path | None] = None
    #: The cookie that stands in for a token.
    cookie: ClassVar[str | None] = None
    #: Whether a client without a token is given one, in that cookie and by `ctx.issued_token`.
    issues_tokens: ClassVar[bool] = False

    # --- A client's story. In each, `ctx.client` is that client. ---

    def on_join(self, ctx: Context[Any], /, *query: Any) -> None:
        """A client entered without a ticket: it connected, or named this game in a request.

        Override with one more parameter, of an attrs class, to get the connection's query and
        auth fields. Raising `Refused` keeps the client out.
        """

    def keeps_seat(self, client: Client) -> bool:
        """Whether to wait `grace` seconds for a client whose connection is lost."""
        return False

    def on_drop(self, ctx: Context[Any]) -> None:
        """A connection was lost and its seat is held. `ctx.remove` ends the wait early."""

    def on_return(self, ctx: Context[Any]) -> None:
        """Connection state recovery brought a dropped client back, with the same id."""

    def on_leave(self, ctx: Context[Any]) -> None:
        """A client is gone for good: lost and not waited for any more, or in another game."""

    def on_refusal(self, ctx: Context[Any], refusal: Refused) -> None:
        """Tell the sender of `ctx.event` what the protocol prescribes. It must change nothing."""

    # --- The game's own story ---

    def on_create(self, ctx: Context[Any]) -> None:
        """The first thing that happens to a game."""

    def on_change(self, ctx: Context[Any]) -> None:
        """Runs after every rule that was not refused and did not call `ctx.unchanged()`."""

    def on_game_end(self, ctx: Context[Any], game_id: str) -> None:
        """In the lobby: one of the other games has ended."""

    def on_missing(self, ctx: Context[Any], game_id: str, ticket: Any) -> Any:
        """A hand-over found no such game. The client is still waiting for its answer."""
        raise Refused("Unknown game")

    def on_settings(self, ctx: Context[Any], previous: Any) -> None:
        """In the lobby: the operator changed the settings. Other games keep those they had."""

    # --- Outside the rules ---

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        # It cannot wait for the other checks: `define` drops such a member without a word.
        annotated = get_annotations(cls, format=Format.FORWARDREF)
        for field in getattr(super(cls, cls), "__attrs_attrs__", ()):
            if field.name in vars(cls) and field.name not in annotated:
                raise GameError(f"{cls.__name__}.{field.name} hides an inherited field: rename it")

    @classmethod
    def lobby(cls) -> type[Game]:
        """The class that receives connections when this one is served."""
        return cls

    @classmethod
    def migrate(cls, state: dict[str, Any], version: int) -> dict[str, Any]:
        """Turn the stored fields of `version` into those of `version + 1`."""
        raise NotImplementedError(f"{cls.__name__} has no migration from version {version}")

    @classmethod
    def load_settings(cls, values: dict[str, Any], folder: Path) -> Any:
        """Build the settings from the game's table in the settings file, which is in `folder`.

        Override this to read data files into them, and raise `Invalid` to stop the start.
        """
        return check_data(cls.settings_class, values)

    @staticmethod
    def translate(event: str, arguments: list[Any]) -> tuple[str, list[Any]]:
        """In the lobby: rewrite a request before its rule is looked up. It may refuse."""
        return event, arguments

    @staticmethod
    def game_for(event: str, arguments: list[Any]) -> str | None:
        """The id of the game of this class that a request names, if it names one.

        The client enters that game, by `on_join`. If there is none, the lobby gets the request.
        """
        return None

    @staticmethod
    async def account_for_cookie(cookie: str, site: Site) -> str | None:
        """In the lobby: override this if `cookie` is a login, to name its account or None."""
        return None

    @staticmethod
    def speaks_revision_3(request: Request) -> bool:
        """Whether a silent `EIO=4` WebSocket on `/` is a client that really speaks revision 3."""
        return False

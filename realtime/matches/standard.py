"""A match and a lobby with a ready-made protocol, so that a new game needs only its rules."""

import inspect
from typing import Any

from attrs import define

from realtime.api.context import Context
from realtime.api.errors import GameError, Refused
from realtime.api.game import Game
from realtime.api.hints import hints_of
from realtime.api.rules import on
from realtime.matches.events import (
    Dismissal,
    JoinRequest,
    MatchStatus,
    Refusal,
    SeatRequest,
    WatchRequest,
    match_state,
)
from realtime.matches.letters import Wish
from realtime.matches.match import BaseMatch
from realtime.matches.matchmaker import BaseMatchmaker, MatchList, Placed

_LONGEST_ECHO = 100

#: What a served class says about the whole service, and so a match passes on to its lobby.
_SERVICE_MEMBERS = (
    "name",
    "settings_class",
    "invalid",
    "unknown_event",
    "heartbeat",
    "routes",
    "page",
    "bot",
    "socket_paths",
    "plain_paths",
    "cookie",
    "issues_tokens",
    "translate",
    "account_for_cookie",
    "speaks_revision_3",
)

_matchmakers: dict[type, type[Game]] = {}


def _explain(ctx: Context[Any], refusal: Refused) -> None:
    event = ctx.event[:_LONGEST_ECHO]
    notice: Refusal = {"event": event, "reason": refusal.reason, "detail": refusal.detail}
    ctx.send("refused", notice, to=ctx.client.id)


@define
class Match(BaseMatch):
    """Subclass this with `@attrs.define`, give it a `name`, rules and a `view`, and serve it."""

    def view(self, seat: int | None) -> Any:
        """What this seat may know of the game. None stands for the spectators."""
        return None

    @classmethod
    def lobby(cls) -> type[Game]:
        """The matchmaker that is served for this class."""
        if cls not in _matchmakers:
            _matchmakers[cls] = _matchmaker_for(cls)
        return _matchmakers[cls]

    @on("match:leave")
    def _leave(self, ctx: Context[Any]) -> None:
        """Give up the seat, or stop watching."""
        self.send_away(ctx, ctx.client.id)

    def on_change(self, ctx: Context[Any]) -> None:
        status = self._status(ctx)
        audiences: dict[int | None, str | list[str]] = {
            number: seat.client for number, seat in self.seats.items()
        }
        if self.spectators:
            audiences[None] = self.spectators
        for seat, audience in audiences.items():
            state = {**status, "you": seat, "view": self.view(seat)}
            try:
                ctx.send("match:state", state, to=audience)
            except GameError as error:
                raise GameError(f"{type(self).__name__}.view({seat}): {error}") from None

    def _status(self, ctx: Context[Any]) -> MatchStatus:
        result = self.result
        return {
            "code": ctx.game_id,
            "phase": self.phase,
            "seats": self.capacity,
            "players": [
                {"seat": number, "name": seat.name, "connected": ctx.is_connected(seat.client)}
                for number, seat in sorted(self.seats.items())
            ],
            "spectators": len(self.spectators),
            "turn": self.turn,
            "turnNumber": self.turn_number,
            "secondsLeft": self.turn_time_left(ctx),
            "result": {"winner": result.winner, "reason": result.reason} if result else None,
        }

    def on_dismiss(self, ctx: Context[Any], client_id: str, reason: str) -> None:
        dismissal: Dismissal = {"code": ctx.game_id, "reason": reason}
        ctx.send("match:left", dismissal, to=client_id)

    def on_refusal(self, ctx: Context[Any], refusal: Refused) -> None:
        _explain(ctx, refusal)


@define
class Matchmaker(BaseMatchmaker):
    """The lobby of a `Match`. Subclass it only to give the lobby rules or state of its own."""

    @classmethod
    def __attrs_init_subclass__(cls) -> None:
        super().__attrs_init_subclass__()
        if cls.creates and issubclass(match := cls.creates[0], Match):
            view_type = hints_of(match.view).get("return", Any)
            cls.emits = {
                **cls.emits,
                "match:state": match_state(view_type),
                "match:left": Dismissal,
                "refused": Refusal,
            }

    def on_join(self, ctx: Context[Any], /, *query: Any) -> None:
        self.place(ctx, Wish("return"))

    @on("match:find")
    def _find(self, ctx: Context[Any], request: SeatRequest) -> Placed:
        """Take a seat in the oldest open match, or in a new one."""
        self.place(ctx, Wish("find", name=request.name.strip()))

    @on("match:host")
    def _host(self, ctx: Context[Any], request: SeatRequest) -> Placed:
        """Open a private match, which others can enter only by its code."""
        self.place(ctx, Wish("host", name=request.name.strip()))

    @on("match:join")
    def _join(self, ctx: Context[Any], request: JoinRequest) -> Placed:
        """Take a seat in the match with this code."""
        self.place(ctx, Wish("join", request.code.strip().upper(), request.name.strip()))

    @on("match:watch")
    def _watch(self, ctx: Context[Any], request: WatchRequest) -> Placed:
        """Watch the match with this code."""
        self.place(ctx, Wish("watch", request.code.strip().upper()))

    @on("match:list")
    def _list(self, ctx: Context[Any]) -> MatchList:
        """List public matches: those with a free seat, and those in play."""
        ctx.unchanged()
        return self.match_list()

    def on_refusal(self, ctx: Context[Any], refusal: Refused) -> None:
        _explain(ctx, refusal)


def _matchmaker_for(match: type[Match]) -> type[Game]:
    members = {name: inspect.getattr_static(match, name, "") for name in _SERVICE_MEMBERS}
    members |= {
        "__module__": match.__module__,
        "__doc__": match.__doc__,
        "creates": (match, *match.creates),
        "load_settings": staticmethod(match.load_settings),
    }
    return define(type(f"{match.__name__}Lobby", (Matchmaker,), members))

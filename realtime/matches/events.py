"""The messages of the ready-made protocol."""

from typing import Annotated, Any, TypedDict

from attrs import frozen

from realtime.api.messages import Length, Pattern
from realtime.matches.letters import Phase

type Name = Annotated[str, Length(0, 32), Pattern(r"[^\x00-\x1f\x7f-\x9f]*")]
type Code = Annotated[str, Length(1, 32)]


@frozen
class SeatRequest:
    name: Name = ""


@frozen
class JoinRequest:
    code: Code
    name: Name = ""


@frozen
class WatchRequest:
    code: Code


class SeatedPlayer(TypedDict):
    seat: int
    name: str
    connected: bool


class MatchResult(TypedDict):
    winner: int | None
    reason: str


class MatchStatus(TypedDict):
    """What is the same for everyone in a match."""

    code: str
    phase: Phase
    seats: int
    players: list[SeatedPlayer]
    spectators: int
    turn: int | None
    turnNumber: int
    secondsLeft: float | None
    result: MatchResult | None


class Dismissal(TypedDict):
    code: str
    reason: str


class Refusal(TypedDict):
    event: str
    reason: str
    detail: str


def match_state(view_type: Any) -> Any:
    """The type of `match:state` in a game whose views are of `view_type`."""
    fields = MatchStatus.__annotations__ | {"you": int | None, "view": view_type}
    return TypedDict("MatchState", fields)  # type: ignore[operator]

"""What the relay's clients send and receive."""

from typing import Annotated, Any, Literal, TypedDict

from attrs import frozen

from realtime import Length, Named, Pattern, Range, camel_case

HOST_PREFIX = "game_host_"

# Not blank, no control characters, and not a host's name.
type Username = Annotated[
    str, Length(1, 32), Pattern(rf"(?!{HOST_PREFIX}|\s*\Z)[^\x00-\x1f\x7f-\x9f]*")
]
type Cell = Annotated[int, Range(0, 4)]


@frozen
class Settings:
    #: Players in one game, besides the host.
    max_players: Annotated[int, Range(1)] = 200
    #: Games that one network address hosts, those that wait for a lost host included.
    games_per_address: Annotated[int, Range(1)] = 500


@frozen
class JoinGame:
    game_id: Annotated[str, Named("gameID")]
    username: Username


@camel_case
@frozen
class GameState:
    game_state: Annotated[str, Length(1, 64)]


class Member(TypedDict):
    username: str


class Relayed(TypedDict):
    """Any further fields pass through untouched."""

    action: str
    username: str


@frozen
class Part:
    type: Literal["block", "center", "spike", "shield"]
    x: Cell
    y: Cell
    health: float
    # Phones leave it out for a centre that has no block beside it.
    direction: Literal["north", "east", "south", "west"] = "north"


@frozen
class ChangeBehaviour:
    behaviour: Literal["attack", "defend", "stand"]


@frozen
class CurrentParts:
    name: str


@frozen
class CurrentBoosts:
    name: str
    boosts: Annotated[int, Range(0)]


@camel_case
@frozen
class Results:
    top_kills: list[Any]
    top_damage: list[Any]
    top_placements: list[Any]


@frozen
class GameStats:
    results: Results


@frozen
class Host:
    """The ticket with which the lobby sends a host to its game."""

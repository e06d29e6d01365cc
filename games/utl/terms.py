"""The two game types, and the terms on which a channel plays one."""

from attrs import frozen

from games.utl.requests import GameTypeName, Options, is_name
from realtime import Refused

INVALID_OPTIONS = "Invalid options"


@frozen
class Choice:
    low: int
    high: int
    default: int

    def settle(self, wish: int | None) -> int:
        if wish is None:
            return self.default
        if not self.low <= wish <= self.high:
            raise Refused(INVALID_OPTIONS)
        return wish


@frozen
class Award:
    place: str
    points: int


@frozen
class GameType:
    min_players: Choice
    max_players: Choice
    target: Choice
    #: In the order in which the judge gives them. The last one wins the round.
    awards: tuple[Award, ...]


GAME_TYPES: dict[GameTypeName, GameType] = {
    "utlgame": GameType(
        min_players=Choice(2, 8, default=2),
        max_players=Choice(3, 9, default=8),
        target=Choice(1, 9, default=5),
        awards=(Award("first", 1),),
    ),
    "utlplus": GameType(
        min_players=Choice(4, 10, default=4),
        max_players=Choice(5, 11, default=8),
        target=Choice(6, 19, default=7),
        awards=(Award("third", 1), Award("second", 2), Award("first", 4)),
    ),
}


@frozen
class Terms:
    name: str
    game_type: GameTypeName
    min_players: int
    max_players: int
    target: int
    private: bool

    @property
    def awards(self) -> tuple[Award, ...]:
        return GAME_TYPES[self.game_type].awards


def settle_terms(options: Options) -> Terms:
    game_type = GAME_TYPES[options.game_type]
    terms = Terms(
        options.channel_name,
        options.game_type,
        game_type.min_players.settle(options.min_players_count),
        game_type.max_players.settle(options.max_players_count),
        game_type.target.settle(options.max_points),
        options.is_private,
    )
    if terms.min_players > terms.max_players or not is_name(terms.name, "-_ "):
        raise Refused(INVALID_OPTIONS)
    return terms

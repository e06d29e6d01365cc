"""Who plays in a soak, and what it holds every match to."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from typing import Any, ClassVar

from attrs import frozen

from games.fey.board import Board
from games.fey.events import Moved
from games.fey.hexes import Hex, hex_at
from games.fey.lobby import Lobby
from games.fey.match import HOST_TEAM, Match, anon_token
from games.fey.settings import Ctx
from realtime import Bot, Chance, Soak

_SMALL_MAP = "2p_Thistle_Ford.map"
#: A large map takes as long as several small ones.
_SHARE_OF_ANY_MAP = 0.15


@frozen
class Gathering:
    """The match that a party of bots means to play."""

    map: str = _SMALL_MAP
    clock: int | None = None
    alliances: tuple[int, ...] = ()
    has_link: bool = False
    link_is_for_bot: bool = False
    way_in: str = "watch room"
    #: A bot resigns after this turn.
    last_turn: int = 100


class Checks(Soak):
    settings: ClassVar = {"keep_finished_days": 0.005, "keep_abandoned_days": 0.03}

    def party(self, chance: Chance) -> Sequence[Bot]:
        maps = self.game_settings.maps
        name = chance.choice(list(maps)) if chance.random() < _SHARE_OF_ANY_MAP else _SMALL_MAP
        teams = len(maps[name].starts)
        plan = Gathering(
            map=name,
            clock=chance.choice([None, 30, 90]),
            alliances=chance.choice([(), (1, 2, 2, 1)[:teams]]),
            has_link=chance.random() < 0.3,
            link_is_for_bot=chance.random() < 0.5,
            way_in=chance.choice(["watch room", "enter room"]),
            last_turn=chance.integer(1, 10) if chance.random() < 0.1 else 100,
        )
        roles = ["host", *["link"] * plan.has_link, *["guest"] * teams][:teams]
        player: Any = self.bot_class
        return [player(plan, role=role) for role in roles]

    def is_finished(self, game: Any) -> bool:
        return isinstance(game, Match) and game.winner is not None

    def check(self, game: Any, ctx: Ctx) -> None:
        if isinstance(game, Lobby):
            _check_lobby(game, ctx)
        elif game.active:
            board = game.board(ctx)
            _check_course(game, board, ctx)
            for place in board.units.read:
                _check_unit(board, place, is_advancing=place == game.advancing or bool(game.winner))

    def secrets(self, game: Any, ctx: Ctx) -> Iterator[tuple[str, Collection[str]]]:
        if isinstance(game, Match):
            for team in game.teams.values():
                if team.player is None or team.bots is not None:
                    yield anon_token(ctx, team), _clients_of(game, {HOST_TEAM})

    def readers(self, game: Any, event: str | None, data: Any) -> Collection[str] | None:
        if not isinstance(game, Match):
            return None
        if event == "playerUpdate":
            return _clients_of(game, {game.active})
        teams = set(game.teams)
        limited = event == "initdata" and "player" in data
        if limited:
            teams = {data["player"]["team"]}
        for place in _hexes_given_away(event, data):
            if (unit := game.units.read.get(place)) and unit.hidden:
                alliance, limited = game.teams[unit.team].alliance, True
                teams = {number for number in teams if game.teams[number].alliance == alliance}
        return _clients_of(game, teams) if limited else None


def _clients_of(match: Match, teams: set[int]) -> list[str]:
    return [client for client, viewer in match.viewers.read.items() if viewer.team in teams]


def _hexes_given_away(event: str | None, data: Any) -> list[Hex]:
    """The hexes on which an event says that a unit now stands."""
    if event == "newTurn":
        return list(data["updates"])
    points = []
    if event == "initdata":
        points = data["units"]
    elif event == "moved" and data.get("path") and not _ends_veiled(data):
        points = [data["path"][-1], *data.get("revealedUnits", ())]
    return [hex_at(point["x"], point["y"]) for point in points if "x" in point]


def _ends_veiled(moved: Moved) -> bool:
    """Outsiders may see the hex by which a unit entered the forest, but not how far it went."""
    *before, last = moved["path"]
    if not last.get("hidden") or "moveCost" in moved:
        return False
    return "x" not in last or (bool(before) and not before[-1].get("hidden"))


def _check_unit(board: Board, place: Hex, *, is_advancing: bool) -> None:
    unit, terrain = board.units.read[place], board.map.terrain[place]
    figures = board.figures(unit)
    assert board.kind(unit).entry_cost(terrain) is not None, "a unit stands where it cannot go"
    assert 0 < unit.hp <= figures.max_hp, "a unit's HP is out of range"
    assert 0 <= unit.move_left <= figures.move, "a unit's move points are out of range"
    assert unit.xp < figures.max_xp or is_advancing, "a unit missed a level"
    if "village" in terrain:
        assert board.villages.get(place) == unit.team, "a unit stands in another's village"
    if unit.hidden:
        assert "ambush" in unit.attributes, "a unit hides without ambush"
        assert "forest" in terrain, "a unit hides in the open"
        beside = {board.alliance_of(other) for other in board.beside(place).values()}
        assert beside <= {board.alliance_of(unit)}, "a unit hides beside an enemy"


def _check_course(match: Match, board: Board, ctx: Ctx) -> None:
    commanders = [unit.team for unit in board.units.read.values() if unit.is_commander]
    assert len(set(commanders)) == len(commanders), "a team has two commanders"
    assert match.winner == board.winner(), "the winner is not who is left"
    if match.winner is None:
        assert not match.teams[match.active].resigned, "a team that resigned is in turn"
    if match.winner is not None or match.turn_seconds is None:
        assert ctx.time_left("turn") is None, "a stray turn clock"
    if match.advancing is not None:
        assert board.units.read[match.advancing].team == match.active, "a level-up out of turn"


def _check_lobby(lobby: Lobby, ctx: Ctx) -> None:
    visits = lobby.visits.read
    in_hall = Counter(visit.name for visit in visits.values() if visit.in_hall and visit.name)
    assert in_hall == Counter(lobby.present.read), "the lobby miscounts who is in it"
    for key, room in lobby.rooms.read.items():
        names = [slot.username for slot in room.seated.values()]
        assert len(set(names)) == len(names), "a player has two seats"
        assert room.pages.keys() <= visits.keys(), "a room remembers a lost connection"
        assert ctx.time_left("room", key) is not None, "a room would stay for ever"

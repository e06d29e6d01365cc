"""What each viewer is told of units and their moves."""

from typing import Literal

from games.fey.board import Board, Team
from games.fey.events import GameData, Moved, PlayerView, Point, Slowed, Step, UnitView
from games.fey.hexes import Hex, coordinates
from games.fey.movement import Walk
from games.fey.units import Unit


def point(place: Hex) -> Point:
    x, y = coordinates(place)
    return {"x": x, "y": y}


def step(place: Hex) -> Step:
    x, y = coordinates(place)
    return {"x": x, "y": y}


def game_data(board: Board) -> GameData:
    return {
        "map": board.map.text,
        "legend": board.map.legend,
        "units": board.settings.units_on_the_wire,
        "factions": board.settings.factions,
    }


def player_view(team: Team) -> PlayerView:
    view = PlayerView(username=team.username, team=team.number, alliance=team.alliance)
    if team.nickname is not None:
        view["nickname"] = team.nickname
    if team.bots is not None:
        view["bot"] = True
    if team.resigned:
        view["resigned"] = True
    return view


def slowed_condition(unit: Unit) -> Slowed:
    return {"name": "slowed", "countdown": unit.slowed}


def unit_view(board: Board, place: Hex, unit: Unit) -> UnitView:
    """Clients keep extra keys across a level-up, so a figure is sent only if it is unusual."""
    x, y = coordinates(place)
    view: UnitView = {
        "type": unit.type,
        "team": unit.team,
        "x": x,
        "y": y,
        "hp": unit.hp,
        "xp": unit.xp,
        "moveLeft": unit.move_left,
        "attributes": list(unit.attributes),
    }
    if unit.is_commander:
        view["isCommander"] = True
    if unit.has_attacked:
        view["hasAttacked"] = True
    if unit.poisoned or unit.hidden or unit.slowed:
        view["conditions"] = _conditions(unit)
    kind, figures = board.kind(unit), board.figures(unit)
    if figures.max_hp != kind.max_hp:
        view["maxHp"] = figures.max_hp
    if figures.max_xp != kind.max_xp:
        view["maxXp"] = figures.max_xp
    if figures.move != kind.move:
        view["move"] = figures.move
    if unit.level != kind.level:
        view["level"] = unit.level
    if figures.melee_bonus or figures.ranged_bonus:
        damages = [(figures.damage(attack), attack.damage) for attack in kind.attacks]
        if any(own != usual for own, usual in damages):
            view["attacks"] = [{} if own == usual else {"damage": own} for own, usual in damages]
    return view


def _conditions(unit: Unit) -> list[Literal["poisoned", "hidden"] | Slowed]:
    conditions: list[Literal["poisoned", "hidden"] | Slowed] = []
    if unit.poisoned:
        conditions.append("poisoned")
    if unit.hidden:
        conditions.append("hidden")
    if unit.slowed:
        conditions.append(slowed_condition(unit))
    return conditions


def visible_units(board: Board, alliance: int | None) -> list[UnitView]:
    """In the order of their hexes, which says nothing of those that are left out."""
    units = board.units.read
    return [
        unit_view(board, place, units[place])
        for place in board.units
        if board.shows(units[place], alliance)
    ]


def moved_for_allies(board: Board, game_id: str, walk: Walk) -> Moved:
    units = board.units.read
    return {
        "gameId": game_id,
        "path": [step(place) for place in walk.path],
        "moveCost": walk.cost,
        "hide": units[walk.path[-1]].hidden,
        "attack": walk.strike is not None,
        "capture": walk.captured,
        "revealedUnits": [unit_view(board, place, units[place]) for place in walk.revealed],
    }


def moved_for_outsiders(board: Board, game_id: str, walk: Walk) -> Moved:
    moved = moved_for_allies(board, game_id, walk)
    unit = board.units.read[walk.path[-1]]
    last_seen: Hex | None = walk.path[-1]
    if "ambush" in unit.attributes:
        moved["path"], last_seen = _veiled_path(board, walk, unit)
    if walk.was_hidden and last_seen is not None:
        moved["unit"] = unit_view(board, last_seen, unit)
    if unit.hidden:
        # Either figure would tell how deep into the forest it went.
        del moved["moveCost"]
        if "unit" in moved:
            del moved["unit"]["moveLeft"]
    return moved


def revelation(board: Board, game_id: str, place: Hex) -> Moved:
    """For outsiders: a move of no steps, by which a unit that was hidden appears."""
    return moved_for_outsiders(board, game_id, Walk([place], 0, True, False, [], None))


def _veiled_path(board: Board, walk: Walk, unit: Unit) -> tuple[list[Step], Hex | None]:
    """An ambusher's steps as outsiders see them, and the last hex that they name."""
    veiled = ["forest" in board.map.terrain[place] for place in walk.path]
    veiled[0] = walk.was_hidden
    veiled[-1] = unit.hidden
    steps: list[Step] = []
    last_seen = None
    for index, place in enumerate(walk.path):
        if not all(veiled[max(0, index - 1) : index + 2]):
            last_seen = place
            steps.append({**step(place), "hidden": True} if veiled[index] else step(place))
        elif not steps or "x" in steps[-1]:
            steps.append({"hidden": True})
    return steps, last_seen

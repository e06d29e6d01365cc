"""Whose turn comes next, and what happens at its start."""

import math
from collections import Counter

from games.fey.board import Board, Team
from games.fey.events import ConditionChanges, UnitUpdate
from games.fey.hexes import Hex, neighbours
from games.fey.units import Unit
from games.fey.views import slowed_condition

_BASE_INCOME = 2
_VILLAGE_INCOME = 2
_REST = 2
_MOST_HEALING = 8
_POISON = 8
_HEALERS = {"heals +4": 4, "heals +8": 8}


def next_team(board: Board, active: int) -> Team:
    fielded = {unit.team for unit in board.units.read.values()}
    playing = sorted(number for number in fielded if not board.teams[number].resigned)
    return board.teams[next((number for number in playing if number > active), playing[0])]


def start_turn(board: Board, team: Team) -> dict[Hex, UnitUpdate]:
    """Pay the team and refresh its units. Returns an update for each, hidden or not."""
    places = sorted(place for place, unit in board.units.read.items() if unit.team == team.number)
    army = {place: board.units[place] for place in places}
    villages = sum(owner == team.number for owner in board.villages.values())
    upkeep = sum(not (unit.is_commander or "loyal" in unit.attributes) for unit in army.values())
    team.gold += _BASE_INCOME + _VILLAGE_INCOME * villages - upkeep

    care: Counter[Hex] = Counter()
    for place, unit in army.items():
        for ability in _HEALERS.keys() & unit.attributes:
            care.update(dict.fromkeys(neighbours(place), _HEALERS[ability]))
    return {place: _refresh(board, place, unit, care[place]) for place, unit in army.items()}


def _refresh(board: Board, place: Hex, unit: Unit, care: int) -> UnitUpdate:
    figures = board.figures(unit)
    changes: ConditionChanges = {}
    hp = unit.hp
    if unit.move_left == figures.move and not unit.has_attacked:
        hp += _REST
    if "village" not in board.map.terrain[place] and "regenerates" not in unit.attributes:
        hp += min(care, _MOST_HEALING)
    elif unit.poisoned:
        unit.poisoned = changes["poisoned"] = False
    else:
        hp += _MOST_HEALING
    hp = min(hp, figures.max_hp)
    if unit.poisoned:
        hp = max(1, hp - _POISON)
    if unit.slowed:
        unit.slowed -= 1
        changes["slowed"] = slowed_condition(unit) if unit.slowed else False
    unit.move_left = math.ceil(figures.move / 2) if unit.slowed else figures.move
    unit.has_attacked = False

    update: UnitUpdate = {"moveLeft": unit.move_left}
    if hp != unit.hp:
        unit.hp = update["hp"] = hp
    if changes:
        update["conditionChanges"] = changes
    return update

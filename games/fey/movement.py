"""Moves. One is judged on what its player can see, and only then walked on the true board.

So a refusal never depends on a hidden unit, and cannot be used to look for one.
"""

from itertools import pairwise

from attrs import frozen

from games.fey.board import Board, Team
from games.fey.hexes import Hex, neighbours
from games.fey.units import Unit
from realtime import Refused


@frozen
class Strike:
    target: Hex
    attack_index: int


@frozen
class Plan:
    #: From the unit's hex to the one where it means to stand.
    path: list[Hex]
    moves_left: int
    strike: Strike | None


@frozen
class Walk:
    """What came of a plan, up to its combat."""

    path: list[Hex]
    cost: int
    was_hidden: bool
    captured: bool
    revealed: list[Hex]
    strike: Strike | None


def judge(board: Board, team: Team, path: list[Hex], attack_index: int | None) -> Plan:
    unit = board.units.read.get(path[0])
    if unit is None or unit.team != team.number:
        raise Refused("You have no unit there")
    for before, step in pairwise(path):
        if step not in board.map.terrain or step not in neighbours(before):
            raise Refused("Each step must be on the map and next to the one before")
    strike = None
    if _holds_enemy(board, path[-1], team.alliance):
        strike = _strike(board, unit, path[-1], attack_index)
        path = path[:-1]
    moves_left = unit.move_left
    for step in path[1:]:
        moves_left = moves_after(board, unit, step, moves_left)
    if path[-1] != path[0] and board.seen_at(path[-1], team.alliance):
        raise Refused("A unit cannot stop on another")
    return Plan(path, moves_left, strike)


def moves_after(board: Board, unit: Unit, step: Hex, moves_left: int) -> int:
    """The points that a unit has left once it has entered a hex."""
    alliance = board.alliance_of(unit)
    cost = board.kind(unit).entry_cost(board.map.terrain[step])
    if cost is None or _holds_enemy(board, step, alliance):
        raise Refused("The way is blocked")
    if cost > moves_left:
        raise Refused("Not enough move points")
    return 0 if board.enemies_beside(step, alliance, hidden=False) else moves_left - cost


def _holds_enemy(board: Board, place: Hex, alliance: int) -> bool:
    other = board.seen_at(place, alliance)
    return other is not None and board.alliance_of(other) != alliance


def _strike(board: Board, unit: Unit, target: Hex, attack_index: int | None) -> Strike:
    if unit.has_attacked:
        raise Refused("That unit has attacked already")
    if attack_index is None or not 0 <= attack_index < len(board.kind(unit).attacks):
        raise Refused("That unit has no such attack")
    return Strike(target, attack_index)


def walk(board: Board, plan: Plan) -> Walk:
    unit = board.units.pop(plan.path[0])
    alliance = board.alliance_of(unit)
    path, revealed = _until_ambushed(board, plan.path, alliance)
    end = path[-1]
    # A hidden unit never stands beside an enemy, so an ambush never stops a unit on its friend.
    board.units[end] = unit
    for place in revealed:
        board.units[place].hidden = False

    terrain = board.map.terrain[end]
    captured = "village" in terrain and board.villages.get(end) != unit.team
    if captured:
        board.villages[end] = unit.team
    moves_left = 0 if revealed else plan.moves_left
    cost, was_hidden = unit.move_left - moves_left, unit.hidden
    strike = plan.strike if end == plan.path[-1] else None
    unit.move_left = 0 if captured or strike else moves_left
    unit.hidden = (
        "ambush" in unit.attributes
        and "forest" in terrain
        and not board.enemies_beside(end, alliance, hidden=False)
    )
    return Walk(path, cost, was_hidden, captured, revealed, strike)


def _until_ambushed(board: Board, path: list[Hex], alliance: int) -> tuple[list[Hex], list[Hex]]:
    for length, step in enumerate(path[1:], 2):
        if lurking := board.enemies_beside(step, alliance, hidden=True):
            return path[:length], lurking
    return path, []

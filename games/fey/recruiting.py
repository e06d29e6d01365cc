"""Buying a unit."""

from games.fey.board import Board, Team
from games.fey.hexes import Hex
from games.fey.units import new_unit
from realtime import Chance, Refused


def recruit(board: Board, team: Team, type_id: str, place: Hex, chance: Chance) -> list[Hex]:
    """Returns the hidden enemies that it reveals.

    If one of them stands on `place` itself, nothing is bought: a refusal would give that enemy
    away to the buyer alone, and leave its owner thinking it hidden.
    """
    _check(board, team, type_id, place)
    if place in board.units:
        revealed = [place]
    else:
        kind = board.settings.units[type_id]
        team.gold -= kind.cost
        board.units[place] = new_unit(type_id, kind, team.number, chance)
        revealed = board.enemies_beside(place, team.alliance, hidden=True)
    for enemy in revealed:
        board.units[enemy].hidden = False
    return revealed


def _check(board: Board, team: Team, type_id: str, place: Hex) -> None:
    if type_id not in board.settings.factions[team.faction].recruit_list:
        raise Refused("Your faction cannot recruit that type")
    if team.gold < board.settings.units[type_id].cost:
        raise Refused("Not enough gold")
    keep = board.commanders().get(team.number)
    if keep is None or "keep" not in board.map.terrain[keep]:
        raise Refused("Your commander is not on a keep")
    if board.map.castles.get(place) != board.map.castles[keep]:
        raise Refused("That hex is not in your commander's castle")
    if "impassable" in board.map.terrain[place] or board.seen_at(place, team.alliance):
        raise Refused("That hex is not free")

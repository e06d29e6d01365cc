"""One fight between two neighbours."""

from itertools import zip_longest

from attrs import frozen

from games.fey.board import Board
from games.fey.events import Combat, Swing
from games.fey.hexes import Hex
from games.fey.movement import Strike
from games.fey.roster import Attack
from games.fey.units import Unit, gain_levels, rounded
from games.fey.views import point, slowed_condition
from realtime import Chance

NO_COUNTER = -1

_SLOWED_TURNS = 2
_MAGICAL_COVER = 0.3
_MARKSMAN_COVER = 0.4
_DAYLIGHT = {"morning": 1, "afternoon": 1, "first watch": -1, "second watch": -1}
_LOVE_OF_DAYLIGHT = {"lawful": 0.25, "neutral": 0, "chaotic": -0.25}


@frozen
class Side:
    """One unit's part in a fight, which is fixed before the first swing."""

    target: Unit
    attack: Attack
    offense: bool
    damage: int
    hit_chance: float


@frozen
class Outcome:
    report: Combat
    #: Whether the attacker has earned a level for which its owner must pick a branch.
    owes_choice: bool
    commander_fell: bool


def fight(board: Board, place: Hex, strike: Strike, chance: Chance) -> Outcome:
    attacker, defender = board.units[place], board.units[strike.target]
    attacker.has_attacked = True
    record = []
    for side in swing_order(board, place, strike):
        record.append(_swing(side, chance))
        if side.target.hp <= 0:
            break
    for unit, opponent in ((attacker, defender), (defender, attacker)):
        if unit.hp > 0:
            unit.xp += _experience(opponent)
    report: Combat = {
        "offenseIndex": strike.attack_index,
        "defenseIndex": _counter_index(board, attacker, strike),
        "offender": point(place),
        "defender": point(strike.target),
        "xp": {"offense": attacker.xp, "defense": defender.xp},
        "record": record,
    }
    owes_choice = commander_fell = False
    for where, unit in ((place, attacker), (strike.target, defender)):
        if unit.hp > 0:
            owes_choice |= gain_levels(unit, board.settings.units, may_choose=unit is attacker)
        else:
            commander_fell = board.units.pop(where).is_commander
    return Outcome(report, owes_choice, commander_fell)


def swing_order(board: Board, place: Hex, strike: Strike) -> list[Side]:
    """Who swings when, if nobody dies."""
    attacker, defender = board.units.read[place], board.units.read[strike.target]
    attack = board.kind(attacker).attacks[strike.attack_index]
    sides = [_side(board, place, strike.target, attack, offense=True)]
    if (index := _counter_index(board, attacker, strike)) != NO_COUNTER:
        counter = board.kind(defender).attacks[index]
        sides.append(_side(board, strike.target, place, counter, offense=False))
        if "firststrike" in counter.properties and "firststrike" not in attack.properties:
            sides.reverse()
    rounds = zip_longest(*([side] * side.attack.number for side in sides))
    return [side for pair in rounds for side in pair if side is not None]


def _counter_index(board: Board, attacker: Unit, strike: Strike) -> int:
    reach = board.kind(attacker).attacks[strike.attack_index].type
    attacks = board.kind(board.units.read[strike.target]).attacks
    return max((i for i, attack in enumerate(attacks) if attack.type == reach), default=NO_COUNTER)


def _side(board: Board, place: Hex, target_place: Hex, attack: Attack, *, offense: bool) -> Side:
    unit, target = board.units.read[place], board.units.read[target_place]
    cover = board.kind(target).cover(board.map.terrain[target_place])
    if "magical" in attack.properties:
        cover = _MAGICAL_COVER
    elif offense and "marksman" in attack.properties:
        cover = min(cover, _MARKSMAN_COVER)
    # The order of these factors decides how a near half is rounded, and clients preview it.
    damage = (
        board.figures(unit).damage(attack)
        * (1 - board.kind(target).resistances[attack.damage_type])
        * _time_factor(board, unit)
        * _leadership_factor(board, place, unit)
    )
    return Side(target, attack, offense, rounded(damage), 1 - cover)


def _time_factor(board: Board, unit: Unit) -> float:
    if "fearless" in unit.attributes:
        return 1
    return 1 + _DAYLIGHT.get(board.time_of_day, 0) * _LOVE_OF_DAYLIGHT[board.kind(unit).alignment]


def _leadership_factor(board: Board, place: Hex, unit: Unit) -> float:
    leads = [
        other.level - unit.level
        for other in board.beside(place).values()
        if other.team == unit.team and "leadership" in other.attributes
    ]
    return 1 + 0.25 * max([0, *leads])


def _swing(side: Side, chance: Chance) -> Swing:
    if chance.random() >= side.hit_chance:
        return {"event": "miss", "offense": side.offense}
    target, properties = side.target, side.attack.properties
    swing: Swing = {"event": "hit", "offense": side.offense, "damage": side.damage}
    target.hp -= side.damage
    if "poison" in properties and not target.poisoned:
        target.poisoned = swing["poisoned"] = True
    if "slows" in properties and not target.slowed:
        target.slowed = _SLOWED_TURNS
        swing["slowed"] = slowed_condition(target)
    if target.hp <= 0:
        swing["kill"] = True
    return swing


def _experience(opponent: Unit) -> int:
    return (8 * opponent.level or 4) if opponent.hp <= 0 else (opponent.level or 1)

"""One unit: its traits, its figures and its levels.

Clients work out level-ups for themselves, so this arithmetic is part of the protocol.
"""

import math
from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

from attrs import Factory, define

from games.fey.roster import Attack, UnitType
from realtime import Chance

_COMMON_TRAITS = ("quick", "strong", "resilient", "intelligent")
_HP_PER_EXTRA_LEVEL = 8


@define
class Unit:
    type: str
    team: int
    level: int
    hp: int = 0
    xp: int = 0
    move_left: int = 0
    attributes: list[str] = Factory(list)
    is_commander: bool = False
    has_attacked: bool = False
    hidden: bool = False
    poisoned: bool = False
    #: Turn starts until it is slowed no more.
    slowed: int = 0


class Figures(NamedTuple):
    """A type's figures, after a unit's traits and extra levels."""

    max_hp: int
    max_xp: int
    move: int
    melee_bonus: int
    ranged_bonus: int

    def damage(self, attack: Attack) -> int:
        return attack.damage + (self.melee_bonus if attack.type == "melee" else self.ranged_bonus)


def rounded(value: float) -> int:
    """As JavaScript rounds. Python's `round` takes a half to the even side."""
    return math.floor(value + 0.5)


def figures_of(unit: Unit, kind: UnitType) -> Figures:
    return _figures(kind.max_hp, kind.max_xp, kind.move, kind.level, unit.level, *unit.attributes)


@lru_cache(maxsize=4096)
def _figures(hp: int, xp: int, move: int, type_level: int, level: int, *traits: str) -> Figures:
    melee = ranged = 0
    for trait in traits:
        match trait:
            case "quick":
                move, hp = move + 1, rounded(hp * 0.95)
            case "slow":
                move, hp = move - 1, rounded(hp * 1.05)
            case "resilient":
                hp += 4 + level
            case "intelligent":
                xp = rounded(xp * 0.8)
            case "dim":
                xp = rounded(xp * 1.2)
            case "strong":
                melee += 1
            case "weak":
                melee -= 1
            case "dextrous":
                ranged += 1
    return Figures(hp + _HP_PER_EXTRA_LEVEL * (level - type_level), xp, move, melee, ranged)


def new_unit(type_id: str, kind: UnitType, team: int, chance: Chance) -> Unit:
    barred = (*kind.omitted_attributes, *kind.fixed_attributes)
    pool = [t for t in dict.fromkeys((*_COMMON_TRAITS, *kind.attribute_pool)) if t not in barred]
    traits = chance.sample(pool, min(kind.attribute_count, len(pool)))
    unit = Unit(type_id, team, kind.level, attributes=[*kind.fixed_attributes, *traits])
    unit.hp = figures_of(unit, kind).max_hp
    return unit


def gain_levels(unit: Unit, types: Mapping[str, UnitType], *, may_choose: bool) -> bool:
    """Take each level that the unit has earned. True if it stopped to let its owner choose."""
    while unit.xp >= figures_of(unit, types[unit.type]).max_xp:
        if may_choose and len(types[unit.type].advances_to) > 1:
            return True
        advance(unit, types, 0)
    return False


def advance(unit: Unit, types: Mapping[str, UnitType], choice: int) -> None:
    kind = types[unit.type]
    unit.xp -= figures_of(unit, kind).max_xp
    if kind.advances_to:
        unit.type = kind.advances_to[choice]
        kind = types[unit.type]
        unit.level = kind.level
        unit.attributes += [a for a in kind.fixed_attributes if a not in unit.attributes]
    else:
        unit.level += 1
    unit.hp = figures_of(unit, kind).max_hp

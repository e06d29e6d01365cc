"""Characters, weapons and chests: their figures, and what they do to each other."""

from collections.abc import Sequence
from typing import get_args

from attrs import Factory, define, frozen

from games.darsia.board import Cell
from games.darsia.messages import HEALTH, NOBODY, Direction, HitType, Skill, TurnReason, Weapon
from realtime import Chance

DAMAGE = 4.6
EVASION_RATE = 0.1
CRITICAL_RATE = 0.2
CRITICAL_MULTIPLIER = 1.5
#: Nothing changes it, so the turn order is the order of joining.
TURN_INITIATIVE = 1
TURN_SPEED = 1
FULL_CHARGE = 10

SKILLS: tuple[Skill, ...] = get_args(Skill)
HAND_SIZE = 3
AUGMENTED_FACTOR = 2
SPIN_FACTOR = 1.5
DROPPED_CHEST_TURNS = 2


@frozen
class Bonus:
    """What a weapon adds to the base figures."""

    damage: float
    critical_multiplier: float
    turn_speed: int
    #: The offsets at which it hits.
    reach: tuple[Cell, ...]
    skills: tuple[Skill, ...]


_SWORD_REACH = ((1, 0), (-1, 0), (0, -1), (0, 1))
_BOW_LINES = ((2, 0), (3, 0), (-2, 0), (-3, 0), (0, -2), (0, 2), (0, -3), (0, 3))
_BOW_DIAGONALS = ((1, -1), (-1, 1), (-1, -1), (1, 1))
WEAPONS: dict[Weapon, Bonus] = {
    "sword": Bonus(3, 0.2, 3, _SWORD_REACH, ("dash",)),
    "bow": Bonus(2, 0.1, 0, _BOW_LINES + _BOW_DIAGONALS, ("dash", "dodge")),
}


@define
class Chest:
    cell: Cell
    turns_to_open: int
    dropped_by: int = NOBODY
    #: None until chance decides, at opening.
    skill: Skill | None = None


@define
class Character:
    id: int
    seat: int
    weapon: Weapon
    cell: Cell
    #: Oldest first.
    hand: list[Skill]
    #: The part of the hand that others know of: the unspent initial skills.
    shown: list[Skill]
    #: Skills that are cast and wait for their moment.
    effects: list[Skill] = Factory(list)
    front: Direction = "N"
    health: float = HEALTH
    charge: int = FULL_CHARGE
    #: Ticks for which the bar has been full.
    waited: int = 0
    #: Own turns begun since the last accepted action.
    idle_turns: int = 0

    @property
    def bonus(self) -> Bonus:
        return WEAPONS[self.weapon]

    def spend(self, skill: Skill) -> None:
        self.hand.remove(skill)
        if skill in self.shown:
            self.shown.remove(skill)

    def use_effect(self, skill: Skill) -> bool:
        """Whether the effect was active. It is not any more."""
        active = skill in self.effects
        if active:
            self.effects.remove(skill)
        return active

    def strike(self, target: Character, factor: float, chance: Chance) -> tuple[HitType, float]:
        critical = chance.random() < CRITICAL_RATE
        evaded = chance.random() < EVASION_RATE
        if target.use_effect("dodge") or evaded:
            return "miss", 0
        if critical:
            factor *= 1 + CRITICAL_MULTIPLIER + self.bonus.critical_multiplier
        damage = round((DAMAGE + self.bonus.damage) * factor, 2)
        target.health = round(target.health - damage, 2)
        return "critical" if critical else "regular", damage

    def die(self) -> Chest:
        self.health = 0
        return Chest(self.cell, DROPPED_CHEST_TURNS, self.id, next(iter(self.hand), None))


def charge_bars(characters: Sequence[Character]) -> Character:
    """Run ticks, at least one, until a bar is full. Return who has waited longest with one."""
    while True:
        for character in characters:
            character.waited += character.charge == FULL_CHARGE
            speed = TURN_SPEED + character.bonus.turn_speed
            character.charge = min(character.charge + speed, FULL_CHARGE)
        if full := [character for character in characters if character.charge == FULL_CHARGE]:
            return max(full, key=lambda character: character.waited)


@define
class Allowance:
    """What the present turn still allows."""

    reason: TurnReason = "start_match"
    can_move: bool = True
    can_attack: bool = True
    can_use_skill: bool = True
    #: A skill that waits for its confirmation.
    offer: Skill | None = None
    #: Where chests were opened. A turn's paths are those of its start, so these still block.
    cleared: list[Cell] = Factory(list)

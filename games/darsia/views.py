"""The pieces as clients see them."""

from collections.abc import Iterable

from games.darsia import board, pieces
from games.darsia.board import Cell
from games.darsia.messages import (
    HEALTH,
    NOBODY,
    CharacterInfo,
    ChestInfo,
    Point,
    Stats,
    TurnInfo,
)
from games.darsia.pieces import Allowance, Character, Chest


def point(cell: Cell) -> Point:
    return {"x": cell[0], "y": cell[1]}


def points(cells: Iterable[Cell]) -> list[Point]:
    return [{"x": x, "y": y} for x, y in cells]


ATTACK_RANGES = {weapon: points(bonus.reach) for weapon, bonus in pieces.WEAPONS.items()}
HEIGHTS = [[board.HEIGHTS[x, y] for x in range(board.SIZE)] for y in range(board.SIZE)]

_BASE_STATS: Stats = {
    "health": HEALTH,
    "damage": pieces.DAMAGE,
    "movementSteps": board.MOVEMENT_STEPS,
    "jumpHeight": board.JUMP_HEIGHT,
    "attackRange": [],
    "evasionRate": pieces.EVASION_RATE,
    "criticalRate": pieces.CRITICAL_RATE,
    "criticalMultiplier": pieces.CRITICAL_MULTIPLIER,
    "turnInitiative": pieces.TURN_INITIATIVE,
    "turnSpeed": pieces.TURN_SPEED,
    "turnCharge": pieces.FULL_CHARGE,
}


def character(who: Character, name: str, full_health: float, *, own: bool = False) -> CharacterInfo:
    """Only its `own` player sees the skills that came from chests."""
    return {
        "id": who.id,
        "name": name,
        "pawn": {
            "location": point(who.cell),
            "front": who.front,
            "currentStats": {**_BASE_STATS, "health": who.health, "turnCharge": who.charge},
            "equipedItems": [who.weapon],
            "carriedSkills": who.hand if own else who.shown,
        },
        "color": who.seat,
        "baseStats": {**_BASE_STATS, "health": full_health},
        "initialItems": [who.weapon],
        "initialSkills": list(who.bonus.skills),
    }


def chest(which: Chest) -> ChestInfo:
    return {
        "location": point(which.cell),
        "droppedBy": which.dropped_by,
        "turnsToOpen": which.turns_to_open,
    }


def turn(allowance: Allowance, number: int, who: Character | None, seconds: float) -> TurnInfo:
    live = who is not None
    return {
        "startReason": allowance.reason,
        "remainingSeconds": seconds,
        "turnNumber": number,
        "characterInTurn": who.id if who else NOBODY,
        "canMove": live and allowance.can_move,
        "canAttack": live and allowance.can_attack,
        "canUseSkill": live and allowance.can_use_skill,
        "canPass": live,
    }

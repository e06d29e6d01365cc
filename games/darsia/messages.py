"""What Darsia's clients send and receive."""

from typing import Annotated, Any, Literal, NotRequired, TypedDict

from attrs import field, frozen

from realtime import Length, Range, camel_case

type Direction = Literal["N", "E", "S", "W"]
type Weapon = Literal["sword", "bow"]
Skill = Literal["dodge", "dash", "augmentedAttack", "spinAttack"]
type HitType = Literal["regular", "miss", "critical"]
type TurnReason = Literal["start_match", "timeout", "pass"]
type MatchState = Literal["lobby", "ready", "started", "finished"]

#: On the wire, in place of a character's id.
NOBODY = 0
HEALTH = 100.6


@frozen
class Settings:
    seats: Annotated[int, Range(2, 5)] = 2
    turn_seconds: Annotated[int, Range(5, 120)] = 10
    health: Annotated[float, Range(1, 1000)] = HEALTH
    matches_per_address: Annotated[int, Range(1)] = 1000


# --- From clients ---


def _name(value: object) -> str:
    return value[:32] if isinstance(value, str) else ""


def _item(value: object) -> int:
    return 2 if value in ("2", 2) else 1


def _flag(value: object) -> bool:
    return value is not None and value is not False


@frozen
class Arrival:
    """The connection's query. Nothing in it is a reason to keep a player out."""

    name: Any = field(default="", converter=_name)
    #: 1 is a sword and 2 a bow.
    item: Any = field(default=1, converter=_item)
    #: Present if the client takes no new seat until it sends `enter_match`.
    wait: Any = field(default=False, converter=_flag)


@frozen
class Entry:
    name: Annotated[str, Length(0, 32)] = ""
    item: Annotated[int, Range(1, 2)] = 1
    code: Annotated[str, Length(0, 32)] = ""
    private: bool = False


@frozen
class Location:
    x: int
    y: int

    @property
    def cell(self) -> tuple[int, int]:
        return self.x, self.y


@camel_case
@frozen
class ToLocation:
    target_location: Location


@camel_case
@frozen
class AtCharacter:
    target_id: int


@camel_case
@frozen
class AtChest:
    chest_location: Location


@camel_case
@frozen
class WithSkill:
    skill_name: Skill


# --- To clients ---


class Empty(TypedDict):
    pass


class Point(TypedDict):
    x: int
    y: int


class Stats(TypedDict):
    health: float
    damage: float
    movementSteps: int
    jumpHeight: int
    attackRange: list[Point]
    evasionRate: float
    criticalRate: float
    criticalMultiplier: float
    turnInitiative: float
    turnSpeed: float
    turnCharge: float


class Pawn(TypedDict):
    location: Point
    front: Direction
    currentStats: Stats
    equipedItems: list[Weapon]
    carriedSkills: list[Skill]


class CharacterInfo(TypedDict):
    id: int
    name: str
    pawn: Pawn
    color: int
    baseStats: Stats
    initialItems: list[Weapon]
    initialSkills: list[Skill]


class TurnInfo(TypedDict):
    startReason: TurnReason
    remainingSeconds: float
    turnNumber: int
    characterInTurn: int
    canMove: bool
    canAttack: bool
    canUseSkill: bool
    canPass: bool


class ChestInfo(TypedDict):
    location: Point
    droppedBy: int
    turnsToOpen: int


class Goto(TypedDict):
    where: Literal["arena", "menu"]


class Join(TypedDict):
    character: CharacterInfo


class MatchInfo(TypedDict):
    turn: TurnInfo
    turnOrder: list[int]
    chests: list[ChestInfo]
    characters: list[CharacterInfo]
    clientCharacterId: int
    numberOfPlayers: int
    state: MatchState


class StartMatch(TypedDict):
    turnOrder: list[int]


class StartTurn(TypedDict):
    turn: TurnInfo
    inTurnMovementRange: list[Point]
    inTurnAttackRange: list[Point]


class Move(TypedDict):
    characterId: int
    path: list[Point]
    availableAttackRange: list[Point]


class Attack(TypedDict):
    aggressorId: int
    targetId: int
    type: HitType
    damage: float


class Kill(TypedDict):
    killerCharacterId: int
    killedCharacterId: int
    droppedChest: ChestInfo


class OpenChest(TypedDict):
    receiverId: int
    chest: ChestInfo


class PrivateOpenChest(OpenChest):
    skillName: Skill


class DashInfo(TypedDict):
    dashRange: list[Point]


class SpinInfo(TypedDict):
    spinRange: list[Point]


class Casting(TypedDict):
    targetLocation: NotRequired[Point]


class UseSkill(TypedDict):
    casterId: int
    skillName: Skill
    skill: Casting


class Leave(TypedDict):
    characterId: int


class EndMatch(TypedDict):
    winnerId: int


class ActiveSkills(TypedDict):
    characterId: int
    skillNames: list[Skill]


class ArenaInfo(TypedDict):
    """What a client cannot learn from `match_info` if it knows no map, or has missed events."""

    code: str
    #: By y, then x.
    heights: list[list[int]]
    #: The asker's own: cells while it can move, and offsets.
    movementRange: list[Point]
    attackRange: list[Point]
    activeSkills: list[ActiveSkills]
    turnSeconds: int
    #: Null unless the asker has yet to confirm.
    secondsToConfirm: float | None
    #: Null before the end.
    winnerId: int | None


EVENTS = {
    "goto": Goto,
    "join": Join,
    "match_info": MatchInfo,
    "match_ready": Empty,
    "start_match": StartMatch,
    "start_turn": StartTurn,
    "move": Move,
    "attack": Attack,
    "kill": Kill,
    "open_chest": OpenChest,
    "private_open_chest": PrivateOpenChest,
    "use_dash_info": DashInfo,
    "use_spin_attack_info": SpinInfo,
    "use_skill": UseSkill,
    "leave": Leave,
    "end_match": EndMatch,
}

"""What the server sends."""

from typing import Literal, NotRequired, Required, TypedDict

from games.fey.roster import Faction, UnitType

# --- A match ---


class Point(TypedDict):
    x: int
    y: int


class Step(TypedDict, total=False):
    x: int
    y: int
    hidden: bool


class Slowed(TypedDict):
    name: Literal["slowed"]
    countdown: int


class AttackChange(TypedDict, total=False):
    damage: int


class UnitView(TypedDict, total=False):
    type: Required[str]
    team: Required[int]
    x: Required[int]
    y: Required[int]
    hp: Required[int]
    xp: Required[int]
    attributes: Required[list[str]]
    moveLeft: int
    isCommander: bool
    hasAttacked: bool
    conditions: list[Literal["poisoned", "hidden"] | Slowed]
    maxHp: int
    maxXp: int
    move: int
    level: int
    attacks: list[AttackChange]


class Created(UnitView):
    gameId: str


class Nothing(TypedDict):
    """The answer to a refused `move` or `create`."""


class Seat(TypedDict):
    username: str
    team: int
    alliance: int


class PlayerView(Seat):
    nickname: NotRequired[str]
    bot: NotRequired[bool]
    resigned: NotRequired[bool]
    anonToken: NotRequired[str]


class OwnView(Seat):
    gold: int
    faction: str
    advancingUnit: NotRequired[str]


class Clock(TypedDict):
    turnSeconds: int
    #: None while the clock waits for somebody to play.
    secondsLeft: float | None


class InitData(TypedDict):
    map: str
    timeOfDay: str
    activeTeam: int
    player: NotRequired[OwnView]
    players: list[PlayerView]
    alliances: dict[str, int]
    units: list[UnitView]
    villages: dict[str, int]
    clock: NotRequired[Clock]


class GameData(TypedDict):
    #: The text of the map's file, and the terrain properties of each cell in it.
    map: str
    legend: dict[str, list[str]]
    units: dict[str, UnitType]
    factions: dict[str, Faction]


class Swing(TypedDict):
    event: Literal["hit", "miss"]
    offense: bool
    damage: NotRequired[int]
    kill: NotRequired[bool]
    poisoned: NotRequired[bool]
    slowed: NotRequired[Slowed]


class Experience(TypedDict):
    offense: int
    defense: int


class Combat(TypedDict):
    offenseIndex: int
    defenseIndex: int
    offender: Point
    defender: Point
    xp: Experience
    record: list[Swing]


class Moved(TypedDict, total=False):
    gameId: str
    path: list[Step]
    hide: bool
    attack: bool
    capture: bool
    revealedUnits: list[UnitView]
    moveCost: int
    unit: UnitView
    combat: Combat


class LeveledUp(Point):
    choiceNum: int


class ConditionChanges(TypedDict, total=False):
    poisoned: Literal[False]
    slowed: Slowed | Literal[False]


class UnitUpdate(TypedDict):
    moveLeft: int
    hp: NotRequired[int]
    conditionChanges: NotRequired[ConditionChanges]


class NewTurn(TypedDict):
    activeTeam: int
    timeOfDay: str
    updates: dict[str, UnitUpdate]
    clock: NotRequired[Clock]


class PlayerUpdate(TypedDict):
    gold: int


class Resigned(TypedDict):
    team: int


class Victory(TypedDict):
    victory: bool
    alliance: int


# --- The lobby ---


class SlotView(TypedDict, total=False):
    empty: bool
    username: str
    nickname: str
    bot: bool
    ready: bool
    faction: str
    alliance: int


class RoomView(TypedDict):
    id: int
    name: str
    map: str
    totalSlots: int
    filledSlots: int
    players: list[SlotView]
    owner: str
    turnSeconds: NotRequired[int]


class LobbyData(TypedDict):
    players: list[str]
    rooms: dict[str, RoomView]
    you: str | None


class RoomData(TypedDict):
    you: str | None
    room: NotRequired[RoomView]


class JoinedRoom(TypedDict):
    username: str
    players: NotRequired[list[SlotView]]
    room: NotRequired[RoomView]


class LeftRoom(TypedDict):
    username: str
    roomId: int
    players: NotRequired[list[SlotView]]


class SlotsChanged(TypedDict):
    players: list[SlotView]
    roomId: int


ChatMessage = TypedDict("ChatMessage", {"from": str, "msg": str, "nickname": NotRequired[str]})


class MatchSummary(TypedDict):
    gameId: str
    name: str
    players: list[str]
    yourTurn: bool
    finished: bool

"""What clients send. Keys that are not named here are dropped."""

from typing import Annotated

from attrs import frozen

from games.fey.hexes import Hex, hex_at
from games.fey.roster import MOST_MOVES
from games.fey.settings import DAY
from realtime import Length, Range, Secret, camel_case

type Word = Annotated[str, Length(0, 100)]
type RoomId = int | Word
type Nickname = Annotated[str, Length(1, 32)]


@frozen
class Place:
    x: int
    y: int

    @property
    def hex(self) -> Hex:
        return hex_at(self.x, self.y)


@camel_case
@frozen
class AnonAuth:
    anon_token: Secret | None = None


@camel_case
@frozen
class Move:
    path: Annotated[list[Place], Length(2, 2 * MOST_MOVES)]
    attack_index: int | None = None


@frozen
class Create(Place):
    type: Word


@camel_case
@frozen
class LevelUp:
    choice_num: int


@camel_case
@frozen
class CreateRoom:
    name: Word
    map: Word
    turn_seconds: Annotated[int, Range(5, 30 * DAY)] | None = None
    nickname: Nickname | None = None


@frozen
class InRoom:
    id: RoomId


@frozen
class JoinRoom(InRoom):
    nickname: Nickname | None = None


@frozen
class AddAnonymous(InRoom):
    bot: bool = False


@frozen
class Ready(InRoom):
    ready: bool


@frozen
class AtSlot(InRoom):
    slot: int


@frozen
class SetFaction(AtSlot):
    faction: Word


@frozen
class SetAlliance(AtSlot):
    alliance: int | Word


@frozen
class Chat(InRoom):
    msg: Annotated[str, Length(1, 1000)]
    nickname: Nickname | None = None

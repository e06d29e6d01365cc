"""What the server sends, in either dialect."""

from enum import StrEnum
from typing import Literal, NotRequired, TypedDict

from games.utl.deck import Answer, Question
from games.utl.settings import Ctx
from realtime import Refused, group


class Dialect(StrEnum):
    """The event that creates a player fixes the names under which it is answered."""

    CLASSIC = "classic"
    DOCUMENT = "document"

    @property
    def listeners(self) -> str:
        return group(self)


class Status(StrEnum):
    IDLE = "IDLE"
    PLAYING_CARD = "PLAYING_CARD"
    JUDGING_CARD = "JUDGING_CARD"
    WAITING_GAME = "WAITING_GAME"


def report(ctx: Ctx, refusal: Refused) -> None:
    ctx.send("err", refusal.reason, to=ctx.client.id)


class Named(TypedDict):
    id: int
    name: str


class Standing(TypedDict):
    username: str
    points: int
    cumulative: int
    played: int


class Profile(Named, Standing):
    currentStatus: Literal["LOBBY"]


class PlayerCreated(TypedDict):
    player: Profile
    token: NotRequired[str]


class ListedChannel(Named):
    playersCount: int
    maxPlayersCount: int


class LobbyView(TypedDict):
    channels: list[ListedChannel]
    leaderboard: list[Standing]
    event: NotRequired[Literal["playerCreated"]]


class ClassicLobby(LobbyView):
    waitingPlayers: list[Named]


class DocumentLobby(LobbyView):
    lobbyUsers: list[Named]


class ClassicLobbyUpdate(TypedDict):
    lobby: ClassicLobby


class DocumentLobbyUpdate(TypedDict):
    lobby: DocumentLobby


class ChannelCreated(TypedDict):
    channel: Named


class Entry(Named):
    score: int
    hand: list[Answer]
    answers: list[int]
    isGameMaster: bool
    connected: bool


class ShownOptions(TypedDict):
    minPlayersCount: int
    maxPlayersCount: int
    playerMaxPoint: int


class Tick(TypedDict):
    timer: int


class ChannelView(Named, Tick):
    type: Literal["UTL"]
    admin: Named
    players: list[Entry]
    currentStatus: Status
    opts: ShownOptions


class ClassicChannel(ChannelView):
    deckQuestion: Question


class DocumentChannel(ChannelView):
    deckQuestion: str


class ClassicChannelUpdate(TypedDict):
    channel: ClassicChannel | Tick


class DocumentChannelUpdate(TypedDict):
    channel: DocumentChannel


class Recipient(TypedDict):
    name: str


class ChatLine(TypedDict):
    message: str
    date: int
    player: NotRequired[str]
    isPlayer: NotRequired[bool]
    isPrivate: NotRequired[Recipient]
    isSystem: NotRequired[bool]

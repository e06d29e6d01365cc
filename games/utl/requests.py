"""What clients send. Most classic events carry the bare value; the document's wrap it."""

import unicodedata
from typing import Annotated, Any, Literal

from attrs import frozen

from realtime import CheckedAs, Length, camel_case

type GameTypeName = Literal["utlgame", "utlplus"]
#: Invitation links deliver the number as a string.
type ChannelId = int | str
#: Places in the hand. That they are integers is checked last, after status and role.
type Selection = Annotated[list[Any], CheckedAs(list[int])]
type ChatText = Annotated[str, Length(1, 500)]


def is_name(text: str, punctuation: str = "-_") -> bool:
    return 1 <= len(text) <= 40 and all(
        sign.isalpha()
        or sign.isdecimal()
        or sign in punctuation
        # Hindi and Thai write their vowels as marks on a letter, and some keyboards their accents.
        or (place > 0 and unicodedata.category(sign) in ("Mn", "Mc"))
        for place, sign in enumerate(text)
    )


def name_key(name: str) -> str:
    """The same for names that differ only in case, or in the form of their letters."""
    return unicodedata.normalize("NFKC", name).casefold()


@frozen
class PlayerName:
    name: str


@frozen
class CreatePlayer:
    player: str | PlayerName


@camel_case
@frozen
class Options:
    channel_name: str
    game_type: GameTypeName = "utlgame"
    min_players_count: int | None = None
    max_players_count: int | None = None
    max_points: int | None = None
    is_private: bool = False


@frozen
class WithOptions:
    opts: Options


@frozen
class CreateChannel:
    channel: WithOptions | Options


@camel_case
@frozen
class JoinChannel:
    channel_id: ChannelId


@frozen
class SelectAnswers:
    answers: Selection


@frozen
class SelectJudgment:
    judgment: int

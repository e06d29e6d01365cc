"""The `[games.utl]` table of the settings file."""

from pathlib import Path
from typing import Annotated, Any

from attrs import asdict, filters, frozen

from games.utl.deck import BUNDLED_DECK, Deck, read_deck
from realtime import Context, Range, check_data


@frozen(kw_only=True)
class _Limits:
    #: Players who are in no channel.
    max_waiting: Annotated[int, Range(1)] = 100
    max_channels: Annotated[int, Range(1)] = 24
    #: The shares of those two that one network address can take.
    waiting_per_address: Annotated[int, Range(1)] = 40
    channels_per_address: Annotated[int, Range(1)] = 8
    #: Names whose statistics are kept.
    max_statistics: Annotated[int, Range(10)] = 100_000
    #: A channel closes after this long without an accepted request.
    quiet_seconds: Annotated[float, Range(1)] = 30 * 60
    #: To answer, before what each blank adds.
    answer_seconds: Annotated[int, Range(1)] = 40
    #: To change one's mind, once all have answered.
    last_call_seconds: Annotated[int, Range(1)] = 5
    #: For each of the judge's picks.
    pick_seconds: Annotated[int, Range(1)] = 60


@frozen(kw_only=True)
class _Table(_Limits):
    deck: str | None = None


@frozen(kw_only=True)
class Settings(_Limits):
    #: The cards themselves, so that a channel keeps its deck whatever becomes of the file.
    deck: Deck


type Ctx = Context[Settings]


def read_settings(values: dict[str, Any], folder: Path) -> Settings:
    table = check_data(_Table, values)
    path = BUNDLED_DECK if table.deck is None else folder / table.deck
    limits = asdict(table, filter=filters.exclude("deck"))
    return Settings(deck=read_deck(path), **limits)

"""What a rule asked for. The actor carries these out, in order, once the input is on disk."""

import zlib
from collections.abc import Sequence
from typing import TYPE_CHECKING

from attrs import define

from realtime.api.clients import Client

if TYPE_CHECKING:
    from realtime.engine.instance import Instance

type Keys = str | tuple[str, ...]


@define
class Send:
    json: bytes
    attachments: Sequence[bytes]
    to: Keys
    skip: Keys
    within: str | None


@define
class Reply:
    json: bytes
    attachments: Sequence[bytes] = ()
    #: The reason, if this answers a refused request.
    refusal: str | None = None


@define
class Listen:
    client_id: str
    groups: tuple[str, ...]


@define
class Attach:
    client: Client


@define
class Detach:
    client_id: str
    disconnect: bool = False


@define
class Create:
    instance: Instance


@define
class Post:
    """An input for another game. With a client it is a hand-over."""

    game_id: str
    kind: str
    name: str
    payload: bytes
    client: Client | None = None


type Effect = Send | Reply | Listen | Attach | Detach | Create | Post


def digest(effects: Sequence[Effect]) -> int:
    """A checksum of an input's output, by audience, for a replay to compare."""
    total = 0
    for effect in effects:
        if type(effect) is Send:
            total = zlib.crc32(f"{effect.to}{effect.skip}{effect.within}".encode(), total)
        if type(effect) is Send or type(effect) is Reply:
            total = zlib.crc32(effect.json, total)
            for attachment in effect.attachments:
                total = zlib.crc32(attachment, total)
        elif type(effect) is Post and effect.name[0] != "$":
            total = zlib.crc32(effect.game_id.encode() + effect.payload, total)
        elif type(effect) is Create:
            total = zlib.crc32(effect.instance.game_id.encode(), total)
    return total

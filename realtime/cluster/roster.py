"""Which nodes there are, and which of them owns each shard."""

import secrets
import zlib
from collections.abc import Sequence
from typing import Self

import msgpack
from attrs import frozen

from realtime.api.clients import CLIENT_PREFIX

#: Part of the stored format.
SHARDS = 64
_NAME_LENGTH = 8


def shard_of(address: str) -> int:
    return zlib.crc32(address.encode()) % SHARDS


def sender_shard(mail_number: int) -> int:
    return mail_number % SHARDS


def next_mail_number(last: int, shard: int) -> int:
    return (last // SHARDS + 1) * SHARDS + shard


def new_node_name() -> str:
    """A node has a new one each time that it joins."""
    return secrets.token_hex(_NAME_LENGTH // 2)


def node_of(session_or_client_id: str) -> str:
    return session_or_client_id.removeprefix(CLIENT_PREFIX)[:_NAME_LENGTH]


@frozen
class Roster:
    #: Rises with each change.
    epoch: int = 0
    nodes: frozenset[str] = frozenset()
    #: Those that take no more shards.
    leaving: frozenset[str] = frozenset()
    #: By shard. A shard's fence is the epoch in which its owner got it.
    owners: Sequence[str] = ("",) * SHARDS
    fences: Sequence[int] = (0,) * SHARDS
    #: By shard: the number of the last message that it had stored when this epoch began.
    mailed: Sequence[int] = (0,) * SHARDS

    @classmethod
    def from_notice(cls, notice: bytes) -> Self:
        epoch, nodes, owners, fences, mailed = msgpack.unpackb(notice[1:], raw=True)
        return cls(
            epoch,
            frozenset(name.decode() for name, _ in nodes),
            frozenset(name.decode() for name, leaving in nodes if leaving),
            [owner.decode() for owner in owners],
            fences,
            mailed,
        )

    def shards_of(self, node: str) -> list[int]:
        return [shard for shard, owner in enumerate(self.owners) if owner == node]

    def was_mailed_before(self, number: int) -> bool:
        return number <= self.mailed[sender_shard(number)]

    def moved_since(self, earlier: Roster) -> set[int]:
        return {shard for shard in range(SHARDS) if self.fences[shard] != earlier.fences[shard]}

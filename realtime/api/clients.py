"""Who sent a request, and who receives an event."""

import hashlib
from collections.abc import Iterable
from typing import Final

from attrs import frozen

#: A client's id, a player's id, a `group(...)` or `EVERYONE`; or several of them.
type Audience = str | Iterable[str]

EVERYONE: Final = "*"
CLIENT_PREFIX: Final = "c:"
PLAYER_PREFIX: Final = "p:"
GROUP_PREFIX: Final = "g:"

#: The id of the one game of each service that receives new connections.
LOBBY: Final = "lobby"


@frozen
class Client:
    """One connection. Keep its ids in state as needed, and show them to nobody."""

    #: New for each connection.
    id: str
    #: The same for all connections that bring the same token. A guest's is never seen again.
    player: str
    #: Whether the player can come back on another connection.
    has_token: bool = False
    #: Whether the server made that token, which `Context.issued_token` then gives.
    token_is_issued: bool = False
    #: What the operator's token hook or `Game.account_for_cookie` answered.
    account: str | None = None
    #: A keyed hash of its network address, for limits per address. None on the server's machine.
    address: str | None = None


def group(name: str) -> str:
    """An audience that clients enter through `Context.listen`."""
    return GROUP_PREFIX + name


def fingerprint(secret: str) -> str:
    """The form in which a secret may be stored: what a `Secret` field holds for this text."""
    return hashlib.sha256(secret.encode()).hexdigest()[:32]

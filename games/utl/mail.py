"""What the lobby and the channels say to each other.

A channel alone decides who sits in it, and reports each change. The lobby alone decides who has a
name, and takes back a seat that turns out to be one too many.
"""

from attrs import frozen

from games.utl.events import Dialect, Named
from games.utl.requests import name_key


@frozen
class Guest:
    """A player on one connection. After a reconnect, only `client` and `dialect` differ."""

    id: int
    name: str
    #: Stands for the secret that the player must bring to return.
    player: str
    client: str
    dialect: Dialect

    @property
    def key(self) -> str:
        return name_key(self.name)

    @property
    def named(self) -> Named:
        return {"id": self.id, "name": self.name}


# --- To a channel ---


@frozen
class Sit:
    guest: Guest


@frozen
class Vacate:
    """Free this connection's seat, unless its player has since returned to it on another."""

    client: str


@frozen
class Chatted:
    """Keeps a channel open. It leaves out the words, so that they never reach the disk."""


# --- To the lobby ---


@frozen
class Seated:
    channel: str
    guest: Guest
    seats: int


@frozen
class Unseated:
    channel: str
    guest: Guest
    seats: int


@frozen
class Tally:
    """What to add to the statistics of these names."""

    names: list[str]
    points: int = 0
    cumulative: int = 0
    played: int = 0

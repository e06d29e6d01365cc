"""What a lobby and its matches say to each other."""

from typing import Literal

from attrs import Factory, frozen

type Phase = Literal["waiting", "playing", "finished"]


@frozen
class Wish:
    """What a client wants of the lobby.

    `find` takes a seat in any public match, `host` in a new private one, and `join` in the match
    `code`. `watch` takes none, and `return` only one that the player already has.
    """

    kind: Literal["find", "host", "join", "watch", "return"]
    code: str = ""
    name: str = ""
    #: For `BaseMatch.on_sit`.
    options: dict[str, str] = Factory(dict)


@frozen
class MatchTicket:
    """How the lobby means to grant a wish. A match that cannot do so sends the wish back."""

    role: Literal["sit", "return", "watch"]
    wish: Wish


@frozen
class MatchReport:
    """What the lobby cannot work out from the tickets that it gave."""

    code: str
    phase: Phase
    has_room: bool
    #: A player who has no seat here, whatever the lobby thinks.
    gone: str | None


@frozen
class RollCall:
    """A full match sends this to itself, to hear first of any connection that died on its way."""

    arrivals: int


@frozen
class ListMatches:
    pass

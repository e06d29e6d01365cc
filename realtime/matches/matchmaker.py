"""The lobby that opens matches and finds each client its seat, without any events."""

from bisect import bisect_left, insort
from typing import Annotated, Any, TypedDict, cast

from attrs import Factory, define, field

from realtime.api.clients import LOBBY
from realtime.api.context import Context
from realtime.api.errors import GameError, Refused
from realtime.api.game import Game
from realtime.api.hints import signature
from realtime.api.messages import CheckedAs
from realtime.api.rules import receive
from realtime.api.shares import Shares
from realtime.api.table import Table
from realtime.api.web import Site, route
from realtime.matches.letters import ListMatches, MatchReport, MatchTicket, Phase, Wish
from realtime.matches.match import Admission, BaseMatch
from realtime.net import Request, Response

CODE_LENGTH = 8
_LISTED = 50

#: What a rule that calls `place` returns: nothing, since the match answers. The schema says how.
type Placed = Annotated[None, CheckedAs(Admission)]

#: The age and code of matches, oldest first.
_Queue = list[tuple[int, str]]


@define
class Listing:
    #: Lower for an older match.
    age: int
    capacity: int
    private: bool
    #: The name of each player who has a seat or is on the way to one.
    players: dict[str, str] = Factory(dict)
    phase: Phase = "waiting"
    #: As the match last reported it.
    has_room: bool = True
    #: The `Client.address` from which it was opened.
    address: str | None = None

    @property
    def is_open(self) -> bool:
        return self.has_room and len(self.players) < self.capacity


class ListedMatch(TypedDict):
    code: str
    seats: int
    #: Empty for a player who gave no name.
    players: list[str]


class MatchList(TypedDict):
    #: Oldest first.
    open: list[ListedMatch]
    #: Newest first.
    playing: list[ListedMatch]


async def _serve_list(request: Request, site: Site) -> Response:
    return Response.json(await site.ask(ListMatches()), headers=[("Cache-Control", "no-store")])


@define(kw_only=True)
class BaseMatchmaker(Game):
    """The first class in `creates` is the match. A rule calls `place` to send a client to one.

    A seat counts as taken once its ticket is written, so any number of clients can be on their
    way at once. Matches report only what turns out differently.
    """

    matches: Table[Listing] = Factory(Table)
    opened: int = 0
    _code_of: dict[str, str] = field(init=False, factory=dict)
    _open: _Queue = field(init=False, factory=list)
    _playing: _Queue = field(init=False, factory=list)
    _shares: Shares = field(init=False, factory=Shares)

    @classmethod
    def __attrs_init_subclass__(cls) -> None:
        if cls.creates:
            try:
                signature(cls.creates[0]).bind(capacity=2, private=False)
            except TypeError as error:
                match = cls.creates[0].__name__
                raise GameError(f"each field of {match} needs a default: {error}") from None
        if hasattr(cls, "name"):
            own = [other for other in cls.routes if other.handler is not _serve_list]
            cls.routes = (*own, route("GET", f"/{cls.name}/matches")(_serve_list))

    def __attrs_post_init__(self) -> None:
        for code, listing in sorted(self.matches.read.items(), key=lambda row: row[1].age):
            self._index(code, listing)

    # --- Placing clients ---

    @receive
    def place(self, ctx: Context[Any], wish: Wish) -> None:
        """Hand the client over to a match, which answers its request."""
        own = self._code_of.get(ctx.client.player)
        busy = own is not None and self.matches.read[own].phase != "finished"
        if wish.kind == "return" or (busy and (wish.kind == "find" or wish.code == own)):
            ctx.unchanged()
            if own is not None:
                ctx.hand_over(own, MatchTicket("return", wish))
        elif busy:
            raise Refused("Already in a match")
        elif wish.kind == "find" and self._open:
            self._reserve(ctx, self._open[0][1], wish)
        elif wish.kind in ("find", "host"):
            self._reserve(ctx, self._open_match(ctx, private=wish.kind == "host"), wish)
        elif wish.code not in self.matches:
            raise Refused("Unknown match")
        elif wish.kind == "watch":
            ctx.unchanged()
            ctx.hand_over(wish.code, MatchTicket("watch", wish))
        elif self.matches.read[wish.code].is_open:
            self._reserve(ctx, wish.code, wish)
        else:
            raise Refused("The match has no free seat")

    def _open_match(self, ctx: Context[Any], *, private: bool) -> str:
        match = cast(type[BaseMatch], self.creates[0])
        capacity, address = match.seats_for(ctx.settings), ctx.client.address
        # A seat outlasts its connection, so the limit on connections does not bound matches.
        self._shares.require_below(address, match.most_per_address(ctx.settings), "matches")
        while (code := ctx.chance.code(CODE_LENGTH)) in self.matches:
            pass
        ctx.create(match(capacity=capacity, private=private), code)
        self.opened += 1
        self._enter(code, Listing(self.opened, capacity, private, address=address))
        return code

    def _reserve(self, ctx: Context[Any], code: str, wish: Wish) -> None:
        player = ctx.client.player
        if (finished := self._code_of.pop(player, None)) is not None:
            del self.matches[finished].players[player]
        listing = self._withdraw(code)
        listing.players[player] = wish.name
        self._enter(code, listing)
        ctx.hand_over(code, MatchTicket("sit", wish))

    # --- What matches report ---

    @receive
    def _take_report(self, ctx: Context[Any], report: MatchReport) -> None:
        if report.code in self.matches:
            listing = self._withdraw(report.code)
            listing.phase, listing.has_room = report.phase, report.has_room
            if report.gone is not None:
                listing.players.pop(report.gone, None)
            self._enter(report.code, listing)

    def on_game_end(self, ctx: Context[Any], game_id: str) -> None:
        if game_id in self.matches:
            self._withdraw(game_id)

    def on_missing(self, ctx: Context[Any], game_id: str, ticket: Any) -> None:
        if not isinstance(ticket, MatchTicket):
            raise Refused("Unknown game")
        self.on_game_end(ctx, game_id)
        # As an input of its own, because the wish may now be refused, which can change nothing.
        ctx.hand_over(LOBBY, ticket.wish)

    # --- The list ---

    @receive
    def _answer_route(self, ctx: Context[Any], _: ListMatches) -> MatchList:
        ctx.unchanged()
        return self.match_list()

    def match_list(self) -> MatchList:
        return {
            "open": [self._listed(code) for _, code in self._open[:_LISTED]],
            "playing": [self._listed(code) for _, code in reversed(self._playing[-_LISTED:])],
        }

    def _listed(self, code: str) -> ListedMatch:
        listing = self.matches.read[code]
        return {"code": code, "seats": listing.capacity, "players": [*listing.players.values()]}

    # --- Indexes. A listing is withdrawn, changed and entered again, which keeps them true. ---

    def _queue_for(self, listing: Listing) -> _Queue | None:
        if listing.private:
            return None
        if listing.phase == "playing":
            return self._playing
        return self._open if listing.is_open else None

    def _enter(self, code: str, listing: Listing) -> None:
        self.matches[code] = listing
        self._index(code, listing)

    def _index(self, code: str, listing: Listing) -> None:
        self._code_of.update(dict.fromkeys(listing.players, code))
        self._shares.take(listing.address)
        if (queue := self._queue_for(listing)) is not None:
            insort(queue, (listing.age, code))

    def _withdraw(self, code: str) -> Listing:
        listing = self.matches.pop(code)
        self._shares.give_back(listing.address)
        for player in listing.players:
            del self._code_of[player]
        if (queue := self._queue_for(listing)) is not None:
            del queue[bisect_left(queue, (listing.age, code))]
        return listing

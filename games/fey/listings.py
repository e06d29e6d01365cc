"""The little that the lobby knows of each match, so that listing one need not wake it."""

from sys import intern

from attrs import Factory, define, field, frozen

from games.fey.accounts import Accounts
from games.fey.events import MatchSummary
from games.fey.names import require_name
from games.fey.settings import Ctx
from realtime import Refused, Shares, Table, on, receive


@define(weakref_slot=False)
class Listing:
    name: str
    players: tuple[str, ...]
    #: None once the match is decided.
    waiting_for: str | None
    #: The `Client.address` from which it was launched.
    address: str | None = None

    def __attrs_post_init__(self) -> None:
        # There is one of these for every stored match, and their texts repeat.
        self.name = intern(self.name)
        self.players = tuple(map(intern, self.players))
        self.address = self.address and intern(self.address)
        self.wait_for(self.waiting_for)

    def wait_for(self, name: str | None) -> None:
        self.waiting_for = name and intern(name)


@frozen
class Progress:
    game_id: str
    waiting_for: str | None


@frozen
class MatchesOf:
    name: str


@define
class Listings(Accounts):
    matches: Table[Listing] = Factory(Table)
    _matches_of: dict[str, list[str]] = field(init=False, factory=dict)
    _shares: Shares = field(init=False, factory=Shares)

    def __attrs_post_init__(self) -> None:
        for game_id in self.matches.read:
            self._index(game_id)

    def _index(self, game_id: str) -> None:
        listing = self.matches.read[game_id]
        self._shares.take(listing.address)
        for name in listing.players:
            self._matches_of.setdefault(name, []).append(game_id)

    def add_listing(self, game_id: str, listing: Listing) -> None:
        self.matches[game_id] = listing
        self._index(game_id)

    def require_space_for_match(self, ctx: Ctx, players: list[str]) -> None:
        if len(self.matches) >= ctx.settings.max_matches:
            raise Refused("This server takes no more games")
        # Finished ones count too, since they stay in the store.
        self._shares.require_below(ctx.client.address, ctx.settings.matches_per_address, "games")
        for name in players:
            listings = (self.matches.read[game_id] for game_id in self._matches_of.get(name, ()))
            unfinished = sum(listing.waiting_for is not None for listing in listings)
            if unfinished >= ctx.settings.matches_per_player:
                raise Refused(f"{name} has too many unfinished games")

    @receive
    def note_progress(self, ctx: Ctx, progress: Progress) -> None:
        self.matches[progress.game_id].wait_for(progress.waiting_for)

    def on_game_end(self, ctx: Ctx, game_id: str) -> None:
        listing = self.matches.pop(game_id)
        self._shares.give_back(listing.address)
        for name in listing.players:
            self._matches_of[name].remove(game_id)
            if not self._matches_of[name]:
                del self._matches_of[name]

    @on("list games")
    def list_games(self, ctx: Ctx) -> None:
        """Get `game list`: the sender's matches, first those that wait for its turn."""
        ctx.send("game list", self.matches_of(ctx, MatchesOf(require_name(ctx))), to=ctx.client.id)

    @receive
    def matches_of(self, ctx: Ctx, player: MatchesOf) -> list[MatchSummary]:
        ctx.unchanged()
        summaries = [
            self._summary(id_, player.name) for id_ in self._matches_of.get(player.name, ())
        ]
        return sorted(summaries, key=lambda s: (not s["yourTurn"], s["finished"], s["gameId"]))

    def _summary(self, game_id: str, name: str) -> MatchSummary:
        listing = self.matches.read[game_id]
        return {
            "gameId": game_id,
            "name": listing.name,
            "players": list(listing.players),
            "yourTurn": listing.waiting_for == name,
            "finished": listing.waiting_for is None,
        }

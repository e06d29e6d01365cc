"""The lobby's books: who has which name, who waits, and who sits where."""

from attrs import Factory, define, frozen

from games.utl.events import Dialect, ListedChannel, LobbyView
from games.utl.mail import Guest, Seated, Tally, Unseated, Vacate
from games.utl.settings import Ctx
from games.utl.statistics import Statistics
from games.utl.terms import Terms
from realtime import Table, group, receive

WAITING = group("waiting")


@frozen
class Place:
    channel: str
    #: The connection that last sat there.
    client: str


@define
class User:
    """It keeps its name for as long as it is connected or has a seat."""

    guest: Guest
    place: Place | None = None
    address: str | None = None

    @property
    def channel(self) -> str | None:
        """Where its latest connection sits. A seat that is merely held for it does not count."""
        place = self.place
        return place.channel if place and place.client == self.guest.client else None


@define
class Listing:
    terms: Terms
    seats: int
    #: Its creator's.
    address: str | None = None


@define
class Directory(Statistics):
    #: By `name_key`.
    users: Table[User] = Factory(Table)
    #: The `name_key` of each connection that has created a player.
    online: Table[str] = Factory(Table)
    #: Those of them that are in no channel, in the order of arrival.
    waiting: dict[str, Guest] = Factory(dict)
    channels: dict[str, Listing] = Factory(dict)

    def has_room_to_wait(self, ctx: Ctx) -> bool:
        addresses = [self.users.read[self.online.read[client]].address for client in self.waiting]
        return _fits(ctx, addresses, ctx.settings.max_waiting, ctx.settings.waiting_per_address)

    def has_room_for_a_channel(self, ctx: Ctx) -> bool:
        addresses = [listing.address for listing in self.channels.values()]
        return _fits(ctx, addresses, ctx.settings.max_channels, ctx.settings.channels_per_address)

    def sign_in(self, ctx: Ctx, guest: Guest) -> None:
        user = self.users.setdefault(guest.key, User(guest))
        user.guest, user.address = guest, ctx.client.address
        self.online[guest.client] = guest.key
        self.waiting[guest.client] = guest
        ctx.listen(guest.client, [WAITING])

    def sign_out(self, client_id: str) -> None:
        self.waiting.pop(client_id, None)
        if key := self.online.pop(client_id, None):
            self.release_name(self.users.read[key])

    def release_name(self, user: User) -> None:
        if user.place is None and user.guest.client not in self.online:
            del self.users[user.guest.key]

    def move(self, ctx: Ctx, user: User, place: Place) -> None:
        if user.place and user.place.channel != place.channel:
            ctx.tell(user.place.channel, Vacate(user.place.client))
        user.place = place
        if self.waiting.pop(place.client, None):
            ctx.listen(place.client, [group(place.channel)])

    def lose_place(self, key: str) -> None:
        user = self.users[key]
        user.place = None
        self.release_name(user)

    def forget_channel(self, channel: str) -> None:
        del self.channels[channel]
        for key, user in list(self.users.read.items()):
            if user.place and user.place.channel == channel:
                self.lose_place(key)

    # --- What channels report ---

    @receive
    def seated(self, ctx: Ctx, report: Seated) -> None:
        guest, place = report.guest, Place(report.channel, report.guest.client)
        # While the report was on its way, the connection may have been lost or replaced. If so,
        # the seat is held, unless the name has passed to someone else or sits elsewhere by now.
        user = self.users.setdefault(guest.key, User(guest))
        if user.place == place:
            return
        elsewhere = user.place is not None and user.place.channel != place.channel
        if user.guest.id != guest.id or (elsewhere and user.guest != guest):
            ctx.tell(place.channel, Vacate(place.client))
        else:
            self.move(ctx, user, place)
        self.recount(ctx, report.channel, report.seats)

    @receive
    def unseated(self, ctx: Ctx, report: Unseated) -> None:
        user = self.users.read.get(report.guest.key)
        if user and user.place == Place(report.channel, report.guest.client):
            self.lose_place(report.guest.key)
        self.recount(ctx, report.channel, report.seats)

    def recount(self, ctx: Ctx, channel: str, seats: int) -> None:
        if not seats:
            self.channels.pop(channel, None)
        elif listing := self.channels.get(channel):
            listing.seats = seats
        self.publish(ctx)

    @receive
    def tallied(self, ctx: Ctx, tally: Tally) -> None:
        before = self.leaderboard()
        self.add_up(ctx, tally)
        if self.leaderboard() != before:
            self.publish(ctx)

    # --- The view ---

    def publish(self, ctx: Ctx, *, arrival: bool = False, also: Guest | None = None) -> None:
        """Send the lobby to all who wait, encoded once for each dialect."""
        readers = [*self.waiting.values(), *([also] if also else [])]
        if not readers:
            return
        view: LobbyView = {"channels": self.listed(), "leaderboard": self.leaderboard()}
        if arrival:
            view["event"] = "playerCreated"
        waiting = [guest.named for guest in self.waiting.values()]
        for dialect, event, key in _LOBBY_UPDATES:
            if audience := [guest.client for guest in readers if guest.dialect is dialect]:
                ctx.send(event, {"lobby": {key: waiting, **view}}, to=audience)

    def listed(self) -> list[ListedChannel]:
        return [
            {
                "id": int(channel),
                "name": listing.terms.name,
                "playersCount": listing.seats,
                "maxPlayersCount": listing.terms.max_players,
            }
            for channel, listing in self.channels.items()
            if not listing.terms.private
        ]


def _fits(ctx: Ctx, taken_by: list[str | None], most: int, share: int) -> bool:
    """The server's own machine has no address, and may take it all."""
    address = ctx.client.address
    return len(taken_by) < most and (address is None or taken_by.count(address) < share)


_LOBBY_UPDATES = (
    (Dialect.CLASSIC, "updateLobby", "waitingPlayers"),
    (Dialect.DOCUMENT, "lobby/update", "lobbyUsers"),
)

"""A game for the tests: three players count, and each has a secret of its own."""

from attrs import Factory, define

from realtime import Context, Match, on


@define
class Race(Match):
    name = "race"
    seat_count = 3
    turn_seconds = 20
    max_spectators = 2

    secrets: dict[int, str] = Factory(dict)

    def on_start(self, ctx: Context) -> None:
        self.secrets = {seat: f"secret-{seat}" for seat in self.seats}

    @on("step")
    def step(self, ctx: Context) -> None:
        self.require_turn(ctx)
        self.next_turn(ctx)

    @on("win")
    def win(self, ctx: Context) -> None:
        self.finish(ctx, self.require_playing(ctx))

    @on("begin")
    def begin(self, ctx: Context) -> None:
        if self.phase == "waiting":
            self.start(ctx)

    def view(self, seat: int | None) -> str | None:
        return self.secrets.get(seat)


def token(name):
    return f"the-token-of-player-{name}"


async def seated(server, names="abc"):
    clients = [await server.connect(token(name)) for name in names]
    for name, client in zip(names, clients, strict=True):
        await client.emit("match:find", {"name": name})
    return clients


def state(client):
    return client.latest("match:state")


def names(client):
    return [player["name"] for player in state(client)["players"]]


def assert_lobby_agrees(server):
    """At rest, the lobby lists exactly the matches that exist, with exactly their players."""
    listings = server.game().matches.read
    assert sorted(listings) == sorted(server.game_ids)
    for code, listing in listings.items():
        match = server.game(code)
        assert match.seats
        assert listing.phase == match.phase
        if match.phase != "finished":
            assert set(listing.players) == {seat.player for seat in match.seats.values()}
        assert listing.is_open == (match.phase == "waiting" and len(match.seats) < match.capacity)

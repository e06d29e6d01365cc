"""Hands out game ids, and sends each client to its game."""

from typing import Any

from attrs import Factory, define, field, frozen

from games.robots.bot import Phone
from games.robots.messages import Host, JoinGame, Settings
from games.robots.room import Room
from realtime import Context, Game, Refused, Shares, Table, on

INVALID_ID = "Invalid game id"
ID_SYMBOLS = "ABCDEFGHIJKLMNPQRSTUVWXYZ123456789"


@frozen
class Hosting:
    client: str
    player: str
    #: The `Client.address` from which the game was started.
    address: str | None = None


@define
class Lobby(Game):
    name = "robots"
    creates = (Room,)
    settings_class = Settings
    bot = Phone
    # A name is free only once its connection is known to be dead, so find out quickly.
    heartbeat = (5, 5)
    emits = {"boop": dict[str, Any]}

    hosts: Table[Hosting] = Factory(Table)
    #: The game that each player last hosted.
    hosted: Table[str] = Factory(Table)
    beeps: dict[str, int] = Factory(dict)
    _shares: Shares = field(init=False)

    def __attrs_post_init__(self) -> None:
        self._shares = Shares(hosting.address for hosting in self.hosts.read.values())

    @on("newgame")
    def new_game(self, ctx: Context[Settings]) -> None:
        """Start a game as its host. Answers `{gameID}`."""
        client = ctx.client
        game_id = self.hosted.read.get(client.player)
        # The same player on another connection is a host that has come back.
        if game_id is None or self.hosts.read[game_id].client == client.id:
            self.require_space(ctx)
            game_id = ctx.create(Room(), self.free_id(ctx))
            address = client.address
            self._shares.take(address)
        else:
            address = self.hosts.read[game_id].address
        self.hosts[game_id] = Hosting(client.id, client.player, address)
        self.hosted[client.player] = game_id
        ctx.hand_over(game_id, Host())

    def require_space(self, ctx: Context[Settings]) -> None:
        self._shares.require_below(ctx.client.address, ctx.settings.games_per_address, "games")

    def free_id(self, ctx: Context[Settings]) -> str:
        while (game_id := ctx.chance.code(5, ID_SYMBOLS)) in self.hosts:
            pass
        return game_id

    def require_game(self, ctx: Context[Settings], request: Any) -> None:
        game_id = request.get("gameID") if isinstance(request, dict) else None
        hosting = self.hosts.read.get(game_id.upper()) if isinstance(game_id, str) else None
        if hosting is None or hosting.client == ctx.client.id:
            raise Refused(INVALID_ID)

    @on("joingame", guard=require_game, invalid="Invalid username")
    def join_game(self, ctx: Context[Settings], join: JoinGame) -> None:
        """Join a game. Answers `{gameState}`, and everyone gets `playerConnect`."""
        ctx.unchanged()
        ctx.hand_over(join.game_id.upper(), join)

    def on_missing(self, ctx: Context[Settings], game_id: str, ticket: object) -> None:
        if not isinstance(ticket, Host):
            raise Refused(INVALID_ID)
        self.require_space(ctx)
        self.hosted.pop(ctx.client.player, None)
        self.new_game(ctx)

    def on_game_end(self, ctx: Context[Settings], game_id: str) -> None:
        hosting = self.hosts.pop(game_id)
        self._shares.give_back(hosting.address)
        if self.hosted.read.get(hosting.player) == game_id:
            del self.hosted[hosting.player]

    @on("beep")
    def beep(self, ctx: Context[Settings]) -> dict[str, Any]:
        """Test the connection: the sender gets `boop`, and the number of its beeps."""
        count = self.beeps[ctx.client.id] = self.beeps.get(ctx.client.id, 0) + 1
        ctx.send("boop", {}, to=ctx.client.id)
        return {"message": "boop", "numberOfBeeps": count}

    def on_leave(self, ctx: Context[Settings]) -> None:
        self.beeps.pop(ctx.client.id, None)

"""One game: a host, its players, and the messages between them."""

from typing import Any

from attrs import Factory, define

from games.robots import parts
from games.robots.messages import (
    HOST_PREFIX,
    ChangeBehaviour,
    CurrentBoosts,
    CurrentParts,
    GameState,
    GameStats,
    Host,
    JoinGame,
    Member,
    Relayed,
    Settings,
)
from realtime import Client, Context, Game, Refused, check, on, receive

INVALID = "Invalid message"
HOST_ACTIONS = {"currentParts", "currentBoosts", "gameStats"}
ACTION_FIELDS = {
    "changeBehaviour": ChangeBehaviour,
    "currentParts": CurrentParts,
    "currentBoosts": CurrentBoosts,
    "gameStats": GameStats,
}


@define
class Room(Game):
    emits = {
        "playerConnect": Member,
        "playerDisconnect": Member,
        "gameStateChanged": GameState,
        "game-message": Relayed,
    }

    #: The client that hosts.
    host: str = ""
    state: str = "initial"
    #: Each client's username, the host's included.
    names: dict[str, str] = Factory(dict)
    #: Who has submitted a robot since the state was last set.
    submitted: dict[str, bool] = Factory(dict)

    @receive
    def take_host(self, ctx: Context[Settings], _: Host) -> None:
        if self.host:
            ctx.remove(self.host)
            del self.names[self.host]
        self.host = ctx.client.id
        if self.host in self.names:  # it had joined as a player, with the host's token
            ctx.send("playerDisconnect", {"username": self.names[self.host]}, skip=self.host)
        self.names[self.host] = HOST_PREFIX + ctx.game_id
        ctx.reply({"gameID": ctx.game_id})
        ctx.send("gameStateChanged", GameState(self.state), to=self.host)

    @receive
    def join(self, ctx: Context[Settings], join: JoinGame) -> None:
        client = ctx.client.id
        if self.names.get(client) == join.username:
            ctx.unchanged()
            ctx.reply(GameState(self.state))
            return
        if join.username in self.names.values():
            raise Refused("Username taken")
        if client in self.names:
            ctx.send("playerDisconnect", {"username": self.names[client]}, skip=client)
        elif len(self.names) > ctx.settings.max_players:
            raise Refused("Game is full")
        self.names[client] = join.username
        ctx.reply(GameState(self.state))
        ctx.send("playerConnect", {"username": join.username})

    def keeps_seat(self, client: Client) -> bool:
        return client.id == self.host and client.has_token

    def on_leave(self, ctx: Context[Settings]) -> None:
        ctx.send("playerDisconnect", {"username": self.names.pop(ctx.client.id)})
        if ctx.client.id == self.host:
            ctx.end()

    def require_host(self, ctx: Context[Settings], _: object = None) -> None:
        if ctx.client.id != self.host:
            raise Refused("Host only")

    @on("updateGameState", guard=require_host, invalid="Invalid game state")
    def update_state(self, ctx: Context[Settings], update: GameState) -> None:
        """For the host: set the state. Everyone gets `gameStateChanged`."""
        self.state = update.game_state
        self.submitted.clear()
        ctx.send("gameStateChanged", update)

    @on("game-message", invalid=INVALID, max_bytes=64 * 1024)
    def relay(self, ctx: Context[Settings], message: dict[str, Any]) -> None:
        """Send an object with an `action` to everyone."""
        action = message.get("action")
        if type(action) is not str or not action:
            raise Refused(INVALID, "action must be a string")
        if action in HOST_ACTIONS:
            self.require_host(ctx)
        if action in ACTION_FIELDS:
            check(ACTION_FIELDS[action], message, INVALID)
        username = message["username"] = self.names[ctx.client.id]
        if action == "submitrobot":
            message["parts"] = parts.built_robot(message.get("parts"))
            if username in self.submitted:
                raise Refused("Robot already submitted")
            self.submitted[username] = True
        else:
            if action == "currentParts":
                message["parts"] = parts.damaged_robot(message.get("parts"))
            ctx.unchanged()
        ctx.send("game-message", message)

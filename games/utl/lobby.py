"""What a connection can ask of the lobby: a name, a channel, a word with the others."""

from pathlib import Path
from typing import Any

from attrs import define

from games.utl import chat, events
from games.utl.bot import Player
from games.utl.channel import Channel
from games.utl.directory import WAITING, Directory, Listing, Place, User
from games.utl.events import Dialect, PlayerCreated
from games.utl.mail import Chatted, Guest, Sit
from games.utl.requests import (
    ChannelId,
    ChatText,
    CreateChannel,
    CreatePlayer,
    JoinChannel,
    Options,
    WithOptions,
    is_name,
    name_key,
)
from games.utl.settings import Ctx, Settings, read_settings
from games.utl.terms import INVALID_OPTIONS, settle_terms
from realtime import Refused, check, group, on

NO_PLAYER = "Create a player first"
UNKNOWN_CHANNEL = "Unknown channel"


@define
class Lobby(Directory):
    name = "utl"
    creates = (Channel,)
    settings_class = Settings
    bot = Player
    socket_paths = ("/api/socket.io",)
    cookie = "utl_token"
    issues_tokens = True
    unknown_event = "Invalid request"
    emits = {
        "playerCreated": events.PlayerCreated,
        "init/playerCreated": events.PlayerCreated,
        "updateLobby": events.ClassicLobbyUpdate,
        "lobby/update": events.DocumentLobbyUpdate,
        "channel/created": events.ChannelCreated,
        "chat/message": events.ChatLine,
        "err": str,
    }

    last_player_id: int = 0

    @classmethod
    def load_settings(cls, values: dict[str, Any], folder: Path) -> Settings:
        return read_settings(values, folder)

    def on_refusal(self, ctx: Ctx, refusal: Refused) -> None:
        if refusal.reason == Channel.outside and ctx.client.id not in self.online:
            refusal.reason = NO_PLAYER
        events.report(ctx, refusal)

    def asker(self, ctx: Ctx) -> User:
        if ctx.client.id not in self.online:
            raise Refused(NO_PLAYER)
        return self.users.read[self.online.read[ctx.client.id]]

    # --- Players ---

    @on("createPlayer")
    def create_player(self, ctx: Ctx, name: str) -> None:
        """Take a name, or return to it, and be answered in the classic dialect."""
        self.admit(ctx, name, Dialect.CLASSIC, "playerCreated")

    @on("init/createPlayer")
    def create_player_wrapped(self, ctx: Ctx, request: CreatePlayer) -> None:
        """Take a name, or return to it, and be answered in the document dialect."""
        name = request.player if isinstance(request.player, str) else request.player.name
        self.admit(ctx, name, Dialect.DOCUMENT, "init/playerCreated")

    def admit(self, ctx: Ctx, name: str, dialect: Dialect, confirmation: str) -> None:
        client = ctx.client
        if client.id in self.online:
            raise Refused("Player already created")
        if not is_name(name):
            raise Refused("Invalid name")
        if user := self.users.read.get(name_key(name)):
            if user.guest.player != client.player:
                raise Refused("Name already in use")
            player_id, name = user.guest.id, user.guest.name
            ctx.disconnect(user.guest.client)
            self.sign_out(user.guest.client)
        elif not self.has_room_to_wait(ctx):
            raise Refused("Lobby is full")
        else:
            player_id = self.last_player_id = self.last_player_id + 1
        self.sign_in(ctx, Guest(player_id, name, client.player, client.id, dialect))
        created: PlayerCreated = {
            "player": {
                "id": player_id,
                "name": name,
                "currentStatus": "LOBBY",
                **self.standing(name),
            }
        }
        if token := ctx.issued_token():
            created["token"] = token
        ctx.send(confirmation, created, to=client.id)
        self.publish(ctx, arrival=True)
        chat.announce(ctx, f"{name} enters the lobby", to=WAITING, skip=client.id)

    def on_leave(self, ctx: Ctx) -> None:
        if ctx.client.id in self.online:
            self.sign_out(ctx.client.id)
            self.publish(ctx)

    # --- Channels ---

    def may_create(self, ctx: Ctx, request: Any) -> None:
        """All that is checked before the options themselves."""
        key = "opts" if ctx.event == "createChannel" else "channel"
        check(dict[str, Any], check(dict[str, Any], request).get(key))
        if self.asker(ctx).channel:
            raise Refused("Already in a channel")
        if not self.has_room_for_a_channel(ctx):
            raise Refused("Server is full")

    @on("createChannel", guard=may_create, invalid=INVALID_OPTIONS)
    def create_channel(self, ctx: Ctx, request: WithOptions) -> None:
        """Open a channel, and take its first seat as the admin."""
        self.open_channel(ctx, request.opts)

    @on("channel/create", guard=may_create, invalid=INVALID_OPTIONS)
    def create_channel_wrapped(self, ctx: Ctx, request: CreateChannel) -> None:
        """The same as `createChannel`. `channel` is `{opts}` or the options themselves."""
        wishes = request.channel
        self.open_channel(ctx, wishes.opts if isinstance(wishes, WithOptions) else wishes)

    def open_channel(self, ctx: Ctx, options: Options) -> None:
        terms, guest = settle_terms(options), self.asker(ctx).guest
        # Its id is all that keeps a private channel private.
        channel = ctx.create(Channel(terms), str(ctx.chance.integer(10**14, 10**15 - 1)))
        self.channels[channel] = Listing(terms, seats=1, address=ctx.client.address)
        self.move(ctx, self.users[guest.key], Place(channel, guest.client))
        self.publish(ctx, also=guest)
        if guest.dialect is Dialect.DOCUMENT:
            created = {"channel": {"id": int(channel), "name": terms.name}}
            ctx.send("channel/created", created, to=guest.client)
        ctx.hand_over(channel, Sit(guest))

    @on("gotoChannel")
    def join_channel(self, ctx: Ctx, channel_id: ChannelId) -> None:
        """Take a seat in a channel, or return to a held one."""
        user, channel = self.asker(ctx), str(channel_id)
        if user.channel not in (None, channel):
            raise Refused("Already in a channel")
        if channel not in self.channels:
            raise Refused(UNKNOWN_CHANNEL)
        ctx.unchanged()
        ctx.hand_over(channel, Sit(user.guest))

    @on("channel/join")
    def join_channel_wrapped(self, ctx: Ctx, request: JoinChannel) -> None:
        """The same as `gotoChannel`."""
        self.join_channel(ctx, request.channel_id)

    def on_missing(self, ctx: Ctx, game_id: str, ticket: object) -> dict[str, str]:
        # A channel that is still listed was set aside, and will report nothing more.
        if game_id in self.channels:
            self.forget_channel(game_id)
            self.publish(ctx)
        events.report(ctx, Refused(UNKNOWN_CHANNEL))
        return {"error": UNKNOWN_CHANNEL}

    # --- Chat ---

    @on("chat/message")
    def talk(self, ctx: Ctx, text: ChatText) -> None:
        """Say something to your channel, or else the lobby. `/mp NAME TEXT` whispers."""
        user = self.asker(ctx)
        ctx.unchanged()
        if whisper := chat.WHISPER.fullmatch(text):
            chat.whisper(ctx, user.guest, whisper["text"], self.find(whisper["name"] or ""))
        else:
            chat.say(ctx, user.guest, text, to=group(user.channel) if user.channel else WAITING)
        if user.channel:
            ctx.hand_over(user.channel, Chatted())

    def find(self, name: str) -> Guest | None:
        user = self.users.read.get(name_key(name))
        return user.guest if user and user.guest.client in self.online else None

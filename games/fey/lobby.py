"""Where players meet: who is in the lobby and its rooms, and what each of them hears."""

from pathlib import Path
from typing import Any

from attrs import Factory, define

from games.fey import assets, events, logins
from games.fey.match import Match
from games.fey.names import LOGIN_PREFIX, name_of, require_name
from games.fey.requests import (
    Chat,
    RoomId,
)
from games.fey.rooms import Room, audience_of
from games.fey.seating import HALL, ROOM_CHECK_SECONDS, Seating
from games.fey.settings import Ctx, Settings, load_settings
from realtime import Refused, Site, Table, on, timer

NO_GAME = "No such game"
_ORDERS = ("move", "create", "levelup", "endTurn", "resign")


@define
class Visit:
    name: str | None = None
    in_hall: bool = False
    rooms: list[str] = Factory(list)
    #: While it watches a room, it hears nothing else.
    watched: str | None = None


@define
class Lobby(Seating):
    name = "fey"
    creates = (Match,)
    settings_class = Settings
    routes = (*logins.ROUTES, *assets.ROUTES)
    cookie = logins.COOKIE
    bot = "bot.py:Player"
    emits = {
        "no game": None,
        "map list": list[str],
        "game list": list[events.MatchSummary],
        "lobby data": events.LobbyData,
        "joined lobby": str,
        "left lobby": str,
        "created room": events.RoomView,
        "room data": events.RoomData,
        "joined room": events.JoinedRoom,
        "left room": events.LeftRoom,
        "player update": events.SlotsChanged,
        "kicked": int,
        "launched room": str,
        "room destroyed": int,
        "chatmsg": events.ChatMessage,
    }

    #: By client id, for those that have sent `join lobby`, `enter room` or `watch room`.
    visits: Table[Visit] = Factory(Table)
    #: How many connections of each name have sent `join lobby`.
    present: Table[int] = Factory(Table)

    @classmethod
    def load_settings(cls, values: dict[str, Any], folder: Path) -> Settings:
        return load_settings(values, folder)

    @staticmethod
    async def account_for_cookie(cookie: str, site: Site) -> str | None:
        name = await logins.name_for_cookie(cookie, site)
        return name and LOGIN_PREFIX + name

    def on_settings(self, ctx: Ctx, previous: Settings) -> None:
        for key in self.rooms:
            room = self.rooms.read[key]
            same_map = ctx.settings.maps.get(room.map) == previous.maps.get(room.map)
            if not (same_map and previous.factions.keys() <= ctx.settings.factions.keys()):
                self._close(ctx, room)

    @on("anon auth", "join game", "alldata", "gamedata", *_ORDERS)
    def find_no_game(self, ctx: Ctx) -> None:
        """Answered with `no game` if it names no match that exists."""
        raise Refused(NO_GAME)

    def on_refusal(self, ctx: Ctx, refusal: Refused) -> None:
        if refusal.reason == NO_GAME:
            ctx.send("no game", to=ctx.client.id)
            if ctx.event == "anon auth":
                ctx.send("anon auth done", to=ctx.client.id)

    @on("list maps")
    def list_maps(self, ctx: Ctx) -> None:
        """Get `map list`: the file names of the maps."""
        ctx.unchanged()
        ctx.send("map list", list(ctx.settings.maps), to=ctx.client.id)

    @on("join lobby")
    def join_lobby(self, ctx: Ctx) -> None:
        """Get `lobby data`, and from then on the lobby's news and chat."""
        name = name_of(ctx)
        visit = self.visits.setdefault(ctx.client.id, Visit(name))
        if name is not None and not visit.in_hall:
            if name not in self.present:
                ctx.send("joined lobby", name, to=HALL)
            self.present[name] = self.present.get(name, 0) + 1
        visit.in_hall, visit.watched = True, None
        self._listen(ctx, visit)
        rooms = {key: self.rooms.read[key].view() for key in sorted(self.rooms.read, key=int)}
        data = events.LobbyData(players=list(self.present), rooms=rooms, you=name)
        ctx.send("lobby data", data, to=ctx.client.id)

    @on("enter room")
    def enter_room(self, ctx: Ctx, room_id: RoomId) -> None:
        """Get `room data` and the room's news. Closing this connection gives up the seat."""
        if room := self._show_room(ctx, room_id):
            visit = self.visits.setdefault(ctx.client.id, Visit(name_of(ctx)))
            visit.rooms = [k for k in visit.rooms if k in self.rooms and k != room.key] + [room.key]
            visit.watched = None
            room.pages[ctx.client.id] = ctx.client.player
            self._listen(ctx, visit)

    @on("watch room")
    def watch_room(self, ctx: Ctx, room_id: RoomId) -> None:
        """Get `room data`, and only this room's news. The seat outlasts this connection."""
        if room := self._show_room(ctx, room_id):
            visit = self.visits.setdefault(ctx.client.id, Visit(name_of(ctx)))
            visit.watched = room.key
            self._listen(ctx, visit)

    def _show_room(self, ctx: Ctx, room_id: RoomId) -> Room | None:
        data = events.RoomData(you=name_of(ctx))
        if (room := self.rooms.get(str(room_id))) is None:
            ctx.unchanged()
        else:
            data["room"] = room.view()
        ctx.send("room data", data, to=ctx.client.id)
        return room

    def _listen(self, ctx: Ctx, visit: Visit) -> None:
        usual = [HALL] * visit.in_hall + list(map(audience_of, visit.rooms))
        ctx.listen(ctx.client.id, [audience_of(visit.watched)] if visit.watched else usual)

    def on_leave(self, ctx: Ctx) -> None:
        visit = self.visits.pop(ctx.client.id, Visit())
        if visit.in_hall and (name := visit.name):
            self.present[name] -= 1
            if not self.present[name]:
                del self.present[name]
                ctx.send("left lobby", name, to=HALL)
        for key in visit.rooms:
            if room := self.rooms.get(key):
                self._leave_page(ctx, room)

    def _leave_page(self, ctx: Ctx, room: Room) -> None:
        player = room.pages.pop(ctx.client.id)
        if player in room.pages.values():
            return
        if slot := room.slot_of(player):
            self._unseat(ctx, room, slot)
        if player == room.owner:
            for owned in self._rooms_of(player):
                if player not in owned.pages.values():
                    self._close(ctx, owned)

    @timer("room")
    def check_on_owner(self, ctx: Ctx, key: str) -> None:
        room = self.rooms.read[key]
        if room.owner_name in self.present or room.owner in room.pages.values():
            ctx.start_timer("room", ROOM_CHECK_SECONDS, key)
        else:
            self._close(ctx, room)

    @on("chat")
    def chat(self, ctx: Ctx, chat: Chat) -> None:
        """Say something in the lobby, if `id` is "lobby", or in a room where one has a seat."""
        name, client = require_name(ctx), ctx.client
        if chat.id == "lobby":
            if not self.visits.read.get(client.id, Visit()).in_hall:
                raise Refused("Join the lobby first")
            audience = HALL
        else:
            room = self._room(chat.id)
            if client.player != room.owner:
                room.require_seat(client.player)
            audience = room.audience
        ctx.unchanged()
        message: events.ChatMessage = {"from": name, "msg": chat.msg}
        if chat.nickname is not None:
            message["nickname"] = chat.nickname
        ctx.send("chatmsg", message, to=[audience, client.id])

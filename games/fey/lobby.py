"""Where players meet, fill rooms and launch matches."""

from pathlib import Path
from typing import Any

from attrs import Factory, define

from games.fey import assets, events, logins
from games.fey.listings import Listing, Listings
from games.fey.match import Match
from games.fey.names import LOGIN_PREFIX, anonymous_name, name_of, require_name
from games.fey.requests import (
    AddAnonymous,
    AtSlot,
    Chat,
    CreateRoom,
    InRoom,
    JoinRoom,
    Ready,
    RoomId,
    SetAlliance,
    SetFaction,
)
from games.fey.rooms import Room, Slot, audience_of
from games.fey.settings import RANDOM_FACTION, Ctx, Settings, load_settings
from realtime import Refused, Shares, Site, Table, group, on, timer

NO_GAME = "No such game"
#: How often a room checks that its owner, who may never have entered it, is still about.
ROOM_CHECK_SECONDS = 600

_HALL = group("lobby")
_ORDERS = ("move", "create", "levelup", "endTurn", "resign")


@define
class Visit:
    name: str | None = None
    in_hall: bool = False
    rooms: list[str] = Factory(list)
    #: While it watches a room, it hears nothing else.
    watched: str | None = None


@define
class Lobby(Listings):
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

    rooms: Table[Room] = Factory(Table)
    last_room_id: int = 0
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

    # --- Coming and going ---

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
                ctx.send("joined lobby", name, to=_HALL)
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
        usual = [_HALL] * visit.in_hall + list(map(audience_of, visit.rooms))
        ctx.listen(ctx.client.id, [audience_of(visit.watched)] if visit.watched else usual)

    def on_leave(self, ctx: Ctx) -> None:
        visit = self.visits.pop(ctx.client.id, Visit())
        if visit.in_hall and (name := visit.name):
            self.present[name] -= 1
            if not self.present[name]:
                del self.present[name]
                ctx.send("left lobby", name, to=_HALL)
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
            audience = _HALL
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

    # --- Rooms ---

    def _room(self, room_id: RoomId) -> Room:
        if (room := self.rooms.get(str(room_id))) is None:
            raise Refused("No such room")
        return room

    def _rooms_of(self, owner: str) -> list[Room]:
        owned = (room for room in self.rooms.read.values() if room.owner == owner)
        return sorted(owned, key=lambda room: room.id)

    def _require_space_for_room(self, ctx: Ctx) -> None:
        client, settings = ctx.client, ctx.settings
        if len(self.rooms) >= settings.max_rooms:
            raise Refused("The lobby has no space for another room")
        if len(self._rooms_of(client.player)) >= settings.rooms_per_player:
            raise Refused("You have too many rooms open")
        shares = Shares(room.address for room in self.rooms.read.values())
        shares.require_below(client.address, settings.rooms_per_address, "rooms")

    @on("create room")
    def create_room(self, ctx: Ctx, order: CreateRoom) -> None:
        """Open a room and take its first slot. `turnSeconds` gives its match a turn clock."""
        name, player, settings = require_name(ctx), ctx.client.player, ctx.settings
        if order.map not in settings.maps:
            raise Refused("No such map")
        self._require_space_for_room(ctx)
        self.last_room_id += 1
        slots: list[Slot | None] = [None] * len(settings.maps[order.map].starts)
        room = Room(
            self.last_room_id, order.name, order.map, player, name, slots, order.turn_seconds
        )
        room.address = ctx.client.address
        self.rooms[room.key] = room
        ctx.start_timer("room", ROOM_CHECK_SECONDS, room.key)
        ctx.send("created room", room.view(), to=[_HALL, ctx.client.id])
        self._seat(ctx, room, Slot(name, player, nickname=order.nickname))

    @on("join room")
    def join_room(self, ctx: Ctx, request: JoinRoom) -> None:
        """Take a room's first empty slot."""
        name, room = require_name(ctx), self._room(request.id)
        if room.slot_of(ctx.client.player):
            raise Refused("You have a seat there already")
        room.require_vacancy()
        self._seat(ctx, room, Slot(name, ctx.client.player, nickname=request.nickname))

    @on("leave room")
    def leave_room(self, ctx: Ctx, request: InRoom) -> None:
        """Give up a seat. If the sender is the room's owner, the room closes."""
        room = self._room(request.id)
        if ctx.client.player == room.owner:
            self._close(ctx, room)
        else:
            self._unseat(ctx, room, room.require_seat(ctx.client.player))

    @on("add anon to room")
    def add_anonymous(self, ctx: Ctx, request: AddAnonymous) -> None:
        """Owner only: fill a slot with a seat that will be played by link, or by a bot."""
        room = self._room(request.id)
        room.require_owner(ctx.client.player)
        room.require_vacancy()
        taken = [slot.username for slot in room.seated.values()]
        while (name := anonymous_name(ctx)) in taken:
            pass
        self._seat(ctx, room, Slot(name, None, ready=True, bot=request.bot))

    @on("kick")
    def kick(self, ctx: Ctx, request: AtSlot) -> None:
        """Owner only: empty a slot."""
        room = self._room(request.id)
        room.require_owner(ctx.client.player)
        slot = room.occupant(request.slot)
        if slot.player is not None:
            ctx.send("kicked", room.id, to=slot.player)
        self._unseat(ctx, room, slot)

    def _seat(self, ctx: Ctx, room: Room, slot: Slot) -> None:
        room.slots[room.slots.index(None)] = slot
        who = {"username": slot.username}
        ctx.send("joined room", who | {"players": room.slot_views()}, to=room.audience)
        ctx.send("joined room", who | {"room": room.view()}, to=_HALL)

    def _unseat(self, ctx: Ctx, room: Room, slot: Slot) -> None:
        room.slots[room.slots.index(slot)] = None
        left = events.LeftRoom(username=slot.username, roomId=room.id)
        ctx.send("left room", left | {"players": room.slot_views()}, to=room.audience)
        ctx.send("left room", left, to=_HALL)

    @on("ready")
    def set_ready(self, ctx: Ctx, request: Ready) -> None:
        """Say whether the sender is ready to play."""
        room = self._room(request.id)
        room.require_seat(ctx.client.player).ready = request.ready
        self._show_slots(ctx, room)

    @on("set faction")
    def set_faction(self, ctx: Ctx, request: SetFaction) -> None:
        """For a slot's occupant or the owner: pick "Elves", "Orcs" or "Random"."""
        room, faction = self._room(request.id), request.faction.lower()
        slot = room.slot_to_set(request.slot, ctx.client.player)
        if faction != RANDOM_FACTION and faction not in ctx.settings.factions:
            raise Refused("No such faction")
        slot.faction = faction
        self._show_slots(ctx, room)

    @on("set alliance")
    def set_alliance(self, ctx: Ctx, request: SetAlliance) -> None:
        """For a slot's occupant or the owner: pick an alliance, from 1 to the number of slots."""
        room = self._room(request.id)
        slot = room.slot_to_set(request.slot, ctx.client.player)
        if str(request.alliance) not in [str(index + 1) for index in range(len(room.slots))]:
            raise Refused("No such alliance")
        slot.alliance = int(request.alliance)
        self._show_slots(ctx, room)

    def _show_slots(self, ctx: Ctx, room: Room) -> None:
        slots = events.SlotsChanged(players=room.slot_views(), roomId=room.id)
        ctx.send("player update", slots, to=room.audience)

    @on("launch room")
    def launch(self, ctx: Ctx, room_id: RoomId) -> None:
        """Start the match of a room in which the sender has a seat and everyone is ready."""
        room = self._room(room_id)
        room.require_seat(ctx.client.player)
        room.require_launchable()
        seated = room.seated.values()
        self.require_space_for_match(ctx, [slot.username for slot in seated if slot.player])
        # Few enough digits for a JavaScript number, since clients send ids in either form.
        while (game_id := str(ctx.chance.integer(10**14, 10**15 - 1))) in self.matches:
            pass
        ctx.create(Match(room.map, room.teams(ctx), room.turn_seconds), game_id)
        names = tuple(slot.username for slot in seated)
        self.add_listing(game_id, Listing(room.name, names, names[0], ctx.client.address))
        ctx.send("launched room", game_id, to=[room.audience, ctx.client.id])
        self._remove(ctx, room)

    def _close(self, ctx: Ctx, room: Room) -> None:
        self._remove(ctx, room)
        ctx.send("kicked", room.id, to=room.audience)

    def _remove(self, ctx: Ctx, room: Room) -> None:
        del self.rooms[room.key]
        ctx.cancel_timer("room", room.key)
        ctx.send("room destroyed", room.id, to=_HALL)

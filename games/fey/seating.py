"""The lobby's rooms: opening one, filling its slots and launching its match."""

from attrs import Factory, define

from games.fey import events
from games.fey.listings import Listing, Listings
from games.fey.match import Match
from games.fey.names import anonymous_name, require_name
from games.fey.requests import (
    AddAnonymous,
    AtSlot,
    CreateRoom,
    InRoom,
    JoinRoom,
    Ready,
    RoomId,
    SetAlliance,
    SetFaction,
)
from games.fey.rooms import Room, Slot
from games.fey.settings import RANDOM_FACTION, Ctx
from realtime import Refused, Shares, Table, group, on

#: How often a room checks that its owner, who may never have entered it, is still about.
ROOM_CHECK_SECONDS = 600

HALL = group("lobby")


@define
class Seating(Listings):
    rooms: Table[Room] = Factory(Table)
    last_room_id: int = 0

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
        ctx.send("created room", room.view(), to=[HALL, ctx.client.id])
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
        ctx.send("joined room", who | {"room": room.view()}, to=HALL)

    def _unseat(self, ctx: Ctx, room: Room, slot: Slot) -> None:
        room.slots[room.slots.index(slot)] = None
        left = events.LeftRoom(username=slot.username, roomId=room.id)
        ctx.send("left room", left | {"players": room.slot_views()}, to=room.audience)
        ctx.send("left room", left, to=HALL)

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
        ctx.send("room destroyed", room.id, to=HALL)

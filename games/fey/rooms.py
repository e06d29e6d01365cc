"""A room, where players gather and pick sides before a match."""

from attrs import Factory, define

from games.fey.board import Team
from games.fey.events import RoomView, SlotView
from games.fey.match import HOST_TEAM
from games.fey.settings import RANDOM_FACTION, Ctx
from realtime import Refused, group


@define
class Slot:
    username: str
    #: None for a seat that is played by link.
    player: str | None
    ready: bool = False
    faction: str | None = None
    alliance: int | None = None
    nickname: str | None = None
    bot: bool = False

    def view(self) -> SlotView:
        view: SlotView = {"username": self.username, "ready": self.ready}
        if self.nickname is not None:
            view["nickname"] = self.nickname
        if self.bot:
            view["bot"] = True
        if self.faction is not None:
            view["faction"] = self.faction.capitalize()
        if self.alliance is not None:
            view["alliance"] = self.alliance
        return view


@define
class Room:
    id: int
    name: str
    map: str
    owner: str
    owner_name: str
    slots: list[Slot | None]
    turn_seconds: int | None
    #: The player of each client that has entered.
    pages: dict[str, str] = Factory(dict)
    #: The `Client.address` from which it was created.
    address: str | None = None

    @property
    def key(self) -> str:
        return str(self.id)

    @property
    def audience(self) -> str:
        return audience_of(self.key)

    @property
    def seated(self) -> dict[int, Slot]:
        """By team number."""
        return {number: slot for number, slot in enumerate(self.slots, 1) if slot is not None}

    def slot_of(self, player: str) -> Slot | None:
        return next((slot for slot in self.seated.values() if slot.player == player), None)

    def require_seat(self, player: str) -> Slot:
        if (slot := self.slot_of(player)) is None:
            raise Refused("You have no seat in that room")
        return slot

    def require_owner(self, player: str) -> None:
        if player != self.owner:
            raise Refused("Only the room's owner can do that")

    def require_vacancy(self) -> None:
        if None not in self.slots:
            raise Refused("The room is full")

    def occupant(self, index: int) -> Slot:
        if (slot := self.seated.get(index + 1)) is None:
            raise Refused("Nobody is in that slot")
        return slot

    def slot_to_set(self, index: int, player: str) -> Slot:
        slot = self.occupant(index)
        if slot.player != player:
            self.require_owner(player)
        return slot

    def require_launchable(self) -> None:
        seated = self.seated
        if len({slot.alliance or number for number, slot in seated.items()}) < 2:
            raise Refused("A game needs at least two alliances")
        if not all(slot.ready for slot in seated.values()):
            raise Refused("Not everyone is ready")
        by_link = [number for number, slot in seated.items() if slot.player is None]
        if by_link and (HOST_TEAM in by_link or HOST_TEAM not in seated):
            raise Refused("The first slot needs a player, to hand out the anonymous seats")

    def teams(self, ctx: Ctx) -> dict[int, Team]:
        teams = {}
        for number, slot in self.seated.items():
            faction = slot.faction
            if faction is None or faction == RANDOM_FACTION:
                faction = ctx.chance.choice(list(ctx.settings.factions))
            alliance, gold = slot.alliance or number, ctx.settings.starting_gold
            team = teams[number] = Team(number, slot.username, slot.player, alliance, faction, gold)
            team.nickname, team.bots = slot.nickname, 0 if slot.bot else None
        return teams

    def slot_views(self) -> list[SlotView]:
        return [slot.view() if slot else {"empty": True} for slot in self.slots]

    def view(self) -> RoomView:
        view: RoomView = {
            "id": self.id,
            "name": self.name,
            "map": self.map,
            "totalSlots": len(self.slots),
            "filledSlots": len(self.seated),
            "players": self.slot_views(),
            "owner": self.owner_name,
        }
        if self.turn_seconds is not None:
            view["turnSeconds"] = self.turn_seconds
        return view


def audience_of(room_key: str) -> str:
    return group(f"room {room_key}")

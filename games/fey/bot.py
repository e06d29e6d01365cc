"""The bot: it finds its seat by its invitation, and then looks at the board before each order."""

from typing import Any

from games.fey import events, views
from games.fey.board import Board
from games.fey.checks import Checks, Gathering
from games.fey.settings import Settings
from games.fey.sight import board_from, rules_from
from games.fey.tactics import General, March
from realtime import Bot, hears

_LINK_POLL_SECONDS = 5


class Player(Bot):
    """Invited with `{game, token}` it takes that seat, and with `{room}` it joins that room.

    Without an invitation it opens a room as `gathering` says, and launches it when it is full.
    """

    soak = Checks
    think_seconds = (0.4, 0.9)
    patience = 1800

    def __init__(self, gathering: Gathering | None = None, *, role: str = "host") -> None:
        self._gathering = gathering or Gathering()
        self._role = role
        self.needs_invitation = role != "host"
        self._room: Any = None
        self._game: Any = None
        self._rules: Settings | None = None
        self._general: General | None = None
        self._team: int | None = None
        self._time_of_turn = ""
        self._polls = 0
        self._is_looking = False

    def on_connect(self) -> None:
        self._is_looking = False
        if self._general:
            self._general.reconsider()
        if self._role == "link" or ("token" in self.invitation and "room" not in self.invitation):
            self._follow_link()
        elif self._game:
            self._look()
        else:
            self._room = self.invitation.get("room", self._room)
            self.send("list games")

    # --- Finding its seat ---

    def _follow_link(self) -> None:
        self._polls += 1
        if "token" in self.invitation:
            self._game = self.invitation.get("game", "")
            auth = {"gameId": self._game, "anonToken": self.invitation["token"]}
            self.send("anon auth", auth, then=lambda _: self._look())
        elif self._polls * _LINK_POLL_SECONDS < self.patience:
            self.after(_LINK_POLL_SECONDS, self._follow_link)
        else:
            self.leave()

    @hears("game list")
    def _on_game_list(self, matches: list[events.MatchSummary]) -> None:
        if matches:
            self._on_launch(matches[0]["gameId"])
        elif self.invitation:
            self._look()
        else:
            self.send("join lobby")

    @hears("lobby data")
    def _on_lobby(self, lobby: events.LobbyData) -> None:
        own = [room["id"] for room in lobby["rooms"].values() if room["owner"] == lobby["you"]]
        if self._game:
            return
        self._room = self._room if self._room in own else next(iter(own), None)
        if self._room:
            self.invite({"room": self._room})
            self._look()
        elif not self.has_plan("open"):
            self.think(lambda: self.send("list maps"), "open")

    @hears("map list")
    def _open_room(self, maps: list[str]) -> None:
        plan = self._gathering
        order = {"name": f"{self.name}'s game", "nickname": self.name, "turnSeconds": plan.clock}
        if not (self._game or self._room):
            order["map"] = plan.map if plan.map in maps else maps[0]
            self.send("create room", order, then=self._on_opened)

    def _on_opened(self, answer: dict[str, str]) -> None:
        self._leave_if_refused(answer)
        self.send("join lobby")

    @hears("joined room", "left room", "player update", "kicked")
    def _on_room_news(self, news: Any) -> None:
        if self._room and not self._game and not self.has_plan():
            self.think(self._look)

    @hears("room data")
    def _on_room(self, data: events.RoomData) -> None:
        if self._game:
            return
        if "room" not in data:
            # It has closed, unless it was launched a moment ago.
            self.send("list games", then=self._leave_unless_playing)
            return
        slots, here = data["room"]["players"], {"id": self._room}
        index = next((i for i, s in enumerate(slots) if s.get("username") == data["you"]), None)
        if index is None:
            # A party's host makes way for its guests, but a stranger's room may stay full.
            give_up = None if self.needs_invitation else self._leave_if_refused
            self.send("join room", here | {"nickname": self.name}, then=give_up)
        elif not slots[index]["ready"]:
            self.send("set faction", here | {"slot": index, "faction": "Random"})
            self.send("chat", here | {"msg": "May your dice be kind.", "nickname": self.name})
            self.send("ready", here | {"ready": True})
        elif not self.invitation:
            self._host(slots, here)

    def _leave_unless_playing(self, answer: object) -> None:
        if not self._game:
            self.leave()

    def _host(self, slots: list[events.SlotView], here: dict[str, Any]) -> None:
        plan = self._gathering
        links = [i for i, slot in enumerate(slots) if slot.get("username", "").startswith("anon")]
        if len(links) > plan.has_link:
            self.send("kick", here | {"slot": links[-1]})
        elif len(links) < plan.has_link:
            self.send("add anon to room", here | {"bot": plan.link_is_for_bot})
        elif all(slot.get("ready") for slot in slots):
            for index, alliance in enumerate(plan.alliances):
                self.send("set alliance", here | {"slot": index, "alliance": alliance})
            self.send("launch room", self._room)

    @hears("launched room")
    def _on_launch(self, game_id: str) -> None:
        if not self._game:
            self._game = game_id
            self.send("join game", game_id)
            self.think(self._look)

    # --- Playing ---

    def _look(self) -> None:
        if self._game is None:
            way_in = self._gathering.way_in if self.invitation else "watch room"
            self.send(way_in, self._room, then=self._leave_if_refused)
            return
        if self._rules is None:
            self.send("gamedata", {"gameId": self._game})
        self._is_looking = True
        self.send("alldata", {"gameId": self._game}, then=self._leave_if_refused)

    def _order(self, event: str, **fields: Any) -> None:
        self.send(event, {"gameId": self._game, **fields}, then=lambda _: self.think(self._look))

    @hears("gamedata")
    def _on_rules(self, data: dict[str, Any]) -> None:
        self._rules = rules_from(data)

    @hears("newTurn")
    def _on_turn(self, turn: events.NewTurn) -> None:
        if turn["activeTeam"] == self._team:
            self.think(self._look)

    @hears("victory")
    def _on_victory(self, victory: events.Victory) -> None:
        self.leave()

    def _leave_if_refused(self, answer: dict[str, str]) -> None:
        if "error" in answer:
            self.leave()

    @hears("initdata")
    def _on_view(self, view: events.InitData) -> None:
        if not (self._is_looking and self._rules):
            return
        self._is_looking = False
        own = view.get("player")
        if own is None:
            self.leave()
            return
        self._team = own["team"]
        for seat in view["players"]:
            if "anonToken" in seat:
                self.invite({"room": self._room, "game": self._game, "token": seat["anonToken"]})
            if seat["team"] == self._team and seat.get("resigned"):
                self.leave()
                return
        if view["activeTeam"] == self._team:
            self._play(board_from(self._rules, view), own)

    def _play(self, board: Board, own: events.OwnView) -> None:
        general = self._general = self._general or General(board.map, self.chance)
        if board.time_of_day != self._time_of_turn:
            self._time_of_turn = board.time_of_day
            general.begin_turn()
        if place := own.get("advancingUnit"):
            choices = board.kind(board.units[place]).advances_to
            self._order("levelup", choiceNum=self.chance.integer(0, len(choices) - 1))
        elif general.turns > self._gathering.last_turn:
            self._order("resign")
        elif (order := general.next_order(board, board.teams[own["team"]])) is None:
            self._order("endTurn")
        elif isinstance(order, March):
            path = [views.point(step) for step in order.path]
            self._order("move", path=path, attackIndex=order.attack_index)
        else:
            self._order("create", type=order.type, **views.point(order.place))

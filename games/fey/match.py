"""One match: who may act, the order of turns, and who is told what."""

from typing import Any

from attrs import Factory, define

from games.fey import combat, events, movement, recruiting, turns, views
from games.fey.board import TIMES_OF_DAY, Board, Team
from games.fey.hexes import Hex
from games.fey.listings import Progress
from games.fey.requests import AnonAuth, Create, LevelUp, Move, Place
from games.fey.settings import DAY, Ctx
from games.fey.units import Unit, advance, gain_levels
from realtime import LOBBY, Game, Refused, Table, check, fingerprint, group, on, timer

#: The team that hands out the links to anonymous seats.
HOST_TEAM = 1
#: After so many rounds in which every turn ran out, the clock waits for somebody to play.
IDLE_ROUNDS = 3


def _seat_of(team: Team) -> str:
    return group(f"team {team.number}")


def _allies_of(team: Team) -> str:
    return group(f"alliance {team.alliance}")


def anon_token(ctx: Ctx, team: Team) -> str:
    """A bot's changes with each use, since the server stores what a bot was invited with."""
    return ctx.derive_secret(f"seat {team.number}" + f" of bot {team.bots}" * bool(team.bots))


@define
class Viewer:
    team: int | None = None
    #: The original client always sends `anon auth`, and freezes on an empty `moved`.
    needs_path: bool = False


@define
class Match(Game):
    exclusive = False
    emits = {
        "anon auth done": None,
        "initdata": events.InitData,
        "gamedata": events.GameData,
        "moved": events.Moved,
        "created": events.Created | events.Nothing,
        "leveledup": events.LeveledUp,
        "newTurn": events.NewTurn,
        "playerUpdate": events.PlayerUpdate,
        "resigned": events.Resigned,
        "victory": events.Victory,
    }

    map: str
    teams: dict[int, Team]
    turn_seconds: int | None = None
    units: Table[Unit] = Factory(Table)
    villages: dict[Hex, int] = Factory(dict)
    round: int = 0
    active: int = 0
    #: The unit for which the active team must pick an advancement.
    advancing: Hex | None = None
    missed_turns: int = 0
    winner: int | None = None
    #: By client id.
    viewers: Table[Viewer] = Factory(Table)

    @staticmethod
    def game_for(event: str, arguments: list[Any]) -> str | None:
        named = arguments[0] if arguments else None
        if isinstance(named, dict):
            named = named.get("gameId")
        if named is None:
            return None
        return str(named) if isinstance(named, str | int) else ""

    def board(self, ctx: Ctx) -> Board:
        settings, time = ctx.settings, TIMES_OF_DAY[self.round % len(TIMES_OF_DAY)]
        return Board(settings, settings.maps[self.map], self.teams, self.units, self.villages, time)

    def on_create(self, ctx: Ctx) -> None:
        self.board(ctx).place_commanders(ctx.chance)
        self.active = min(self.teams)
        self._note_play(ctx)

    # --- Watching ---

    def on_join(self, ctx: Ctx, /, *query: Any) -> None:
        self.viewers.setdefault(ctx.client.id, Viewer())
        for team in self.teams.values():
            if team.player == ctx.client.player:
                self._seat(ctx, team)

    def on_leave(self, ctx: Ctx) -> None:
        del self.viewers[ctx.client.id]

    def _seat(self, ctx: Ctx, team: Team) -> None:
        self.viewers[ctx.client.id].team = team.number
        ctx.listen(ctx.client.id, [_seat_of(team), _allies_of(team)])

    def _senders_team(self, ctx: Ctx) -> Team | None:
        viewer = self.viewers.read.get(ctx.client.id)
        return self.teams[viewer.team] if viewer and viewer.team else None

    @on("anon auth")
    def take_seat_by_link(self, ctx: Ctx, auth: AnonAuth) -> None:
        """Take the seat of an `anonToken` on this connection. A wrong token changes nothing."""
        self.viewers[ctx.client.id].needs_path = True
        players = [team.player for team in self.teams.values()]
        for team in self.teams.values():
            if self._is_open(team) and auth.anon_token == fingerprint(anon_token(ctx, team)):
                if team.bots is None:
                    self._seat(ctx, team)
                elif ctx.client.player not in players:
                    team.player, team.bots = ctx.client.player, team.bots + 1
                    self._seat(ctx, team)
        ctx.send("anon auth done", to=ctx.client.id)

    def _is_open(self, team: Team) -> bool:
        """Whether a token opens this seat. A bot's does so only while nobody sits there."""
        if team.bots is None:
            return team.player is None
        return all(viewer.team != team.number for viewer in self.viewers.read.values())

    @on("join game")
    def join_game(self, ctx: Ctx) -> None:
        """Get the updates of the match whose id is the argument."""
        ctx.unchanged()

    @on("gamedata")
    def send_game_data(self, ctx: Ctx) -> None:
        """Get `gamedata`: the map, unit types and factions with which this match is played."""
        ctx.unchanged()
        ctx.send("gamedata", views.game_data(self.board(ctx)), to=ctx.client.id)

    @on("alldata")
    def send_all_data(self, ctx: Ctx) -> None:
        """Get `initdata`: all that the sender may see of the match."""
        ctx.unchanged()
        board, own = self.board(ctx), self._senders_team(ctx)
        data: events.InitData = {
            "map": self.map,
            "timeOfDay": board.time_of_day,
            "activeTeam": self.active,
            "players": [self._player_view(ctx, team, own) for team in self.teams.values()],
            "alliances": {str(number): team.alliance for number, team in self.teams.items()},
            "units": views.visible_units(board, own.alliance if own else None),
            "villages": dict.fromkeys(board.map.villages, 0) | self.villages,
        }
        if own is not None:
            data["player"] = {
                "username": own.username,
                "team": own.number,
                "alliance": own.alliance,
                "gold": own.gold,
                "faction": own.faction,
            }
            if self.advancing and own.number == self.active:
                data["player"]["advancingUnit"] = self.advancing
        if clock := self._clock_view(ctx):
            data["clock"] = clock
        ctx.send("initdata", data, to=ctx.client.id)
        if self.winner is not None:
            ctx.send("victory", self._victory_view(self.winner), to=ctx.client.id)

    def _player_view(self, ctx: Ctx, team: Team, viewer: Team | None) -> events.PlayerView:
        view = views.player_view(team)
        if viewer is not None and viewer.number == HOST_TEAM and self._is_open(team):
            view["anonToken"] = anon_token(ctx, team)
        return view

    # --- Playing ---

    def _playing_team(self, ctx: Ctx) -> Team:
        team = self._senders_team(ctx)
        if self.winner is not None:
            raise Refused("The game is over")
        if team is None or team.resigned:
            raise Refused("You are not playing in this game")
        return team

    def _acting_team(self, ctx: Ctx, *, choosing: bool = False) -> Team:
        team = self._playing_team(ctx)
        if team.number != self.active:
            raise Refused("It is not your turn")
        if choosing != (self.advancing is not None):
            raise Refused("No level-up is owed" if choosing else "Choose a level-up first")
        return team

    @on("move")
    def move(self, ctx: Ctx, move: Move) -> None:
        """Move a unit along a path, and attack if the path ends on an enemy."""
        team, board = self._acting_team(ctx), self.board(ctx)
        plan = movement.judge(board, team, [place.hex for place in move.path], move.attack_index)
        self._note_play(ctx)
        walk = movement.walk(board, plan)
        inside = views.moved_for_allies(board, ctx.game_id, walk)
        outside = views.moved_for_outsiders(board, ctx.game_id, walk)
        outcome = walk.strike and combat.fight(board, walk.path[-1], walk.strike, ctx.chance)
        if outcome:
            inside["combat"] = outside["combat"] = outcome.report
            self.advancing = walk.path[-1] if outcome.owes_choice else None
        ctx.send("moved", inside, to=_allies_of(team))
        ctx.send("moved", outside, skip=_allies_of(team))
        if outcome and outcome.commander_fell:
            self._look_for_winner(ctx)

    @on("create")
    def recruit(self, ctx: Ctx, order: Create) -> None:
        """Recruit a unit onto a free hex of the castle whose keep the commander holds."""
        team, board, place = self._acting_team(ctx), self.board(ctx), order.hex
        revealed = recruiting.recruit(board, team, order.type, place, ctx.chance)
        self._note_play(ctx)
        if place in revealed:
            ctx.send("created", {}, to=ctx.client.id)
            ctx.reply({"error": "A hidden enemy stands there"})
        else:
            recruit = views.unit_view(board, place, self.units.read[place])
            ctx.send("created", {"gameId": ctx.game_id, **recruit})
        for enemy in revealed:
            owner = self.teams[self.units.read[enemy].team]
            ctx.send("moved", views.revelation(board, ctx.game_id, enemy), skip=_allies_of(owner))
        ctx.send("playerUpdate", {"gold": team.gold}, to=_seat_of(team))

    @on("levelup")
    def level_up(self, ctx: Ctx, choice: LevelUp) -> None:
        """Pick the advancement of the unit that waits for one, by its place in `advancesTo`."""
        self._acting_team(ctx, choosing=True)
        self._note_play(ctx)
        self._advance(ctx, choice.choice_num)

    def _advance(self, ctx: Ctx, choice: int) -> None:
        assert self.advancing is not None
        unit, types = self.units[self.advancing], ctx.settings.units
        if not 0 <= choice < len(types[unit.type].advances_to):
            choice = 0
        advance(unit, types, choice)
        ctx.send("leveledup", {**views.point(self.advancing), "choiceNum": choice})
        if not gain_levels(unit, types, may_choose=True):
            self.advancing = None

    @on("endTurn")
    def end_turn(self, ctx: Ctx) -> None:
        """End the sender's turn."""
        self._acting_team(ctx)
        self._note_play(ctx)
        self._pass_turn(ctx)

    @on("resign")
    def resign(self, ctx: Ctx) -> None:
        """Give up, in or out of turn. The team's units stay where they are, and only defend."""
        team = self._playing_team(ctx)
        self._note_play(ctx)
        team.resigned = True
        ctx.send("resigned", {"team": team.number})
        self._look_for_winner(ctx)
        if self.winner is None and team.number == self.active:
            self._pass_turn(ctx)

    def on_refusal(self, ctx: Ctx, refusal: Refused) -> None:
        sender = ctx.client.id
        if ctx.event == "anon auth":
            ctx.send("anon auth done", to=sender)
        elif ctx.event == "create":
            ctx.send("created", {}, to=sender)
        elif ctx.event == "move" and self.viewers.read[sender].needs_path:
            ctx.send("moved", {"path": self._origin(ctx, refusal)}, to=sender)
        elif ctx.event == "move":
            ctx.send("moved", {}, to=sender)

    def _origin(self, ctx: Ctx, refusal: Refused) -> list[events.Step]:
        """The first step of a refused move, if its sender can see a unit there."""
        try:
            origin = check(Place, refusal.arguments[0]["path"][0]).hex
        except LookupError, TypeError, Refused:
            return []
        team = self._senders_team(ctx)
        seen = self.board(ctx).seen_at(origin, team.alliance if team else None)
        return [views.step(origin)] if seen else []

    # --- Turns and the end ---

    def _pass_turn(self, ctx: Ctx) -> None:
        while self.advancing is not None:
            self._advance(ctx, 0)
        team = turns.next_team(self.board(ctx), self.active)
        if team.number <= self.active:
            self.round += 1
        self.active = team.number
        self._wind_clock(ctx)
        board = self.board(ctx)
        updates = turns.start_turn(board, team)
        public = {place: new for place, new in updates.items() if not self.units.read[place].hidden}
        turn = events.NewTurn(activeTeam=team.number, timeOfDay=board.time_of_day, updates=updates)
        if clock := self._clock_view(ctx):
            turn["clock"] = clock
        ctx.send("newTurn", turn, to=_allies_of(team))
        ctx.send("newTurn", turn | {"updates": public}, skip=_allies_of(team))
        ctx.send("playerUpdate", {"gold": team.gold}, to=_seat_of(team))
        ctx.tell(LOBBY, Progress(ctx.game_id, team.username))

    def _look_for_winner(self, ctx: Ctx) -> None:
        self.winner = self.board(ctx).winner()
        if self.winner is not None:
            self.advancing = None
            ctx.cancel_timer("turn")
            ctx.start_timer("expiry", ctx.settings.keep_finished_days * DAY)
            ctx.send("victory", self._victory_view(self.winner))
            ctx.tell(LOBBY, Progress(ctx.game_id, None))

    def _victory_view(self, alliance: int) -> events.Victory:
        return {"victory": True, "alliance": alliance}

    def _note_play(self, ctx: Ctx) -> None:
        self.missed_turns = 0
        ctx.start_timer("expiry", ctx.settings.keep_abandoned_days * DAY)
        if ctx.time_left("turn") is None:
            self._wind_clock(ctx)

    def _wind_clock(self, ctx: Ctx) -> None:
        if self.turn_seconds and self.missed_turns < IDLE_ROUNDS * len(self.teams):
            ctx.start_timer("turn", self.turn_seconds)

    def _clock_view(self, ctx: Ctx) -> events.Clock | None:
        if self.turn_seconds is None:
            return None
        return {"turnSeconds": self.turn_seconds, "secondsLeft": ctx.time_left("turn")}

    @timer("turn")
    def run_out_of_time(self, ctx: Ctx) -> None:
        self.missed_turns += 1
        self._pass_turn(ctx)

    @timer("expiry")
    def expire(self, ctx: Ctx) -> None:
        ctx.end()

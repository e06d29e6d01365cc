"""The course of a match: joining, the ready check, whose turn it is, dying, leaving, the end."""

from attrs import Factory, define

from games.darsia import board, views
from games.darsia.board import Cell
from games.darsia.messages import (
    EVENTS,
    NOBODY,
    ArenaInfo,
    MatchInfo,
    MatchState,
    Settings,
    TurnInfo,
    TurnReason,
    Weapon,
)
from games.darsia.pieces import WEAPONS, Allowance, Character, Chest, charge_bars
from realtime import BaseMatch, Client, Context, Refused, on, timer

READY_SECONDS = 30
LAST_TURN = 500
IDLE_TURNS = 5


@define
class Course(BaseMatch):
    emits = EVENTS
    linger_seconds = 5

    #: By seat, in the order of their ids. The dead stay while their players watch.
    characters: dict[int, Character] = Factory(dict)
    chests: list[Chest] = Factory(lambda: [Chest(*chest) for chest in board.CHESTS.items()])
    #: During the ready check, the seats that have yet to confirm.
    unconfirmed: list[int] = Factory(list)
    allowance: Allowance = Factory(Allowance)
    winner_id: int | None = None

    @classmethod
    def seats_for(cls, settings: Settings) -> int:
        return settings.seats

    @classmethod
    def most_per_address(cls, settings: Settings) -> int:
        return settings.matches_per_address

    def living(self) -> list[Character]:
        """In turn order."""
        return [character for character in self.characters.values() if character.health > 0]

    def occupied(self) -> set[Cell]:
        return {who.cell for who in self.living()} | {chest.cell for chest in self.chests}

    def paths(self, mover: Character) -> dict[Cell, list[Cell]]:
        return board.paths(mover.cell, self.occupied().union(self.allowance.cleared))

    # --- Before the start ---

    def on_sit(self, ctx: Context, seat: int, options: dict[str, str]) -> None:
        player = self.seats[seat]
        weapon: Weapon = "bow" if options["item"] == "2" else "sword"
        skills = WEAPONS[weapon].skills
        character = self.characters[seat] = Character(
            player.arrival, seat, weapon, board.SPAWNS[seat], hand=[*skills], shown=[*skills]
        )
        health = character.health = ctx.settings.health
        ctx.send("goto", {"where": "arena"}, to=player.client)
        ctx.send("join", {"character": views.character(character, player.name, health)})

    def on_full(self, ctx: Context) -> None:
        self.unconfirmed = list(self.seats)
        ctx.start_timer("ready", READY_SECONDS)
        ctx.send("match_ready", {})

    @on("match_ready_confirm")
    def confirm(self, ctx: Context) -> None:
        """Answer `match_ready`. The last answer starts the match."""
        seat = self.require_seat(ctx)
        if seat not in self.unconfirmed:
            raise Refused("Nothing to confirm")
        self.unconfirmed.remove(seat)
        if not self.unconfirmed:
            ctx.cancel_timer("ready")
            self.start(ctx)

    @timer("ready")
    def drop_unready(self, ctx: Context) -> None:
        for seat in list(self.unconfirmed):
            self.unseat(ctx, seat)

    # --- Turns ---

    def on_start(self, ctx: Context) -> None:
        order = self.living()
        ctx.send("start_match", {"turnOrder": [character.id for character in order]})
        self.begin_turn(ctx, order[0], "start_match")

    def begin_turn(self, ctx: Context, character: Character, reason: TurnReason) -> None:
        character.charge = character.waited = 0
        character.idle_turns += 1
        self.allowance = Allowance(reason)
        self.give_turn(ctx, character.seat, ctx.settings.turn_seconds)
        ctx.send(
            "start_turn",
            {
                "turn": self.turn_info(ctx),
                "inTurnMovementRange": views.points(sorted(self.paths(character))),
                "inTurnAttackRange": views.ATTACK_RANGES[character.weapon],
            },
        )

    def end_turn(self, ctx: Context, reason: TurnReason) -> None:
        living = self.living()
        if self.turn_number >= LAST_TURN:
            most = max(character.health for character in living)
            first, *others = (character for character in living if character.health == most)
            self.end_match(ctx, None if others else first)
            return
        for chest in self.chests:
            if chest.turns_to_open:
                chest.turns_to_open -= 1
        self.begin_turn(ctx, charge_bars(living), reason)

    def on_timeout(self, ctx: Context, seat: int) -> None:
        if self.characters[seat].idle_turns >= IDLE_TURNS:
            self.unseat(ctx, seat, "idle")
        else:
            self.end_turn(ctx, "timeout")

    # --- Dying and the end ---

    def kill(self, ctx: Context, victim: Character, killer_id: int) -> None:
        chest = victim.die()
        self.chests.append(chest)
        ctx.send(
            "kill",
            {
                "killerCharacterId": killer_id,
                "killedCharacterId": victim.id,
                "droppedChest": views.chest(chest),
            },
        )

    def end_if_decided(self, ctx: Context) -> None:
        first, *others = self.living()
        if not others:
            self.end_match(ctx, first)

    def end_match(self, ctx: Context, winner: Character | None) -> None:
        self.winner_id = winner.id if winner else NOBODY
        ctx.send("end_match", {"winnerId": self.winner_id})
        self.finish(ctx, winner.seat if winner else None)

    # --- Leaving and coming back ---

    @on("try_leave")
    def leave(self, ctx: Context) -> None:
        """Leave, in any state. In play, the character dies."""
        self.unseat(ctx, self.require_seat(ctx))

    def on_dismiss(self, ctx: Context, client_id: str, reason: str) -> None:
        ctx.send("goto", {"where": "menu"}, to=client_id)

    def on_vacate(self, ctx: Context, seat: int, reason: str) -> None:
        leaver = self.characters.pop(seat)
        if self.phase == "playing" and leaver.health > 0:
            self.kill(ctx, leaver, NOBODY)
        ctx.send("leave", {"characterId": leaver.id})
        if self.phase == "waiting":
            self.unconfirmed.clear()
            ctx.cancel_timer("ready")
        elif self.phase == "playing":
            self.end_if_decided(ctx)
        if self.turn == seat:
            self.end_turn(ctx, "timeout" if reason == "idle" else "pass")

    def keeps_seat(self, client: Client) -> bool:
        return self.phase != "finished" and super().keeps_seat(client)

    def on_rejoin(self, ctx: Context, seat: int) -> None:
        ctx.send("goto", {"where": "arena"}, to=ctx.client.id)

    # --- Looking ---

    @on("request_match_info")
    def tell_match_info(self, ctx: Context) -> None:
        """Ask for `match_info`, in any state."""
        asker = self.characters[self.require_seat(ctx)]
        living, health = self.living(), ctx.settings.health
        info: MatchInfo = {
            "turn": self.turn_info(ctx),
            "turnOrder": [] if self.phase == "waiting" else [who.id for who in living],
            "chests": [views.chest(chest) for chest in sorted(self.chests, key=lambda c: c.cell)],
            "characters": [
                views.character(who, self.seats[who.seat].name, health, own=who is asker)
                for who in living
            ],
            "clientCharacterId": asker.id,
            "numberOfPlayers": self.capacity,
            "state": self.match_state(),
        }
        ctx.unchanged()
        ctx.send("match_info", info, to=ctx.client.id)

    @on("request_arena_info")
    def tell_arena_info(self, ctx: Context) -> ArenaInfo:
        """Ask for the match's code, the heights, your own ranges and the active skills."""
        asker = self.characters[self.require_seat(ctx)]
        can_move = self.turn == asker.seat and self.allowance.can_move
        ctx.unchanged()
        return {
            "code": ctx.game_id,
            "heights": views.HEIGHTS,
            "movementRange": views.points(sorted(self.paths(asker))) if can_move else [],
            "attackRange": views.ATTACK_RANGES[asker.weapon],
            "activeSkills": [
                {"characterId": who.id, "skillNames": who.effects} for who in self.living()
            ],
            "turnSeconds": ctx.settings.turn_seconds,
            "secondsToConfirm": ctx.time_left("ready") if asker.seat in self.unconfirmed else None,
            "winnerId": self.winner_id,
        }

    def match_state(self) -> MatchState:
        if self.phase == "waiting":
            return "ready" if self.unconfirmed else "lobby"
        return "started" if self.phase == "playing" else "finished"

    def turn_info(self, ctx: Context) -> TurnInfo:
        in_turn = None if self.turn is None else self.characters[self.turn]
        return views.turn(self.allowance, self.turn_number, in_turn, self.turn_time_left(ctx) or 0)

"""A small game with a sound version, and one subclass for each planted bug."""

import random
import time

from attrs import Factory, define

from realtime import Context, Match, MatchBot, MatchSoak, Refused, on, timer

SHIPS = 6


class Checks(MatchSoak):
    trouble = 0.15

    def check(self, game, ctx):
        if isinstance(game, Match):
            assert sum(game.ships) + game.sunk == 2 * SHIPS, "ships do not add up"

    def secrets(self, game, ctx):
        for number, hand in enumerate(getattr(game, "hands", ())):
            yield hand, [game.seats[number].player] if number in game.seats else []

    def readers(self, game, event, data):
        if event == "report":
            return [game.seats[data["seat"]].client]
        return None


class Admiral(MatchBot):
    soak = Checks

    def play(self, view, seat):
        self.send("attack", self.chance.integer(1, 4))


@define
class Fleets(Match):
    name = "fleets"
    bot = Admiral
    emits = {"report": dict[str, int]}

    ships: list[int] = Factory(lambda: [SHIPS, SHIPS])
    sunk: int = 0
    hands: list[str] = Factory(list)
    stamp: int = 0

    def on_start(self, ctx: Context) -> None:
        self.hands = [f"card-{ctx.chance.code(8)}" for _ in range(2)]

    @on("attack")
    def attack(self, ctx: Context, force: int) -> None:
        seat = self.require_turn(ctx)
        self.require_force(force)
        self.sink(ctx, 1 - seat, min(force, self.ships[1 - seat]))
        self.report(ctx, seat)
        if self.ships[1 - seat]:
            self.next_turn(ctx)
        else:
            self.finish(ctx, winner=seat)

    def require_force(self, force):
        if not 1 <= force <= 4:
            raise Refused("No such force")
        if force == 3 and self.sunk > 100:
            raise Refused("The sea is full")

    def sink(self, ctx, seat, count):
        self.ships[seat] -= count
        self.sunk += count

    def report(self, ctx, seat):
        ctx.send("report", {"seat": seat, "sunk": self.sunk}, to=self.seats[seat].client)

    @timer("storm")
    def storm(self, ctx: Context) -> None:
        self.stamp += 1

    def view(self, seat):
        return self.hands[seat] if self.hands and seat is not None else None


@define
class LeakedHand(Fleets):
    def view(self, seat):
        return self.hands if self.sunk > 8 else super().view(seat)


@define
class MisdirectedReport(Fleets):
    def report(self, ctx, seat):
        ctx.send("report", {"seat": seat, "sunk": self.sunk})


@define
class ShownId(Fleets):
    def view(self, seat):
        return [held.player for held in self.seats.values()]


@define
class UncancelledTimer(Fleets):
    def on_start(self, ctx):
        super().on_start(ctx)
        ctx.start_timer("storm", 20)

    def storm(self, ctx: Context) -> None:
        self.ships[self.turn] += 0


@define
class EternalTimer(Fleets):
    def on_start(self, ctx):
        super().on_start(ctx)
        ctx.start_timer("storm", 600)

    def storm(self, ctx: Context) -> None:
        ctx.start_timer("storm", 600)

    def _close(self, ctx: Context) -> None:
        pass


@define
class ShipCountedTwice(Fleets):
    def sink(self, ctx, seat, count):
        super().sink(ctx, seat, count)
        self.sunk += count == 4 and not self.ships[seat]


@define
class RealClock(Fleets):
    def sink(self, ctx, seat, count):
        super().sink(ctx, seat, count)
        self.stamp = int(time.time()) // 86_400


@define
class RealChance(Fleets):
    def sink(self, ctx, seat, count):
        super().sink(ctx, seat, count)
        self.stamp = int(random.random() < 1e-9)


@define
class ChangesThenRefuses(Fleets):
    def require_force(self, force):
        self.stamp += 1
        super().require_force(force)


@define
class Stuck(Fleets):
    turn_seconds = None

    def next_turn(self, ctx):
        if self.sunk < 5:
            super().next_turn(ctx)
        else:
            self.turn = None


class Lucky(Admiral):
    class soak(Checks):
        # Trouble would end the game sooner or later, by a forfeit.
        trouble = 0
        longest_seconds = 600


@define
class Endless(Fleets):
    bot = Lucky

    def sink(self, ctx, seat, count):
        pass


class Clumsy(Admiral):
    def play(self, view, seat):
        raise KeyError("no such move")


@define
class ClumsyBot(Fleets):
    bot = Clumsy

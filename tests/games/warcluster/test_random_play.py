import random
from typing import NamedTuple

import orjson
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from games.warcluster import Universe
from realtime.testing import open_test_server, run
from tests.games.warcluster.commanders import Galaxy
from tests.games.warcluster.ledger import Ledger

NAMES = ("ann", "bob", "cat")
EVERYWHERE = 0, 0, [60_000, 60_000]
# Short flights and low caps bring captures, decay and beaten homes within a few moves.
SETTINGS = {"speed": 60, "home_cap": 150, "planet_caps": [40] * 10, "death_modifier": 3}
examples = settings(
    derandomize=True, max_examples=12, deadline=None, suppress_health_check=[HealthCheck.too_slow]
)


class Move(NamedTuple):
    player: str
    kind: str
    source: int
    target: int
    percent: int
    path: list
    pause_ms: int


def moves_from(seed, count=40):
    dice = random.Random(seed)
    for _ in range(count):
        path = [(dice.uniform(-15e3, 15e3), dice.uniform(-15e3, 15e3))] * dice.choice([0, 0, 1, 2])
        yield Move(
            dice.choice(NAMES),
            dice.choice(["Attack", "Attack", "Supply", "Spy"]),
            dice.randrange(100),
            dice.randrange(100),
            dice.choice([2, 10, 30, 60, 100]),
            path,
            dice.choice([0, dice.randrange(30_000), dice.randrange(30_000)]),
        )


class Match:
    async def begin(self, server):
        self.galaxy = Galaxy(server)
        await self.connect()
        # Play centres on a few planets, so that fleets meet.
        homes = [commander.home for commander in self.commanders.values()]
        self.targets = (
            homes + [name for name in self.galaxy.world.planets if name not in homes][::7]
        )
        return self

    async def connect(self):
        self.commanders = dict(zip(NAMES, await self.galaxy.enter_all(*NAMES), strict=True))
        for commander in self.commanders.values():
            await commander.view(*EVERYWHERE)

    async def play(self, move):
        owned = sorted(self.galaxy.world.planets_of[move.player])
        source = owned[move.source % len(owned)]
        target = self.targets[move.target % len(self.targets)]
        path = [{"X": x, "Y": y} for x, y in move.path]
        await self.commanders[move.player].order(source, target, move.percent, move.kind, Path=path)
        return source, target

    async def outcome(self):
        world = self.galaxy.world
        views = [await commander.view(*EVERYWHERE) for commander in self.commanders.values()]
        board = await self.galaxy.get("/leaderboard/players/?page=1")
        return views, board, world.planets, world.missions, world.watches, world.reports


async def check_against_ledger(seed):
    async with open_test_server(Universe, settings=SETTINGS, checks=False) as server:
        match = await Match().begin(server)
        world, tuning = match.galaxy.world, Universe.load_settings(SETTINGS, None)
        ledger = Ledger(world.planets.read.values(), server.now_ms, tuning)
        for move in moves_from(seed):
            source, target = await match.play(move)
            ledger.order(move.player, move.kind, source, target, move.percent, move.path)
            await server.advance(move.pause_ms / 1000)
            await match.commanders[move.player].view(*EVERYWHERE)
            ledger.advance(server.now_ms)

            holdings = {name: match.galaxy.holding(name) for name in world.planets}
            assert holdings == {name: (p.owner, p.ships) for name, p in ledger.planets.items()}
            away = [*world.missions.read.values(), *world.watches.read.values()]
            ships = sum(count for _, count in holdings.values()) + sum(f.ships for f in away)
            assert ships == ledger.ships_accounted_for
            assert [holdings[match.commanders[name].home][0] for name in NAMES] == list(NAMES)

        for name, commander in match.commanders.items():
            for time, planet in planets_shown(commander):
                count, spied = planet["ShipCount"], planet.get("IsSpied", False)
                assert count == -1 or ledger.may_see(name, planet["Name"], count, spied, time)
        return ledger.totals


def planets_shown(commander):
    for frame in commander.client.frames:
        message = orjson.loads(frame)
        for planet in message.get("Planets", message.get("Planet", {})).values():
            yield message["Timestamp"], planet


@examples
@given(st.integers(0, 2**32))
def test_ships_are_conserved_homes_stand_and_counts_stay_private(seed):
    run(check_against_ledger, seed)


def test_random_play_reaches_every_way_for_ships_to_come_and_go():
    assert (+run(check_against_ledger, 1)).keys() == {"grown", "decayed", "fought", "spied"}


async def outcome_of(seed, outages, checks=False):
    async with open_test_server(Universe, settings=SETTINGS, checks=checks) as server:
        match = await Match().begin(server)
        for number, move in enumerate(moves_from(seed)):
            await match.play(move)
            until = server.now_ms + move.pause_ms
            if number in outages:
                *shares, crash = outages[number]
                stop, start = sorted(int(move.pause_ms * share) for share in shares)
                await server.advance(stop / 1000)
                await server.restart(down=(start - stop) / 1000, crash=crash)
                await match.connect()
            await server.advance((until - server.now_ms) / 1000)
        return await match.outcome()


outage = st.tuples(st.floats(0, 1), st.floats(0, 1), st.booleans())


@examples
@given(st.integers(0, 2**32), st.dictionaries(st.integers(0, 39), outage, min_size=3))
def test_stops_and_restarts_change_no_outcome(seed, outages):
    assert run(outcome_of, seed, outages) == run(outcome_of, seed, {})


def test_every_input_of_a_long_game_replays_alike_from_a_cold_start():
    assert run(outcome_of, 2, {}, True) == run(outcome_of, 2, {})

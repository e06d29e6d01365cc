"""Bots in a live universe and in a soak, whose checks must catch what is planted."""

import pytest

from games.warcluster import Universe, landings, views, wire
from games.warcluster.state import Planet
from realtime.soak import SoakFailed, soak
from tests.games.warcluster.commanders import HERE, Galaxy


async def add_bot(galaxy, address=HERE, **invitation):
    await galaxy.server.http("POST", "/play/warcluster/bot", json=invitation, address=address)
    await galaxy.server.advance(2)


async def test_a_bot_settles_comes_for_its_neighbour_and_outlasts_a_crash(rumpus):
    galaxy = await Galaxy.open(rumpus, checks=False)
    ann = await galaxy.enter("ann", race=2)
    await ann.view(0, 0)
    await add_bot(galaxy, rivalOf=2)
    (bot,) = (player for player in galaxy.world.players.values() if player.name != "ann")
    assert bot.race != 2
    await galaxy.server.advance(600)
    assert any(name.startswith(bot.sun) for name in galaxy.world.planets_of[bot.name])
    assert any(name.startswith(ann.home[:-1]) for name in galaxy.world.planets_of[bot.name])

    await galaxy.server.restart(down=10)
    await galaxy.server.advance(10)
    assert len(galaxy.world.players) == 2
    assert galaxy.world.clients_of[bot.name]


async def test_asking_for_bots_is_no_way_to_fill_the_universe(rumpus):
    galaxy = await Galaxy.open(rumpus, checks=False, players_per_address=2)
    for _ in range(4):
        await add_bot(galaxy, "192.0.2.66", rivalOf={"any": ["shape"]})
    assert len(galaxy.world.players) == 2
    await add_bot(galaxy, "192.0.2.1")
    assert len(galaxy.world.players) == 3


async def test_bots_play_through_drops_and_crashes(autojump_clock):
    report = await soak(Universe, games=3, days=1, seed=1)
    assert report.finished == 3
    assert report.counts["missions"] > 100
    assert report.counts["captures"] > 20
    assert report.unreached["requests"] == []


def count_a_ship_twice(monkeypatch):
    """One ship of each fleet also stays at home."""
    add_ships = Planet.add_ships
    monkeypatch.setattr(
        Planet, "add_ships", lambda planet, count, now: add_ships(planet, count + (count < 0), now)
    )


def let_spies_work_for_nothing(monkeypatch):
    keep_watch = landings.keep_watch

    def refill(world, ctx, key):
        world.watches[key].ships += 1
        keep_watch(world, ctx, key)

    monkeypatch.setattr(landings, "keep_watch", refill)


def show_every_garrison(monkeypatch):
    def seen_by(world, player, planet, now_ms):
        return wire.with_count(world.atlas.planet(planet.cell, planet.name), planet.ships)

    monkeypatch.setattr(views, "seen_by", seen_by)


@pytest.mark.parametrize(
    ("plant", "fault"),
    [
        (count_a_ship_twice, "1 ships came from nowhere, or were counted twice"),
        (let_spies_work_for_nothing, "came from nowhere"),
        (show_every_garrison, "leaks"),
    ],
)
async def test_a_planted_bug_is_caught(autojump_clock, monkeypatch, tmp_path, plant, fault):
    plant(monkeypatch)
    with pytest.raises(SoakFailed, match=fault):
        await soak(Universe, games=3, days=2, seed=1, data=tmp_path)

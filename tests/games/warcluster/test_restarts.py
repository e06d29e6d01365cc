import pytest

from tests.games.warcluster.commanders import key


async def attack_due_in_50_seconds(galaxy, **target):
    ann, _ = await galaxy.enter_all("ann", "bob")
    galaxy.place("A", "ann", 30)
    galaxy.place("T", at=(5000, 0), **target)
    missions = (await ann.order("A", "T"))["Missions"]
    await galaxy.server.advance(20)
    return missions


@pytest.mark.parametrize("crash", [True, False])
async def test_a_fleet_flies_on_through_a_short_outage(galaxy, crash):
    missions = await attack_due_in_50_seconds(galaxy)
    await galaxy.server.restart(down=20, crash=crash)
    ann = await galaxy.enter("ann")
    assert (await ann.view())["Missions"] == missions
    await galaxy.server.advance(9.999)
    assert galaxy.holding("T") == ("", 10)
    await galaxy.server.advance(0.001)
    assert galaxy.holding("T") == ("ann", 20)


@pytest.mark.parametrize("crash", [True, False])
async def test_an_overdue_fleet_lands_as_of_its_due_time(galaxy, crash):
    await attack_due_in_50_seconds(galaxy)
    await galaxy.server.restart(down=180, crash=crash)
    assert galaxy.holding("T") == ("ann", 22)
    assert not galaxy.world.visits


async def test_a_flight_back_happens_during_an_outage_too(galaxy):
    await attack_due_in_50_seconds(galaxy, owner="bob", ships=3, home=True)
    await galaxy.server.restart(down=80)
    assert (galaxy.holding("A"), galaxy.holding("T")) == (("ann", 26), ("bob", 3))


async def test_new_rates_count_only_from_their_start(galaxy):
    await attack_due_in_50_seconds(galaxy)
    await galaxy.server.restart(down=10, settings={"planet_seconds": [10] * 10, "speed": 1})
    ann = await galaxy.enter("ann")
    planet = (await ann.view())["Planets"][key("A")]
    assert (planet["ShipCount"], planet["MaxShipCount"]) == (0, 6000)
    # Half of the old period had passed, so half of the new one is left.
    await galaxy.server.advance(5)
    assert await ann.count("A") == 1
    await galaxy.server.advance(15)
    assert galaxy.holding("T") == ("ann", 20)

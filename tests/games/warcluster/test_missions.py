import pytest

from games.warcluster import Universe
from realtime import Invalid
from tests.games.warcluster.commanders import (
    MALFORMED,
    NOT_OWNER,
    Galaxy,
    commands,
    errors,
    key,
    sightings,
)

RED = {"R": 0.89215684, "G": 0.031372547, "B": 0.05490196}
EXAMPLE_PATH = [{"X": -605, "Y": 136}, {"X": 102, "Y": 64}]


async def duel(galaxy, ships, owner, garrison, **planet):
    """Ann's planet A lies a second's flight from T."""
    players = await galaxy.enter_all("ann", "bob", "cat")
    galaxy.place("A", "ann", ships)
    galaxy.place("T", owner, garrison, (100, 0), **planet)
    return players


async def example_order(galaxy, path):
    mordevil = await galaxy.enter("Mordevil")
    galaxy.place("USE9070", "Mordevil", 71653, (-605, 136), origin=0)
    galaxy.place("USE9071", "Mordevil", 52988, (773, 551), origin=0)
    galaxy.place("USE9074", "", 10, (937, -1682), origin=0)
    return await mordevil.order(["USE9070", "USE9071", "USE9074"], "USE9074", 40, Path=path)


async def test_the_protocols_example(galaxy):
    now = galaxy.server.now_ms

    def mission(name, x, y, travel, ships):
        return {
            "Color": RED,
            "Source": {"Name": name, "Owner": "Mordevil", "Position": {"X": x, "Y": y}},
            "Target": {"Name": "USE9074", "Owner": "", "Position": {"X": 937, "Y": -1682}},
            "Path": [],
            "Type": "Attack",
            "StartTime": now,
            "TravelTime": travel,
            "Player": "Mordevil",
            "ShipCount": ships,
        }

    assert await example_order(galaxy, []) == {
        "Command": "send_missions",
        "Timestamp": now,
        "Missions": {
            f"mission.{now}_USE9070": mission("USE9070", -605, 136, 23838, 28661),
            f"mission.{now}_USE9071": mission("USE9071", 773, 551, 22390, 21195),
        },
        "FailedMissions": {"planet.USE9074": NOT_OWNER},
    }
    assert [galaxy.holding(name)[1] for name in ("USE9070", "USE9071")] == [42992, 31793]


async def test_the_examples_way_points_lengthen_its_flights(galaxy):
    missions = (await example_order(galaxy, EXAMPLE_PATH))["Missions"].values()
    assert [(m["TravelTime"], m["Path"]) for m in missions] == [
        (26460, EXAMPLE_PATH),
        (40851, EXAMPLE_PATH),
    ]


@pytest.mark.parametrize(
    ("start", "end", "path", "speed", "travel"),
    [
        ((100, 200), (800, 150), None, 10, 7017),
        ((0, 0), (3000, 4000), None, 10, 50000),
        ((0, 0), (3000, 4000), [{"X": 3000, "Y": 0}], 10, 70000),
        ((0, 0), (3000, 4000), [{"X": 3000, "Y": 0}], 6, 116666),
        ((5, 5), (5, 5), None, 10, 0),
    ],
)
async def test_flight_times(rumpus, start, end, path, speed, travel):
    galaxy = await Galaxy.open(rumpus, speed=speed)
    ann = await galaxy.enter("ann")
    galaxy.place("A", "ann", 100, start, origin=0)
    galaxy.place("N", at=end, origin=0)
    mission = await ann.launch("A", "N", Path=path)
    assert (mission["TravelTime"], mission["Path"]) == (travel, path)
    await galaxy.server.advance(200)
    assert [m["Timestamp"] - mission["StartTime"] for m in ann.heard()] == [max(1, travel)]


@pytest.mark.parametrize(("fleet", "sent"), [(80, 80), (-10, 100), (150, 100), (None, 100)])
async def test_a_fleet_is_a_percentage(galaxy, fleet, sent):
    ann, *_ = await duel(galaxy, 100, "", 10)
    answer = await ann.order("A", "T", fleet)
    assert [mission["ShipCount"] for mission in answer["Missions"].values()] == [sent]
    assert "FailedMissions" not in answer
    assert galaxy.holding("A") == ("ann", 100 - sent)


async def test_each_start_planet_fails_on_its_own(galaxy):
    ann, *_ = await duel(galaxy, 9, "ann", 100)
    answer = await ann.order(["A", "T", "NONE"], "T", 10)
    assert answer["FailedMissions"] == {
        key("A"): "Not enough pilots on source planet!",
        key("T"): "Start and end planet are the same.",
        key("NONE"): NOT_OWNER,
    }
    assert "Missions" not in answer
    assert galaxy.holding("A") == ("ann", 9)


@pytest.mark.parametrize("repeats", [3, 50_000])
async def test_a_repeated_start_planet_counts_once(galaxy, repeats):
    ann, *_ = await duel(galaxy, 400, "", 10)
    assert (await ann.launch(["A"] * repeats, "T", 10))["ShipCount"] == 40
    assert galaxy.holding("A") == ("ann", 360)


@pytest.mark.parametrize(
    ("fields", "error"),
    [
        ({"EndPlanet": "sun.GOP728", "Type": "Panda"}, "End planet does not exist"),
        ({"EndPlanet": "GOP7280"}, "End planet does not exist"),
        ({"Type": "Panda"}, "Invalid mission type!"),
        ({"Type": None, "EndPlanet": "sun.GOP728"}, MALFORMED),
        ({"Fleet": 10.5}, MALFORMED),
        ({"StartPlanets": [["planet.GOP7282"]]}, MALFORMED),
        ({"StartPlanets": [f"planet.{number}" for number in range(5001)]}, MALFORMED),
        ({"Path": [None]}, MALFORMED),
        ({"Path": [{"X": 1e300, "Y": 0}]}, MALFORMED),
        ({"Path": [{"X": 0, "Y": 0}] * 17}, MALFORMED),
    ],
)
async def test_a_wrong_order_is_refused_whole(galaxy, fields, error):
    gophie = await galaxy.enter("gophie")
    order = {"Type": "Attack", "StartPlanets": ["planet.GOP7282"], "EndPlanet": "planet.GOP7280"}
    assert errors(await gophie.send("start_mission", **order | fields)) == [error]
    assert (await gophie.launch("GOP7282", "GOP7280"))["ShipCount"] == 400


async def test_fleets_are_limited_for_each_order_and_each_player(rumpus):
    galaxy = await Galaxy.open(rumpus, fleets_per_order=1, fleets_per_player=2)
    ann, *_ = await duel(galaxy, 100, "", 10)
    failed = (await ann.order(["A", ann.home], "T", 1, "Spy"))["FailedMissions"]
    assert failed == {key(ann.home): "Too many fleets in one order."}
    await ann.launch("A", "T", 2, "Spy")
    await galaxy.server.advance(30)
    assert (await ann.order("A", "T"))["FailedMissions"] == {key("A"): "Too many fleets in flight."}
    await galaxy.server.advance(2)
    assert (await ann.launch("A", "T"))["ShipCount"] == 98


async def test_launches_in_one_millisecond_share_neither_ships_nor_a_key(galaxy):
    ann, *_ = await duel(galaxy, 100, "ann", 0)
    twin = await galaxy.enter("ann")
    order = {"Type": "Supply", "StartPlanets": [key("A")], "EndPlanet": key("T"), "Fleet": 50}
    for commander in (ann, twin, ann):
        commander.client.emit_nowait("message", {"Command": "start_mission", **order})
    await galaxy.server.settle()
    missions = (await ann.view())["Missions"].values()
    launches = [(m["StartTime"] - galaxy.server.now_ms, m["ShipCount"]) for m in missions]
    assert launches == [(0, 50), (1, 25), (2, 12)]
    await galaxy.server.advance(2)
    assert (galaxy.holding("A"), galaxy.holding("T")) == (("ann", 13), ("ann", 87))


async def test_fleets_that_are_due_together_land_in_launch_order(galaxy):
    ann, bob, _ = await duel(galaxy, 10, "", 10)
    galaxy.place("B", "bob", 10, (-100, 0))
    await bob.launch("B", "T")
    await galaxy.server.advance(0.5)
    await ann.launch("A", "T", Path=[{"X": 999_975, "Y": 1_000_000}])
    await galaxy.server.advance(1.5)
    assert galaxy.holding("T") == ("ann", 10)
    assert commands(bob.heard()) == ["state_change", "owner_change"]


@pytest.mark.parametrize(
    ("ships", "outcome"), [(11, ("bob", 1)), (12, ("ann", 0)), (15, ("ann", 3))]
)
async def test_an_attack_captures_from_a_tie_upwards(galaxy, ships, outcome):
    ann, bob, cat = await duel(galaxy, ships, "bob", 12, size=8)
    bobs_other = await galaxy.enter("bob")
    await ann.launch("A", "T")
    await galaxy.server.advance(1)
    assert galaxy.holding("T") == outcome
    captured = outcome[0] == "ann"
    assert sightings(ann.heard(), "T") == [(outcome[1] if captured else -1, False)]
    assert cat.heard() == []
    (news,) = bob.heard()
    assert bobs_other.heard() == [news]
    if not captured:
        assert sightings([news], "T") == [(1, False)]
        return
    lost = {
        "Name": "T",
        "Color": RED,
        "Position": {"X": 1_000_100, "Y": 1_000_000},
        "IsHome": False,
        "Texture": 0,
        "Size": 8,
        "LastShipCountUpdate": galaxy.server.now_ms // 1000,
        "ShipCount": -1,
        "MaxShipCount": 1000,
        "Owner": "ann",
    }
    now = galaxy.server.now_ms
    assert news == {"Command": "owner_change", "Timestamp": now, "Planet": {key("T"): lost}}


@pytest.mark.parametrize(("ships", "back"), [(5, [3]), (2, [])])
async def test_a_home_never_falls_and_only_the_survivors_fly_back(galaxy, ships, back):
    ann, bob, _ = await duel(galaxy, ships, "bob", 2, home=True)
    await ann.launch("A", "T", Path=[{"X": 1_000_050, "Y": 1_000_000}])
    await galaxy.server.advance(1)
    assert galaxy.holding("T") == ("bob", 0)
    assert commands(bob.heard()) == ["state_change"]
    flights = [
        (m["ShipCount"], m["Type"], m["Player"], m["Color"], m["Target"]["Name"], m["Path"])
        for m in ann.heard()[0].get("Missions", {}).values()
    ]
    assert flights == [(count, "Attack", "ann", RED, "A", None) for count in back]
    await galaxy.server.advance(1)
    assert galaxy.holding("A") == ("ann", sum(back))


async def test_survivors_fight_for_a_source_that_was_lost_meanwhile(galaxy):
    ann, _, cat = await duel(galaxy, 9, "bob", 2, home=True)
    galaxy.place("C", "cat", 3, (0, 150))
    await ann.launch("A", "T")
    await cat.launch("C", "A")
    await galaxy.server.advance(1.5)
    assert galaxy.holding("A") == ("cat", 3)
    await galaxy.server.advance(0.5)
    assert galaxy.holding("A") == ("ann", 4)


async def test_an_attack_reinforces_a_planet_that_has_become_the_senders(galaxy):
    ann, *_ = await duel(galaxy, 12, "", 10)
    galaxy.place("LATE", "ann", 10, (500, 0))
    await ann.order(["A", "LATE"], "T")
    await galaxy.server.advance(4)
    assert galaxy.holding("T") == ("ann", 12)


@pytest.mark.parametrize(("owner", "garrison"), [("", 10), ("bob", 990), ("ann", 0)])
async def test_a_supply_is_a_gift_even_over_the_cap(galaxy, owner, garrison):
    ann, bob, _ = await duel(galaxy, 50, owner, garrison)
    await ann.launch("A", "T", kind="Supply")
    await galaxy.server.advance(1)
    assert galaxy.holding("T") == (owner, garrison + 50)
    assert sightings(bob.heard(), "T") == ([(1040, False)] if owner == "bob" else [])


async def test_a_supply_attacks_a_planet_that_has_changed_hands(galaxy):
    ann, _, cat = await duel(galaxy, 50, "bob", 5)
    galaxy.place("C", "cat", 25, (150, 0))
    await ann.launch("A", "T", kind="Supply")
    await cat.launch("C", "T")
    await galaxy.server.advance(1)
    assert galaxy.holding("T") == ("ann", 30)
    assert commands(cat.heard()) == ["state_change", "owner_change"]


@pytest.mark.parametrize(
    ("ships", "seconds", "count"),
    [(170, 100, 140), (10, 6000, 100), (110, 6000, 100), (50, 100, 60)],
)
async def test_counts_grow_and_decay_towards_the_cap(rumpus, ships, seconds, count):
    galaxy = await Galaxy.open(rumpus, home_seconds=10, home_cap=100, death_modifier=3)
    ann, *_ = await duel(galaxy, 0, "ann", ships, home=True)
    galaxy.place("N", "", 5000)
    await galaxy.server.advance(seconds)
    assert await ann.count("T") == count
    assert galaxy.holding("N") == ("", 5000)


async def test_an_arrival_does_not_hold_up_production(galaxy):
    ann, bob, _ = await duel(galaxy, 1, "bob", 100)
    await galaxy.server.advance(58)
    await ann.launch("A", "T")
    await galaxy.server.advance(1)
    assert await bob.count("T") == 99
    await galaxy.server.advance(1)
    assert await bob.count("T") == 100


async def test_time_scale_speeds_up_growth_flight_and_spying(rumpus):
    galaxy = await Galaxy.open(rumpus, time_scale=10)
    params = (await (await galaxy.connect()).log_in("dan"))[0]
    assert (params["HomeSPM"], params["PlanetsSPM"]["3"]) == (30, 12)
    ann, *_ = await duel(galaxy, 2, "bob", 100, size=9)
    assert (await ann.launch("A", "T", kind="Spy"))["TravelTime"] == 100
    await galaxy.server.advance(6.1)
    assert sightings(ann.heard(), "T") == [(100, True), (101, True), (-1, False)]
    assert (await ann.view())["Planets"][key("T")]["MaxShipCount"] == 2000


@pytest.mark.parametrize("settings", [{"speed": 0}, {"planet_seconds": [1]}, {"time_scale": "2"}])
def test_wrong_settings_are_named(settings):
    with pytest.raises(Invalid, match=next(iter(settings))):
        Universe.load_settings(settings, None)

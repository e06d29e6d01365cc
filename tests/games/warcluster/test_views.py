import pytest

from tests.games.warcluster.commanders import (
    FAR,
    MALFORMED,
    Galaxy,
    commands,
    errors,
    key,
    point,
    sightings,
)


def corners(view):
    return point(view["CanvasPoints"]["TopLeft"]), point(view["CanvasPoints"]["BottomRight"])


async def test_a_view_holds_everything_in_the_areas_that_it_touches(galaxy):
    ann = await galaxy.enter("ann")
    galaxy.place("IN", at=(9999, -10000), origin=0)
    galaxy.place("OUT", at=(10000, 0), origin=0)
    view = await ann.view(20, 50)
    assert corners(view) == ((-5380, 5350), (5420, -5250))
    assert view["Planets"][key("IN")]["ShipCount"] == -1
    assert key("OUT") not in view["Planets"]


async def test_canvas_points(galaxy):
    ann = await galaxy.enter("ann")
    assert corners(await ann.view(200, 300)) == ((-5200, 5600), (5600, -5000))
    assert corners(await ann.view(0, 0, [1, 0])) == ((-5000.5, 5000), (5000.5, -5000))
    assert corners(await ann.view(0, 0, [10**15] * 2)) == ((-255000, 255000), (255000, -255000))


async def test_field_names_match_in_any_case(galaxy):
    ann = await galaxy.enter("ann")
    view = {"COMMAND": "scope_of_view", "position": {"X": 200, "y": 300}, "reSolution": [800, 600]}
    await ann.client.emit("message", view | {"Unknown": [1]})
    assert corners(*ann.heard()) == ((-5200, 5600), (5600, -5000))
    await ann.client.emit("message", view | {"COMMAND": "Scope_of_view"})
    assert errors(ann.heard()) == [MALFORMED]


@pytest.mark.parametrize(
    "fields",
    [
        {"Resolution": [800]},
        {"Resolution": [800, -1]},
        {"Resolution": [800, 0.5]},
        {"Resolution": None},
        {"Position": {"x": 5_000_001, "y": 0}},
        {"Position": {"x": "0", "y": 0}},
        {"Position": [0, 0]},
    ],
)
async def test_a_malformed_view_is_refused(galaxy, fields):
    ann = await galaxy.enter("ann")
    view = {"Position": {"x": 0, "y": 0}, "Resolution": [800, 600]}
    assert errors(await ann.send("scope_of_view", **view | fields)) == [MALFORMED]


@pytest.mark.parametrize("frame", ["panda", "", "[]", "null", "{}", '{"Command":7}', b"\x00"])
async def test_a_wrong_message_leaves_the_connection_usable(galaxy, frame):
    ann = await galaxy.enter("ann")
    ann.client.send_raw(frame)
    await galaxy.server.settle()
    error = {"Command": "error", "Timestamp": galaxy.server.now_ms, "Message": MALFORMED}
    assert ann.heard() == await ann.send("x") == await ann.send("voronoi_diagram") == [error]
    assert await ann.count(ann.home, 0, 0) == 400


async def test_the_next_login_starts_where_the_last_view_was(galaxy):
    await (await galaxy.enter("ann")).view(12.5, -7)
    await galaxy.server.restart()
    assert point((await (await galaxy.connect()).log_in("ann"))[-1]["Position"]) == (12.5, -7)


async def test_viewers_get_a_new_solar_system(galaxy):
    ann, blind = await galaxy.enter("ann"), await galaxy.enter("ann")
    before = await ann.view(0, 0, [30_000, 30_000])
    bob = await galaxy.enter("bob")
    changes = ann.heard()
    assert set(commands(changes)) == {"state_change"}
    after = await ann.view(0, 0, [30_000, 30_000])
    for kind in ("Planets", "Suns"):
        news = {name: data for change in changes for name, data in change.get(kind, {}).items()}
        assert before[kind] | news == after[kind] != before[kind]
    assert sightings(changes, bob.home) == [(-1, False)]
    assert blind.heard() == bob.heard() == []


async def test_each_connection_has_its_own_view_and_answers(galaxy):
    near, leaving, sender = [await galaxy.enter("ann") for _ in range(3)]
    bob, beside, above = await galaxy.enter_all("bob", "cat", "dan")
    galaxy.place("A", "ann", 100)
    galaxy.place("N", at=(500, 0))
    for viewer in (near, leaving, bob):
        await viewer.view()
    await leaving.view(0, 0)
    await beside.view(FAR + 30_000, FAR)
    await above.view(FAR, FAR + 30_000)
    await sender.send("x")
    assert near.heard() == []

    launched = (await sender.order("A", "N", 40))["Missions"]
    (own,), (foreign,) = near.heard(), bob.heard()
    assert own["Missions"] == foreign["Missions"] == launched
    assert sightings([own, foreign], "A") == [(60, False), (-1, False)]
    assert leaving.heard() == beside.heard() == above.heard() == []


async def test_a_change_right_after_a_view_is_not_lost(galaxy):
    ann, bob = await galaxy.enter_all("ann", "bob")
    view = {"Command": "scope_of_view", "Position": {"x": 0, "y": 0}, "Resolution": [0, 0]}
    bob.client.emit_nowait("message", view)
    launched = (await ann.order(ann.home, bob.home))["Missions"]
    assert [m["Missions"] for m in bob.heard() if m["Missions"]] == [launched]


async def test_a_fleet_is_sent_to_each_area_that_it_enters(galaxy):
    ann, bob = await galaxy.enter_all("ann", "bob")
    galaxy.place("A", "ann", 100, (9000, 100))
    galaxy.place("N", at=(21000, 100))
    await bob.view(FAR + 26000, FAR)
    start = galaxy.server.now_ms
    assert (await ann.launch("A", "N"))["TravelTime"] == 120_000
    await galaxy.server.advance(115)
    (entering,) = bob.heard()
    assert (entering["Timestamp"] - start, len(entering["Missions"])) == (110_000, 1)
    assert (await ann.view(FAR + 5000, FAR, [0, 0]))["Missions"] == {}
    assert (await bob.view(FAR + 26000, FAR))["Missions"] == entering["Missions"]
    await galaxy.server.advance(5)
    (landing,) = bob.heard()
    assert (landing["Timestamp"] - start, landing["Planets"][key("N")]["Owner"]) == (120_000, "ann")
    assert (await bob.view(FAR + 26000, FAR))["Missions"] == {}


async def test_a_fleet_follows_its_way_points_through_the_areas(galaxy):
    ann, bob = await galaxy.enter_all("ann", "bob")
    galaxy.place("A", "ann", 100, (1000, 1000))
    galaxy.place("N", at=(2000, 1000))
    await bob.view(FAR, FAR, [60_000, 60_000])
    start = galaxy.server.now_ms
    turns = [(1000, -12000), (1000, -12000), (2000, -12000)]
    await ann.launch("A", "N", Path=[{"X": FAR + x, "Y": FAR + y} for x, y in turns])
    await galaxy.server.advance(300)
    times = [m["Timestamp"] - start for m in bob.heard() if "Missions" in m]
    # A border belongs to the area above it, and fleets change areas every 50 ms.
    assert times == [0, 10_050, 110_050, 160_000, 260_000]


async def test_owners_are_sent_their_growth_in_view_once_every_home_period(galaxy):
    ann, bob = await galaxy.enter_all("ann", "bob")
    galaxy.place("SLOW", "ann", 5)
    galaxy.place("FAST", "ann", 5, home=True)
    galaxy.place("FULL", "ann", 1000)
    await ann.view()
    await bob.view()
    await galaxy.server.advance(60)
    counts = [{p["Name"]: p["ShipCount"] for p in m["Planets"].values()} for m in ann.heard()]
    assert counts == [{"FAST": 6}, {"FAST": 7}, {"FAST": 8, "SLOW": 6}]
    assert bob.heard() == []


async def test_planets_that_nobody_watches_cost_no_work(galaxy):
    ann = await galaxy.enter("ann")
    await ann.view(0, 0)
    await ann.client.drop()
    before = await galaxy.server.store.load(["warcluster/lobby"])
    await galaxy.server.advance(600)
    assert await galaxy.server.store.load(["warcluster/lobby"]) == before
    assert galaxy.holding(ann.home) == ("ann", 430)


async def test_a_view_that_is_too_large_is_narrowed_and_says_so(rumpus):
    galaxy = await Galaxy.open(rumpus, checks=False, view_bytes=100_000)
    ann, *_ = await galaxy.enter_all(*(f"player{number}" for number in range(91)))
    view = await ann.view(0, 0, [500_000, 500_000])
    assert 30_000 < len(ann.client.frames[-1]) < 105_000
    (left, top), (right, bottom) = corners(view)
    assert -left == right == top == -bottom < 40_000
    reach = (right // 10_000 + 1) * 10_000
    planets = galaxy.world.planets.read.values()
    inside = {key(p.name) for p in planets if -reach <= p.x < reach and -reach <= p.y < reach}
    assert view["Planets"].keys() == inside


async def test_a_crowd_of_fleets_does_not_narrow_a_view(rumpus):
    galaxy = await Galaxy.open(rumpus, checks=False, view_bytes=200_000)
    ann = await galaxy.enter("ann")
    galaxy.place("A", "ann", 10**9)
    galaxy.place("N", at=(500, 0))
    for _ in range(700):
        newest = (await ann.order("A", "N", 1))["Missions"]
    view = await ann.view(FAR, FAR, [90_000, 90_000])
    assert corners(view)[0] == (FAR - 50_000, FAR + 50_000)
    assert len(view["Missions"]) == 500
    assert newest.keys() <= view["Missions"].keys()

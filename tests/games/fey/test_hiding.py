"""What outsiders learn of an ambusher, and that they learn nothing more."""

import re

from hypothesis import given, settings
from hypothesis import strategies as st

from games.fey import Lobby
from games.fey.hexes import neighbours
from realtime.testing import open_test_server, run
from tests.games.fey.field import F, Field, G, W, field_settings, names, path, point

FOREST = "Gg^Fd"
UNKNOWN = {"hidden": True}


def flagged(place):
    return point(place) | UNKNOWN


async def lurking(rumpus, forest, **options):
    field = await Field.open(rumpus, dict.fromkeys(forest.split(), FOREST), **options)
    field.put(W, 1, "2,1", hidden=True)
    return field


async def test_a_move_within_the_forest_shows_nothing(rumpus):
    field = await lurking(rumpus, "2,1 2,2 2,3")
    await field.move("2,1 2,2 2,3")
    moved = field.two.latest("moved")
    assert (moved["path"], moved["hide"]) == ([UNKNOWN], True)
    assert not moved.keys() & {"unit", "moveCost"}


async def test_crossing_a_clearing_does_not_show_where_the_move_ended(rumpus):
    field = await lurking(rumpus, "2,1 2,2 2,4 2,5")
    await field.move("2,1 2,2 2,3 2,4 2,5")
    moved = field.two.latest("moved")
    assert moved["path"] == [UNKNOWN, flagged("2,2"), point("2,3"), flagged("2,4"), UNKNOWN]
    assert (moved["unit"]["x"], moved["unit"]["y"]) == (2, 4)
    assert "moveLeft" not in moved["unit"]
    assert "moveCost" not in moved


async def test_an_attack_from_hiding_shows_the_unit_as_it_was_before(rumpus):
    field = await lurking(rumpus, "2,1 2,2 2,3")
    field.put(G, 2, "2,4")
    await field.move("2,1 2,2 2,3 2,4", 0, "H H H H")
    moved = field.two.latest("moved")
    assert (moved["path"], moved["hide"]) == ([UNKNOWN, flagged("2,2"), point("2,3")], False)
    assert [moved["unit"][key] for key in ("y", "hp", "xp", "moveLeft")] == [3, 52, 0, 0]
    assert "conditions" not in moved["unit"]


async def test_standing_still_never_hides_a_unit(rumpus):
    field = await Field.open(rumpus, {"2,1": FOREST})
    field.put(W, 1, "2,1")
    await field.end_turn()
    await field.end_turn()
    assert "2,1" in await field.units_seen(field.two)


async def test_two_ambushers_that_meet_are_both_revealed(rumpus):
    field = await lurking(rumpus, "2,1 2,2 2,3 2,4")
    field.put(W, 2, "2,4", hidden=True)
    assert (await field.move("2,1 2,2 2,3 1,3"))["hide"] is False
    assert {"2,3", "2,4"} <= (await field.units_seen(field.observer)).keys()


async def test_an_ambush_stops_an_attack_unless_it_is_at_the_planned_hex(rumpus):
    field = await Field.open(rumpus, {"3,4": FOREST, "7,4": FOREST})
    for x, target in ((2, "2,4"), (6, "6,5")):
        field.put(F, 1, f"{x},2")
        field.put(W, 2, f"{x + 1},4", hidden=True)
        field.put(G, 2, target)
    assert (await field.move("2,2 2,3 2,4", 1))["attack"] is True
    moved = await field.move("6,2 6,3 6,4 6,5", 1)
    assert (moved["attack"], moved["path"]) == (False, path("6,2 6,3"))


async def test_a_recruit_reveals_its_hidden_neighbour(rumpus):
    field = await Field.open(rumpus, {"2,2": "Kh", "2,3": "Ch", "2,4": FOREST})
    field.move_commander(1, "2,2")
    field.put(W, 2, "2,4", hidden=True)
    await field.ask(field.one, "create", type=F, x=2, y=3)
    buyer, owner, observer = field.heard()
    assert (names(buyer), names(owner)) == (["created", "moved", "playerUpdate"], ["created"])
    moved = observer[1].data
    assert (moved["path"], moved["moveCost"]) == (path("2,4"), 0)
    assert moved["unit"] == (await field.units_seen(field.one))["2,4"]


async def test_recruiting_onto_a_hidden_unit_reveals_it_and_buys_nothing(rumpus):
    field = await Field.open(rumpus, {"2,2": "Kh", "2,3": "Ch", "2,4": "Ch^Fd"})
    field.move_commander(1, "2,2")
    field.put(W, 2, "2,4", hidden=True)
    assert "hidden enemy" in (await field.ask(field.one, "create", type=F, x=2, y=4))["error"]
    assert field.one.latest("playerUpdate") == {"gold": 100}
    assert field.observer.latest("moved")["unit"]["type"] == W


# --- Two games that differ only in where a hidden unit stands ---

WOODS = [f"{x},{y}" for x in range(4, 9) for y in range(1, 7)]
TERRAIN = dict.fromkeys(WOODS, FOREST) | {"2,3": "Kh", "3,3": "Ch", "3,4": "Ch", "3,1": "Gg^Ve"}
SETTINGS = field_settings(TERRAIN | {"4,3": "Ch^Fd"})
#: No enemy starts next to these.
LAIRS = [place for place in WOODS if place not in ("4,5", "4,6")]

directions = st.lists(st.integers(0, 5), min_size=1, max_size=5)
hexes = st.sampled_from([*WOODS, "3,3", "3,4", "4,3"])
actions = st.one_of(
    st.tuples(st.just("move"), st.integers(0, 9), directions, st.sampled_from([None, 0, 1, 5])),
    st.tuples(st.just("move"), hexes, directions, st.sampled_from([None, 0])),
    st.tuples(st.just("create"), hexes),
    st.tuples(st.sampled_from(["alldata", "round"])),
)


async def pass_a_round(field):
    """The hidden unit steps aside within the woods, or if it cannot, there is no comparing."""
    await field.ask(field.one, "endTurn")
    units = field.match.units.read
    lair = next(place for place, unit in units.items() if unit.type == W)
    for place in neighbours(lair):
        around = [place, *neighbours(place)]
        if place in WOODS and not any(near in units and near != lair for near in around):
            await field.move(f"{lair} {place}")
            await field.end_turn()
            return True
    return False


async def act(field, action):
    match action:
        case ("move", origin, turns, attack_index):
            own = [place for place in field.match.units if field.unit(place).team == 1]
            steps = [origin if isinstance(origin, str) else own[origin % len(own)]]
            for turn in turns:
                steps.append(neighbours(steps[-1])[turn])
            await field.ask(field.one, "move", path=path(" ".join(steps)), attackIndex=attack_index)
        case ("create", place):
            await field.ask(field.one, "create", type=F, **point(place))
        case ("alldata",):
            await field.ask(field.one, "alldata")
            await field.ask(field.observer, "alldata")
        case ("round",):
            return await pass_a_round(field)
    return any(unit.hidden for unit in field.match.units.read.values())


async def outsiders_frames(lair, script, original_client):
    """What team 1 and an observer were sent for each action, up to the one that reveals."""
    async with open_test_server(Lobby, settings=SETTINGS, checks=False) as server:
        field = await Field.on(server, SETTINGS)
        field.move_commander(1, "2,3")
        field.put(F, 1, "3,6")
        field.put(G, 2, "2,6")
        field.put(W, 2, lair, hidden=True, hp=30)
        if original_client:
            await field.ask(field.one, "anon auth", anonToken=None)
        record = []
        for action in [("alldata",), *script]:
            field.one.frames.clear()
            field.observer.frames.clear()
            if not await act(field, action):
                break
            record.append((list(field.one.frames), list(field.observer.frames)))
        return record


@settings(derandomize=True, max_examples=40, deadline=None)
@given(
    st.lists(st.sampled_from(LAIRS), min_size=2, max_size=2, unique=True),
    st.lists(actions, min_size=8, max_size=16),
    st.booleans(),
)
def test_outsiders_get_the_same_bytes_wherever_a_unit_hides(lairs, script, original_client):
    here, there = (run(outsiders_frames, lair, script, original_client) for lair in lairs)
    shared = min(len(here), len(there))
    assert shared > 0
    assert here[:shared] == there[:shared]
    assert not re.search(W, str(here))

"""One position for each rule, with figures worked out from the rules alone."""

import pytest

from tests.games.fey.field import OK, F, Field, G, W, attack, like, names, path, point

FOREST = "Gg^Fd"


def hits(moved):
    return [swing["damage"] for swing in moved["combat"]["record"] if swing["event"] == "hit"]


async def test_01_even_columns_sit_lower(rumpus):
    field = await Field.open(rumpus)
    field.put(F, 1, "2,2")
    field.put(F, 1, "5,5")
    assert "next to" in await field.refused_move("2,2 3,1")
    assert "next to" in await field.refused_move("5,5 6,6")
    assert (await field.move("2,2 3,3"))["moveCost"] == 1
    assert (await field.move("5,5 6,4"))["moveCost"] == 1


async def test_02_a_hex_costs_the_least_of_its_properties(rumpus):
    field = await Field.open(rumpus, {"2,3": FOREST, "2,4": "Hh^Fp", "2,5": "Ww"})
    field.put(G, 1, "2,2")
    assert await field.refused_move("2,2 2,3 2,4 2,5") == "Not enough move points"
    assert (await field.move("2,2 2,3 2,4"))["moveCost"] == 3
    assert field.unit("2,4").move_left == 2


async def test_03_a_zone_of_control_takes_all_points(rumpus):
    field = await Field.open(rumpus)
    field.put(F, 1, "2,1")
    field.put(G, 2, "3,4")
    assert await field.refused_move("2,1 2,2 2,3 2,4") == "Not enough move points"
    assert (await field.move("2,1 2,2 2,3"))["moveCost"] == 5
    assert field.unit("2,3").move_left == 0


async def test_04_a_unit_passes_a_friend_but_cannot_stop_on_it(rumpus):
    field = await Field.open(rumpus)
    field.put(F, 1, "2,2")
    field.put(F, 1, "2,3")
    assert "cannot stop" in await field.refused_move("2,2 2,3")
    assert (await field.move("2,2 2,3 2,4"))["moveCost"] == 2


@pytest.mark.parametrize(
    ("steps", "capture", "cost", "left", "owner"),
    [("2,2 2,3", True, 1, 0, 1), ("2,2 2,3 2,4", False, 2, 3, 2)],
)
async def test_05_only_stopping_captures_a_village(rumpus, steps, capture, cost, left, owner):
    field = await Field.open(rumpus, {"2,3": "Gg^Ve"})
    field.put(F, 1, "2,2")
    with field.arrange() as match:
        match.villages["2,3"] = 2
    moved = await field.move(steps)
    assert (moved["capture"], moved["moveCost"]) == (capture, cost)
    assert field.unit(steps[-3:]).move_left == left
    assert (await field.view(field.observer))["villages"] == {"2,3": owner}


async def test_06_an_ambusher_vanishes_into_the_forest(rumpus):
    field = await Field.open(rumpus, dict.fromkeys(["2,2", "2,3", "2,4"], FOREST))
    field.put(W, 1, "2,1")
    common = {"gameId": field.id, "hide": True, "attack": False, "capture": False}
    common["revealedUnits"] = []
    steps = "2,1 2,2 2,3 2,4"
    assert await field.move(steps) == common | {"path": path(steps), "moveCost": 3}
    veiled = [point("2,1"), point("2,2") | {"hidden": True}, {"hidden": True}]
    for outsider in (field.two, field.observer):
        assert outsider.take() == [("moved", common | {"path": veiled})]
        assert W not in [unit["type"] for unit in (await field.view(outsider))["units"]]


async def test_07_an_ambush_stops_a_move(rumpus):
    field = await Field.open(rumpus, {"2,5": FOREST})
    field.put(G, 1, "2,2")
    field.put(W, 2, "2,5", hidden=True)
    moved = await field.move("2,2 2,3 2,4 2,5 2,6")
    assert (moved["path"], moved["moveCost"]) == (path("2,2 2,3 2,4"), 5)
    assert moved["revealedUnits"] == [(await field.units_seen(field.observer))["2,5"]]
    assert "combat" not in moved
    assert field.two.take() == [("moved", moved)]
    assert (await field.move("2,4 2,5", 0, "M M M M"))["attack"] is True


async def test_08_swings_alternate(rumpus):
    field = await Field.open(rumpus, time="morning")
    field.put(F, 1, "2,2")
    field.put(G, 2, "2,3")
    moved = await field.move("2,2 2,3", 0, "H M H H M H")
    combat = moved["combat"]
    assert "".join("GF"[swing["offense"]] for swing in combat["record"]) == "FGFGFF"
    assert hits(moved) == [5, 5, 7, 5]
    assert (field.unit("2,2").hp, field.unit("2,3").hp) == (26, 23)
    assert (moved["path"], moved["moveCost"]) == (path("2,2"), 0)
    assert (combat["defenseIndex"], combat["xp"]) == (0, {"offense": 1, "defense": 1})
    assert (combat["offender"], combat["defender"]) == (point("2,2"), point("2,3"))
    assert "attacked already" in await field.refused_move("2,2 2,3", 0)


async def test_09_a_ranged_attack_goes_unanswered(rumpus):
    field = await Field.open(rumpus)
    field.put(F, 1, "2,2")
    field.put(W, 2, "2,3")
    moved = await field.move("2,2 2,3", 1, "H H H")
    assert hits(moved) == [1, 1, 1]
    assert moved["combat"]["defenseIndex"] == -1
    assert moved["combat"]["xp"] == {"offense": 1, "defense": 1}
    assert field.unit("2,3").hp == 49


DAMAGE_TYPES = {
    "mage": like(F, alignment="lawful", attacks=[attack("ranged", "fire", 7, 1)]),
    "dummy": like(G, attacks=[]),
    "armoured": like(G, attacks=[], resistances=like(G)["resistances"] | {"blade": 0.2}),
    "marshal": like(F, level=3, fixedAttributes=["leadership"]),
}


@pytest.mark.parametrize(
    ("time", "attacker", "target", "led", "damages"),
    [
        ("first watch", "orcish_warrior", "dummy", False, [13] * 3),
        ("morning", "orcish_warrior", "dummy", False, [8] * 3),
        ("morning", "mage", W, False, [13]),
        ("dusk", F, "armoured", True, [6] * 4),
    ],
)
async def test_10_damage(rumpus, time, attacker, target, led, damages):
    field = await Field.open(rumpus, types=DAMAGE_TYPES, time=time)
    field.put(attacker, 1, "2,2")
    field.put(target, 2, "2,3", hp=50)
    if led:
        field.put("marshal", 1, "2,1")
    assert hits(await field.move("2,2 2,3", 0, "H " * len(damages))) == damages


@pytest.mark.parametrize(
    ("properties", "target", "attacking", "chance"),
    [
        ([], F, True, 0.4),
        (["magical"], F, True, 0.7),
        (["magical"], F, False, 0.7),
        (["marksman"], F, True, 0.6),
        (["marksman"], F, False, 0.4),
        (["magical"], W, True, 0.7),
        (["marksman"], W, True, 0.8),
    ],
)
async def test_11_hit_chance(rumpus, properties, target, attacking, chance):
    types = {
        "tester": like(G, attacks=[attack("melee", "cold", 1, 2, *properties)]),
        "target": like(target, attacks=[attack("melee", "cold", 1, 2)]),
    }
    field = await Field.open(rumpus, {"2,3": "Ch" if target == F else "Gg"}, types=types)
    field.put("tester", 1 if attacking else 2, "2,2")
    field.put("target", 2 if attacking else 1, "2,3")
    field.server.script(*[chance - 0.001] * 2, *[chance + 0.001] * 2)
    record = (await field.move("2,2 2,3" if attacking else "2,3 2,2", 0))["combat"]["record"]
    assert [swing["event"] for swing in record if swing["offense"] == attacking] == ["hit", "miss"]


async def test_12_a_kill_brings_a_silent_level_up(rumpus):
    field = await Field.open(rumpus)
    field.put(G, 1, "2,2", xp=36, hp=10)
    field.put(F, 2, "2,3", hp=9)
    combat = (await field.move("2,2 2,3", 0, "H"))["combat"]
    assert combat["record"] == [{"event": "hit", "offense": True, "damage": 9, "kill": True}]
    assert combat["xp"] == {"offense": 44, "defense": 0}
    assert names(field.one.take()) == ["moved"]
    units = await field.units_seen(field.two)
    assert "2,3" not in units
    assert units["2,2"] == point("2,2") | {
        "type": "orcish_warrior",
        "team": 1,
        "xp": 2,
        "hp": 58,
        "moveLeft": 0,
        "attributes": [],
        "hasAttacked": True,
    }


async def test_13_a_branching_level_up_waits_for_its_owner(rumpus):
    field = await Field.open(rumpus)
    field.put(F, 1, "2,2", "strong", "intelligent", xp=25)
    field.put(G, 2, "2,3", hp=1)
    assert (await field.units_seen(field.one))["2,2"]["maxXp"] == 32
    assert (await field.move("2,2 2,3", 0, "H"))["combat"]["xp"]["offense"] == 33
    assert (await field.view(field.one))["player"]["advancingUnit"] == "2,2"
    assert "advancingUnit" not in (await field.view(field.two))["player"]
    assert await field.refused(field.one, "endTurn") == "Choose a level-up first"
    await field.one.emit("levelup", {"choiceNum": 1})
    assert field.heard() == [[("leveledup", {"x": 2, "y": 2, "choiceNum": 1})]] * 3
    hero = (await field.units_seen(field.one))["2,2"]
    assert (hero["type"], hero["xp"], hero["maxXp"], hero["hp"]) == ("elvish_hero", 1, 72, 51)
    assert hero["attacks"] == [{"damage": 9}, {}]
    assert "level" not in hero


async def test_14_a_last_type_gains_levels_in_place(rumpus):
    field = await Field.open(rumpus, types={"last": like(G, maxHp=29, maxXp=44, advancesTo=[])})
    field.put("last", 1, "2,2", "resilient", xp=43, hp=5)
    field.put(G, 2, "2,3")
    await field.move("2,2 2,3", 0, "M M M M")
    unit = (await field.units_seen(field.one))["2,2"]
    assert [unit[key] for key in ("type", "level", "hp", "maxHp", "xp")] == ["last", 2, 43, 43, 0]
    assert "maxXp" not in unit


async def test_15_recruiting(rumpus):
    field = await Field.open(rumpus, {"2,2": "Kh", "2,3": "Ch", "2,4": "Ch", "6,6": "Ch"})
    field.move_commander(1, "2,2")
    field.put(G, 1, "2,3")
    with field.arrange() as match:
        match.teams[1].faction, match.teams[1].gold = "orcs", 20
    assert "faction" in await field.refused(field.one, "create", type=F, x=2, y=4)
    assert "castle" in await field.refused(field.one, "create", type=G, x=6, y=6)
    assert "not free" in await field.refused(field.one, "create", type=G, x=2, y=3)
    field.server.script(0, 0)
    assert await field.ask(field.one, "create", type=G, x=2, y=4) == OK
    recruit = {
        "gameId": field.id,
        "type": G,
        "team": 1,
        "x": 2,
        "y": 4,
        "hp": 36,
        "xp": 0,
        "moveLeft": 0,
        "attributes": ["quick", "strong"],
        "maxHp": 36,
        "move": 6,
        "attacks": [{"damage": 10}],
    }
    created = [("created", recruit)]
    assert field.heard() == [[*created, ("playerUpdate", {"gold": 8})], created, created]


async def test_16_income_and_time(rumpus):
    villages = ["7,1", "7,3", "7,5"]
    field = await Field.open(rumpus, dict.fromkeys(villages, "Gg^Ve"), time="morning")
    for y in range(5):
        field.put(F, 1, f"0,{y}")
    for y in range(4):
        field.put("orcish_warrior", 2, f"4,{y}")
    with field.arrange() as match:
        match.teams[1].gold = 0
        match.villages.update(dict.fromkeys(villages, 2))
    assert (await field.end_turn())["timeOfDay"] == "morning"
    assert field.two.events[-1] == ("playerUpdate", {"gold": 104})
    assert names(field.one.events) == ["newTurn"]
    assert (await field.end_turn())["timeOfDay"] == "afternoon"
    assert field.one.events[-1] == ("playerUpdate", {"gold": -3})


async def test_17_healing_and_poison(rumpus):
    field = await Field.open(rumpus, {"1,1": "Gg^Ve", "3,1": "Gg^Ve"})
    field.put(G, 2, "1,1", hp=20)
    field.put(G, 2, "3,1", hp=20, move_left=4, poisoned=True)
    field.put(G, 2, "5,1", hp=5, move_left=4, poisoned=True)
    field.put(G, 2, "7,1", hp=20, poisoned=True)
    updates = (await field.end_turn())["updates"]
    assert set(updates.pop("11,11")) == {"moveLeft"}
    assert updates == {
        "1,1": {"moveLeft": 5, "hp": 30},
        "3,1": {"moveLeft": 5, "conditionChanges": {"poisoned": False}},
        "5,1": {"moveLeft": 5, "hp": 1},
        "7,1": {"moveLeft": 5, "hp": 14},
    }


async def test_18_slowing_wears_off(rumpus):
    types = {"netter": like(F, attacks=[attack("ranged", "impact", 1, 2, "slows")])}
    field = await Field.open(rumpus, types=types)
    field.put("netter", 1, "2,2")
    field.put(G, 2, "2,3")
    first, second = (await field.move("2,2 2,3", 0, "H H"))["combat"]["record"]
    assert (first["slowed"], "slowed" in second) == ({"name": "slowed", "countdown": 2}, False)
    update = (await field.end_turn())["updates"]["2,3"]
    assert update["moveLeft"] == 3
    assert update["conditionChanges"] == {"slowed": {"name": "slowed", "countdown": 1}}
    await field.end_turn()
    update = (await field.end_turn())["updates"]["2,3"]
    assert update == {"moveLeft": 5, "conditionChanges": {"slowed": False}}


async def test_19_only_the_active_owner_moves_a_unit(rumpus):
    field = await Field.open(rumpus)
    field.put(F, 1, "2,2")
    field.put(G, 2, "5,5")
    assert await field.refused_move("5,5 5,6") == "You have no unit there"
    assert await field.refused_move("5,5 5,6", by=field.two) == "It is not your turn"
    assert "not playing" in await field.refused_move("2,2 2,3", by=field.observer)


async def test_20_an_alliance_falls_with_its_last_commander(rumpus):
    field = await Field.open(rumpus, alliances=(1, 2, 2))
    for team, x in ((2, 2), (3, 6)):
        field.move_commander(team, f"{x},3")
        field.put(F, 1, f"{x},2")
        with field.arrange() as match:
            match.units[f"{x},3"].hp = 1
    field.put(G, 2, "8,8")
    await field.move("2,2 2,3", 0, "H")
    assert names(field.observer.take()) == ["moved"]
    assert (await field.end_turn())["activeTeam"] == 2
    await field.move("8,8 8,9")
    assert "commander" in await field.refused(field.two, "create", type=G, x=8, y=8)
    assert [(await field.end_turn())["activeTeam"] for _ in range(2)] == [3, 1]
    with field.arrange() as match:
        match.units["6,3"].hp = 1
    await field.move("6,2 6,3", 0, "H")
    for events in field.heard():
        assert names(events) == ["moved", "victory"]
        assert events[1].data == {"victory": True, "alliance": 1}
    assert await field.refused_move("2,2 2,1") == "The game is over"

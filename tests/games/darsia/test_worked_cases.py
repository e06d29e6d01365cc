import pytest

from games.darsia import Lobby
from tests.games.darsia.playing import (
    ARENA,
    FLAGS,
    MENU,
    SWORD,
    arrange,
    at,
    attack,
    cast,
    cells,
    dash,
    flags,
    health,
    hit,
    info,
    killed,
    move,
    names,
    open_chest,
    pass_turns,
    pawn,
    started,
    use,
    whose,
)


async def test_1_connecting_is_joining(rumpus):
    server = await rumpus(Lobby)
    a = await server.connect()
    stats = {
        "health": 100.6,
        "damage": 4.6,
        "movementSteps": 2,
        "jumpHeight": 1,
        "attackRange": [],
        "evasionRate": 0.1,
        "criticalRate": 0.2,
        "criticalMultiplier": 1.5,
        "turnInitiative": 1,
        "turnSpeed": 1,
        "turnCharge": 10,
    }
    character = {
        "id": 1,
        "name": "Player 1",
        "pawn": {
            "location": at(7, 1),
            "front": "N",
            "currentStats": stats,
            "equipedItems": ["sword"],
            "carriedSkills": ["dash"],
        },
        "color": 0,
        "baseStats": stats,
        "initialItems": ["sword"],
        "initialSkills": ["dash"],
    }
    assert a.take() == [ARENA, ("join", {"character": character})]
    no_turn = {"remainingSeconds": 0, "turnNumber": 0, "characterInTurn": 0}
    assert await info(a) == {
        "turn": {"startReason": "start_match"} | no_turn | dict.fromkeys(FLAGS, False),
        "turnOrder": [],
        "chests": [
            {"location": at(x, 4), "droppedBy": 0, "turnsToOpen": turns}
            for x, turns in [(4, 2), (6, 6), (8, 2)]
        ],
        "characters": [character],
        "clientCharacterId": 1,
        "numberOfPlayers": 2,
        "state": "lobby",
    }
    b = await server.connect(query={"item": "2"})
    join, ready = a.take()
    assert b.take() == [ARENA, join, ready]
    assert ready == ("match_ready", {})
    second = join.data["character"]
    assert (second["id"], second["color"], second["pawn"]["location"]) == (2, 1, at(5, 7))
    assert second["pawn"]["equipedItems"] == second["initialItems"] == ["bow"]
    assert second["initialSkills"] == ["dash", "dodge"]


async def test_2_the_last_confirmation_starts_the_match(rumpus):
    server = await rumpus(Lobby)
    a = await server.connect()
    await a.emit("match_ready_confirm")
    b = await server.connect()
    a.take(), b.take()
    await b.emit("match_ready_confirm")
    await b.emit("match_ready_confirm")
    assert a.take() == b.take() == []
    assert (await info(a))["state"] == "ready"
    await a.emit("match_ready_confirm")
    turn = {"remainingSeconds": 10, "turnNumber": 1, "characterInTurn": 1}
    reach = [(5, 1), (6, 0), (6, 1), (6, 2), (7, 0), (7, 1), (7, 2), (7, 3), (8, 0), (8, 1), (8, 2)]
    start_turn = {
        "turn": {"startReason": "start_match"} | turn | dict.fromkeys(FLAGS, True),
        "inTurnMovementRange": [at(*cell) for cell in reach],
        "inTurnAttackRange": SWORD,
    }
    expected = [("start_match", {"turnOrder": [1, 2]}), ("start_turn", start_turn)]
    assert a.take() == b.take() == expected


async def test_3_one_move_a_turn_also_as_json_text(rumpus):
    _, a, b = await started(rumpus)
    await move(a, 7, 1)
    await a.emit("try_move", '{"targetLocation":{"x":6.0,"y":2.0}}')
    await move(a, 7, 2)
    path = [at(7, 1), at(7, 2), at(6, 2)]
    expected = [("move", {"characterId": 1, "path": path, "availableAttackRange": SWORD})]
    assert a.take() == b.take() == expected
    assert (await pawn(b, 1))["front"] == "W"
    assert await flags(a) == {"canAttack", "canUseSkill", "canPass"}


AROUND_THE_PILLAR = [
    (5, 6),
    (5, 8),
    *((6, y) for y in range(5, 10)),
    (7, 6),
    (7, 7),
    (7, 8),
    (8, 7),
]


@pytest.mark.parametrize(
    ("cell", "reach"), [((0, 0), [(0, 0), (1, 0), (1, 1), (2, 0)]), ((6, 7), AROUND_THE_PILLAR)]
)
async def test_4_heights_limit_the_range(rumpus, cell, reach):
    _, a, b = await started(rumpus, cell, (0, 9))
    _, own_turn = await pass_turns([a, b], 2)
    assert cells(own_turn["inTurnMovementRange"]) == reach


async def test_5_pawns_and_chests_are_in_the_way(rumpus):
    _, a, _ = await started(rumpus, (3, 3), (3, 4))
    for cell in [(3, 5), (4, 4), (2, 4)]:
        await move(a, *cell)
    (only,) = a.take()
    assert cells(only.data["path"]) == [(3, 3), (2, 3), (2, 4)]
    assert (await pawn(a, 1))["front"] == "N"


async def test_6_a_sword_gets_more_turns_than_a_bow(rumpus):
    _, *players = await started(rumpus, items="12")
    order, charges = [1], []
    for _ in range(11):
        order += [whose(start)[2] for start in await pass_turns(players, 1)]
        pawns = [await pawn(players[0], character) for character in (1, 2)]
        charges.append(tuple(each["currentStats"]["turnCharge"] for each in pawns))
    assert order == [1, 2, 1, 1, 1, 2, 1, 1, 1, 1, 2, 1]
    assert charges[:3] == [(4, 0), (0, 2), (0, 5)]


async def test_6_two_swords_alternate(rumpus):
    _, *players = await started(rumpus)
    assert [whose(start)[2] for start in await pass_turns(players, 3)] == [2, 1, 2]


async def test_7_the_turn_clock(rumpus):
    server, a, b = await started(rumpus)
    await server.advance(2)
    await b.emit("try_pass")
    await server.advance(2)
    assert (await info(b))["turn"]["remainingSeconds"] == 6
    await server.advance(5.999)
    assert a.take() == []
    await server.advance(0.001)
    assert whose(a.latest("start_turn")) == ("timeout", 2, 2)
    await server.advance(3)
    await b.emit("try_pass")
    assert whose(a.latest("start_turn")) == ("pass", 3, 1)
    await server.advance(9.999)
    assert a.take() == []
    await server.advance(0.001)
    assert whose(a.latest("start_turn")) == ("timeout", 4, 2)


@pytest.mark.parametrize(
    ("rolls", "kind", "damage", "left"),
    [
        ((0.2, 0.1), "regular", 7.6, 93),
        ((0.19, 0.5), "critical", 20.52, 80.08),
        ((0.19, 0.09), "miss", 0, 100.6),
    ],
)
async def test_8_two_rolls_decide_a_strike(rumpus, rolls, kind, damage, left):
    server, a, b = await started(rumpus, (3, 3), (3, 4))
    server.script(*rolls)
    await attack(a, 2)
    await attack(a, 2)
    assert a.take() == b.take() == [hit(2, kind, damage)]
    assert await health(a, 2) == left


async def test_9_a_bow_needs_distance(rumpus):
    server, a, _ = await started(rumpus, (3, 3), (3, 4), items="21")
    server.script(0.5, 0.5)
    await attack(a, 2)
    assert (a.take(), server.unused_script) == ([], [0.5, 0.5])
    await move(a, 3, 1)
    await attack(a, 2)
    moved, struck = a.take()
    assert cells(moved.data["path"]) == [(3, 3), (3, 2), (3, 1)]
    assert struck == hit(2, "regular", 6.6)
    assert await health(a, 2) == 94
    assert (await pawn(a, 1))["front"] == "N"


async def test_10_the_last_kill_ends_the_match(rumpus):
    server, a, b = await started(rumpus, (3, 3), {"cell": (3, 4), "health": 7.6})
    server.script(0.5, 0.5)
    await attack(a, 2)
    expected = [hit(2, "regular", 7.6), killed(2, 3, 4, killer=1), ("end_match", {"winnerId": 1})]
    assert a.take() == b.take() == expected
    await server.advance(4.999)
    assert a.take() == []
    await server.advance(0.001)
    assert a.take() == b.take() == [MENU]
    await server.advance(60)
    assert (a.take(), server.game_ids) == ([], [])


async def test_11_a_chest_gives_a_secret_skill(rumpus):
    server, a, b = await started(rumpus, (8, 3))
    server.script(0.8)
    await open_chest(a, 8, 4)
    assert a.take() == []
    await pass_turns([a, b], 2)
    await open_chest(a, 8, 4)
    opening = {"receiverId": 1, "chest": {"location": at(8, 4), "droppedBy": 0, "turnsToOpen": 0}}
    private = ("private_open_chest", opening | {"skillName": "spinAttack"})
    assert a.take() == [("open_chest", opening), private]
    assert b.take() == [("open_chest", opening)]
    assert (await pawn(a, 1))["carriedSkills"] == ["dash", "spinAttack"]
    assert (await pawn(b, 1))["carriedSkills"] == ["dash"]
    chests = [(chest["location"], chest["turnsToOpen"]) for chest in (await info(b))["chests"]]
    assert chests == [(at(4, 4), 0), (at(6, 4), 4)]
    assert await flags(a) == set(FLAGS)


async def test_12_a_dash(rumpus):
    _, a, b = await started(rumpus, (5, 4), (5, 5))
    await use(a, "dash")
    reach = [(1, 4), (2, 4), (3, 4), (5, 0), (5, 1), (5, 2), (5, 3), (5, 6), (7, 4), (9, 4)]
    assert a.take() == [("use_dash_info", {"dashRange": [at(*cell) for cell in reach]})]
    await dash(a, 5, 5)
    await dash(a, 5, 6)
    await move(a, 5, 4)
    assert a.take() == b.take() == [cast("dash", targetLocation=at(5, 6))]
    assert await flags(a) == {"canAttack", "canPass"}
    assert (await pawn(a, 1)).items() >= {"carriedSkills": [], "location": at(5, 6)}.items()


@pytest.mark.parametrize(
    ("effects", "kind", "damage", "left"),
    [([], "critical", 41.04, 59.56), (["dodge"], "miss", 0, 100.6)],
)
async def test_13_an_augmented_attack_and_a_dodge(rumpus, effects, kind, damage, left):
    attacker = {"cell": (3, 3), "hand": ["dash", "augmentedAttack"]}
    server, a, b = await started(rumpus, attacker, {"cell": (3, 4), "effects": [*effects]})
    server.script(0.1, 0.5)
    await use(a, "augmentedAttack")
    await attack(a, 2)
    assert a.take() == b.take() == [cast("augmentedAttack"), hit(2, kind, damage)]
    assert (await health(a, 2), server.unused_script) == (left, [])
    await pass_turns([a, b], 2)
    server.script(0.5, 0.5)
    await attack(a, 2)
    assert b.take() == [hit(2, "regular", 7.6)]


async def test_14_a_spin_strikes_in_turn_order(rumpus):
    server, a, b, c = await started(rumpus, items="111")
    arrange(server, {"cell": (0, 0), "hand": ["spinAttack"]}, {"cell": (1, 0), "health": 5}, (1, 1))
    server.script(0.5, 0.5, 0.1, 0.5)
    await use(a, "spinAttack")
    assert a.take() == [("use_spin_attack_info", {"spinRange": [at(0, 1), at(1, 0), at(1, 1)]})]
    await a.emit("confirm_use_spin_attack")
    strikes = [hit(2, "regular", 11.4), killed(2, 1, 0, killer=1), hit(3, "critical", 30.78)]
    assert a.take() == b.take() == c.take() == [cast("spinAttack"), *strikes]
    assert await health(a, 3) == 69.82
    match = await info(b)
    assert (match["turnOrder"], whose(match)) == ([1, 3], ("start_match", 1, 1))
    assert await flags(a) == {"canMove", "canAttack", "canPass"}


async def test_15_an_offer_lapses_with_a_move(rumpus):
    _, a, _ = await started(rumpus)
    await use(a, "dash")
    await move(a, 7, 2)
    await dash(a, 7, 4)
    await use(a, "dodge")
    assert names(a) == ["use_dash_info", "move"]
    assert "canUseSkill" in await flags(a)
    assert (await pawn(a, 1))["carriedSkills"] == ["dash"]


async def test_16_a_leaver_dies(rumpus):
    _, a, b, c = await started(rumpus, items="111")
    await a.emit("try_leave")
    assert a.take() == [MENU]
    kill, leave, start_turn = b.take()
    assert c.take() == [kill, leave, start_turn]
    assert [kill, leave] == [killed(1, 7, 1, killer=0), ("leave", {"characterId": 1})]
    assert whose(start_turn.data) == ("pass", 2, 2)
    assert {"location": at(7, 1), "droppedBy": 1, "turnsToOpen": 1} in (await info(c))["chests"]
    await b.drop()
    ending = [("leave", {"characterId": 2}), ("end_match", {"winnerId": 3})]
    assert c.take() == [killed(2, 5, 7, killer=0), *ending]
    assert a.take() == []


async def test_17_the_unready_leave_after_30_seconds(rumpus):
    server = await rumpus(Lobby)
    a, b = await server.connect(), await server.connect()
    await a.emit("match_ready_confirm")
    a.take(), b.take()
    await server.advance(29.999)
    assert b.take() == []
    await server.advance(0.001)
    assert (a.take(), b.take()) == ([("leave", {"characterId": 2})], [MENU])
    assert (await info(a))["state"] == "lobby"
    newcomer = await server.connect()
    join, ready = a.take()
    character = join.data["character"]
    assert (character["id"], character["pawn"]["location"]) == (3, at(5, 7))
    assert ready.name == "match_ready"
    await newcomer.emit("match_ready_confirm")
    assert a.take() == []
    await a.emit("match_ready_confirm")
    assert a.latest("start_match") == {"turnOrder": [1, 3]}


async def test_18_junk_is_ignored(rumpus):
    server, a, b = await started(rumpus)
    await server.advance(3)
    for payload in ["{", None, *({"targetLocation": at(x, 2)} for x in (7.5, True, -1))]:
        await a.emit("try_move", payload)
    for target in (1, 99, "2"):
        await a.emit("try_attack", {"targetId": target})
    await a.emit("try_use_skill", {"skillName": "heal"})
    await a.emit("confirm_use_spin_attack")
    assert a.take() == b.take() == []
    assert await flags(a) == set(FLAGS)
    assert (await info(a))["turn"]["remainingSeconds"] == 7
    assert a.connected

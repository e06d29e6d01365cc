"""What the worked cases leave out, and the faults that a Darsia server must not have."""

import orjson
import pytest

from games.darsia import Lobby, board
from realtime import Invalid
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
    hit,
    info,
    killed,
    move,
    names,
    open_chest,
    pass_turns,
    pawn,
    seat,
    started,
    token,
    use,
    whose,
)

OK = {"message": "ok"}


# --- The wire ---


async def test_remaining_time_is_live_and_in_seconds(rumpus):
    server, a, _ = await started(rumpus)
    await server.advance(2.5)
    await move(a, 7, 2)
    assert (await info(a))["turn"]["remainingSeconds"] == 7.5


async def test_match_info_is_whole_after_the_end(rumpus):
    _, a, b = await started(rumpus)
    await a.emit("try_pass")
    await a.emit("try_leave")
    match = await info(b)
    assert (match["state"], match["clientCharacterId"]) == ("finished", 2)
    assert (match["numberOfPlayers"], match["turnOrder"]) == (2, [2])
    assert cells(chest["location"] for chest in match["chests"]) == [(4, 4), (6, 4), (7, 1), (8, 4)]
    assert (whose(match), match["turn"]["remainingSeconds"]) == (("pass", 2, 0), 0)
    assert await flags(b) == set()


@pytest.mark.parametrize("encode", [dict, lambda payload: orjson.dumps(payload).decode()])
async def test_every_payload_is_an_object_or_json_text(rumpus, encode):
    _, a, b = await started(rumpus, (4, 2), (3, 3))
    await pass_turns([a, b], 2)
    for event, payload in [
        ("try_move", {"targetLocation": at(4, 3) | {"z": 0}}),
        ("try_attack", {"targetId": 2.0}),
        ("try_open_chest", {"chestLocation": at(4, 4)}),
        ("try_use_skill", {"skillName": "dash", "other": 1}),
        ("confirm_use_dash", {"targetLocation": at(4, 0)}),
    ]:
        assert await a.call(event, encode(payload)) == OK


@pytest.mark.parametrize("payload", [(), ("",), (None,), ({},), ("{",), ("[" * 5000,), (b"1", 2)])
async def test_an_empty_payload_may_be_anything(rumpus, payload):
    _, a, _ = await started(rumpus)
    assert await a.call("try_pass", *payload) == OK


async def test_an_acknowledgement_carries_the_reason(rumpus):
    _, a, b = await started(rumpus)
    assert await move(b, 5, 6) == {"error": "Not your turn"}
    assert await move(a, 0, 0) == {"error": "Out of range"}
    assert await a.call("try_move", "junk") == {"error": "Invalid request"}
    assert await a.call("match:host") == {"error": "Unknown event"}
    assert a.take() == b.take() == []


async def test_attack_ranges_are_offsets_even_at_the_edge_and_when_spent(rumpus):
    _, a, _ = await started(rumpus, (1, 0), (2, 0))
    await attack(a, 2)
    await move(a, 0, 0)
    assert a.latest("move")["availableAttackRange"] == SWORD


# --- Joining ---


@pytest.mark.parametrize(
    ("fields", "name", "weapon"),
    [
        ({"query": {"name": "é" * 40, "item": "1"}}, "é" * 32, "sword"),
        ({"query": {"name": "", "item": "axe"}}, "Player 1", "sword"),
        ({"auth": {"name": "Ann", "item": 2}}, "Ann", "bow"),
        ({"auth": {"name": [1], "item": {"2": None}}}, "Player 1", "sword"),
    ],
)
async def test_name_and_weapon_come_from_the_connection(rumpus, fields, name, weapon):
    client = await (await rumpus(Lobby)).connect(**fields)
    character = client.latest("join")["character"]
    assert (character["name"], character["initialItems"]) == (name, [weapon])


async def test_nobody_can_claim_an_account(rumpus):
    server = await rumpus(Lobby)
    claim = {"query": {"force-user": "1"}, "headers": {"sid": "s", "cookie": "sails.sid=guest"}}
    a, b = await server.connect(**claim), await server.connect(**claim)
    assert [(await info(client))["clientCharacterId"] for client in (a, b)] == [1, 2]


async def test_one_token_takes_one_seat(rumpus):
    server = await rumpus(Lobby)
    old, new = await server.connect(token(1)), await server.connect(token(1))
    assert (old.take()[-1], new.take()) == (MENU, [ARENA])
    assert [character["id"] for character in (await info(new))["characters"]] == [1]


async def test_matches_share_nothing(rumpus):
    server = await rumpus(Lobby)
    matches = [await seat(server, "11") for _ in range(4)]
    for a, _ in matches:
        assert a.latest("match_ready") == {}
        assert cells(c["pawn"]["location"] for c in (await info(a))["characters"]) == [
            (7, 1),
            (5, 7),
        ]
        a.take()
    await move(matches[0][0], 7, 2)
    await matches[0][0].emit("try_leave")
    assert [a.take() for a, _ in matches[1:]] == [[], [], []]
    await server.advance(10)
    assert [names(a) for a, _ in matches[1:]] == [["start_turn"]] * 3


@pytest.mark.parametrize("seats", [1, 6, "2"])
async def test_a_match_has_two_to_five_seats(rumpus, seats):
    with pytest.raises(Invalid, match="seats"):
        await rumpus(Lobby, settings={"seats": seats})


async def test_the_login_route_sets_a_cookie(rumpus):
    server = await rumpus(Lobby)
    response = await server.http("PUT", "/api/v1/entrance/login", json={"password": "x"})
    assert response.status == 200
    assert dict(response.headers)["Set-Cookie"].startswith("sails.sid=")


# --- Turns, moves and strikes ---


@pytest.mark.parametrize("count", [4, 5])
async def test_the_longest_wait_goes_first(rumpus, count):
    _, *players = await started(rumpus, items="1" * count)
    order = [1] + [whose(start)[2] for start in await pass_turns(players, 2 * count - 1)]
    assert order == [*range(1, count + 1)] * 2


async def test_a_second_move_is_refused(rumpus):
    _, a, _ = await started(rumpus)
    assert [await move(a, 7, 2), await move(a, 7, 1)] == [OK, {"error": "Already moved"}]


async def test_an_attack_out_of_range_costs_nothing(rumpus):
    _, a, _ = await started(rumpus, (3, 2), (3, 4))
    assert await attack(a, 2) == {"error": "Out of range"}
    assert await flags(a) == set(FLAGS)


def test_long_paths_miss_no_cell_and_respect_heights():
    for start in board.HEIGHTS:
        paths, reached = board.paths(start, (), steps=4), {start}
        for steps in range(1, 5):
            reached |= {
                (x, y)
                for cell in reached
                for (x, y), height in board.HEIGHTS.items()
                if abs(x - cell[0]) + abs(y - cell[1]) == 1 and height <= board.HEIGHTS[cell] + 1
            }
            assert {cell for cell, path in paths.items() if len(path) <= steps + 1} == reached
    assert board.paths((1, 6), (), steps=4)[3, 6] == [(1, 6), (1, 7), (2, 7), (3, 7), (3, 6)]


async def test_a_cell_freed_in_the_turn_is_closed_to_a_move_but_open_to_a_dash(rumpus):
    _, a, b = await started(rumpus, (8, 3))
    await pass_turns([a, b], 2)
    await open_chest(a, 8, 4)
    assert await move(a, 8, 4) == await move(a, 8, 5) == {"error": "Out of range"}
    await use(a, "dash")
    assert await dash(a, 8, 4) == OK


@pytest.mark.parametrize(("target", "front"), [((4, 2), "S"), ((2, 4), "N"), ((5, 3), "E")])
async def test_an_attacker_faces_the_target(rumpus, target, front):
    _, a, _ = await started(rumpus, {"cell": (3, 3), "front": "W"}, target, items="21")
    await attack(a, 2)
    assert (await pawn(a, 1))["front"] == front


async def test_the_dead_can_only_look_and_leave(rumpus):
    server, a, b, c = await started(rumpus, (3, 3), {"cell": (3, 4), "health": 1}, (0, 9))
    server.script(0.5, 0.5)
    await attack(a, 2)
    assert [whose(start)[2] for start in await pass_turns([a, b, c], 4)] == [3, 1, 3, 1]
    assert await attack(a, 2) == {"error": "No such character"}
    assert await attack(b, 1) == {"error": "Not your turn"}
    c.take()
    await b.emit("try_leave")
    assert c.take() == [("leave", {"characterId": 2})]


@pytest.mark.parametrize(("healths", "winner"), [((5, 5.01), 2), ((5, 5), 0)])
async def test_after_turn_500_the_healthiest_wins(rumpus, healths, winner):
    server, a, b = await started(rumpus, *({"health": health} for health in healths))
    with server.arrange(server.game_ids[0]) as match:
        match.turn_number = 499
    await a.emit("try_pass")
    assert whose(a.latest("start_turn")) == ("pass", 500, 2)
    await b.emit("try_pass")
    assert a.take() == [("end_match", {"winnerId": winner})]


# --- Chests and skills ---


async def test_a_dropped_chest_holds_the_victims_oldest_skill_and_keeps_it_secret(rumpus):
    victim = {"cell": (3, 4), "health": 1, "hand": ["augmentedAttack", "dodge"], "shown": []}
    server, a, b, c = await started(rumpus, (3, 3), victim, (0, 9))
    server.script(0.5, 0.5, 0)
    await attack(a, 2)
    await pass_turns([a, b, c], 2)
    await open_chest(a, 3, 4)
    assert (await pawn(a, 1))["carriedSkills"] == ["dash", "augmentedAttack"]
    assert server.unused_script == [0]
    for other in (b, c):
        assert (await pawn(other, 1))["carriedSkills"] == ["dash"]
        assert "augmentedAttack" not in "".join(other.frames)


async def test_a_chest_needs_a_neighbour_with_room_in_the_hand(rumpus):
    server, a, b = await started(rumpus, (7, 3))
    await pass_turns([a, b], 2)
    assert await open_chest(a, 8, 4) == {"error": "Out of range"}
    assert await open_chest(a, 7, 4) == {"error": "No such chest"}
    arrange(server, {"cell": (8, 3), "hand": ["dash"] * 3})
    assert await open_chest(a, 8, 4) == {"error": "Your hand is full"}


async def test_the_oldest_copy_is_spent_first(rumpus):
    _, a, b = await started(rumpus, {"hand": ["dash", "dodge", "dodge"]}, items="21")
    await use(a, "dodge")
    assert b.take() == [cast("dodge")]
    assert await use(a, "dash") == {"error": "Already used a skill"}
    assert (await pawn(a, 1))["carriedSkills"] == ["dash", "dodge"]
    assert (await pawn(b, 1))["carriedSkills"] == ["dash"]
    while whose((await pass_turns([a, b], 1))[0])[2] != 1:
        pass
    assert await use(a, "dodge") == {"error": "That skill is already active"}


async def test_a_spin_leaves_an_augmented_attack_alone_and_can_end_the_match(rumpus):
    spinner = {"cell": (3, 3), "hand": ["spinAttack"] * 2, "effects": ["augmentedAttack"]}
    server, a, b = await started(rumpus, spinner, {"cell": (3, 4), "health": 30})
    server.script(*[0.5] * 6)
    await use(a, "spinAttack")
    await a.emit("confirm_use_spin_attack")
    await attack(a, 2)
    assert b.take() == [cast("spinAttack"), hit(2, "regular", 11.4), hit(2, "regular", 15.2)]
    await pass_turns([a, b], 2)
    await use(a, "spinAttack")
    await a.emit("confirm_use_spin_attack")
    assert names(b) == ["use_skill", "attack", "kill", "end_match"]


async def test_an_offer_lapses_with_another_offer_and_with_the_turn(rumpus):
    _, a, b = await started(rumpus, {"hand": ["dash", "spinAttack"]})
    await use(a, "dash")
    await use(a, "spinAttack")
    assert await dash(a, 7, 2) == {"error": "Nothing to confirm"}
    await pass_turns([a, b], 2)
    assert await a.call("confirm_use_spin_attack") == {"error": "Nothing to confirm"}


# --- Leaving ---


async def test_leaving_before_the_start_frees_the_seat_and_stops_the_clock(rumpus):
    server = await rumpus(Lobby)
    a, b = await server.connect(), await server.connect(token(2))
    a.take(), b.take()
    await a.emit("try_leave")
    await a.emit("request_match_info")
    await server.advance(100)
    assert (a.take(), b.take()) == ([MENU], [("leave", {"characterId": 1})])
    assert a.connected
    c = await server.connect()
    assert c.latest("join")["character"].items() >= {"id": 3, "color": 0}.items()
    await b.drop()
    assert c.latest("leave") == {"characterId": 2}
    await c.drop()
    assert server.game_ids == []


async def test_a_match_in_which_nobody_confirms_is_dropped(rumpus):
    server = await rumpus(Lobby)
    a, b = await server.connect(), await server.connect()
    a.take(), b.take()
    await server.advance(30)
    assert (a.take(), b.take()) == ([MENU], [("leave", {"characterId": 1}), MENU])
    assert server.game_ids == []


async def test_a_token_keeps_the_seat_for_45_seconds_and_nobody_is_told(rumpus):
    server, a, b = await started(rumpus, tokens=True)
    await b.drop()
    await server.advance(44)
    await b.reconnect()
    assert b.take() == [ARENA]
    assert (await info(b))["clientCharacterId"] == 2
    await b.drop()
    await server.advance(44.999)
    assert set(names(a)) == {"start_turn"}
    await server.advance(0.001)
    assert names(a) == ["kill", "leave", "end_match"]


async def test_a_player_who_lets_five_turns_go_by_leaves(rumpus):
    server, a, b, c = await started(rumpus, items="111")
    await use(a, "dash")
    for _ in range(6):
        c.take()
        await server.advance(10)
        await b.emit("try_pass")
        await c.emit("try_pass")
    kill, leave, start_turn = c.take()[:3]
    assert [kill, leave] == [killed(1, 7, 1, killer=0), ("leave", {"characterId": 1})]
    assert whose(start_turn.data) == ("timeout", 17, 2)
    assert a.take()[-1] == MENU


async def test_a_crash_keeps_the_turn_with_its_offer(rumpus):
    server, a, b = await started(rumpus, tokens=True)
    await move(a, 7, 2)
    await use(a, "dash")
    await server.restart(down=300)
    await a.reconnect()
    await b.reconnect()
    assert await dash(a, 7, 4) == OK
    assert b.take()[-2:] == [ARENA, cast("dash", targetLocation=at(7, 4))]

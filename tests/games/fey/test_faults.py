"""Ways to cheat, crash or get a wrong result in a match, each of which must stay closed."""

import pytest

from tests.games.fey.field import OK, F, Field, G, W, like, names, path, point, token
from tests.games.fey.test_rules import VICTORY, owing_a_level_up

FOREST = "Gg^Fd"
CASTLE = {"2,2": "Kh", "2,3": "Ch", "2,1": "Ch"}


async def in_castle(rumpus, terrain=None):
    field = await Field.open(rumpus, CASTLE | (terrain or {}))
    field.move_commander(1, "2,2")
    return field


# --- Authority ---


async def test_an_ally_cannot_move_ones_units(rumpus):
    field = await Field.open(rumpus, alliances=(1, 2, 1))
    field.put(F, 3, "2,2")
    assert await field.refused_move("2,2 2,3") == "You have no unit there"


async def test_nothing_else_is_done_while_a_level_up_is_owed(rumpus):
    field = await owing_a_level_up(rumpus)
    assert await field.refused_move("11,0 11,1") == "Choose a level-up first"
    assert await field.refused(field.one, "create", type=F, x=1, y=1) == "Choose a level-up first"


async def test_others_cannot_end_a_turn_or_recruit(rumpus):
    field = await in_castle(rumpus)
    for client in (field.two, field.observer):
        assert await field.refused(client, "endTurn")
        assert await field.refused(client, "create", type=G, x=2, y=3)


@pytest.mark.parametrize("type_id", [G, "elvish_hero", "dragon", "../units/wose", None])
async def test_only_the_factions_types_are_recruited(rumpus, type_id):
    field = await in_castle(rumpus)
    assert await field.refused(field.one, "create", type=type_id, x=2, y=3)


async def test_a_commander_recruits_only_from_a_keep(rumpus):
    field = await in_castle(rumpus)
    await field.move("2,2 2,3")
    assert "keep" in await field.refused(field.one, "create", type=F, x=2, y=1)


async def test_racing_requests_spend_gold_and_moves_once(rumpus):
    field = await in_castle(rumpus)
    field.put(F, 1, "5,5", move_left=1)
    with field.arrange() as match:
        match.teams[1].gold = 14
    twin = await field.server.connect(token(1))
    for client, y, steps in ((field.one, 1, "5,5 5,4"), (twin, 3, "5,5 5,6")):
        client.emit_nowait("create", {"gameId": field.id, "type": F, "x": 2, "y": y})
        client.emit_nowait("move", {"gameId": field.id, "path": path(steps)})
    await field.server.settle()
    assert names(field.observer.take()) == ["created", "moved"]
    assert (field.match.teams[1].gold, len(field.match.units)) == (0, 4)


# --- Stacking ---


async def test_no_move_ends_or_attacks_on_a_friends_hex(rumpus):
    field = await Field.open(rumpus)
    field.put(F, 1, "2,2")
    field.put(F, 1, "2,3")
    field.put(G, 2, "2,4")
    assert await field.refused_move("2,2 2,3 1,3") == "Not enough move points"
    assert "cannot stop" in await field.refused_move("2,2 2,3 2,4", 0)
    assert await field.refused_move("2,3 2,4 2,5") == "The way is blocked"


async def test_coordinates_are_numbers(rumpus):
    field = await in_castle(rumpus)
    assert await field.refused(field.one, "create", type=F, x="2", y="2") == "Invalid request"


# --- Leaks ---


async def test_updates_stay_in_their_match(rumpus):
    field = await Field.open(rumpus)
    other = await Field.on(field.server, field.settings)
    await field.move("11,0 11,1")
    await field.end_turn()
    assert not any(other.heard())


async def test_a_path_through_a_hidden_unit_is_no_free_probe(rumpus):
    field = await Field.open(rumpus, {"2,5": FOREST})
    field.put(F, 1, "2,2")
    field.put(W, 2, "2,5", hidden=True)
    moved = await field.move("2,2 2,3 2,4 2,5", 0)
    assert (moved["moveCost"], moved["attack"], field.unit("2,4").move_left) == (5, False, 0)


async def test_gold_and_faction_are_private(rumpus):
    field = await Field.open(rumpus)
    view = await field.view(field.observer)
    assert "player" not in view
    assert [set(player) for player in view["players"]] == [{"username", "team", "alliance"}] * 2
    own = (await field.view(field.two))["player"]
    assert own == view["players"][1] | {"gold": 100, "faction": "orcs"}


# --- Crashes ---

BAD_MOVES = [
    {},
    {"path": None},
    {"path": []},
    {"path": path("2,2")},
    {"path": "2,2 2,1"},
    {"path": [point("2,2"), None]},
    {"path": [point("2,2"), {"x": 2, "y": 1.5}]},
    {"path": path("7,7 7,8")},
    {"path": path("-1,0 0,0")},
    {"path": path("11,0 12,0")},
    {"path": path("11,0 11,-1")},
    {"path": path("2,2 2,2")},
    {"path": path("11,0 11,1 " * 500)},
    {"path": path("2,2 2,3")},
    *({"path": path("2,2 2,3"), "attackIndex": bad} for bad in (-1, 2, "0", 0.5, True, [])),
]


async def test_malformed_moves_are_refused(rumpus):
    field = await Field.open(rumpus)
    field.put(F, 1, "2,2")
    field.put(G, 2, "2,3")
    for move in BAD_MOVES:
        assert await field.refused(field.one, "move", **move), move


async def test_a_missing_payload_is_refused(rumpus):
    field = await in_castle(rumpus)
    for event in ("move", "create", "levelup"):
        assert await field.one.call(event) == {"error": "Invalid request"}
    assert await field.refused(field.one, "create", type=F, x=99, y=-1)


@pytest.mark.parametrize("game_id", ["nothing", 5, "lobby", "", [], {"a": 1}, "x" * 5000])
async def test_an_unknown_game_is_no_game(rumpus, game_id):
    field = await Field.open(rumpus)
    for event in ("alldata", "move", "create", "levelup", "endTurn", "resign"):
        assert await field.one.call(event, {"gameId": game_id}) == {"error": "No such game"}
    await field.one.emit("anon auth", {"gameId": game_id, "anonToken": None})
    assert names(field.one.take()) == ["no game"] * 7 + ["anon auth done"]


async def test_a_game_id_may_be_a_number_or_left_out(rumpus):
    field = await Field.open(rumpus)
    await field.one.emit("alldata", {"gameId": int(field.id), "players": [], "villages": {}})
    await field.one.emit("endTurn")
    assert names(field.one.take()) == ["initdata", "newTurn"]


async def test_the_original_client_gets_a_path_with_each_refusal(rumpus):
    field = await Field.open(rumpus, {"2,5": FOREST})
    field.put(W, 2, "2,5", hidden=True)
    await field.ask(field.one, "anon auth", anonToken=None)
    assert field.one.take() == [("anon auth done", None)]
    for steps, origin in [
        (path("11,0 5,5"), path("11,0")),
        ([point("11,0"), "junk"], path("11,0")),
        (path("7,7 7,8"), []),
        (path("2,5 2,6"), []),
        ([], []),
        (7, []),
    ]:
        await field.ask(field.one, "move", path=steps)
        assert field.heard() == [[("moved", {"path": origin})], [], []]


# --- Wrong results ---


async def test_a_cure_removes_only_the_poison(rumpus):
    field = await Field.open(rumpus, {"2,2": FOREST})
    field.put(W, 2, "2,2", hidden=True, poisoned=True, slowed=2)
    await field.end_turn()
    conditions = (await field.units_seen(field.two))["2,2"]["conditions"]
    assert conditions == ["hidden", {"name": "slowed", "countdown": 1}]


@pytest.mark.parametrize(
    ("healers", "village", "hp"),
    [([4], False, 14), ([4, 4], False, 18), ([4, 8], False, 18), ([8], True, 18)],
)
async def test_healing_comes_once_and_is_capped(rumpus, healers, village, hp):
    types = {f"heals {n}": like(F, fixedAttributes=[f"heals +{n}"]) for n in (4, 8)}
    terrain = {"2,2": "Gg^Ve"} if village else {}
    field = await Field.open(rumpus, terrain, types=types, alliances=(1, 2, 2))
    field.put(G, 2, "2,2", hp=10, move_left=0)
    field.put("heals 8", 3, "1,2")
    for place, amount in zip(("2,1", "2,3"), healers, strict=False):
        field.put(f"heals {amount}", 2, place, hp=10, move_left=0)
    await field.end_turn()
    assert (field.unit("2,2").hp, field.unit("2,1").hp) == (hp, 10)


async def test_a_refused_move_leaves_a_unit_hidden(rumpus):
    field = await Field.open(rumpus, {"2,2": FOREST})
    field.put(W, 1, "2,2", hidden=True, move_left=0)
    assert await field.refused_move("2,2 2,3") == "Not enough move points"
    assert "2,2" not in await field.units_seen(field.two)


async def test_allies_see_a_hidden_unit(rumpus):
    field = await Field.open(rumpus, {"2,2": FOREST}, alliances=(1, 2, 2))
    field.put(W, 2, "2,2", hidden=True)
    ally = field.players[2]
    assert (await field.units_seen(ally))["2,2"]["conditions"] == ["hidden"]
    await field.end_turn()
    seen = ["2,2" in client.latest("newTurn")["updates"] for client in field.everyone]
    assert seen == [False, True, True, False]


async def test_an_impassable_overlay_bars_the_ground_below(rumpus):
    field = await in_castle(rumpus, {"5,4": "Mm^Xm", "5,6": "Mm", "2,3": "Ch^Xm"})
    field.put(F, 1, "5,5")
    assert await field.refused_move("5,5 5,4") == "The way is blocked"
    assert "not free" in await field.refused(field.one, "create", type=F, x=2, y=3)
    assert (await field.move("5,5 5,6"))["moveCost"] == 1


async def test_each_of_a_players_connections_hears_its_gold(rumpus):
    field = await Field.open(rumpus)
    twin = await field.server.connect(token(2))
    await twin.emit("join game", field.id)
    await field.end_turn()
    assert twin.take() == field.two.events
    assert names(field.two.events) == ["newTurn", "playerUpdate"]


@pytest.mark.parametrize("crash", [True, False])
async def test_victory_is_stored_and_final(rumpus, crash):
    field = await Field.open(rumpus)
    assert await field.ask(field.two, "resign") == OK
    await field.server.restart(crash=crash)
    await field.one.reconnect()
    await field.ask(field.one, "alldata")
    assert [field.one.events[0].name, *field.one.events[1:]] == ["initdata", VICTORY]
    assert await field.refused(field.one, "endTurn") == "The game is over"

"""What the page needs beyond the original protocol: `enter_match` and `request_arena_info`."""

from games.darsia import Lobby
from tests.games.darsia.playing import ARENA, MENU, SWORD, cells, info, move, started, token, use


async def waiting(server, number=None):
    return await server.connect(None if number is None else token(number), query={"wait": "1"})


async def test_a_private_match_is_found_only_by_its_code(rumpus):
    server = await rumpus(Lobby)
    host, friend, late = [await waiting(server) for _ in range(3)]
    assert host.take() == []
    code = (await host.call("enter_match", {"name": "Hal", "private": True}))["code"]
    stranger = await server.connect()
    assert len((await info(stranger))["characters"]) == 1
    assert await host.call("enter_match", {"private": True}) == {"error": "Already in a match"}
    assert await friend.call("enter_match", {"code": "NOPE"}) == {"error": "Unknown match"}

    entry = {"code": f" {code.lower()}", "item": 2}
    assert await friend.call("enter_match", entry) == {"code": code, "seat": 1}
    match = await info(host)
    assert match["state"] == "ready"
    assert [(who["name"], who["initialItems"]) for who in match["characters"]] == [
        ("Hal", ["sword"]),
        ("Player 2", ["bow"]),
    ]
    assert await late.call("enter_match", entry) == {"error": "The match has no free seat"}


async def test_a_host_may_drop_while_sending_the_link(rumpus):
    server = await rumpus(Lobby)
    host, friend = await waiting(server, 0), await waiting(server)
    code = (await host.call("enter_match", {"private": True}))["code"]
    await host.drop()
    await friend.emit("enter_match", {"code": code})
    assert (await info(friend))["state"] == "lobby"
    host = await waiting(server, 0)
    assert host.take() == [ARENA, ("match_ready", {})]
    assert (await host.call("request_arena_info"))["secondsToConfirm"] == 30


async def test_one_connection_plays_again(rumpus):
    server, winner, loser = await started(rumpus)
    await loser.emit("try_leave")
    assert (await winner.call("request_arena_info"))["winnerId"] == 1
    seats = [await player.call("enter_match") for player in (winner, loser)]
    assert seats[0]["code"] == seats[1]["code"]
    winner.take()
    await server.advance(10)
    assert MENU not in winner.take()
    assert (await info(winner))["state"] == "ready"


async def test_arena_info_has_the_heights_own_ranges_and_active_skills(rumpus):
    _, ann, bob = await started(rumpus, {"cell": (0, 0), "hand": ["dodge"], "shown": []})
    await use(ann, "dodge")
    arena = await ann.call("request_arena_info")
    assert (arena["heights"][1][0], arena["heights"][0][9]) == (9, 7)
    assert cells(arena["movementRange"]) == [(0, 0), (1, 0), (1, 1), (2, 0)]
    assert arena["attackRange"] == SWORD
    others = await bob.call("request_arena_info")
    assert others["movementRange"] == []
    assert others["activeSkills"][0] == {"characterId": 1, "skillNames": ["dodge"]}
    await move(ann, 1, 0)
    assert (await ann.call("request_arena_info"))["movementRange"] == []


async def test_the_operator_sets_health_and_the_clock(rumpus):
    server = await rumpus(Lobby, settings={"health": 30, "turn_seconds": 25})
    players = [await server.connect() for _ in range(2)]
    for player in players:
        await player.emit("match_ready_confirm")
    await server.advance(24)
    match = await info(players[0])
    assert (match["turn"]["turnNumber"], match["turn"]["remainingSeconds"]) == (1, 1)
    character = match["characters"][0]
    assert character["baseStats"]["health"] == character["pawn"]["currentStats"]["health"] == 30


async def test_one_address_cannot_pile_up_matches_that_wait_for_their_hosts(rumpus):
    server = await rumpus(Lobby, settings={"matches_per_address": 2})

    async def host(number, address="192.0.2.1"):
        token = f"the secret of host {number}"
        client = await server.connect(token, query={"wait": "true"}, address=address)
        answer = await client.call("enter_match", {"private": True})
        await client.drop()
        return answer

    assert "code" in await host(1) and "code" in await host(2)
    await server.restart()
    assert await host(3) == {"error": "Too many matches from your address"}
    assert "code" in await host(4, "192.0.2.2")
    await server.advance(120)
    assert "code" in await host(3)

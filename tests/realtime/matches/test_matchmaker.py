import orjson
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from realtime.testing import open_test_server, run
from tests.realtime.matches.race import Race, assert_lobby_agrees, names, seated, state, token


async def test_the_oldest_open_match_fills_first(rumpus):
    server = await rumpus(Race)
    a, b, c, d, e = [await server.connect() for _ in range(5)]
    await a.emit("match:find")
    await b.emit("match:find")
    # The lobby counts the first match as full while c is on the way, so d opens another.
    for client, event in [(c, "match:find"), (d, "match:find"), (a, "match:leave")]:
        client.emit_nowait(event)
    await server.settle()
    first, second = server.game_ids
    assert (await e.call("match:find"))["code"] == first
    assert (await a.call("match:find"))["code"] == second


async def test_a_private_match_is_reached_only_by_its_code(rumpus):
    server = await rumpus(Race)
    host, stranger, friend, other, late = [await server.connect() for _ in range(5)]
    code = (await host.call("match:host", {"name": "Hal"}))["code"]
    assert (await stranger.call("match:find"))["code"] != code
    assert code not in orjson.dumps(await stranger.call("match:list")).decode()
    assert await friend.call("match:join", {"code": f" {code.lower()} "}) == {
        "code": code,
        "seat": 1,
    }
    await other.emit("match:join", {"code": code})
    assert state(host)["phase"] == "playing"
    assert await late.call("match:join", {"code": code}) == {"error": "The match has no free seat"}
    assert await late.call("match:list") == {
        "open": [{"code": state(stranger)["code"], "seats": 3, "players": [""]}],
        "playing": [],
    }


async def test_a_private_match_waits_for_a_host_who_is_away(rumpus):
    server = await rumpus(Race)
    host, b, c = [await server.connect(token(name)) for name in "abc"]
    request = {"code": (await host.call("match:host"))["code"]}
    await host.drop()
    await b.emit("match:join", request)
    await c.emit("match:join", request)
    assert state(c)["phase"] == "waiting"
    await host.reconnect()
    assert state(c)["phase"] == "playing"


async def test_a_player_has_one_seat_at_a_time(rumpus):
    server = await rumpus(Race)
    (a,) = await seated(server, "a")
    code = state(a)["code"]
    assert await a.call("match:find") == {"code": code, "seat": 0}
    assert await a.call("match:join", {"code": code}) == {"code": code, "seat": 0}
    assert await a.call("match:host") == {"error": "Already in a match"}
    assert names(a) == ["a"]


async def test_the_list_is_an_event_and_a_page(rumpus):
    server = await rumpus(Race)
    clients = await seated(server, ["a", "b", "c", "d", "e", "f", "<b>g"])
    first, second, third = server.game_ids
    expected = {
        "open": [{"code": third, "seats": 3, "players": ["<b>g"]}],
        "playing": [
            {"code": second, "seats": 3, "players": ["d", "e", "f"]},
            {"code": first, "seats": 3, "players": ["a", "b", "c"]},
        ],
    }
    response = await server.http("GET", "/race/matches")
    assert (response.content_type, orjson.loads(response.body)) == ("application/json", expected)
    assert await clients[0].call("match:list") == expected
    await server.restart()
    response = await server.http("GET", "/race/matches")
    assert orjson.loads(response.body) == expected | {"open": []}


async def test_a_crowd_that_arrives_at_once_fills_whole_matches(rumpus):
    server = await rumpus(Race, checks=False)
    crowd = [await server.connect() for _ in range(600)]
    for client in crowd:
        client.emit_nowait("match:find")
    await server.settle()
    assert len(server.game_ids) == 200
    assert {state(client)["phase"] for client in crowd} == {"playing"}
    assert len((await crowd[0].call("match:list"))["playing"]) == 50
    assert_lobby_agrees(server)


@pytest.mark.parametrize("secret", [None, token("ghost")])
async def test_no_match_starts_with_a_player_who_vanished_on_the_way(rumpus, secret):
    server = await rumpus(Race)
    a, _ = await seated(server, "ab")
    ghost = await server.connect(secret)
    ghost.emit_nowait("match:find")
    await ghost.drop()
    assert {event.data["phase"] for event in a.events} == {"waiting"}
    assert names(a) == ["a", "b"]
    assert_lobby_agrees(server)


@pytest.mark.parametrize("change", ["match:leave", "begin"])
async def test_a_client_whose_match_ends_or_starts_on_the_way_gets_another(rumpus, change):
    server = await rumpus(Race)
    (a,) = await seated(server, "a")
    request = {"code": state(a)["code"]}
    finder, joiner = await server.connect(), await server.connect()
    finder.emit_nowait("match:find")
    joiner.emit_nowait("match:join", request)
    a.emit_nowait(change)
    await server.settle()
    assert state(finder)["code"] != request["code"]
    reason = "Unknown match" if change == "match:leave" else "The match has no free seat"
    assert joiner.take() == [("refused", {"event": "match:join", "reason": reason, "detail": ""})]
    assert_lobby_agrees(server)


REQUESTS = ["match:find"] * 4 + ["match:host", "match:join", "match:watch", "match:leave"]
ACTIONS = [*REQUESTS, "step", "win", "begin", "drop", "settle", "wait", "restart", "kill"]


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.lists(st.tuples(st.integers(0, 6), st.sampled_from(ACTIONS)), min_size=15, max_size=50))
def test_the_lobby_stays_right_whatever_races(steps):
    async def play():
        async with open_test_server(Race) as server:
            # Two pairs of connections share a token, and three are guests.
            secrets = [token("a"), token("a"), token("b"), token("b"), None, None, None]
            clients = [await server.connect(secret) for secret in secrets]
            for who, action in steps:
                await take_step(server, clients[who], who, action)
            await server.settle()
            assert_lobby_agrees(server)
            for client in clients:
                await client.drop()
            await server.advance(60)
            assert (server.game_ids, len(server.game().matches)) == ([], 0)

    run(play)


async def take_step(server, client, who, action):
    if not client.connected:
        await client.reconnect()
    if action == "drop":
        await client.drop()
    elif action in ("settle", "wait"):
        await server.advance(25 if action == "wait" else 0)
        assert_lobby_agrees(server)
    elif action == "restart":
        await server.restart(crash=who % 2)
    elif action == "kill":
        await server.kill()
        await server.start()
    else:
        codes = server.game_ids or ["NONE"]
        client.emit_nowait(action, {"code": codes[who % len(codes)]})

import json

import pytest
import trio

from realtime.net import Request
from tests.realtime.actors.counting import ANN, Hall, player_in
from tests.realtime.console.operating import TOKEN, Operator
from tests.realtime.console.tavern import Tavern

API = [
    "overview",
    "games",
    "game",
    "state",
    "rows",
    "timers",
    "players",
    "history",
    "schema",
    "close",
    "drop",
    "nothing",
]


@pytest.mark.parametrize(
    "headers",
    [
        {},
        {"authorization": "Bearer"},
        {"authorization": f"Bearer {TOKEN[:-1]}"},
        {"authorization": f"Bearer {TOKEN}x"},
        {"authorization": "Bearer \xff\udc80"},
        {"authorization": f"Basic {TOKEN}"},
        {"cookie": f"token={TOKEN}"},
    ],
)
async def test_without_the_token_nothing_can_be_read_or_done(rumpus, headers):
    operator = Operator(server := await rumpus(Hall))
    await player_in(server)
    for path in ("/metrics", "/console/", *(f"/console/api/{name}" for name in API)):
        for method in ("GET", "POST"):
            response = await operator.send(path, method, headers, id="counting/a", token=TOKEN)
            assert (response.status, b"counting" in response.body) == (401, False)
    assert server.game_ids == ["a"]


async def test_a_browser_gets_an_empty_page_under_a_policy_and_no_other_file(rumpus):
    operator = Operator(await rumpus(Hall))
    browser = {"accept": "text/html"}
    page = await operator.send("/console/", headers=browser)
    assert page.status == 200 and b"counting" not in page.body
    assert "default-src 'none'" in dict(page.headers)["Content-Security-Policy"]
    assert (await operator.send("/console/api/games", headers=browser)).status == 401
    for path in ("../access.py", "x/../../access.py", "/api/games", "/etc/passwd"):
        assert (await operator.send(f"/console/{path}", headers=browser)).status == 404
    assert await operator.send("/consoles") is None


async def test_metrics_count_what_happened(rumpus):
    operator = Operator(server := await rumpus(Hall))
    before = await operator.metrics()
    assert before["rumpus_drops_total ping timeout"] == before["rumpus_requests_total"] == 0
    ann, bob = await player_in(server), await player_in(server, opens=False)
    for _ in range(40):
        await ann.call("add")
    await ann.call("add", -1)
    await ann.call("start", "clock", 1)
    await bob.drop()
    await server.advance(1)
    after = await operator.metrics()
    assert after["rumpus_connections"] == after["rumpus_clients"] == 1
    assert after["rumpus_games counting"] == after["rumpus_games_in_memory"] == 2
    assert (after["rumpus_requests_total"], after["rumpus_events_total"]) == (44, 81)
    assert after["rumpus_refusals_total"] == 1
    assert after["rumpus_drops_total transport close"] == 1
    assert after["rumpus_rule_seconds_count"] == after["rumpus_timer_lateness_seconds_count"] == 1
    assert after["rumpus_commit_seconds_count"] > 40
    assert "rumpus_loop_lag_seconds_count" in after


async def test_charts_get_rates_and_delays_of_each_interval(rumpus):
    operator = Operator(server := await rumpus(Hall))
    await server.settle()
    ann = await player_in(server)
    for _ in range(9):
        await ann.call("add")
    for delay in (0.003, 0.003, 0.009):
        server.hub.meters.timer_lateness.observe(delay)
    await server.advance(4.1)
    busy, quiet = (await operator.ask("overview"))["samples"]
    assert (busy["requests"], busy["events"], busy["connections"]) == (5, 4.5, 1)
    assert busy["timer_lateness"] == {"mean": 5, "p99": 10}
    assert (quiet["requests"], quiet["timer_lateness"]) == (0, None)
    await server.advance(700)
    assert len((await operator.ask("overview"))["samples"]) == 300


async def test_games_come_in_pages_with_the_fullest_first(rumpus):
    operator = Operator(server := await rumpus(Hall, checks=False))
    for number in range(70):
        await player_in(server, f"g{number:02}")
    await player_in(server, "g42", opens=False)
    first = await operator.ask("games")
    second = await operator.ask("games", after=first["next"])
    assert (first["total"], len(first["rows"]), second["next"]) == (71, 50, None)
    rows = first["rows"] + second["rows"]
    assert len({row["id"] for row in rows}) == len(rows) == 71
    assert [(row["id"], row["clients"]) for row in rows[:2]] == [
        ("counting/lobby", 71),
        ("counting/g42", 2),
    ]
    assert (await operator.ask("games", search="G6"))["total"] == 10
    assert (await operator.ask("players", search="counting/g42"))["total"] == 2


async def test_a_game_shows_its_state_timers_and_held_seats(rumpus):
    operator = Operator(server := await rumpus(Hall))
    ann = await player_in(server, token=ANN)
    await ann.call("add", 5)
    await ann.call("row", "r", 7)
    await ann.call("start", "world", 900, "fleet")
    await ann.call("start", "clock", 10)
    await server.advance(4)
    assert await operator.ask("state", id="counting/a") == {
        "fields": {"count": 5, "story": ["join"], "closed": False},
        "tables": {"rows": 1},
    }
    assert (await operator.ask("timers", id="counting/a"))["rows"] == [
        {"name": "clock", "key": "", "world": False, "left_ms": 6000},
        {"name": "world", "key": "fleet", "world": True, "left_ms": 896_000},
    ]
    [seat] = (await operator.ask("players", id="counting/a"))["rows"]
    assert seat["connected"] and seat["games"] == ["counting/a", "counting/lobby"]
    await ann.drop()
    [seat] = (await operator.ask("players", id="counting/a"))["rows"]
    assert not seat["connected"] and ANN not in str(seat)


async def test_a_large_table_is_read_in_turns_and_left_unchanged(rumpus, nursery):
    operator = Operator(server := await rumpus(Tavern, checks=False))
    ann = await server.connect()
    await ann.call("sit", "a", "Ann")
    await ann.call("stock", 20_000)
    barrels = server.game("a").barrels
    barrels.changed.clear()
    turns = []

    async def play_on():
        for number in range(15):
            await trio.lowlevel.checkpoint()
            turns.append(barrels.pop(f"{number + 100:06}"))

    nursery.start_soon(play_on)
    query = {"id": "tavern/a", "table": "barrels", "after": "0:000099"}
    request = Request(
        path="/console/api/rows", query=query, headers={"authorization": f"Bearer {TOKEN}"}
    )
    page = json.loads((await operator.console(request)).body)
    assert len(turns) == len(barrels.changed) == 15
    assert page["rows"] == [{"key": f"{n:06}", "value": n} for n in range(115, 150)]


async def test_closing_a_game_and_dropping_a_player(rumpus):
    operator = Operator(server := await rumpus(Hall))
    ann, bob = await player_in(server, "a", ANN), await player_in(server, "b")
    [seat] = (await operator.ask("players", id="counting/a"))["rows"]
    assert (await operator.send("/console/api/drop", client=seat["client"])).status == 405
    await operator.ask("drop", "POST", client=seat["client"])
    assert (ann.connected, bob.connected) == (False, True)
    assert server.game("a").story == ["join", "drop"]
    await operator.ask("close", "POST", id="counting/b")
    assert not bob.connected and server.game().ended == ["b"]
    assert (await operator.ask("game", id="counting/b"))["status"] == "absent"


async def test_an_idle_game_can_be_looked_at_and_closed(rumpus):
    operator = Operator(server := await rumpus(Hall))
    for game_id in "ab":
        await (await player_in(server, game_id)).drop()
    await server.advance(200)
    assert server.game_ids == []
    assert (await operator.ask("game", id="counting/a"))["status"] == "loading"
    assert (await operator.ask("game", id="counting/a"))["status"] == "live"
    await operator.ask("close", "POST", id="counting/b")
    assert server.game().ended == ["b"]


@pytest.mark.parametrize(
    ("name", "method", "query", "status", "reason"),
    [
        ("close", "POST", {"id": "counting/lobby"}, 400, "A lobby cannot be closed"),
        ("close", "POST", {"id": "nothing"}, 404, "No live game"),
        ("drop", "POST", {}, 404, "No client"),
        ("state", "GET", {"id": "counting/x"}, 404, "not in memory"),
        ("rows", "GET", {"id": "counting/lobby", "table": "total"}, 404, "no such table"),
        ("games", "GET", {"after": "soon"}, 400, "`after`"),
        ("games", "GET", {"status": "odd"}, 400, "`status`"),
        ("history", "GET", {"id": "counting/lobby"}, 400, "--store memory"),
        ("schema", "GET", {"game": "chess"}, 404, "No game"),
    ],
)
async def test_a_bad_question_gets_its_reason(rumpus, name, method, query, status, reason):
    response = await Operator(await rumpus(Hall)).send(f"/console/api/{name}", method, **query)
    assert response.status == status and reason in json.loads(response.body)["error"]

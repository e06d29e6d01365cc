"""Games behave as on one machine when their players, lobby and they are on three."""

import itertools
import json
import os
import socket
import sqlite3
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from threading import Thread
from unittest.mock import patch

import pytest
import trio
from prometheus_client.parser import text_string_to_metric_families

from tests.games.robots.rooms import play_in_a_mixed_room
from tests.realtime.cluster.nodes import KEYS, PATIENT, open_cluster, paused, wait_until
from tests.realtime.console.operating import TAVERN
from tests.realtime.crashing.client import connected
from tests.serving import Served, run_main

COUNTING = "tests.realtime.actors.counting:Hall"
SERVED = "robots", "darsia", COUNTING, TAVERN, "tests.realtime.cluster.quirky:Quirky"
GAMES = [word for game in SERVED for word in ("--game", game)]
ANN = "ann's secret token"


@pytest.fixture(scope="module")
def cluster(tmp_path_factory, pytestconfig):
    with (
        patch.dict(os.environ, PYTHONPATH=str(pytestconfig.rootpath)),
        open_cluster(tmp_path_factory.mktemp("cluster"), *GAMES, config=PATIENT) as cluster,
    ):
        lobbys = cluster.owner_of("counting/lobby")
        cluster.edge, cluster.owner = (node for node in cluster.nodes if node is not lobbys)
        cluster.fresh_ids = cluster.ids_on(cluster.owner, "counting")
        yield cluster
        assert "Not serving" not in cluster.log


@pytest.fixture
def game_id(cluster):
    return next(cluster.fresh_ids)


@pytest.fixture
def join(cluster):
    with ExitStack() as stack:
        yield lambda node=cluster.edge, token=None, game="counting": stack.enter_context(
            connected(node, token, namespace=f"/{game}")
        )


def state(cluster, game_id):
    return cluster.edge.ask("state", id=f"counting/{game_id}").get("fields", {})


def test_players_on_every_node_share_a_game(cluster, game_id, join):
    first, *others = players = [join(node) for node in cluster.nodes * 2]
    assert first.call("open", game_id) == game_id
    assert [other.call("enter", game_id) for other in others] == [game_id] * 5
    assert [player.call("add", 2) for player in players] == [2, 4, 6, 8, 10, 12]
    assert first.call("add", -1) == {"error": "Only upwards"}
    assert first.call("end") == {"message": "ok"}
    for player in players:
        assert "error" in player.call("peek")
        assert player.events == [*(["count", n] for n in range(2, 13, 2)), ["over"]]
    wait_until(lambda: game_id in state(cluster, "lobby")["ended"])


def test_requests_sent_at_once_keep_their_order_across_a_hand_over(game_id, join):
    client = join()
    client.emit("open", game_id)
    for amount in range(100):
        client.emit("add", amount)
    assert client.call("peek") == 4950
    assert [count for _, count in client.events] == list(itertools.accumulate(range(100)))


def test_a_broadcast_crosses_to_a_node_once(cluster, game_id, join):
    players = [join() for _ in range(10)]
    for number, player in enumerate(players):
        player.call("enter" if number else "open", game_id)
    channel = f"rumpus:{cluster.name_of(cluster.edge)}"
    with socket.create_connection(("127.0.0.1", cluster.engine.port), 30) as tap:
        tap.sendall(f"SUBSCRIBE {channel}\r\n".encode())
        crossed = tap.recv(4096)
        players[0].call("add", 777)
        players[0].call("roll-call")
        while b"Unknown" not in crossed:
            crossed += tap.recv(65536)
    assert crossed.count(b'["count",777]') == 1
    assert all(player.call("peek") and player.events == [["count", 777]] for player in players)


def test_refusals_come_from_wherever_they_arise(cluster, game_id, join):
    client = join()
    assert client.call("enter", game_id) == {"error": "Unknown game"}
    assert "error" in client.call("add", 1) and "error" in client.call("open", 5)
    client.call("open", game_id)
    client.call("close")
    assert join().call("enter", game_id) == {"error": "Closed"}
    assert client.call("break", {"password": "hunter2"}) == {"error": "Internal error"}
    assert client.call("peek") == 0
    assert "a slip" in cluster.owner.log and "hunter2" not in cluster.log


def test_a_retry_through_another_node_acts_once(cluster, game_id, join):
    ann = join(token=ANN)
    ann.call("open", game_id, {"$rid": "open"})
    answer = ann.call("pass", {"$rid": "pass"})
    again = join(cluster.owner, ANN)
    assert again.call("pass", {"$rid": "pass"}) == answer
    assert again.call("open", game_id, {"$rid": "open"}) == game_id
    assert ann.call("peek") == 1


def test_retries_that_arrive_together_act_once(cluster, game_id, join):
    join().call("open", game_id)
    anns = [join(token=ANN) for _ in range(3)]
    assert [ann.call("enter", game_id) for ann in anns] == [game_id] * 3
    with paused(cluster.owner):
        for ann in anns:
            ann.emit("add", 5, {"$rid": "together"})
        cluster.edge.request("/healthz")
    assert [ann.call("peek") for ann in anns] == [5] * 3


def far_from(cluster, address):
    owner = cluster.owner_of(address)
    return next(node for node in cluster.nodes if node is not owner)


def test_values_that_cannot_cross_harm_only_their_request(cluster, join):
    client = join(far_from(cluster, "quirky/lobby"), game="quirky")
    assert client.call("number", "9" * 30) == {"error": "Internal error"}
    assert client.call("refusal") == client.call("early refusal") == {"error": "shut"}
    assert client.call("number", "7") == 7
    client = join(far_from(cluster, "quirky/lobby"), game="quirky")
    assert client.call("numbered", "a") == {"error": "Internal error"}


def test_json_in_a_string_cannot_be_nested_too_deeply_for_a_node(cluster, join):
    client = join(far_from(cluster, "darsia/lobby"), game="darsia")
    assert "error" in client.call("enter_match", "[" * 1023 + "]" * 1023)


def test_a_burst_of_large_answers_costs_no_node_its_games(cluster, game_id, join):
    players = [join() for _ in range(40)]
    for number, player in enumerate(players):
        player.call("enter" if number else "open", game_id)
    with paused(cluster.owner):
        for player in players:
            player.emit("pass", 1_000_000)
        cluster.edge.request("/healthz")
    assert max(player.call("peek") for player in players) == 40


def test_a_request_that_is_overtaken_by_its_drop_can_be_retried(cluster, game_id, join):
    join().call("open", game_id)
    with ExitStack() as pause, connected(cluster.edge, ANN, namespace="/counting") as ann:
        ann.call("enter", game_id)
        pause.enter_context(paused(cluster.owner))
        ann.emit("add", 5, {"$rid": "overtaken"})
    wait_until(lambda: state(cluster, game_id)["story"][-1] == "drop")
    again = join(token=ANN)
    again.call("enter", game_id)
    assert again.call("add", 5, {"$rid": "overtaken"}) == again.call("peek") == 5


def test_a_drop_reaches_the_game(cluster, game_id, join):
    join().call("open", game_id)
    for token, word in ((None, "leave"), (ANN, "drop")):
        with connected(cluster.edge, token, namespace="/counting") as client:
            client.call("enter", game_id)
        wait_until(lambda word=word: state(cluster, game_id)["story"][-1] == word)


@contextmanager
def round_robin(nodes):
    """A balancer that sends each TCP connection to the next node."""
    ports = itertools.cycle(node.port for node in nodes)

    async def carry(source, target):
        try:
            async for data in source:
                await target.send_all(data)
            await target.send_eof()
        except trio.BrokenResourceError, trio.ClosedResourceError:
            await target.aclose()

    async def forward(client):
        async with await trio.open_tcp_stream("127.0.0.1", next(ports)) as server:  # noqa: SIM117
            async with trio.open_nursery() as nursery:
                nursery.start_soon(carry, client, server)
                nursery.start_soon(carry, server, client)

    async def serve():
        async with trio.open_nursery() as nursery:
            listener = trio.SocketListener(trio.socket.from_stdlib_socket(listening))
            nursery.start_soon(trio.serve_listeners, forward, [listener])
            await trio.lowlevel.wait_readable(stop[0])
            nursery.cancel_scope.cancel()

    listening, stop = socket.create_server(("127.0.0.1", 0)), socket.socketpair()
    url = f"http://127.0.0.1:{listening.getsockname()[1]}"
    thread = Thread(target=partial(trio.run, serve))
    with stop[0], stop[1]:
        thread.start()
        try:
            yield url
        finally:
            stop[1].send(b".")
            thread.join()


def test_polling_and_upgrades_need_no_sticky_routing(tmp_path):
    with (
        open_cluster(tmp_path, "--game", "robots", config=PATIENT) as cluster,
        round_robin(cluster.nodes) as url,
    ):
        play_in_a_mixed_room(url)
    assert "ERROR" not in cluster.log


def test_a_bot_joins_from_the_lobbys_node(cluster, join):
    node = far_from(cluster, "robots/lobby")
    host = join(node, game="robots")
    invitation = host.call("newgame")
    assert node.post("/play/robots/bot", invitation) == (200, {"message": "ok"})
    wait_until(lambda: host.call("game-message", {"action": "x"}) and "Bot" in str(host.events))


def test_the_console_sees_the_whole_cluster(cluster, join):
    booths = [next(cluster.ids_on(node, "tavern")) for node in cluster.nodes]
    guests = [join(node, game="tavern") for node in cluster.nodes]
    for guest, booth in zip(guests, reversed(booths), strict=True):
        guest.call("sit", booth, "Ann")
        guest.call("round")
    node, address = cluster.nodes[0], f"tavern/{booths[2]}"
    listed = node.ask("games", search="tavern/game")
    assert {row["id"] for row in listed["rows"]} == {f"tavern/{booth}" for booth in booths}
    assert node.ask("overview")["nodes"] == 3
    assert node.ask("players", search="tavern/game")["total"] == 3
    assert node.ask("timers", id=address)["rows"][0]["name"] == "closing"
    assert node.ask("history", id=address)["steps"][-1]["changes"][0]["path"] == ["rounds"]
    assert node.request("/console/api/state?id=tavern/none")[0] == 404
    families = text_string_to_metric_families(node.request("/metrics")[1])
    [games] = (family for family in families if family.name == "rumpus_games")
    taverns = [sample for sample in games.samples if sample.labels["game"] == "tavern"]
    assert len({s.labels["node"] for s in taverns}) == 3 and sum(s.value for s in taverns) == 4

    [member] = node.ask("players", id=address)["rows"]
    assert member["connected"]
    assert cluster.nodes[1].post(f"/console/api/drop?client={member['client']}", {})[0] == 200
    assert node.post(f"/console/api/close?id={address}", {})[0] == 200
    wait_until(lambda: node.ask("game", id=address)["status"] == "absent")


def test_the_commands_read_a_running_cluster(cluster, game_id, join, tmp_path):
    client, address = join(), f"counting/{game_id}"
    client.call("open", game_id)
    for number in range(30):
        client.call("row", f"key{number % 4}", number)
    client.call("add", 7)

    def run(*arguments):
        with patch.dict(os.environ, KEYS):
            result = run_main(*arguments, "--store", cluster.engine.url)
        assert (result.returncode, result.stderr) == (0, "")
        return result.stdout

    assert address in [game["id"] for game in json.loads(run("games", "--json"))]
    assert '"count"' in run("replay", address, "--game", COUNTING, "--json").splitlines()[-1]
    (tmp_path / "data").mkdir()
    run("backup", file := tmp_path / "data" / "rumpus.sqlite3")
    with closing(sqlite3.connect(file)) as db:
        assert db.execute("PRAGMA integrity_check").fetchone() == ("ok",)
    with Served(tmp_path, "--game", COUNTING, env=KEYS) as alone, connected(alone) as client:
        client.call("enter", game_id)
        assert client.call("peek") == 7
    assert "ERROR" not in alone.log

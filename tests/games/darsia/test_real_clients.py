import http.client
from pathlib import Path

import orjson
import pytest
from websockets.sync.client import connect

from games.darsia import Lobby
from realtime import Request
from tests.serving import Served, run_node


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    with Served(tmp_path_factory.mktemp("darsia"), "--game", "darsia") as served:
        yield served


@pytest.mark.parametrize("namespace", ["", "/darsia"])
@pytest.mark.parametrize("version", [2, 4])
def test_javascript_clients_play_a_whole_game(served, version, namespace):
    output = run_node(Path(__file__).with_name("duel.cjs"), served.url + namespace, version)
    winner, loser = sorted(map(orjson.loads, output.splitlines()), key=lambda seen: seen["damage"])
    assert winner["winner"] == loser["winner"] == winner["id"]
    assert winner["killed"] == loser["killed"] == loser["id"]
    assert winner["damage"] < 100.59 < loser["damage"]


def read_event(socket, name):
    while not (frame := socket.recv(10)).startswith(f'42["{name}"'):
        assert frame.startswith("42")
    return orjson.loads(frame[2:])[1]


def test_the_unreal_client_logs_in_asks_for_revision_4_and_speaks_3(served):
    login = http.client.HTTPConnection("127.0.0.1", served.port)
    login.request("PUT", "/api/v1/entrance/login", '{"emailAddress":"a@example.com"}')
    response = login.getresponse()
    assert response.status == 200
    headers = {"sid": response.headers["Set-Cookie"].partition(";")[0]}
    login.close()

    url = f"ws://127.0.0.1:{served.port}/socket.io/?EIO=4&transport=websocket&t=1798761600&item=2"
    options = {"additional_headers": headers, "proxy": None}
    with connect(url, **options) as one, connect(url, **options) as two:
        for socket in (one, two):
            assert socket.recv(10).startswith("0{")
            assert socket.recv(10) == "40"
            assert read_event(socket, "goto") == {"where": "arena"}
        for socket in (one, two):
            read_event(socket, "match_ready")
            socket.send("2")
            assert socket.recv(10) == "3"
        for socket in (one, two):
            socket.send('42["match_ready_confirm",""]')
        for socket in (one, two):
            assert len(read_event(socket, "start_turn")["inTurnAttackRange"]) == 12
            socket.send(r'42["try_move","{\"targetLocation\":{\"x\":7.0,\"y\":2.0}}"]')
        assert read_event(two, "move")["path"] == [{"x": 7, "y": 1}, {"x": 7, "y": 2}]


@pytest.mark.parametrize("query", [{}, {"t": "1798761600.25"}, {"t": "Nx3a-Qz"}, {"t": "²"}])
def test_a_slow_modern_client_is_not_taken_for_it(query):
    assert not Lobby.speaks_revision_3(Request(query=query))

"""The installed command, through real sockets."""

from contextlib import ExitStack
from urllib.request import urlopen

import orjson
from websockets.sync.client import connect

from tests.serving import Served

VIEW = {"Command": "scope_of_view", "Position": {"x": 0, "y": 0}, "Resolution": [800, 600]}
LOGIN = {"Command": "login", "Username": "gophie", "TwitterId": "1"}


def exchange(socket, request, answer):
    socket.send(orjson.dumps(request).decode())
    while (message := orjson.loads(socket.recv(30)))["Command"] != answer:
        pass
    return message


def test_a_fleet_that_was_confirmed_survives_a_kill(tmp_path):
    config = "[games.warcluster]\nspeed = 0.01\n"
    with Served(tmp_path, "--game", "warcluster", config=config) as served, ExitStack() as stack:
        address = f"ws://127.0.0.1:{served.port}/universe"
        socket = stack.enter_context(connect(address, proxy=None))
        assert exchange(socket, "panda", "error")["Message"] == "Unable to parse request"
        exchange(socket, LOGIN, "request_setup_params")
        exchange(socket, {"Command": "setup_parameters", "Race": 5}, "login_success")
        order = {
            "Type": "Attack",
            "StartPlanets": ["planet.GOP7282"],
            "EndPlanet": "planet.GOP7280",
        }
        launched = exchange(socket, {"Command": "start_mission", **order}, "send_missions")

        served.kill()
        served.start()
        socket = stack.enter_context(connect(address, proxy=None))
        exchange(socket, LOGIN, "login_success")
        assert exchange(socket, VIEW, "scope_of_view_result")["Missions"] == launched["Missions"]
        with urlopen(f"{served.url}/leaderboard/players/?page=1") as page:
            assert page.headers.get_all("Access-Control-Allow-Origin") == ["*"]
            assert [row["RaceId"] for row in orjson.loads(page.read())] == [5]


def test_a_client_that_never_reads_holds_nobody_up(tmp_path):
    with Served(tmp_path, "--game", "warcluster", "--store", "memory") as served:
        address = f"ws://127.0.0.1:{served.port}/universe"
        with (
            connect(address, proxy=None) as reader,
            connect(address, proxy=None, max_queue=1, close_timeout=0) as deaf,
        ):
            exchange(reader, LOGIN, "request_setup_params")
            exchange(reader, {"Command": "setup_parameters"}, "login_success")
            exchange(reader, VIEW, "scope_of_view_result")
            exchange(deaf, LOGIN, "login_success")
            # Each answer names 5,000 failures, so together they overfill the socket's buffers.
            unknown = [f"{number}" for number in range(5000)]
            order = {"Command": "start_mission", "Type": "Spy", "EndPlanet": "planet.GOP7280"}
            exchange(deaf, VIEW, "scope_of_view_result")
            for _ in range(20):
                deaf.send(orjson.dumps(order | {"StartPlanets": unknown}).decode())
            for _ in range(50):
                launch = order | {"StartPlanets": ["planet.GOP7282"], "Fleet": 1}
                assert len(exchange(reader, launch, "state_change")["Missions"]) == 1

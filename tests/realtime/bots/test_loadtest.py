import json
import socket
from pathlib import Path

import pytest

from realtime.bots.load import Latencies
from tests.serving import Served, run_rumpus

MINES = Path(__file__).parents[1] / "soak" / "mines.py"


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    games = "--game", "robots", "--game", f"{MINES}:Mines"
    with Served(tmp_path_factory.mktemp("load"), *games, "--store", "memory") as server:
        yield server


@pytest.mark.parametrize("game", ["robots", f"{MINES}:Mines"])
def test_bots_play_over_real_sockets(served, game):
    options = "--bots", 12, "--seconds", 3, "--speed", 20, "--json"
    result = run_rumpus("loadtest", game, served.url, *options)
    summary = json.loads(result.stdout)
    assert (result.returncode, summary["errors"]) == (0, {})
    assert 0 < summary["peak_connections"] <= 12
    assert summary["requests"] > 0
    if game == "robots":
        assert 0 < summary["latency_ms"]["p50"] <= summary["latency_ms"]["max"]


def test_it_says_why_no_bot_could_play(served):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        closed = f"http://127.0.0.1:{unused.getsockname()[1]}"
        cases = [
            ("robots", closed, "Connection refused"),
            ("robots", f"{served.url}/elsewhere", "HTTP status"),
            (Path(MINES).with_name("fleets.py").as_posix() + ":Fleets", served.url, "namespace"),
            ("robots", "127.0.0.1:8000", "as in http://"),
        ]
        for game, url, cause in cases:
            result = run_rumpus("loadtest", game, url, "--seconds", 4)
            assert result.returncode == 1 and cause in result.stderr.splitlines()[-1]


def test_percentiles_are_within_two_percent():
    latencies = Latencies()
    assert latencies.percentile_ms(0.5) is None
    for milliseconds in range(1, 1001):
        latencies.add(milliseconds / 1000)
    found = [latencies.percentile_ms(share) for share in (0.5, 0.99, 1)]
    assert found == pytest.approx([500, 990, 1000], rel=0.02)

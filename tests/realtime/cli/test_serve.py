import json
import signal
import socket
import urllib.error
import urllib.request

import pytest
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from tests.serving import Served, run_rumpus

GAME = """
from attrs import define
from realtime import Game, on

@define
class Tally(Game):
    name = "tally"
    count: int = 0

    @on("add")
    def add(self, ctx, note: str = ""):
        if note:
            raise ValueError(note)
        self.count += 1
        return self.count
"""


class Client:
    def __init__(self, served):
        url = f"ws://127.0.0.1:{served.port}/socket.io/?EIO=4&transport=websocket"
        self.socket = connect(url, proxy=None).__enter__()
        self.socket.recv(10)
        self.socket.send("40")
        self.socket.recv(10)

    def call(self, *values):
        self.socket.send("420" + json.dumps(values))
        while not (text := self.socket.recv(10)).startswith("430"):
            pass
        return json.loads(text[3:])[0]


def get(served, path):
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    try:
        with opener.open(served.url + path, timeout=10) as response:
            return response.status, response.read().decode()
    except urllib.error.HTTPError as error:
        return error.code, error.read().decode()


@pytest.fixture
def game(tmp_path):
    (tmp_path / "tally").mkdir()
    (tmp_path / "tally/game.py").write_text(GAME)
    return tmp_path / "tally/game.py"


def test_by_default_every_bundled_game_is_served_beside_static_files(tmp_path):
    (tmp_path / "site").mkdir()
    (tmp_path / "site/hello.txt").write_text("hello")
    with Served(tmp_path, "--static", str(tmp_path / "site")) as served:
        assert get(served, "/healthz") == (200, "ok\n")
        assert get(served, "/hello.txt") == (200, "hello")
        assert get(served, "/%2e%2e/server.log")[0] == 404
        for name in ("robots", "utl", "darsia", "fey", "warcluster"):
            client = Client(served)
            client.socket.send(f"40/{name},")
            assert client.socket.recv(10).startswith(f"40/{name},")


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_stops_it_in_order(tmp_path, game, how):
    with Served(tmp_path, "--game", str(game)) as served:
        client = Client(served)
        assert client.call("add") == 1
        assert served.stop(how) == 0
        with pytest.raises(ConnectionClosed) as closed:
            client.socket.recv(10)
        assert closed.value.rcvd is not None and "Traceback" not in served.log
        served.start()
        assert Client(served).call("add") == 2


def test_reload_takes_new_code_and_keeps_the_game(tmp_path, game):
    with Served(tmp_path, "--game", str(game), "--reload") as served:
        assert Client(served).call("add") == 1
        game.write_text(GAME.replace("+= 1", "+= 100"))
        served.wait_until_serving(30)
        assert Client(served).call("add") == 101


def test_reload_follows_a_settings_file_that_is_saved_by_renaming(tmp_path, monkeypatch):
    (tmp_path / "protocol.py").write_text("raise SystemExit('not the protocol of Rumpus')")
    (tmp_path / "settings").mkdir()
    monkeypatch.chdir(tmp_path)
    arguments = "--game", "robots", "--reload"
    with Served(tmp_path / "settings", *arguments, config="[limits]") as served:
        for number in (1, 2):
            Client(served).call("beep")
            (tmp_path / "draft").write_text(f"[limits]\nconnections = {number}")
            (tmp_path / "draft").replace(tmp_path / "settings" / "rumpus.toml")
            served.wait_until_serving(30)


def test_reload_watches_folders_that_are_made_later(tmp_path, game):
    with Served(tmp_path, "--game", str(game), "--reload") as served:
        (game.parent / "levels" / "easy").mkdir(parents=True)
        for number in (1, 2):
            (game.parent / "levels" / "easy" / "first.json").write_text(str(number))
            served.wait_until_serving(30)
            assert Client(served).call("add") == number


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGTERM])
def test_the_server_stops_in_order_when_its_watcher_ends(tmp_path, game, how):
    with Served(tmp_path, "--game", str(game), "--reload") as served:
        served.process.send_signal(how)
        # The output ends once no process holds it.
        served.process.communicate(timeout=30)
    assert "stopping" in served.log and "Traceback" not in served.log


@pytest.mark.parametrize("option", ["--game", "--config"])
def test_reload_names_a_file_that_is_missing(option):
    result = run_rumpus("serve", "--reload", option, "nowhere/typo.py")
    assert (result.returncode, result.stderr) == (1, "rumpus: there is no file nowhere/typo.py\n")


@pytest.mark.parametrize("log_format", ["text", "json"])
def test_a_players_text_stays_text_in_the_log(tmp_path, game, log_format):
    with Served(tmp_path, "--game", str(game), "--log-format", log_format) as served:
        assert Client(served).call("add", "\x1b[2J\nFORGED") == {"error": "Internal error"}
        lines = served.log.splitlines()
    assert "\x1b" not in served.log and not any(line.startswith("FORGED") for line in lines)
    assert "tally/lobby failed in 'add'" in served.log
    if log_format == "json":
        assert "ValueError" in [json.loads(line) for line in lines][-1]["traceback"]


@pytest.mark.parametrize(
    "junk",
    ['42["game-message",', "42" + "[" * 10_000 + "]" * 10_000, "42{}", "4" + "2" * 2_000_000, b"?"],
    ids=["broken", "nested", "shape", "oversize", "binary"],
)
def test_bad_input_closes_one_connection_and_the_others_play_on(tmp_path, junk):
    with Served(tmp_path, "--game", "robots", "--store", "memory") as served:
        host, vandal = Client(served), Client(served)
        vandal.call("joingame", host.call("newgame") | {"username": "Eve"})
        with socket.create_connection(("127.0.0.1", served.port)) as halfway:
            halfway.sendall(b"POST /socket.io/?EIO=4 HTTP/1.1\r\nContent-Le")
            with pytest.raises(ConnectionClosed):
                vandal.socket.send(junk)
                while True:
                    vandal.socket.recv(10)
            assert host.call("game-message", {"action": "go"}) == {"message": "ok"}
        assert "ERROR" not in served.log


def failure_of(tmp_path, *arguments):
    result = run_rumpus("serve", "--port", 0, *arguments, cwd=tmp_path)
    assert result.returncode == 1 and result.stderr.count("\n") == 1, result.stderr
    return result.stderr


def test_a_busy_port_is_one_line(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        line = failure_of(tmp_path, "--game", "robots", "--port", port)
    assert line == f"rumpus: cannot listen on 127.0.0.1:{port}: Address already in use\n"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[limits\n", "line 1"),
        ("[limits]\nconections = 5", "limits.conections: is not a known name"),
        ("[limits]\nconnections = 0", "connections must be finite and above 0"),
        ("[games.robots]\nmax_players = '9'", "games.robots.max_players: must be a whole number"),
        ("[limits]\nkeep_finished_days = 1e15", "keep_finished_days must be at most"),
        ("[games.robot]", "games.robot: no game of this name"),
        ("[server]\ntoken_hook = 'os:getcwd'", "must be an async function"),
        ("[server]\ntrusted_proxies = ['next door']", "next door"),
    ],
)
def test_a_bad_setting_is_one_line(tmp_path, text, cause):
    (tmp_path / "my.toml").write_text(text)
    assert cause in failure_of(tmp_path, "--game", "robots", "--config", "my.toml")


def test_a_bad_game_or_option_is_one_line(tmp_path, game):
    assert "no game is called 'chess'" in failure_of(tmp_path, "--game", "chess")
    assert "would publish" in failure_of(tmp_path, "--game", "robots", "--static", ".")
    game.write_text(GAME.replace("def add", "async def add"))
    assert "game.py:10) must be a plain function" in failure_of(tmp_path, "--game", game)
    game.write_text(GAME + "\nundefined\n")
    assert "game.py:17: NameError" in failure_of(tmp_path, "--game", game)


def test_two_games_cannot_have_a_module_of_the_same_name(tmp_path):
    game = "import rules\nfrom realtime import Game\nclass Hall(Game):\n    name = rules.NAME\n"
    for name in ("one", "two"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "game.py").write_text(game)
        (tmp_path / name / "rules.py").write_text(f"NAME = {name!r}")
    games = "--game", "one/game.py", "--game", "two/game.py"
    result = run_rumpus("serve", "--port", 0, *games, cwd=tmp_path)
    assert result.returncode == 1 and "are both `import rules`: rename one" in result.stderr

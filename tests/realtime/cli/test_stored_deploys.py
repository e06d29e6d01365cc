"""New code over stored games: migration, setting aside, and `rumpus restore`."""

import json
import re
from pathlib import Path

import pytest

from tests.realtime.crashing.client import connected
from tests.serving import Served, run_main, run_rumpus

MANUAL = Path(__file__).parents[3] / "docs" / "durability.md"
OLD, NEW = re.findall(r"```python\n(.*?)```", MANUAL.read_text(), re.DOTALL)
ROOMS = """
from attrs import Factory, define
from realtime import Game, on, timer

@define
class Room(Game):
    total: int = 0

    @staticmethod
    def game_for(event, arguments):
        return arguments[0]

    @on("add")
    def add(self, ctx, room: str, amount: int):
        self.total += amount
        if self.total > 99:
            ctx.end()
        return self.total

    def on_create(self, ctx):
        ctx.start_timer("turn", 1000)

    @timer("turn")
    def turn(self, ctx):
        pass

    @on("deadline")
    def deadline(self, ctx, room: str):
        ctx.unchanged()
        return ctx.now + ctx.time_left("turn")

@define
class Hall(Game):
    name = "hall"
    creates = (Room,)
    ended: list[str] = Factory(list)

    @on("open")
    def open(self, ctx, room: str):
        ctx.create(Room(), room)

    def on_game_end(self, ctx, game_id):
        self.ended.append(game_id)

    @on("about")
    def about(self, ctx):
        return {"ended": sorted(self.ended)}
"""


class Site(Served):
    def __init__(self, folder):
        self.code = folder / "game.py"
        config = "[limits]\nreconnect_seconds = 0.001"
        super().__init__(folder, "--game", str(self.code), config=config)

    def deploy(self, source):
        self.code.write_text(source)
        self.port = 0
        self.start()

    def call(self, *request):
        with connected(self) as client:
            return client.call(*request)

    def restore(self, *arguments):
        return run_main("restore", *arguments, "--data", self.data, "--game", self.code)

    def games(self):
        listed = json.loads(run_rumpus("games", "--json", "--data", self.data).stdout)
        return {game["id"]: game["reason"] or game["status"] for game in listed}


@pytest.fixture
def site(tmp_path, monkeypatch):
    # Python would take a file of the same size, saved in the same second, for unchanged.
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    site = Site(tmp_path)
    yield site
    site.kill()


def test_the_manuals_migration_and_the_ways_back_from_a_forgotten_one(site):
    site.deploy(OLD)
    assert site.call("add", 5) == 5
    assert site.stop() == 0
    site.deploy(NEW)
    assert site.call("add", 2) == 7
    site.kill()

    site.deploy(OLD)
    assert "stored in version 2" in site.games()["tally/lobby"]
    assert "rumpus restore tally/lobby" in site.log
    site.stop()
    assert "--afresh" in site.restore("lobby", "--accept").stderr
    site.code.write_text(NEW)
    assert "is restored" in site.restore("lobby").stdout

    site.deploy(OLD)
    site.stop()
    assert "tally~1/lobby" in site.restore("lobby", "--afresh").stdout
    site.deploy(OLD)
    assert site.call("add", 1) == 1
    site.code.write_text(NEW)
    replay = run_main("replay", "tally~1/lobby", "--data", site.data, "--game", site.code)
    assert replay.stdout.splitlines()[-1].strip() == "amounts = [5,2]"


def test_a_crash_and_new_rules_coincide(site):
    site.deploy(ROOMS)
    for room, amount in {"same": 0, "changed": 3, "ending": 60, "dropped": 1}.items():
        site.call("open", room)
        assert site.call("add", room, amount) == amount
    site.kill()
    site.deploy(ROOMS.replace("+= amount", "+= 2 * amount"))
    assert site.call("add", "same", 1) == 2
    games = site.games()
    assert games["hall/same"] == "live" and "gives other output" in games["hall/changed"]
    site.stop()

    assert "is not set aside" in site.restore("same", "--afresh").stderr
    assert "--accept" in site.restore("changed").stderr
    assert "is restored" in site.restore("changed", "--accept").stdout
    assert "has ended" in site.restore("ending", "--accept").stdout
    assert "hall~1/dropped" in site.restore("dropped", "--afresh").stdout
    site.start()
    assert site.call("add", "changed", 0) == 6
    assert site.call("about") == {"ended": ["dropped", "ending"]}
    # The clock of the game that was set aside stood still while the other one's ran.
    assert site.call("deadline", "changed") > site.call("deadline", "same") + 0.1

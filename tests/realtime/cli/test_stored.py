"""`rumpus games`, `replay` and `backup`, beside a running server."""

import json
import shutil
import stat

import pytest

from tests.realtime.crashing.client import connected
from tests.serving import Served, run_main, run_rumpus

NASTY = "\x1b[2J\x9b\x7f\u202e\n🎲"
GAME = """
from attrs import Factory, define, frozen
from realtime import Game, Table, group, on, receive

@frozen
class Enter:
    team: str

@define
class Room(Game):
    said: Table[str] = Factory(Table)

    @receive
    def enter(self, ctx, enter: Enter):
        ctx.listen(ctx.client.id, [group(enter.team)])

    @on("say")
    def say(self, ctx, key: str, text: str):
        self.said[key] = text
        ctx.send("all", key)
        ctx.send("others", key, skip=ctx.client.id)
        ctx.send("mine", ctx.derive_secret(key), to=ctx.client.player)
        ctx.send("reds", text, to=group("red"))

    @on("forget")
    def forget(self, ctx, key: str):
        del self.said[key]
        return sorted(self.said)

    @on("end")
    def end(self, ctx):
        ctx.end()

@define
class Hall(Game):
    name = "hall"
    creates = (Room,)
    rooms: list[str] = Factory(list)

    @on("enter")
    def enter(self, ctx, room: str, team: str):
        if room not in self.rooms:
            self.rooms.append(ctx.create(Room(), room))
        ctx.hand_over(room, Enter(team))
"""


class Played:
    def __init__(self, served, code):
        self.served = served
        self.code = code
        self.heard = {"red": [], "blue": []}

    def run(self, *arguments):
        return run_main(*arguments, "--data", self.served.data)

    def replay(self, *arguments):
        result = self.run("replay", "one", "--game", self.code, "--json", *arguments)
        assert result.returncode == 0, result.stderr
        return [json.loads(line) for line in result.stdout.splitlines()]


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    folder = tmp_path_factory.mktemp("played")
    code = folder / "hall.py"
    code.write_text(GAME)
    games = "--game", str(code), "--game", "robots"
    with Served(folder, *games, config="[limits]\nsnapshot_every = 2") as served:
        played = Played(served, code)
        with (
            connected(served, "red" * 8, played.heard["red"], "/hall") as red,
            connected(served, "blue" * 8, played.heard["blue"], "/hall") as blue,
        ):
            red.call("enter", "two", "red")
            red.call("end")
            red.call("enter", "one", "red")
            red.call("say", "a", "early")
            blue.call("enter", "one", "blue")
            blue.call("say", NASTY, NASTY)
            red.call("say", "a", "late")
            blue.call("forget", NASTY)
            red.call("no such event")
            yield played


def failure(result):
    assert result.returncode == 1 and len(result.stderr.splitlines()) == 1, result.stderr
    return result.stderr


def test_games_are_listed(played):
    listed = json.loads(played.run("games", "--json").stdout)
    assert [(game["id"], game["status"], game["entries"]) for game in listed] == [
        ("hall/lobby", "live", 3),
        ("hall/one", "live", 7),
        ("hall/two", "finished", 3),
        ("robots/lobby", "live", 0),
    ]
    assert played.run("games").stdout.splitlines()[3].split()[:3] == [
        "hall/two",
        "Room",
        "finished",
    ]


def test_a_replay_gives_each_input_with_its_output_and_changes(played):
    start, *entries, end = played.replay()
    assert (start["state"], end["state"]) == ({"said": {}}, {"said": {"a": "late"}})
    assert [entry["sequence"] for entry in entries] == [1, 2, 3, 4, 5, 6, 7]
    assert not any(entry["differs"] for entry in entries)
    assert entries[4]["input"]["values"] == [NASTY, NASTY]
    assert entries[4]["changes"] == [{"path": ["said", NASTY], "value": NASTY}]
    assert entries[6]["changes"] == [{"path": ["said", NASTY], "removed": True}]
    assert entries[6]["outputs"] == [{"kind": "reply", "values": [["a"]]}]

    start, *later, _ = played.replay("--from", "6")
    assert start["state"] == {"said": {"a": "early", NASTY: NASTY}}
    assert later == entries[5:]


def test_a_players_replay_is_what_that_player_received(played):
    entries = played.replay()[1:-1]
    for team, entry in ("red", entries[1]), ("blue", entries[3]):
        player = entry["input"]["player"]
        steps = played.replay("--player", player[:10])
        outputs = [output for step in steps[1:-1] for output in step["outputs"]]
        sent = [[out["name"], *out["values"]] for out in outputs if out["kind"] == "send"]
        assert sent == played.heard[team]
        assert not any("state" in step or "changes" in step for step in steps)
        assert {step["input"]["player"] for step in steps[1:-1] if step["input"]} == {player}


def test_players_text_does_not_reach_the_terminal(played):
    text = played.run("replay", "hall/one", "--game", played.code).stdout
    assert r'request say ["\u001b[2J\u009b\u007f\u202e\n🎲",' in text
    assert all(line.isprintable() for line in text.split("\n"))


def test_an_entry_that_now_gives_other_output_is_flagged(played, tmp_path):
    (tmp_path / "new.py").write_text(GAME.replace("sorted(self.said)", "len(self.said)"))
    text = played.run("replay", "one", "--game", tmp_path / "new.py").stdout
    assert text.count("DIFFERS") == 1 and text.index("DIFFERS") > text.index("#7")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["replay", "lobby"], "could be hall/lobby or robots/lobby"),
        (["replay", "three"], "no stored game has the id 'three'"),
        (["replay", "one"], "name it with --game"),
        (["restore", "one"], "stop it, restore the game, and start it again"),
    ],
)
def test_mistakes_get_one_line(played, arguments, message):
    assert message in failure(played.run(*arguments))


def test_a_second_server_is_refused(played):
    second = run_rumpus("serve", "--port", 0, "--game", "robots", "--data", played.served.data)
    assert "in use by another Rumpus server" in failure(second)


def test_a_mistyped_folder_is_not_created(tmp_path):
    assert "there is no store" in failure(run_main("restore", "x", "--data", tmp_path / "typo"))
    assert not (tmp_path / "typo").exists()


def test_a_server_starts_from_a_backup(played, tmp_path):
    copy = tmp_path / "copy"
    copy.write_text("precious")
    assert "--force" in failure(played.run("backup", copy))
    assert copy.read_text() == "precious"
    own = played.served.data / "rumpus.sqlite3"
    assert "store itself" in failure(played.run("backup", own, "--force"))

    assert "secret.key" in played.run("backup", copy, "--force").stdout
    assert list(tmp_path.iterdir()) == [copy] and stat.S_IMODE(copy.stat().st_mode) == 0o600
    key = (played.served.data / "secret.key").read_text().strip()
    assert key.encode() not in copy.read_bytes()

    (tmp_path / "data").mkdir()
    shutil.copyfile(copy, tmp_path / "data" / "rumpus.sqlite3")
    with (
        Served(tmp_path, "--game", str(played.code), env={"RUMPUS_SECRET_KEY": key}) as served,
        connected(served) as client,
    ):
        client.call("enter", "one", "red")
        client.call("say", "b", "new")
        assert client.call("forget", "b") == ["a"]

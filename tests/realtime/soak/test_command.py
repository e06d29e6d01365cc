import json
import os
import shlex
from pathlib import Path

import pytest

from tests.serving import run_rumpus

FLEETS = Path(__file__).with_name("fleets.py")


def run_soak(*arguments, hash_seed="0", **options):
    environment = os.environ | {"PYTHONHASHSEED": hash_seed}
    result = run_rumpus("soak", *arguments, "--json", env=environment, **options)
    return result.returncode, json.loads(result.stdout.splitlines()[-1])


def test_one_seed_gives_one_digest_in_any_process():
    runs = [
        run_soak(f"{FLEETS}:Fleets", "--games", 40, "--seed", seed, hash_seed=hash_seed)
        for seed, hash_seed in [(1, "1"), (1, "2"), (2, "1")]
    ]
    assert [status for status, _ in runs] == [0, 0, 0]
    first, again, other = (summary for _, summary in runs)
    assert first | {"wall_seconds": 0} == again | {"wall_seconds": 0}
    assert first["digest"] != other["digest"]
    assert (first["games"], first["finished"], first["faults"]) == (40, 40, 0)
    assert first["inputs"] > 0 and first["virtual_seconds"] > first["wall_seconds"]


def test_a_failure_repeats_from_its_command_and_can_be_replayed(tmp_path):
    status, failed = run_soak(f"{FLEETS}:ShipCountedTwice", "--data", tmp_path / "first")
    assert (status, failed["faults"]) == (1, 1)
    status, again = run_soak(*shlex.split(failed["repeat"])[2:], "--data", tmp_path / "again")
    assert (status, again["fault"], again["digest"]) == (1, failed["fault"], failed["digest"])

    result = run_rumpus(*shlex.split(failed["replay"])[1:], "--json")
    assert result.returncode == 0, result.stderr
    start, *_, last_entry, end = map(json.loads, result.stdout.splitlines())
    assert (start["sequence"], last_entry["input"]["name"], end["differing"]) == (0, "attack", 0)
    assert sum(end["state"]["ships"]) + end["state"]["sunk"] == 13


def test_a_new_game_comes_with_a_bot(tmp_path):
    assert run_rumpus("new", "my-game", cwd=tmp_path).returncode == 0
    status, summary = run_soak("my-game/game.py", "--games", 20, "--seed", 1, cwd=tmp_path)
    assert (status, summary["finished"]) == (0, 20)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["robots", "--days", "3"], "has no days"),
        (["robots", "--days", "nan"], "--days must be"),
        (["robots", "--data", "."], "already exists"),
        (["botless.py"], "has no bot"),
    ],
)
def test_it_refuses_in_one_line(tmp_path, arguments, cause):
    source = "import attrs, realtime\n@attrs.define\nclass G(realtime.Game):\n    name = 'g'\n"
    (tmp_path / "botless.py").write_text(source)
    result = run_rumpus("soak", *arguments, cwd=tmp_path)
    (line,) = result.stderr.splitlines()
    assert result.returncode == 1 and cause in line

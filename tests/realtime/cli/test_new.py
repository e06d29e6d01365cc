import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.serving import Served, run_node, run_rumpus

TUTORIAL = Path(__file__).parents[3] / "docs" / "tutorial.md"


def run_pytest(folder, name):
    command = [sys.executable, "-m", "pytest", "-q", name]
    environment = {key: value for key, value in os.environ.items() if "PYTEST" not in key}
    result = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def examples(language):
    return re.findall(rf"```{language}\n(.*?)```", TUTORIAL.read_text(), re.DOTALL)


@pytest.fixture(scope="module")
def game(tmp_path_factory):
    folder = tmp_path_factory.mktemp("new")
    result = run_rumpus("new", "my-game", cwd=folder)
    assert result.returncode == 0, result.stderr
    return folder / "my-game" / "game.py"


def test_the_game_has_its_name_and_at_most_40_lines(game):
    lines = [line.strip() for line in game.read_text().splitlines()]
    assert 'name = "my-game"' in lines
    assert len([line for line in lines if line and not line.startswith("#")]) <= 40


def test_its_tests_pass_without_any_configuration(game):
    (game.parent / "pytest.ini").rename(game.parent / "unused.ini")
    try:
        assert "5 passed" in run_pytest(game.parents[1], "my-game")
    finally:
        (game.parent / "unused.ini").rename(game.parent / "pytest.ini")


def test_its_tests_pass_inside_a_project_with_another_import_mode(game):
    (game.parents[1] / "tox.ini").write_text("[pytest]\naddopts = --import-mode=importlib\n")
    try:
        assert "5 passed" in run_pytest(game.parents[1], "my-game")
    finally:
        (game.parents[1] / "tox.ini").unlink()


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("taken", "already exists"),
        ("file", "already exists"),
        ("file/inside", "cannot write"),
        ('9 "lives"', "cannot name a game"),
    ],
)
def test_it_refuses_in_one_line_and_overwrites_nothing(tmp_path, name, cause):
    (tmp_path / "taken").mkdir()
    (tmp_path / "taken" / "game.py").write_text("mine")
    (tmp_path / "file").write_text("mine")
    result = run_rumpus("new", name, cwd=tmp_path)
    assert result.returncode != 0
    (line,) = result.stderr.splitlines()
    assert cause in line
    assert [path.read_text() for path in tmp_path.rglob("*") if path.is_file()] == ["mine"] * 2


def test_the_tutorial_builds_the_same_game_and_its_tests_pass(game, tmp_path):
    blocks = examples("python")
    tests = [block for block in blocks if "async def " in block]
    rules = "\n".join(block for block in blocks if block not in tests)
    assert rules == game.read_text().replace("my-game", "tictactoe")
    (tmp_path / "game.py").write_text(rules)
    (tmp_path / "test_game.py").write_text("\n\n".join(tests))
    assert "3 passed" in run_pytest(tmp_path, ".")


def test_the_tutorials_client_plays_the_served_game(game, tmp_path):
    (client,) = examples("js")
    with Served(tmp_path, "--game", str(game)) as served:
        client = client.replace("socket.io-client", "socket.io-client-4")
        client = client.replace("http://localhost:8000/tictactoe", f"{served.url}/my-game")
        (tmp_path / "play.cjs").write_text(client)
        lines = run_node(tmp_path / "play.cjs").splitlines()
    # Whoever connects first plays X, and wins.
    assert sorted(lines) in (["Otto lost", "Xena won"], ["Otto won", "Xena lost"])

"""The wheel, built and installed outside the checkout."""

import os
import subprocess
import sys
from pathlib import Path
from urllib.request import urlopen

import pytest

from tests.serving import Served

ROOT = Path(__file__).parent.parent


@pytest.fixture(scope="module")
def install(tmp_path_factory):
    target = tmp_path_factory.mktemp("install")
    pip = [sys.executable, "-m", "pip", "install", "--no-deps", "--no-compile", "--target"]
    result = subprocess.run([*pip, target, ROOT], capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    return target


def test_the_wheel_has_every_file_of_the_packages(install):
    files = [
        path.relative_to(ROOT)
        for package in ("protocol", "realtime", "games")
        for path in (ROOT / package).rglob("*")
        if path.is_file() and "__pycache__" not in path.parts and not path.name.startswith(".")
    ]
    assert {".py", ".lua", ".sql", ".html", ".json", ".in"} <= {path.suffix for path in files}
    assert [path for path in files if not (install / path).is_file()] == []


def test_the_install_writes_a_game_and_serves_it_beside_a_bundled_one(install, tmp_path):
    # A change to the installed copies shows that the checkout is not what is being used.
    changed = {
        "": "realtime/play/list.html",
        "fey/": "games/fey/page/index.html",
        "noughts/": "realtime/cli/template/page/index.html",
    }
    for path in changed.values():
        with (install / path).open("a") as file:
            file.write("<!-- installed -->")
    env = {"PYTHONPATH": str(install)}
    new = [install / "bin/rumpus", "new", "noughts"]
    subprocess.run(new, cwd=tmp_path, env=os.environ | env, check=True, timeout=60)
    games = "--game", "fey", "--game", str(tmp_path / "noughts/game.py")
    with Served(tmp_path, *games, env=env) as served:
        for address in changed:
            with urlopen(f"{served.url}/play/{address}") as response:
                assert response.read().endswith(b"<!-- installed -->")

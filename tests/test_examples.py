"""The example games work as they would in an author's own folder."""

import json
import subprocess
import sys
from pathlib import Path

from tests.serving import run_rumpus
from tests.test_project import examples

RALLY = Path(__file__).parent.parent / "examples" / "rally"


def test_rally_passes_its_own_tests():
    command = [sys.executable, "-B", "-m", "pytest", "-q", "-p", "no:cacheprovider"]
    result = subprocess.run(command, cwd=RALLY, capture_output=True, text=True, timeout=120)
    assert "4 passed" in result.stdout, result.stdout


def test_a_bot_that_imports_its_game_gets_the_class_that_is_played():
    result = run_rumpus("soak", RALLY / "game.py", "--games", 1, "--seed", 1, "--json")
    assert json.loads(result.stdout)["counts"]["ticks"] > 100


def test_the_manual_quotes_rally_as_it_is():
    source = (RALLY / "game.py").read_text() + (RALLY / "page" / "main.js").read_text()
    quotes = examples("docs/real-time.md", "python") + examples("docs/real-time.md", "js")
    assert quotes and [quote for quote in quotes if quote not in source] == []

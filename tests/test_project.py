"""The manual is true, and the layers keep their order."""

import ast
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import attrs
import pytest

import realtime
from realtime.actors.limits import Limits
from realtime.cli.config import read_config
from realtime.cli.loading import load_games
from realtime.engine.context import RuleContext
from tests.serving import Served, run_node

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").rglob("*.md"))]

#: What each package may not import.
FORBIDDEN = {
    "protocol": r"realtime|games|trio|socket$|os$",
    "realtime": r"games",
    "realtime/net": r"realtime(?!\.net)",
    "realtime/store": r"realtime(?!\.store)",
    "realtime/api": r"realtime(?!\.api|\.net$)",
    "realtime/engine": r"trio|time$|realtime\.(actors|net|cli|testing)",
    "realtime/actors": r"realtime\.(cluster|console|cli|bots|server|soak|testing)",
    "realtime/cluster": r"realtime\.(cli|soak|testing)",
    "realtime/matches": r"realtime\.(?!api|matches|net$)",
    "games": r"realtime\.|protocol|trio|random$|time$",
}


def examples(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)


def imports_of(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield node.module or ""


@pytest.mark.parametrize("package", FORBIDDEN)
def test_imports_run_one_way(package):
    files = list((ROOT / package).rglob("*.py"))
    found = [(path.name, name) for path in files for name in imports_of(path)]
    assert found and [pair for pair in found if re.match(FORBIDDEN[package], pair[1])] == []


def test_no_link_in_the_manual_is_broken():
    links = [
        page.parent / target
        for page in PAGES
        for target in re.findall(r"\]\((?!http)([^)#]+)[^)]*\)", page.read_text())
    ]
    assert links and [link for link in links if not link.exists()] == []


def test_the_readmes_client_plays(tmp_path):
    with Served(tmp_path, "--game", "robots") as served:
        [client] = examples("README.md", "js")
        client = client.replace("http://127.0.0.1:8000", served.url).replace("-client", "-client-4")
        printed = run_node("-e", f"(async () => {{{client}}})()")
    assert re.fullmatch(r"game_host_\w{5} wave\n", printed)


def test_the_api_pages_example_passes_outside_the_project(tmp_path):
    (tmp_path / "test_auction.py").write_text(examples("docs/api.md", "python")[0])
    command = [sys.executable, "-m", "pytest", "-q"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=60)
    assert "1 passed" in result.stdout, result.stdout


def test_the_manual_names_the_whole_api():
    manual = "".join(page.read_text() for page in PAGES)
    members = [name for cls in (realtime.Game, realtime.Context) for name in vars(cls)]
    names = [name for name in (*realtime.__all__, *members) if not name.startswith("_")]
    assert [name for name in names if not re.search(rf"\b{name}\b", manual)] == []
    context = {name for name in vars(realtime.Context) if not name.startswith("_")}
    assert context - set(dir(RuleContext)) == {"event", "now_ms"}


def test_the_manual_lists_every_limit():
    tables = (ROOT / "docs/limits.md").read_text() + (ROOT / "docs/network.md").read_text()
    assert [field.name for field in attrs.fields(Limits) if field.name not in tables] == []
    listed = re.findall(r"\| `(\w+)` \| (\w+) \|", (ROOT / "docs/limits.md").read_text())
    stated = tomllib.loads("\n".join(f"{name} = {value}" for name, value in listed))
    assert stated and Limits(**stated) == Limits()


def test_the_relays_settings_example_holds_the_defaults(tmp_path):
    (tmp_path / "rumpus.toml").write_text(examples("docs/games/robots.md", "toml")[0])
    lobbies = load_games(["robots"])
    assert read_config(tmp_path / "rumpus.toml", lobbies) == read_config(None, lobbies)

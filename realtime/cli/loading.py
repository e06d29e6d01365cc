"""Finds the code that `--game` and the settings file name."""

import importlib
import importlib.util
import sys
import traceback
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.metadata import entry_points
from pathlib import Path
from types import ModuleType
from typing import Any

from realtime.api.game import Game
from realtime.cli.failures import Failure

_GROUP = "rumpus.games"


def installed_games() -> dict[str, str]:
    """Each one's name, and its `module:Class`."""
    return {entry.name: entry.value for entry in entry_points(group=_GROUP)}


def load_games(specs: Sequence[str]) -> list[type[Game]]:
    """The lobby of each game. With no `specs`, of every installed game."""
    lobbies = [_load_game(spec).lobby() for spec in dict.fromkeys(specs or installed_games())]
    sources = (spec.partition(":")[0] for spec in specs)
    _check_for_namesakes({Path(each).resolve().parent for each in sources if each.endswith(".py")})
    return lobbies


def _check_for_namesakes(folders: set[Path]) -> None:
    """Python has one module of each name, so a game would silently get another game's."""
    for file in (file for folder in sorted(folders) for file in folder.glob("*.py")):
        imported = Path(getattr(sys.modules.get(file.stem), "__file__", None) or file)
        if imported != file and imported.parent in folders:
            raise Failure(f"{imported} and {file} are both `import {file.stem}`: rename one")


def load_object(spec: str, folder: Path) -> Any:
    """`module:name` or `file.py:name`, looked for in `folder` first."""
    source, _, name = spec.rpartition(":")
    if not source:
        raise Failure(f"{spec!r} should be `module:name` or `file.py:name`")
    found = getattr(_import(source, folder), name, None)
    if found is None:
        raise Failure(f"{source} has no {name!r}")
    return found


def _load_game(spec: str) -> type[Game]:
    spec = installed_games().get(spec, spec)
    if spec.endswith(".py"):
        found = _only_game(_import(spec, Path.cwd()), spec)
    elif ":" in spec:
        found = load_object(spec, Path.cwd())
    elif (inside := Path(spec, "game.py")).is_file():
        raise Failure(f"{spec} is a folder: give its game's file, {inside}")
    else:
        known = ", ".join(installed_games())
        raise Failure(f"no game is called {spec!r}. Give one of {known}, a file.py or module:Class")
    if not (isinstance(found, type) and issubclass(found, Game)):
        raise Failure(f"{spec} is not a subclass of realtime.Game")
    return found


def _only_game(module: ModuleType, spec: str) -> type[Game]:
    games = [
        value
        for value in vars(module).values()
        if isinstance(value, type) and issubclass(value, Game)
        if value.__module__ == module.__name__ and isinstance(vars(value).get("name"), str)
    ]
    if not games:
        raise Failure(f"{spec} has no subclass of realtime.Game with a `name` (not annotated)")
    if len(games) > 1:
        raise Failure(f"{spec} has several games: name one, as in {spec}:{games[0].__name__}")
    return games[0]


def _import(source: str, folder: Path) -> ModuleType:
    path = (folder / source).resolve()
    if source.endswith(".py") and not path.is_file():
        raise Failure(f"there is no file {source}")
    try:
        if source.endswith(".py"):
            return _import_file(path)
        sys.path.append(str(folder))
        return importlib.import_module(source)
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        own = [frame for frame in frames if Path(frame.filename).parent == path.parent]
        place = f"{own[-1].filename}:{own[-1].lineno}" if own else source
        raise Failure(f"{place}: {type(error).__name__}: {error}") from None


def _import_file(path: Path) -> ModuleType:
    # Two games may each be a `game.py`, so the folder is part of the module's name.
    name = f"rumpus_{path.parent.name}_{path.stem}".replace(".", "_")
    if name in sys.modules and sys.modules[name].__file__ == str(path):
        return sys.modules[name]
    spec = importlib.util.spec_from_file_location(name, path)
    assert spec is not None and spec.loader is not None
    sys.path.append(str(path.parent))
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    with _siblings_by_plain_name(path):
        spec.loader.exec_module(module)
    return module


@contextmanager
def _siblings_by_plain_name(path: Path) -> Iterator[None]:
    """So that `import game` in a bot gives the served classes, and not a second copy of them."""
    files = {
        Path(module.__file__): module
        for name, module in list(sys.modules.items())
        if name.startswith("rumpus_") and module.__file__
    }
    aliases = {
        file.stem: module
        for file, module in files.items()
        if file.parent == path.parent and file != path and file.stem not in sys.modules
    }
    sys.modules.update(aliases)
    try:
        yield
    finally:
        for name in aliases:
            del sys.modules[name]

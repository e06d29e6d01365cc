"""`rumpus serve --reload`: an orderly stop and a new start whenever a game's file is saved."""

import os
import shlex
import sys
from collections.abc import Iterator, Sequence
from importlib.util import find_spec
from pathlib import Path

import watchfiles

from realtime.cli.failures import Failure
from realtime.cli.loading import installed_games

_STOP_SECONDS = 30


def serve_and_reload(specs: Sequence[str], config: Path | None) -> None:
    arguments = [argument for argument in sys.argv[1:] if argument != "--reload"]
    folders = {folder for spec in specs or installed_games() for folder in _tree(_folder_of(spec))}
    config = None if config is None else _existing(config)
    is_source = watchfiles.PythonFilter(extra_extensions=(".toml", ".json", ".map"))

    def matters(change: watchfiles.Change, path: str) -> bool:
        return Path(path) == config or (Path(path).parent in folders and is_source(change, path))

    watchfiles.run_process(
        # Many editors save by putting a new file in place, which only a folder's watch outlives.
        *folders | ({config.parent} if config else set()),
        recursive=False,
        # Without -P, a `games` or `protocol.py` in the current folder would stand in for ours.
        target=shlex.join([sys.executable, "-P", "-m", "realtime.cli", *arguments]),
        target_type="command",
        watch_filter=matters,
        sigint_timeout=_STOP_SECONDS,
    )


def _existing(file: Path) -> Path:
    if not file.is_file():
        raise Failure(f"there is no file {file}")
    return file.resolve()


def _tree(root: Path) -> Iterator[Path]:
    for folder, inner, _ in os.walk(root):
        inner[:] = set(inner) - set(watchfiles.DefaultFilter.ignore_dirs)
        yield Path(folder)


def _folder_of(spec: str) -> Path:
    """Found without running the game's code, which may be broken just now."""
    source = installed_games().get(spec, spec).partition(":")[0]
    if source.endswith(".py"):
        return _existing(Path(source)).parent
    module = find_spec(source.partition(".")[0])
    return Path(module.origin).parent if module and module.origin else Path.cwd()

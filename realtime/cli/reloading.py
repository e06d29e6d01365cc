"""`rumpus serve --reload`: an orderly stop and a new start whenever a game's file is saved."""

import shlex
import sys
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

import watchfiles

from realtime.cli.loading import installed_games

_STOP_SECONDS = 30


def serve_and_reload(specs: Sequence[str], config: Path | None) -> None:
    arguments = [argument for argument in sys.argv[1:] if argument != "--reload"]
    watched = {_folder_of(spec) for spec in specs or installed_games()}
    watchfiles.run_process(
        *watched,
        *([config] if config else []),
        target=shlex.join([sys.executable, "-m", "realtime.cli", *arguments]),
        target_type="command",
        watch_filter=watchfiles.PythonFilter(extra_extensions=(".toml", ".json", ".map")),
        sigint_timeout=_STOP_SECONDS,
    )


def _folder_of(spec: str) -> Path:
    """Found without running the game's code, which may be broken just now."""
    source = installed_games().get(spec, spec).partition(":")[0]
    if source.endswith(".py"):
        return Path(source).resolve().parent
    module = find_spec(source.partition(".")[0])
    return Path(module.origin).parent if module and module.origin else Path.cwd()

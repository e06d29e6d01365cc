"""`rumpus serve --reload`: an orderly stop and a new start whenever a game's file is saved."""

import os
import signal
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path

from realtime.cli.failures import Failure
from realtime.cli.loading import installed_games

_LIFELINE_VARIABLE = "RUMPUS_LIFELINE"
_SOURCES = (".py", ".toml", ".json", ".map")
_STOP_SECONDS = 30


def serve_and_reload(specs: Sequence[str], config: Path | None) -> None:
    roots = {_folder_of(spec) for spec in specs or installed_games()}
    saves = _saves(roots, None if config is None else _existing(config))
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        next(saves)
        while True:
            with _serving():
                next(saves)


def lifeline() -> int | None:
    """In a watcher's server: a pipe that ends when it is to stop, or when the watcher dies."""
    return int(text) if (text := os.environ.pop(_LIFELINE_VARIABLE, "")) else None


@contextmanager
def _serving() -> Iterator[None]:
    arguments = [argument for argument in sys.argv[1:] if argument != "--reload"]
    theirs, ours = os.pipe()
    server = subprocess.Popen(
        # Without -P, a `games` or `protocol.py` in the current folder would stand in for ours.
        [sys.executable, "-P", "-m", "realtime.cli", *arguments],
        env=os.environ | {_LIFELINE_VARIABLE: str(theirs)},
        pass_fds=[theirs],
    )
    os.close(theirs)
    try:
        yield
    finally:
        os.close(ours)
        try:
            with suppress(subprocess.TimeoutExpired):
                server.wait(_STOP_SECONDS)
        finally:
            server.kill()
            server.wait()


def _saves(roots: set[Path], config: Path | None) -> Iterator[None]:
    """Yields once the watch has begun, and then after each save.

    Folders are watched one by one, since a recursive watch would take in all of a `.venv` too.
    """
    import watchfiles

    is_source = watchfiles.PythonFilter(extra_extensions=_SOURCES)
    ignored = watchfiles.DefaultFilter.ignore_dirs

    def matters(change: watchfiles.Change, path: str) -> bool:
        return Path(path) == config or (Path(path).parent in folders and is_source(change, path))

    watched: set[Path] | None = None
    while True:
        folders = _trees(roots, ignored)
        # Many editors save by putting a new file in place, which only a folder's watch outlives.
        places = folders | ({config.parent} if config and config.parent.is_dir() else set())
        watch = watchfiles.watch(
            *places, recursive=False, watch_filter=None, yield_on_timeout=True, rust_timeout=100
        )
        with suppress(FileNotFoundError), closing(watch):  # a folder may go at any moment
            changes = next(watch)
            # What a new folder holds was put there before it was watched.
            files = (path for new in folders - (watched or folders) for path in new.iterdir())
            changes |= {(watchfiles.Change.modified, str(path)) for path in files}
            while True:
                if watched is None or any(matters(*change) for change in changes):
                    yield
                # A folder that was deleted has lost its watch, even if it is there again.
                gone = {Path(path) for kind, path in changes if kind is watchfiles.Change.deleted}
                watched = folders - gone
                if _trees(roots, ignored) != watched:
                    break
                changes = next(filter(None, watch))


def _existing(file: Path) -> Path:
    if not file.is_file():
        raise Failure(f"there is no file {file}")
    return file.resolve()


def _trees(roots: set[Path], ignored: Sequence[str]) -> set[Path]:
    folders = set()
    for root in roots:
        for folder, inner, _ in os.walk(root):
            inner[:] = set(inner) - set(ignored)
            folders.add(Path(folder))
    return folders


def _folder_of(spec: str) -> Path:
    """Found without running the game's code, which may be broken just now."""
    source = installed_games().get(spec, spec).partition(":")[0]
    if source.endswith(".py"):
        return _existing(Path(source)).parent
    module = find_spec(source.partition(".")[0])
    return Path(module.origin).parent if module and module.origin else Path.cwd()

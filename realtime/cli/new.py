"""`rumpus new`: writes a working game to start from."""

import re
import shlex
from importlib.resources import files
from pathlib import Path
from typing import Annotated

import typer

from realtime.cli.failures import Failure

_PAGE = ("page/index.html", "page/main.js", "page/style.css", "page/icon.svg")
_TEMPLATES = ("game.py", "bot.py", "test_game.py.in", "pytest.ini.in", *_PAGE)
_NAME = re.compile(r"[A-Za-z][\w-]{0,63}", re.ASCII)


def register(app: typer.Typer) -> None:
    app.command()(new)


def new(
    folder: Annotated[
        Path, typer.Argument(metavar="NAME", help="The new folder, and the game's name.")
    ],
) -> None:
    """Write tic-tac-toe, its bot, page and tests into a new folder."""
    if not _NAME.fullmatch(folder.name):
        raise Failure(
            f"{folder.name!r} cannot name a game: start with a letter, "
            "and use at most 64 ASCII letters, digits, dashes and underscores"
        )
    try:
        _write(folder)
    except OSError as error:
        raise Failure(f"cannot write {error.filename or folder}: {error.strerror}") from None
    typer.echo(
        f"Wrote {folder / 'game.py'}, its bot, page and tests. Next:\n"
        f"  pytest {shlex.quote(str(folder))}\n"
        f"  rumpus serve --game {shlex.quote(str(folder / 'game.py'))} --reload"
    )


def _write(folder: Path) -> None:
    if folder.exists() and (folder.is_file() or any(folder.iterdir())):
        raise Failure(f"{folder} already exists: choose another name")
    (folder / "page").mkdir(parents=True, exist_ok=True)
    for template in _TEMPLATES:
        text = (files("realtime.cli") / "template" / template).read_text(encoding="utf-8")
        with (folder / template.removesuffix(".in")).open("x", encoding="utf-8") as file:
            file.write(text.replace('"tictactoe"', f'"{folder.name}"'))

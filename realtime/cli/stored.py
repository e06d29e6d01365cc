"""The commands that work on stored games. Each imports what it needs, to start fast."""

from pathlib import Path
from typing import Annotated

import typer

from realtime.cli.failures import Failure

_DEFAULT_DATA = Path("rumpus-data")

Data = Annotated[Path, typer.Option(help="Where games are stored.")]
GameId = Annotated[str, typer.Argument(metavar="ID", help="As `rumpus games` lists it.")]
Code = Annotated[
    list[str] | None, typer.Option(help="file.py or module:Class, unless the game is installed.")
]
Config = Annotated[Path | None, typer.Option(help="The settings file, if the game needs one.")]


def games(
    data: Data = _DEFAULT_DATA,
    as_json: Annotated[bool, typer.Option("--json", help="One JSON array.")] = False,
) -> None:
    """List the stored games."""
    from realtime.cli.printing import print_games
    from realtime.store.reader import open_reader

    with open_reader(data) as reader:
        summaries = reader.summaries()
    print_games(summaries, as_json=as_json)


def replay(
    game_id: GameId,
    data: Data = _DEFAULT_DATA,
    as_json: Annotated[bool, typer.Option("--json", help="One JSON object a line.")] = False,
    game: Code = None,
    config: Config = None,
    player: Annotated[
        str | None, typer.Option(help="Only what this player was sent: the start of its id.")
    ] = None,
    start: Annotated[
        int | None, typer.Option("--from", min=0, max=2**53, help="The first entry to show.")
    ] = None,
) -> None:
    """Step through a game: its inputs, outputs and state."""
    from realtime.cli.finding import find_game, service_for
    from realtime.cli.history import first_of_last_version, retrace
    from realtime.cli.printing import print_steps
    from realtime.store.reader import open_reader

    with open_reader(data) as reader:
        address = find_game(reader, game_id).address
        if start is None:
            start = first_of_last_version(reader.heads(address))
        stored, settings = reader.history(address, max(start - 1, 0)), reader.shelf("settings")
    service = service_for(address, game or (), config, data, settings)
    print_steps(retrace(service, address, stored, start, player), as_json=as_json)


def backup(
    file: Annotated[Path, typer.Argument(help="The file to write.")],
    data: Data = _DEFAULT_DATA,
    force: Annotated[bool, typer.Option("--force", help="Replace the file if it exists.")] = False,
) -> None:
    """Copy the store into one file. The server can go on running."""
    from realtime.store.database import back_up
    from realtime.store.folder import DATABASE, KEY_FILE, KEY_VARIABLE

    if file.parent.resolve() == data.resolve() and file.name.startswith((DATABASE, KEY_FILE)):
        raise Failure(f"the name {file} belongs to the store itself: choose another")
    if file.is_dir():
        raise Failure(f"{file} is a folder: name a file")
    if file.exists() and not force:
        raise Failure(f"{file} exists: choose another name, or replace it with --force")
    back_up(data, file, replace=force)
    print(f"Wrote {file}. To use it, copy it into an empty data folder as {DATABASE}.")
    print(f"The server's key is not in it. Keep {data / KEY_FILE}, or {KEY_VARIABLE} if you set")
    print("that, in a safe place: games that derive secrets need the same key.")


def restore(
    game_id: GameId,
    data: Data = _DEFAULT_DATA,
    game: Code = None,
    config: Config = None,
    accept: Annotated[
        bool, typer.Option("--accept", help="Take what today's code makes of the journal.")
    ] = False,
    afresh: Annotated[
        bool, typer.Option("--afresh", help="Give up on the game, but keep its data.")
    ] = False,
) -> None:
    """Bring back a game that was set aside. Stop the server first."""
    import trio

    from realtime.cli import restoring
    from realtime.cli.printing import printable

    if accept and afresh:
        raise Failure("choose either --accept or --afresh")
    if afresh:
        print(printable(trio.run(restoring.start_afresh, data, game_id)))
    else:
        print(printable(trio.run(restoring.bring_back, data, game_id, game or (), config, accept)))


def register(app: typer.Typer) -> None:
    for command in (games, replay, backup, restore):
        app.command()(command)

"""The commands that work on stored games. Each imports what it needs, to start fast."""

from pathlib import Path
from typing import Annotated

import typer

from realtime.cli.failures import Failure, first_cause
from realtime.cli.place import DEFAULT_DATA, AcceptLoss, Data, Place, StoreUrl, checked_url

GameId = Annotated[str, typer.Argument(metavar="ID", help="As `rumpus games` lists it.")]
Code = Annotated[
    list[str] | None, typer.Option(help="file.py or module:Class, unless the game is installed.")
]
Config = Annotated[Path | None, typer.Option(help="The settings file, if the game needs one.")]


def games(
    data: Data = DEFAULT_DATA,
    store: StoreUrl = None,
    as_json: Annotated[bool, typer.Option("--json", help="One JSON array.")] = False,
) -> None:
    """List the stored games."""
    from realtime.cli.printing import print_games

    with Place(data, store).reading() as reader:
        summaries = reader.summaries()
    print_games(summaries, as_json=as_json)


def replay(
    game_id: GameId,
    data: Data = DEFAULT_DATA,
    store: StoreUrl = None,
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

    with Place(data, store).reading() as reader:
        address = find_game(reader, game_id).address
        if start is None:
            start = first_of_last_version(reader.heads(address))
        stored, settings = reader.history(address, max(start - 1, 0)), reader.shelf("settings")
    service = service_for(address, game or (), config, data, settings)
    print_steps(retrace(service, address, stored, start, player), as_json=as_json)


def backup(
    file: Annotated[Path, typer.Argument(help="The file to write.")],
    data: Data = DEFAULT_DATA,
    store: StoreUrl = None,
    force: Annotated[bool, typer.Option("--force", help="Replace the file if it exists.")] = False,
) -> None:
    """Copy the store into one file. The server can go on running."""
    import trio

    from realtime.store.database import back_up
    from realtime.store.folder import DATABASE, KEY_FILE, KEY_VARIABLE

    if file.parent.resolve() == data.resolve() and file.name.startswith((DATABASE, KEY_FILE)):
        raise Failure(f"the name {file} belongs to the store itself: choose another")
    if file.is_dir():
        raise Failure(f"{file} is a folder: name a file")
    if file.exists() and not force:
        raise Failure(f"{file} exists: choose another name, or replace it with --force")
    if store is None:
        back_up(data, file, replace=force)
    else:
        checked_url(store)
        from realtime.cluster import tools

        trio.run(tools.back_up, store, file, force)
    print(f"Wrote {file}. To use it, copy it into an empty data folder as {DATABASE}.")
    print(f"The server's key is not in it. Keep {data / KEY_FILE}, or {KEY_VARIABLE} if you set")
    print("that, in a safe place: games that derive secrets need the same key.")


def restore(
    game_id: GameId,
    data: Data = DEFAULT_DATA,
    store: StoreUrl = None,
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
    place = Place(data, store)
    address = restoring.find_address(place, game_id)
    if afresh:
        print(printable(trio.run(restoring.start_afresh, place, address)))
    else:
        print(printable(trio.run(restoring.bring_back, place, address, game or (), config, accept)))


def move(
    source: Annotated[str, typer.Argument(help="A data folder, or redis://HOST:PORT.")],
    target: Annotated[str, typer.Argument(help="The other of the two, still empty.")],
    accept_loss: AcceptLoss = False,
) -> None:
    """Copy all games from a data folder to a cluster's store, or back. Stop the servers first."""
    import trio

    from realtime.store.folder import KEY_FILE, KEY_VARIABLE, InUse

    if ("://" in source) == ("://" in target):
        raise Failure("name one data folder and one redis:// address, the source first")
    url = checked_url(source if "://" in source else target)
    from realtime.cluster import tools

    try:
        if url == source:
            count = trio.run(tools.move_to_folder, url, Path(target))
        else:
            count = trio.run(tools.move_to_engine, Path(source), url, accept_loss)
    except* InUse as errors:
        raise Failure(f"{first_cause(errors)}: stop it first") from None
    print(f"Copied {count} games. The source is as it was.")
    print(f"Serve them with the same {KEY_FILE} or {KEY_VARIABLE} as before.")


def register(app: typer.Typer) -> None:
    for command in (games, replay, backup, restore, move):
        app.command()(command)

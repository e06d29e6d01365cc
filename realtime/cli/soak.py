"""`rumpus soak`."""

from pathlib import Path
from typing import Annotated

import typer

from realtime.cli.failures import Failure


def register(app: typer.Typer) -> None:
    app.command()(soak)


def soak(
    game: Annotated[str, typer.Argument(help="A bundled name, file.py or module:Class.")],
    games: Annotated[
        int | None,
        typer.Option(
            "--games",
            "--players",
            min=1,
            help="Games to finish (100), or the players of a world that never ends (10).",
        ),
    ] = None,
    seed: Annotated[
        int | None, typer.Option(min=0, max=2**53, help="Default: a new one each time.")
    ] = None,
    days: Annotated[
        float | None, typer.Option(help="How long a world that never ends is played.")
    ] = None,
    config: Annotated[
        Path | None, typer.Option(help="A TOML file, in place of the soak's own settings.")
    ] = None,
    thorough: Annotated[
        bool, typer.Option("--thorough", help="Compare every input with a replay, not a sample.")
    ] = False,
    data: Annotated[
        Path | None, typer.Option(help="A new folder for a failed game. Default: a temporary one.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="The summary as one line.")] = False,
) -> None:
    """Let bots play on virtual time, through drops and crashes, and check every game."""
    import gc
    import logging
    import secrets
    import sys
    import traceback
    from functools import partial

    import orjson

    from realtime import soak as soaking
    from realtime.bots.progress import progress_bar
    from realtime.cli.loading import load_games
    from realtime.cli.printing import printable
    from realtime.soak.report import duration
    from realtime.soak.run import Run
    from realtime.testing import run

    if days is not None and not 0.0001 <= days <= 36_500:
        raise Failure("--days must be from 0.0001 to 36500")
    if data is not None and data.exists() and (data.is_file() or any(data.iterdir())):
        raise Failure(f"--data {data} already exists: choose a new folder")
    (lobby,) = load_games([game])
    # The summary names the fault, so the server's own account of it would be a second one.
    logging.getLogger("rumpus").setLevel(logging.CRITICAL)
    gc.freeze()
    gc.set_threshold(20_000, 10, 50)
    with progress_bar() as show:

        def on_progress(state: Run) -> None:
            played = f"{state.auditor.inputs:,} inputs, {duration(state.seconds)} of play"
            show(state.share_done, played)

        start = partial(
            soaking.soak,
            lobby,
            games=games,
            seed=secrets.randbelow(10**9) if seed is None else seed,
            days=days,
            config=config,
            thorough=thorough,
            data=data,
            spec=game,
            on_progress=on_progress,
        )
        try:
            report = run(start)
        except soaking.SoakFailed as failure:
            report = failure.report
    if report.error is not None:
        traceback.print_exception(report.error)
    summary = "\n".join(map(printable, str(report).splitlines()))
    print(summary, file=sys.stderr if as_json else sys.stdout)
    if as_json:
        print(orjson.dumps(report.as_json()).decode())
    raise typer.Exit(report.faults)

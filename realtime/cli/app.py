"""The commands and their options. Each imports what it needs, so that the others start fast."""

import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from realtime.api.checking import Invalid
from realtime.api.errors import GameError
from realtime.cli import loadtest, new, soak, stored
from realtime.cli.failures import Failure, first_cause
from realtime.cli.place import DEFAULT_DATA, MEMORY, STORE_VARIABLE, AcceptLoss, Data, Place
from realtime.store.interface import StoreError

app = typer.Typer(
    help="A realtime game server for Socket.IO clients.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


@app.command()
def serve(
    host: Annotated[str, typer.Option(help="0.0.0.0 lets other machines in.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535)] = 8000,
    data: Data = DEFAULT_DATA,
    game: Annotated[
        list[str] | None,
        typer.Option(help="A bundled name, file.py or module:Class. Repeatable. Default: all."),
    ] = None,
    config: Annotated[Path | None, typer.Option(help="A TOML file of settings.")] = None,
    allow_origin: Annotated[
        list[str] | None, typer.Option(help="A site whose pages may connect. Repeatable.")
    ] = None,
    static: Annotated[Path | None, typer.Option(help="A folder to serve at the web root.")] = None,
    store: Annotated[
        str | None,
        typer.Option(
            envvar=STORE_VARIABLE,
            help="redis://HOST:PORT joins a cluster. `memory` keeps games only until the stop.",
        ),
    ] = None,
    workers: Annotated[int, typer.Option(min=1, max=64, help="Processes. Needs --store.")] = 1,
    accept_loss: AcceptLoss = False,
    reload: Annotated[bool, typer.Option("--reload", help="Restart when a file is saved.")] = False,
    log_format: Literal["text", "json"] = "text",
    verbose: Annotated[bool, typer.Option("--verbose", help="Log bad input too.")] = False,
) -> None:
    """Serve games until SIGINT or SIGTERM."""
    if reload:
        from realtime.cli.reloading import serve_and_reload

        serve_and_reload(game or (), config)
        return

    import trio

    from realtime.cli import serving
    from realtime.cli.config import read_config
    from realtime.cli.loading import load_games
    from realtime.cli.logs import set_up_logs
    from realtime.server import Options

    place = None if store == MEMORY else Place(data, store)
    if workers > 1 and not (place and place.url):
        raise Failure(
            "--workers needs a store that they share. Start one with `valkey-server --appendonly "
            "yes --appendfsync always --client-output-buffer-limit pubsub 0 0 0 "
            "--bind 127.0.0.1`, and add --store redis://127.0.0.1"
        )
    if static is not None and not static.is_dir():
        raise Failure(f"--static: there is no folder {static}")
    if static is not None and place is not None and data.resolve().is_relative_to(static.resolve()):
        raise Failure(f"--static {static} would publish the stored games: move --data out of it")
    set_up_logs(as_json=log_format == "json", verbose=verbose)
    settings = read_config(config, load_games(game or ()))
    options = Options(
        limits=settings.limits,
        token_hook=settings.token_hook,
        allowed_origins=[*settings.server.allow_origins, *(allow_origin or ())],
        trusted_proxies=settings.server.trusted_proxies,
        static=static,
    )
    plan = serving.Plan(
        host=host,
        port=port,
        place=place,
        specs=game or (),
        config_path=config,
        workers=workers,
        accept_loss=accept_loss,
    )
    trio.run(serving.serve, plan, settings, options)


@app.command()
def schema(
    game: Annotated[str, typer.Argument(help="A bundled name, file.py or module:Class.")],
    output: Annotated[Literal["json", "typescript", "markdown"], typer.Option("--format")] = "json",
) -> None:
    """Print a game's events as JSON Schema, types for socket.io-client, or tables."""
    from realtime.cli.loading import load_games
    from realtime.schema import FORMATS, describe

    print(FORMATS[output](describe(load_games([game])[0])))


new.register(app)
stored.register(app)
soak.register(app)
loadtest.register(app)


def main() -> None:
    try:
        app(prog_name="rumpus")
    except* (Failure, StoreError, GameError, Invalid) as errors:
        print(f"rumpus: {first_cause(errors)}", file=sys.stderr)
    else:
        return
    sys.exit(1)

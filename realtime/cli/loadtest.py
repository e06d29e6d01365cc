"""`rumpus loadtest`."""

from pathlib import Path
from typing import Annotated, Any
from urllib.parse import urlsplit

import typer

from realtime.cli.failures import Failure

_SCHEMES = {"http": "ws", "https": "wss", "ws": "ws", "wss": "wss"}
_PERCENTILES = {"p50": 0.5, "p90": 0.9, "p99": 0.99, "max": 1}
_BUSY = 0.8


def register(app: typer.Typer) -> None:
    app.command()(loadtest)


def loadtest(
    game: Annotated[str, typer.Argument(help="A bundled name, file.py or module:Class.")],
    url: Annotated[str, typer.Argument(help="A server of yours, as in http://127.0.0.1:8000.")],
    bots: Annotated[int, typer.Option(min=1, max=20_000, help="The most at one time.")] = 100,
    seconds: Annotated[int, typer.Option(min=1, max=86_400)] = 30,
    speed: Annotated[int, typer.Option(min=1, max=1000, help="Divides each bot's pauses.")] = 1,
    config: Annotated[
        Path | None, typer.Option(help="The server's settings file, if it changes a game's size.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="The summary as one line.")] = False,
) -> None:
    """Let bots play on a running server, and measure how fast it answers."""
    import gc
    import time

    import orjson
    import trio

    from realtime.bots.load import LoadTest
    from realtime.bots.progress import progress_bar
    from realtime.bots.soak import bot_of
    from realtime.cli.config import read_config
    from realtime.cli.loading import load_games
    from realtime.cli.printing import printable
    from realtime.net import raise_open_file_limit

    root = _websocket_root(url)
    (lobby,) = load_games([game])
    plan = bot_of(lobby).soak(lobby, read_config(config, [lobby]).games[0].settings)
    test = LoadTest(plan, root, bots=bots, seconds=seconds, speed=speed)
    raise_open_file_limit()
    gc.freeze()
    gc.set_threshold(20_000, 10, 50)
    began, cpu_before = time.monotonic(), time.process_time()
    with progress_bar() as show:

        def on_progress(share: float) -> None:
            requests, p99 = test.counts["requests"], test.latencies.percentile_ms(0.99)
            traffic = f"{test.connected:,} connected, {requests:,} requests"
            show(share, f"{traffic}, p99 {p99 or '-'} ms, {test.errors.total():,} errors")

        trio.run(test.run, on_progress)
    elapsed = time.monotonic() - began
    if not test.counts["connections"]:
        cause = next(iter(test.errors), "--bots or --seconds is too low for one party")
        raise Failure(printable(f"no bot could play {lobby.name} at {root}: {cause}"))
    summary = {
        "game": lobby.name,
        "seconds": round(elapsed, 1),
        "peak_connections": test.peak,
        **test.counts,
        "latency_ms": {name: test.latencies.percentile_ms(p) for name, p in _PERCENTILES.items()},
        "errors": dict(test.errors.most_common()),
        "tester_cpu": round((time.process_time() - cpu_before) / elapsed, 2),
    }
    print(orjson.dumps(summary).decode() if as_json else "\n".join(map(printable, _lines(summary))))
    raise typer.Exit(int(bool(test.errors)))


def _websocket_root(url: str) -> str:
    try:
        parts = urlsplit(url)
        usable = parts.scheme in _SCHEMES and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if not usable or parts.query or parts.username:
        raise Failure("the URL is the server's root, as in http://127.0.0.1:8000")
    return f"{_SCHEMES[parts.scheme]}://{parts.netloc}{parts.path.rstrip('/')}"


def _lines(summary: dict[str, Any]) -> list[str]:
    seconds = summary["seconds"]
    latency = ", ".join(f"{name} {ms or '-'}" for name, ms in summary["latency_ms"].items())
    lines = [
        f"{summary['game']} for {seconds} s: {summary['connections']:,} connections, "
        f"at most {summary['peak_connections']:,} at once",
        f"{summary['requests']:,} requests ({summary['requests'] / seconds:,.0f} a second), "
        f"{summary['refusals']:,} of them refused",
        f"{summary['messages']:,} messages came ({summary['messages'] / seconds:,.0f} a second)",
        f"Latency in ms: {latency}",
        *(f"Error, {count:,} times: {error}" for error, count in summary["errors"].items()),
    ]
    if summary["tester_cpu"] > _BUSY:
        lines.append("This process was busy itself, which adds to the latencies: run several.")
    return lines if summary["errors"] else [*lines, "No errors."]

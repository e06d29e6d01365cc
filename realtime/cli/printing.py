"""Stored games on a terminal, or as JSON."""

import json
import sys
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime
from typing import Any

import orjson

from realtime.store.interface import Summary

type Step = dict[str, Any]

_SHORT_ID = 10


def printable(text: str) -> str:
    """A player's text must not talk to the terminal. The escapes are JSON's, so JSON stays JSON."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else json.dumps(c)[1:-1] for c in text)


def warn(text: str) -> None:
    print(f"rumpus: {text}", file=sys.stderr)


def cause_of(error: Exception) -> str:
    return printable(f"{type(error).__name__}: {error}")


def _json(data: object) -> str:
    return orjson.dumps(data).decode()


def _date(time_ms: int) -> str:
    return f"{datetime.fromtimestamp(time_ms // 1000, UTC):%F %T}"


def print_games(games: Sequence[Summary], *, as_json: bool) -> None:
    if as_json:
        print(printable(_json([_game_data(game) for game in games])))
        return
    rows = [("ID", "CLASS", "STATUS", "ENTRIES", "SNAPSHOT (UTC)", "")]
    rows += [
        (g.address, g.kind, g.status, str(g.sequence), _date(g.time_ms), g.reason) for g in games
    ]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        print(printable("  ".join(map(str.ljust, row, widths, strict=False)).rstrip()))


def _game_data(game: Summary) -> dict[str, object]:
    return {
        "id": game.address,
        "class": game.kind,
        "status": game.status,
        "entries": game.sequence,
        "snapshot_ms": game.time_ms,
        "reason": game.reason or None,
    }


def print_steps(steps: Iterable[Step], *, as_json: bool) -> None:
    describe = {"start": _start_lines, "entry": _entry_lines, "end": _end_lines}
    for step in steps:
        for line in [_json(step)] if as_json else describe[step["step"]](step):
            print(printable(line))


def _start_lines(step: Step) -> Iterator[str]:
    yield f"{step['id']} as of entry {step['sequence']}, {_date(step['time_ms'])} UTC"
    yield from _state_lines(step)


def _end_lines(step: Step) -> Iterator[str]:
    verdict = f"{step['differing']} differ" if step["differing"] else "none differs"
    yield f"After entry {step['sequence']} ({verdict} from the journal)"
    yield from _state_lines(step)


def _state_lines(step: Step) -> Iterator[str]:
    return (f"    {name} = {_json(value)}" for name, value in step.get("state", {}).items())


def _entry_lines(step: Step) -> Iterator[str]:
    when = f"{_date(step['time_ms'])}.{step['time_ms'] % 1000:03}"
    yield f"#{step['sequence']} {when} {_message(step['input'] or {})}".rstrip()
    if step["differs"]:
        yield f"    DIFFERS: {step.get('error', 'the output was not this at the time')}"
    for output in step["outputs"]:
        yield f"    > {_message(output)}"
    for change in step.get("changes", ()):
        name, *keys = change["path"]
        outcome = f"= {_json(change['value'])}" if "value" in change else "is removed"
        yield f"    {name}{''.join(f'[{_json(key)}]' for key in keys)} {outcome}"


def _message(message: dict[str, Any]) -> str:
    words = [message[key] for key in ("kind", "name") if key in message]
    words += [_json(message["values"])] if "values" in message else []
    words += [f"from {message['player'][:_SHORT_ID]}"] if "player" in message else []
    for key in ("to", "skip", "within"):
        if audience := message.get(key):
            words += key, audience if isinstance(audience, str) else ",".join(audience)
    return " ".join(words)

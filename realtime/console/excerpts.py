"""A stretch of a game's history that is small enough for a browser."""

from itertools import islice
from typing import Any

import orjson

from realtime.api.clients import Client
from realtime.cli.failures import Failure
from realtime.cli.history import retrace
from realtime.cli.printing import Step
from realtime.engine.rule import SYSTEM
from realtime.engine.service import Service
from realtime.engine.snapshots import Entry
from realtime.store.interface import StoredGame

_STEPS = 500
_BYTES = 2 * 2**20
_MESSAGE_BYTES = 64 * 1024
_PREVIEW_BYTES = 1000
_UNCHANGED_ROWS = 200
_PLAYERS = 1000


def excerpt(
    service: Service, address: str, stored: StoredGame, after: int, player: str | None
) -> dict[str, Any]:
    """The steps from entry `after` + 1 to `end`, and how things stood before them.

    That is `state`, or for a player `seen`: the last step that brought it each event.
    """
    state, error, end, size = b"null", None, after, 0
    steps: list[Step] = []
    seen: dict[str, Step] = {}
    try:
        for step in retrace(service, address, stored, 0 if player else after + 1, player):
            if step["step"] == "start":
                # Encoded now, because the replay goes on to change it.
                state = orjson.dumps(step.get("state"))
                continue
            if size > _BYTES or len(steps) == _STEPS:
                break
            end = max(end, step["sequence"])
            if step["step"] == "entry" and step["sequence"] > after:
                steps.append(step | {"outputs": [_brief(output) for output in step["outputs"]]})
                size += len(orjson.dumps(steps[-1]))
            elif step["step"] == "entry":
                for output in step["outputs"]:
                    if output["kind"] == "send":
                        seen[output["name"]] = step | {"input": None, "outputs": [_brief(output)]}
    except Failure as failure:
        error = str(failure)
    rulebook = service.rulebooks.get(orjson.loads(stored.head)["kind"])
    before = orjson.loads(state)
    tables = rulebook.tables if rulebook and before else {}
    left_out = {name: _thin_out(before[name], name, steps) for name in tables}
    return {
        "after": after,
        "end": end,
        "state": before,
        "left_out": {name: count for name, count in left_out.items() if count},
        "seen": sorted(seen.values(), key=lambda step: step["sequence"]),
        "steps": steps,
        "error": error,
    }


def _brief(output: dict[str, Any]) -> dict[str, Any]:
    text = orjson.dumps(output.get("values"))
    if len(text) <= _MESSAGE_BYTES:
        return output
    preview = text[:_PREVIEW_BYTES].decode(errors="ignore")
    return output | {"values": [f"{preview}…"], "cut_from_bytes": len(text)}


def _thin_out(rows: dict[str, Any], table: str, steps: list[Step]) -> int:
    """Keep the rows that these steps change, and a few more. Returns how many went."""
    paths = (change["path"] for step in steps for change in step.get("changes", ()))
    changed = {path[1] for path in paths if path[0] == table and len(path) > 1}
    spare = list(islice((key for key in rows if key not in changed), _UNCHANGED_ROWS, None))
    for key in spare:
        del rows[key]
    return len(spare)


def players_of(stored: StoredGame) -> list[dict[str, str]]:
    """The latest players, each with its first request, which often tells its name."""
    rows = map(orjson.loads, stored.rows.get("$members", {}).values())
    hints = {Client(*data).player: "" for data in (*orjson.loads(stored.head)["members"], *rows)}
    for entry in map(Entry.read, stored.entries):
        if entry.client is not None:
            request = f"{entry.name} {orjson.dumps(entry.values).decode()[1:-1]}"
            hint = entry.client.account or ("" if entry.kind == SYSTEM else request[:80])
            hints[entry.client.player] = hints.pop(entry.client.player, "") or hint
    return [{"player": player, "hint": hint} for player, hint in list(hints.items())[-_PLAYERS:]]

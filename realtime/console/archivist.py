"""The child process of `Archive`: one question on its input, one answer on its output."""

import os
import sys
from collections.abc import Mapping
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

import orjson
import trio

from realtime.api.errors import GameError, Refused
from realtime.cli.failures import Failure, first_cause
from realtime.cli.finding import find_game, service_for
from realtime.cli.history import first_of_last_version
from realtime.cli.place import Place
from realtime.console.archive import REFUSED
from realtime.console.excerpts import excerpt, players_of
from realtime.console.paging import page_of
from realtime.store.interface import StoreError

_NICENESS = 5


def stored_games(place: Place, query: Mapping[str, str]) -> dict[str, Any]:
    """Those of one `status`, the latest first."""
    with place.reading() as reader:
        games = {g.address: g for g in reader.summaries() if g.status == query.get("status")}

    def describe(address: str) -> dict[str, Any]:
        game = games[address]
        return {
            "id": address,
            "class": game.kind,
            "status": game.status,
            "entries": game.sequence,
            "time_ms": game.time_ms,
            "reason": game.reason,
        }

    return trio.run(page_of, games, query, describe, lambda address: -games[address].time_ms)


def history(
    place: Place, specs: list[str], config: Path | None, query: Mapping[str, str]
) -> dict[str, Any]:
    """The entries from `from` on, or else the latest ones."""
    start, player = query.get("from", ""), query.get("player") or None
    if start and not (start.isascii() and start.isdigit() and len(start) < 16):
        raise Refused("`from` must be an entry's number")
    with place.reading() as reader:
        game = find_game(reader, query.get("id", ""))
        whole, settings = reader.history(game.address), reader.shelf("settings")
        oldest: int = orjson.loads(whole.head)["sequence"]
        after = int(start) - 1 if start else game.sequence - 100
        after = min(max(after, oldest), game.sequence)
        nearest = reader.history(game.address, after) if after > oldest else whole
        # What a player has on screen, and the groups that it is in, may date from long before.
        early = nearest
        if player and (migrated := first_of_last_version(reader.heads(game.address)) - 1) <= after:
            early = reader.history(game.address, migrated) if migrated > oldest else whole
    service = service_for(game.address, specs, config, place.data, settings)
    stretch = excerpt(service, game.address, early, after, player)
    if stretch["error"] and not stretch["steps"] and early is not nearest:
        stretch = excerpt(service, game.address, nearest, after, player)
    return stretch | {"oldest": oldest, "latest": game.sequence, "players": players_of(whole)}


def main() -> None:
    os.nice(_NICENESS)
    job = orjson.loads(sys.stdin.buffer.read())
    place, config = Place(*job["place"]), job["config"] and Path(job["config"])
    try:
        # A game's own prints must not get into the answer.
        with redirect_stdout(sys.stderr):
            if job["question"] == "history":
                answer = history(place, job["specs"], config, job["query"])
            else:
                answer = stored_games(place, job["query"])
    except* (Failure, StoreError, GameError, Refused) as errors:
        sys.stdout.buffer.write(str(first_cause(errors)).encode(errors="replace"))
    else:
        sys.stdout.buffer.write(orjson.dumps(answer))
        return
    sys.exit(REFUSED)


if __name__ == "__main__":
    main()

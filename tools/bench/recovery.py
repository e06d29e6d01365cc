"""From a start to `/healthz` after `kill -9`: `python -m tools.bench.recovery [MATCHES ...]`.

A few Darsia matches are played and killed, each at another distance from its last snapshot.
The store is then filled with copies of them, since playing so many would take minutes.
"""

import argparse
import http.client
import itertools
import re
import time
from pathlib import Path

import orjson
import trio

from realtime.store.interface import Batch, Snapshot, StoredGame
from realtime.store.sqlite import open_store
from tools.bench.darsia import Fighter
from tools.bench.harness import Crowd, cpu_seconds, memory_mib, served

_LOBBY = "darsia/lobby"
_PLAYED = 24
_COPIES_AT_ONCE = 2000


class Passer(Fighter):
    """Passes until its match has had so many turns."""

    def __init__(self, crowd: Crowd, name: str, turns: int) -> None:
        super().__init__(crowd, f"token=benchmark-player-{name}")
        self.turns_left = turns

    def on_turn(self, own: bool) -> None:
        self.turns_left -= 1
        if own and self.turns_left:
            self.emit("try_pass")


def _play_match(crowd: Crowd, turns: int) -> None:
    pair = [Passer(crowd, f"{turns}-{side}", turns) for side in "ab"]
    if not crowd.run(until=lambda: not any(player.turns_left for player in pair)):
        raise SystemExit("a match did not get going")


def _snapshot(address: str, head: bytes, rows: list[tuple[str, str, bytes]]) -> Snapshot:
    about = orjson.loads(head)
    return Snapshot(address, about["kind"], about["sequence"], about["time"], "live", head, rows)


def _add(batch: Batch, address: str, game: StoredGame, rows: list[tuple[str, str, bytes]]) -> None:
    """The game's snapshot with these rows added, and its entries."""
    batch.snapshots.append(snapshot := _snapshot(address, game.head, rows))
    numbered = enumerate(game.entries, snapshot.sequence + 1)
    batch.entries += [(address, sequence, entry) for sequence, entry in numbered]


async def _multiply(played: Path, target: Path, matches: int) -> None:
    async with open_store(played, history_entries=0) as store:
        contents = await store.contents()
        games = await store.load([game.address for game in contents.games])
    lobby = games.pop(_LOBBY)
    rows = [(name, *row) for name, table in lobby.rows.items() for row in table.items()]
    listing = next(row for _, _, row in rows if b'"playing"' in row)
    codes = [f"COPY{number}" for number in range(matches - len(games))]
    rows += [("matches", code, listing.replace(b'"p:', f'"p:{code}'.encode())) for code in codes]
    addresses = [*games, *(f"darsia/{code}" for code in codes)]
    copies = itertools.chain([(_LOBBY, lobby)], zip(addresses, itertools.cycle(games.values())))
    async with open_store(target, history_entries=0) as store:
        while some := list(itertools.islice(copies, _COPIES_AT_ONCE)):
            batch = Batch(
                settings=contents.settings, alive_ms=contents.alive_ms, outages=contents.outages
            )
            for address, game in some:
                batch.snapshots.append(Snapshot(address, "", 0, 0, "live", b"{}"))
                _add(batch, address, game, rows if game is lobby else [])
            await store.commit(batch)


def recover(matches: int) -> None:
    with served("--game", "darsia") as server:
        crowd = Crowd(server.port)
        for turns in range(_PLAYED, 2 * _PLAYED):
            _play_match(crowd, turns)
        server.kill()
        played = server.data.rename(server.data.with_name("played"))
        trio.run(_multiply, played, server.data, matches)

        began = time.monotonic()
        server.start()
        connection = http.client.HTTPConnection("127.0.0.1", server.port)
        connection.request("GET", "/healthz")
        status = connection.getresponse().status
        seconds = time.monotonic() - began
        in_memory = re.findall(r"(\d+) games are in memory", server.log)[-1]
        if status != 200 or int(in_memory) != matches + 1:
            raise SystemExit(f"the matches did not all come back: {server.log[-2000:]}")
        print(
            f"{matches:,} live matches: serving after {seconds:.1f} s "
            f"({cpu_seconds(server):.1f} s of CPU), in {memory_mib(server):.0f} MiB"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("matches", type=int, nargs="*", default=[10_000, 100_000])
    for matches in parser.parse_args().matches:
        recover(matches)


if __name__ == "__main__":
    main()

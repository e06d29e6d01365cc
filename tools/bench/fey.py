"""Lords of the Fey: requests on crowded maps, and the memory that idle matches take.

`python -m tools.bench.fey play` and `python -m tools.bench.fey idle [MATCHES]`.
"""

import itertools
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import orjson

from tools.bench.harness import Crowd, Player, cpu_seconds, memory_mib, percentile, served

ROUNDS = 150
PAIRS_AT_ONCE = 25
type Place = dict[str, int]


class Commander(Player):
    def __init__(self, crowd: Crowd, number: int) -> None:
        super().__init__(crowd, f"token=benchmark-player-{number:06}")
        self._latest: dict[bytes, bytes] = {}
        crowd.run(until=lambda: self.connected)

    def on_json(self, json: bytes) -> None:
        self._latest[json[2 : json.index(b'"', 2)]] = json

    def latest(self, event: str) -> Any:
        return orjson.loads(self._latest[event.encode()])[1]

    def ask(self, event: str, payload: Any) -> float:
        """Returns the seconds until the acknowledgement, which follows the request's events."""
        began = time.perf_counter()
        ask_all([(self, event, payload)])
        return time.perf_counter() - began


def ask_all(requests: list[tuple[Commander, str, Any]]) -> None:
    answers: list[Any] = []
    for player, event, payload in requests:
        player.emit(event, payload, then=answers.append)
    player.crowd.run(until=lambda: len(answers) == len(requests))
    if answers != [{"message": "ok"}] * len(requests):
        raise RuntimeError(f"{event}: {answers}")


def launch(pairs: list[tuple[Commander, Commander]], map_name: str) -> str:
    """A match for each pair, all at once. Returns the id of the last."""
    order = {"name": "A benchmark's match", "map": map_name}
    ask_all([(host, "create room", order) for host, _ in pairs])
    seating, launching = [], []
    for host, guest in pairs:
        room = {"id": host.latest("created room")["id"]}
        seating += [
            (host, "set faction", room | {"slot": 0, "faction": "Elves"}),
            (host, "ready", room | {"ready": True}),
            (guest, "join room", room),
            (guest, "set faction", room | {"slot": 1, "faction": "Elves"}),
            (guest, "ready", room | {"ready": True}),
        ]
        launching.append((guest, "launch room", room["id"]))
    ask_all(seating)
    ask_all(launching)
    return str(guest.latest("launched room"))


def castle_map(side: int) -> str:
    """All castle, so that armies can be recruited where they are to stand."""
    rows = [["Ch"] * side for _ in range(side)]
    rows[0][0], rows[-1][-1] = "1 Kh", "2 Kh"
    for x in range(2, side - 2, 2):
        rows[0][x] = "Gg^Ve"
    return "\n".join(", ".join(row) for row in rows)


def ranks(side: int, team: int) -> Iterator[Place]:
    """Column by column from the team's own edge, leaving room for the commander to pace."""
    for column, y in itertools.product(range(2, side), range(1, side - 1)):
        yield {"x": column if team == 1 else side - 1 - column, "y": y}


def play(side: int, units: int, store: list[str]) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        (Path(scratch) / "maps").mkdir()
        (Path(scratch) / "maps/castle.map").write_text(castle_map(side))
        config = f'[games.fey]\nfolder = "{scratch}"\nstarting_gold = 1000000\n'

        with served("--game", "fey", *store, config=config) as server:
            crowd = Crowd(server.port)
            players = [Commander(crowd, number) for number in (1, 2)]
            game = {"gameId": launch([(players[0], players[1])], "castle.map")}
            for team, player in enumerate(players, 1):
                types = itertools.cycle(["elvish_fighter", "elvish_shaman", "wose", "mage"])
                for place in itertools.islice(ranks(side, team), units // 2 - 1):
                    player.ask("create", game | place | {"type": next(types)})
                player.ask("endTurn", game)
            times = measure(players, game, side)
            assert len(players[0].latest("initdata")["units"]) == units
    print(f"{side} x {side}, {units} units, {'no disk' if store else 'SQLite'}: round trip in ms")
    for event, seconds in times.items():
        median, high, worst = (percentile(seconds, share) * 1000 for share in (0.5, 0.99, 1))
        print(f"  {event:8} median {median:6.2f}  p99 {high:6.2f}  worst {worst:6.2f}")


def measure(players: list[Commander], game: dict[str, str], side: int) -> dict[str, list[float]]:
    times: dict[str, list[float]] = {"move": [], "alldata": [], "endTurn": []}
    paths = [
        [{"x": 0, "y": y} for y in range(5)],
        [{"x": side - 1, "y": side - 1 - y} for y in range(5)],
    ]
    for _ in range(ROUNDS):
        for player, path in zip(players, paths, strict=True):
            times["move"].append(player.ask("move", game | {"path": path}))
            times["alldata"].append(player.ask("alldata", game))
            times["endTurn"].append(player.ask("endTurn", game))
            path.reverse()
    return times


def idle(matches: int) -> None:
    config = "[limits]\nidle_seconds = 0.2\n"
    with served("--game", "fey", config=config) as server:
        empty, began = memory_mib(server), cpu_seconds(server)
        crowd = Crowd(server.port)
        for first in range(0, matches, 2 * PAIRS_AT_ONCE):
            players = [Commander(crowd, first + number) for number in range(2 * PAIRS_AT_ONCE)]
            pairs = list(zip(players[::2], players[1::2], strict=True))
            for _ in range(2):
                game_id = launch(pairs, "2p_Heron_Marches.map")
            for player in players:
                player.close()
        crowd.run(seconds=1)
        print(
            f"{matches} idle matches of {matches} players, {cpu_seconds(server) - began:.0f} s CPU"
        )
        print(f"  added to the server that made them: {memory_mib(server) - empty:.1f} MiB")
        server.stop()
        started = time.perf_counter()
        server.start()
        seconds = time.perf_counter() - started
        print(f"  after a restart of {seconds:.1f} s: {memory_mib(server) - empty:.1f} MiB")
        waking = Commander(crowd, first).ask("alldata", {"gameId": game_id})
        print(f"  alldata of a sleeping match: {waking * 1000:.1f} ms")


def main(what: str = "play", matches: str = "10000") -> None:
    if what == "idle":
        idle(int(matches))
        return
    # Without the disk, a round trip is an upper bound on how long the event loop was held.
    for side, units in ((38, 200), (120, 2000)):
        for store in (["--store", "memory"], []):
            play(side, units, store)


if __name__ == "__main__":
    main(*sys.argv[1:])

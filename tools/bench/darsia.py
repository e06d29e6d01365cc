"""Darsia through real sockets: `python -m tools.bench.darsia moves|timers [--matches N]`.

`moves` compares the SQLite store with memory. `timers` fills the server with live matches,
measures how late their turns time out as clients see it, and then restarts it from a crash.
"""

import argparse
import gc
import resource
import time
from collections.abc import Sequence

import orjson

from tools.bench.harness import Crowd, Player, cpu_seconds, memory_mib, percentile, served

TURN_SECONDS = 10
_ARRIVALS_AT_ONCE = 200
_QUESTIONS_AT_ONCE = 4
_PASS = b'42["try_pass"]'


class Fighter(Player):
    """Gets a match started, and learns its own id: the first `join` that it hears is its own."""

    def __init__(self, crowd: Crowd, query: str = "") -> None:
        super().__init__(crowd, query)
        self.id = 0
        self.started = False

    def on_json(self, json: bytes) -> None:
        if json.startswith(b'["start_turn"'):
            self.on_turn(b'"characterInTurn":%d' % self.id in json)
            self.started = True
        elif json.startswith(b'["join"') and not self.id:
            self.id = orjson.loads(json)[1]["character"]["id"]
        elif json.startswith(b'["match_ready"'):
            self.emit("match_ready_confirm")
        elif json.startswith(b'["end_match"'):
            self.on_end()

    def on_turn(self, own: bool) -> None:
        pass

    def on_end(self) -> None:
        pass


class Pacer(Fighter):
    """Steps back and forth, and passes, as fast as its turns come."""

    turns = 0

    def __init__(self, crowd: Crowd) -> None:
        super().__init__(crowd)
        self._steps = 0

    def on_turn(self, own: bool) -> None:
        if own:
            x, y = ((7, 2), (5, 8))[self.id - 1]
            self.emit("try_move", {"targetLocation": {"x": x, "y": y + self._steps % 2}})
            self.send(_PASS)
            self._steps += 1
            Pacer.turns += 1

    def on_end(self) -> None:
        self.close()
        Pacer(self.crowd)


class Idler(Fighter):
    """Lets turns time out, and notes how long after its time the next one is announced."""

    lateness: list[float] = []

    def __init__(self, crowd: Crowd, number: int) -> None:
        super().__init__(crowd, f"token=benchmark-player-{number}")
        self._asked = 0.0
        self._due: float | None = None

    def ask_the_time(self) -> None:
        self._asked = time.monotonic()
        self.emit("request_match_info")

    def on_json(self, json: bytes) -> None:
        if json.startswith(b'["match_info"'):
            # Counted from the asking, so the request's own way counts as lateness too.
            self._due = self._asked + orjson.loads(json)[1]["turn"]["remainingSeconds"]
        else:
            super().on_json(json)

    def on_turn(self, own: bool) -> None:
        if self._due is not None:
            Idler.lateness.append(time.monotonic() - self._due)
            self._due += TURN_SECONDS


def _wait_for_start(crowd: Crowd, players: Sequence[Fighter]) -> None:
    if not crowd.run(until=lambda: all(player.started for player in players)):
        raise SystemExit("some matches did not start")


def moves_a_second(store: list[str], matches: int, seconds: float) -> float:
    with served("--game", "darsia", *store) as server:
        crowd = Crowd(server.port)
        _wait_for_start(crowd, [Pacer(crowd) for _ in range(2 * matches)])
        crowd.run(seconds=1)
        turns, cpu = Pacer.turns, cpu_seconds(server)
        crowd.run(seconds=seconds)
        inputs, cpu = 2 * (Pacer.turns - turns), cpu_seconds(server) - cpu
    label = store[-1] if store else "sqlite"
    print(
        f"{label}: {inputs / seconds:,.0f} moves and passes a second in {matches} matches, "
        f"{cpu / inputs * 1e6:.0f} µs of CPU each"
    )
    return inputs / seconds


def moves(matches: int) -> None:
    stored = moves_a_second([], matches, 8)
    print(f"the store keeps {stored / moves_a_second(['--store', 'memory'], matches, 8):.0%}")


def _start_matches(crowd: Crowd, matches: int) -> list[Idler]:
    """One player of each match. Where sockets run short, the other's seat is only held."""
    spare_sockets = resource.getrlimit(resource.RLIMIT_NOFILE)[0] - 4 * _ARRIVALS_AT_ONCE
    watched: list[Idler] = []
    for first in range(0, 2 * matches, _ARRIVALS_AT_ONCE):
        numbers = range(first, min(first + _ARRIVALS_AT_ONCE, 2 * matches))
        wave = [Idler(crowd, number) for number in numbers]
        _wait_for_start(crowd, wave)
        for player in wave:
            if player.id == 1:
                watched.append(player)
            elif matches + first // 2 > spare_sockets:
                player.close()
    return watched


def timers(matches: int) -> None:
    with served("--game", "darsia") as server:
        crowd, began = Crowd(server.port), time.monotonic()
        watched = _start_matches(crowd, matches)
        print(
            f"{matches:,} matches started in {time.monotonic() - began:.1f} s, "
            f"on {len(crowd.selector.get_map()):,} sockets"
        )
        for first in range(0, matches, _QUESTIONS_AT_ONCE):
            for player in watched[first : first + _QUESTIONS_AT_ONCE]:
                player.ask_the_time()
            crowd.run(seconds=0.002)
        crowd.run(seconds=0.2)
        Idler.lateness.clear()
        cpu = cpu_seconds(server)
        crowd.run(seconds=TURN_SECONDS)
        late = [seconds * 1000 for seconds in Idler.lateness]
        print(
            f"{len(late):,} timeouts, late by {percentile(late, 0.5):.1f} ms (median), "
            f"{percentile(late, 0.99):.1f} ms (99%), {max(late):.1f} ms (worst); "
            f"{(cpu_seconds(server) - cpu) / TURN_SECONDS:.0%} of a core, "
            f"{memory_mib(server):.0f} MiB"
        )
        server.kill()
        crowd.run(until=lambda: not crowd.selector.get_map())
        began = time.monotonic()
        server.start()
        print(f"serving again {time.monotonic() - began:.1f} s after a crash")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["moves", "timers"])
    parser.add_argument("--matches", type=int)
    options = parser.parse_args()
    # A collection in this process would be counted as the server's lateness.
    gc.disable()
    if options.what == "moves":
        moves(options.matches or 200)
    else:
        timers(options.matches or 10_000)


if __name__ == "__main__":
    main()

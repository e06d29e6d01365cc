"""Under The Limits through real sockets: `python -m tools.bench.utl play|lobby`.

In `play`, full channels play round after round, and one player in each changes the selection as
fast as the server answers. In `lobby`, players come and go in front of a full lobby.
"""

import argparse
import itertools
import time
from collections.abc import Callable
from typing import Any

import orjson

from tools.bench.harness import Crowd, Player, cpu_seconds, memory_mib, percentile, served
from tools.served import Served

SEATS = 8
SECONDS = 12
_names = (f"player-{number}" for number in itertools.count())


class Guest(Player):
    received = 0
    #: How long each measured request took, in seconds.
    waits: list[float] = []

    def __init__(self, crowd: Crowd) -> None:
        super().__init__(crowd)
        self.id = 0

    def on_connect(self) -> None:
        self.measure("createPlayer", next(_names), self.on_created)

    def on_created(self) -> None:
        pass

    def measure(self, event: str, argument: object, then: Callable[[], object]) -> None:
        def answered(_: object) -> None:
            Guest.waits.append(time.monotonic() - asked)
            then()

        asked = time.monotonic()
        self.emit(event, argument, then=answered)

    def on_json(self, json: bytes) -> None:
        Guest.received += 1
        if json.startswith(b'["playerCreated"'):
            self.id = orjson.loads(json)[1]["player"]["id"]


class Visitor(Guest):
    def on_created(self) -> None:
        self.close()
        Visitor(self.crowd)


class CardPlayer(Guest):
    """Reads a view only when the status has changed, to leave the processor to the server."""

    def __init__(self, crowd: Crowd) -> None:
        super().__init__(crowd)
        self.view: dict[str, Any] = {}
        self._status = b"none yet"
        self._selections = itertools.cycle(range(8))

    def on_json(self, json: bytes) -> None:
        super().on_json(json)
        if b'"currentStatus"' in json and self._status not in json and b'"admin"' in json:
            self.view = orjson.loads(json)[1]["channel"]
            self._status = b'"%b"' % self.view["currentStatus"].encode()
            self.take_turn()

    def take_turn(self) -> None:
        status, entries = self.view["currentStatus"], self.view["players"]
        answering = [entry["id"] for entry in entries if not entry["isGameMaster"]]
        if status == "PLAYING_CARD" and self.id == answering[0]:
            self.dither()
        elif status == "PLAYING_CARD" and self.id in answering:
            self.emit("selectedAnswers", self.selection())
        elif status == "JUDGING_CARD" and self.id not in answering:
            self.emit("selectedJudgment", answering[0])
        elif status == "WAITING_GAME" and self.id == self.view["admin"]["id"]:
            self.emit("nextRound")

    def selection(self) -> list[int]:
        first = next(self._selections)
        return list(range(first, first + self.view["deckQuestion"]["text"].count("______")))

    def dither(self) -> None:
        if self.view["currentStatus"] == "PLAYING_CARD":
            self.measure("selectedAnswers", self.selection(), self.dither)


def wait_for(crowd: Crowd, condition: Callable[[], object]) -> None:
    if not crowd.run(until=condition):
        raise SystemExit("the server did not answer")


def fill_channel(crowd: Crowd, seats: int) -> CardPlayer:
    admin, *others = players = [CardPlayer(crowd) for _ in range(seats)]
    wait_for(crowd, lambda: all(player.id for player in players))
    admin.emit("createChannel", {"opts": {"channelName": "Benchmark", "maxPoints": 9}})
    wait_for(crowd, lambda: admin.view)
    for player in others:
        player.emit("gotoChannel", admin.view["id"])
    wait_for(crowd, lambda: all(player.view for player in others))
    return admin


def report(server: Served, crowd: Crowd, what: str) -> None:
    crowd.run(seconds=1)
    Guest.waits.clear()
    Guest.received, cpu = 0, cpu_seconds(server)
    crowd.run(seconds=SECONDS)
    waits, cpu = Guest.waits, cpu_seconds(server) - cpu
    print(
        f"{len(waits) / SECONDS:,.0f} {what} and {Guest.received / SECONDS:,.0f} deliveries a "
        f"second, {cpu / len(waits) * 1e6:.0f} µs of CPU each; answered in "
        f"{percentile(waits, 0.5) * 1000:.1f} ms (median), "
        f"{percentile(waits, 0.99) * 1000:.1f} ms (99%); {memory_mib(server):.0f} MiB"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["play", "lobby"])
    parser.add_argument("--channels", type=int, default=24)
    options = parser.parse_args()
    config = f"[games.utl]\nmax_channels = {options.channels}\nmax_waiting = 200\n"
    with served("--game", "utl", config=config) as server:
        crowd = Crowd(server.port)
        admins = [fill_channel(crowd, SEATS) for _ in range(options.channels)]
        if options.what == "play":
            for admin in admins:
                admin.emit("nextRound")
            report(server, crowd, "selections")
        else:
            waiting = [Guest(crowd) for _ in range(99)]
            wait_for(crowd, lambda: all(guest.id for guest in waiting))
            Visitor(crowd)
            report(server, crowd, "visits")


if __name__ == "__main__":
    main()

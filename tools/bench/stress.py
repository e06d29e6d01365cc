"""The relay under abuse: 10,000 connections held, 100 bad clients, and rounds of churn."""

import argparse
import contextlib
import multiprocessing
import os
import resource
import socket
import time
from collections.abc import Callable
from functools import partial
from multiprocessing.synchronize import Event
from typing import Any

from tools.bench.harness import Crowd, Player, memory_mib, percentile, served

MEMORY_CAP = 2**30
MESSAGE = ("game-message", {"action": "input", "pad": "x" * 100})
ABUSES = {
    "flood": b'42["game-message",{"action":"input","pad":"%b"}]' % (b"x" * 100),
    "stall": b'42["game-message",{"action":"input","pad":"%b"}]' % (b"x" * 30_000),
    "junk": b'421["no such event",[[[[null]]]]]',
}


def connect(crowd: Crowd, count: int) -> list[Player]:
    players: list[Player] = []
    while len(players) < count:
        batch = [Player(crowd) for _ in range(min(200, count - len(players)))]
        crowd.run(until=partial(_all_connected, batch))
        players += batch
    return players


def _all_connected(players: list[Player]) -> bool:
    return all(player.connected for player in players)


def ask_all(crowd: Crowd, players: list[Player], request: Callable[[int], Any]) -> list[Any]:
    answers: dict[int, Any] = {}
    for place, player in enumerate(players):
        player.emit(*request(place), then=partial(answers.__setitem__, place))
    if not crowd.run(until=lambda: len(answers) == len(players)):
        lost = sum(not player.open for player in players)
        raise SystemExit(
            f"{len(players) - len(answers)} requests were not answered, and {lost} connections "
            "were lost. On a busy machine, clients miss the relay's heartbeat of five seconds"
        )
    return [answers[place] for place in range(len(players))]


def seat(crowd: Crowd, count: int, room_size: int) -> list[Player]:
    players = connect(crowd, count)
    games = ask_all(crowd, players[::room_size], lambda _: ["newgame"])
    guests = [player for place, player in enumerate(players) if place % room_size]
    ask_all(
        crowd, guests, lambda n: ["joingame", games[n // (room_size - 1)] | {"username": f"p{n}"}]
    )
    return players


def p99_ms(crowd: Crowd, players: list[Player], seconds: float, rate: int = 500) -> float:
    delays: list[float] = []

    def arrived(sent: float, _: object) -> None:
        delays.append(time.monotonic() - sent)

    count = int(seconds * rate)
    for number in range(count):
        players[number % len(players)].emit(*MESSAGE, then=partial(arrived, time.monotonic()))
        crowd.run(seconds=1 / rate)
    crowd.run(until=lambda: len(delays) == count)
    return percentile(delays, 0.99) * 1000


def abuse(port: int, kind: str, ready: Event) -> None:
    """100 clients that write as fast as the server lets them. `stall` never reads."""
    os.nice(19)  # it shares a core with the clients that are being timed
    crowd = Crowd(port)
    seat(crowd, 100, 2)
    payload = ABUSES[kind]
    frame = (
        b"\x81\xfe" + len(payload).to_bytes(2)
        if len(payload) > 125
        else bytes((0x81, 0x80 | len(payload)))
    )
    frames = (frame + b"\0\0\0\0" + payload) * (1 + 30_000 // len(payload))
    unsent = {key.fileobj: b"" for key in crowd.selector.get_map().values()}
    ready.set()
    while True:
        for peer, rest in unsent.items():
            assert isinstance(peer, socket.socket)
            with contextlib.suppress(OSError):
                data = rest or frames
                unsent[peer] = data[peer.send(data, socket.MSG_DONTWAIT) :]
            with contextlib.suppress(OSError):
                peer.recv(0 if kind == "stall" else 2**18, socket.MSG_DONTWAIT)
        time.sleep(0.02)


def under_abuse(connections: int) -> None:
    with served("--game", "robots") as server:
        resource.prlimit(server.process.pid, resource.RLIMIT_DATA, (MEMORY_CAP, MEMORY_CAP))
        crowd = Crowd(server.port)
        players = seat(crowd, connections, 8)
        calm = p99_ms(crowd, players, 5)
        print(f"{connections} connections: {memory_mib(server):.0f} MiB, p99 {calm:.2f} ms")
        processes = multiprocessing.get_context("spawn")
        for kind in ABUSES:
            ready = processes.Event()
            abuser = processes.Process(target=abuse, args=(server.port, kind, ready), daemon=True)
            abuser.start()
            crowd.run(until=ready.is_set)
            crowd.run(seconds=1)
            abused = p99_ms(crowd, players, 3)
            abuser.kill()
            figures = f"p99 {abused:.2f} ms, {abused / calm:.1f}x; {memory_mib(server):.0f} MiB"
            print(f"with 100 that {kind}: {figures}", flush=True)


def churn(connections: int) -> None:
    with served("--game", "robots") as server:
        resource.prlimit(server.process.pid, resource.RLIMIT_DATA, (MEMORY_CAP, MEMORY_CAP))
        crowd = Crowd(server.port)
        sizes = []
        for round_number in range(1, 11):
            for player in seat(crowd, connections, 8):
                player.close()
            seat(crowd, 2, 2)
            crowd.run(seconds=1)
            sizes.append(memory_mib(server))
            growth = sizes[-1] / sizes[0] - 1
            print(f"after round {round_number}: {sizes[-1]:.0f} MiB ({growth:+.1%})", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["abuse", "churn"])
    parser.add_argument("--connections", type=int, default=10_000)
    options = parser.parse_args()
    {"abuse": under_abuse, "churn": churn}[options.part](options.connections)

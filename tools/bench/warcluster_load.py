"""10,000 players and their fleets: punctuality, the largest views, memory, and a crash."""

import itertools
import multiprocessing
import socket
import time
from collections.abc import Iterator
from contextlib import contextmanager
from multiprocessing.connection import Connection
from pathlib import Path

from tools.bench.harness import Crowd, cpu_seconds, percentile
from tools.bench.warcluster_universe import Commander, log_in, served_universe
from tools.served import Served

PLAYERS = 10_000
CONNECTED = 1000
LAUNCHES_PER_SECOND = 200
PLAY_SECONDS = 25
LARGEST = (500_000, 500_000)
NON_READERS = 50


def probe(port: int, pipe: Connection) -> None:
    """Asks for /healthz again and again, so that a hold on the event loop shows as a wait."""
    longest = 0.0
    with socket.create_connection(("127.0.0.1", port)) as connection:
        while not pipe.poll(0.01):
            start = time.perf_counter()
            connection.sendall(b"GET /healthz HTTP/1.1\r\nHost: 127.0.0.1\r\n\r\n")
            answer = b""
            while not answer.endswith(b"ok\n"):
                answer += connection.recv(4096)
            longest = max(longest, time.perf_counter() - start)
    pipe.send(longest)


@contextmanager
def phase(server: Served, title: str) -> Iterator[None]:
    print(title)
    ours, theirs = multiprocessing.Pipe()
    prober = multiprocessing.Process(target=probe, args=(server.port, theirs), daemon=True)
    prober.start()
    start, cpu = time.monotonic(), cpu_seconds(server)
    yield
    busy = (cpu_seconds(server) - cpu) / (time.monotonic() - start)
    ours.send("stop")
    print(f"  longest wait for /healthz {ours.recv() * 1000:.0f} ms, server {busy:.0%} busy")
    print(f"  peak memory so far {peak_mib(server):.0f} MiB")
    prober.join()


def peak_mib(server: Served) -> float:
    status = Path(f"/proc/{server.process.pid}/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) / 1024


def play(crowd: Crowd, commanders: list[Commander]) -> None:
    start = time.monotonic()
    turns = itertools.islice(itertools.cycle(commanders), PLAY_SECONDS * LAUNCHES_PER_SECOND)
    for number, commander in enumerate(turns):
        crowd.run(seconds=start + number / LAUNCHES_PER_SECOND - time.monotonic())
        commander.launch()
        if number % 2:
            commander.look()
    late = [ms for commander in commanders for ms in commander.late_ms]
    punctual = sum(ms <= 20 for ms in late) / len(late)
    print(f"  of {len(late)} landings, {punctual:.1%} reached their player within 20 ms")
    median, high = percentile(late, 0.5), percentile(late, 0.99)
    print(f"  median {median:.1f} ms, 99th percentile {high:.1f} ms, worst {max(late):.1f} ms")


def read_largest_view(crowd: Crowd, reader: Commander) -> None:
    for _ in range(10):
        goal = reader.views + 1
        reader.look(LARGEST)
        assert crowd.run(until=lambda: reader.views == goal, seconds=10)  # noqa: B023
        crowd.run(seconds=0.1)
    print(f"  each of ten arrived whole, with {reader.view_bytes / 1e6:.1f} MB")


def never_read(crowd: Crowd, commanders: list[Commander]) -> None:
    for commander in commanders:
        commander.stop_reading()
        for _ in range(10):
            commander.look(LARGEST)
    crowd.run(seconds=6)


def main() -> None:
    with served_universe(PLAYERS, fleet_speed=10) as (server, accounts):
        crowd = Crowd(server.port)
        commanders = log_in(crowd, accounts[:: PLAYERS // CONNECTED])
        crowd.run(seconds=1)
        with phase(server, f"{CONNECTED} players watch, and launch {LAUNCHES_PER_SECOND} a second"):
            play(crowd, commanders)
        with phase(server, "The largest view, for a client that reads it"):
            read_largest_view(crowd, commanders[0])
        with phase(server, f"{NON_READERS} clients ask for it ten times each, and never read"):
            never_read(crowd, commanders[1 : NON_READERS + 1])
        start = time.monotonic()
        server.kill()
        server.start()
        log_in(Crowd(server.port), accounts[:1])
        print(f"After kill -9, a player has a view again in {time.monotonic() - start:.1f} s")
        print(f"  peak memory {peak_mib(server):.0f} MiB")


if __name__ == "__main__":
    main()

"""Clients play, the server is killed at random, and all that any of them saw stays true.

RUMPUS_TEST_KILLS sets the number of kills.
"""

import itertools
import os
import random
import resource
import stat
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path
from threading import Event

import pytest
from websockets.exceptions import WebSocketException

from tests.realtime.crashing.client import connected
from tests.serving import Served

GAMES = Path(__file__).parent / "crashing"
LEDGER = str(GAMES / "ledger.py")
KILLS = int(os.environ.get("RUMPUS_TEST_KILLS", "4"))
CONFIG = "[limits]\nreconnect_seconds = 0.01\nhistory_entries = 100\n"
TICK_MS = 40


class Scribe:
    """Writes notes one after another, and repeats the one that a crash left unanswered."""

    def __init__(self, number, *, guest=False):
        self.name = f"scribe-{number}"
        self.token = None if guest else f"the-token-of-{self.name}"
        self.password = f"the-password-of-{self.name}"
        self.desk = f"desk{number % 3}"
        self.events = []
        self.seats = []
        self.answers = {}
        self.playing = Event()
        self._notes = (f"{self.name}/{count}" for count in itertools.count())
        self._unanswered = None

    def play(self, served):
        with suppress(WebSocketException, OSError), self._connected(served) as client:
            self._sit(client)
            while True:
                self._write(client)
                self.playing.set()

    def finish(self, served):
        with self._connected(served) as client:
            self._sit(client)
            self._write(client)

    def _connected(self, served):
        # A guest is nobody after a crash, so it cannot ask what became of its last note.
        if self.token is None:
            self._unanswered = None
        return connected(served, self.token, self.events)

    def _sit(self, client):
        while "error" in (seat := client.call("sit", self.desk, {"password": self.password})):
            pass
        self.seats.append(seat)

    def _write(self, client):
        note = self._unanswered = self._unanswered or next(self._notes)
        answer = self.answers[note] = client.call("write", note, {"$rid": note})
        self._unanswered = None
        if "error" in answer:
            self._sit(client)


def scribes():
    return [Scribe(number, guest=number == 6) for number in range(7)]


def play_until(end, served, players):
    with ThreadPoolExecutor(len(players)) as pool:
        for player in players:
            player.playing.clear()
        playing = [pool.submit(player.play, served) for player in players]
        try:
            end()
        finally:
            served.kill()
        for future in playing:
            future.result()


def start_again(served):
    served.port = 0
    served.start()


def crash_repeatedly(served, players, kills):
    """Returns a lower bound of the seconds for which no server ran."""
    dice, down = random.Random(kills), 0

    def wait_for_the_moment(early):
        if not early:
            assert all(player.playing.wait(30) for player in players)
        time.sleep(dice.uniform(0, 0.05 if early else 0.3))

    for kill in range(kills):
        # One kill in four does not wait for play, and so meets the clients reconnecting.
        play_until(partial(wait_for_the_moment, kill % 4 == 3), served, players)
        time.sleep(pause := dice.uniform(0, 0.1))
        down += pause
        start_again(served)
    return down


def close_the_books(served, players):
    for player in players:
        player.finish(served)
    with connected(served) as client:
        client.call("close")
        deadline = time.monotonic() + 30
        while (overview := client.call("overview"))["open"] or overview["present"] > 1:
            assert time.monotonic() < deadline, f"a lost message or a ghost: {overview}"
        return overview, [client.call("book", number) for number in range(overview["books"])]


def check_what_was_seen(players, books):
    lines = {(b, i): line for b, book in enumerate(books) for i, line in enumerate(book["lines"])}
    notes = Counter(value for kind, value, _ in lines.values() if kind == "note")
    for player in players:
        assert player.events and player.answers
        for _, book, index, line in player.events:
            assert lines.get((book, index)) == line, "a line that was seen is gone"
        for note, answer in player.answers.items():
            if "error" in answer:
                assert note not in notes, "a refused note was written"
            else:
                line = lines.get((answer["book"], answer["index"]), [])
                assert line[:2] == ["note", note], "a note that was confirmed is gone"
        if player.token:
            seats = {seat["book"]: seat for seat in player.seats}
            assert all(seat == seats[seat["book"]] for seat in player.seats), "a seat was lost"
    assert set(notes.values()) == {1}, "a note was written twice"


def check_messages_and_timers(books):
    for book in books:
        assert book["written"] == book["copied"] == list(range(len(book["lines"])))
        ticks, nudges = (
            [at for kind, at, _ in book["lines"] if kind == timer] for timer in ("tick", "nudge")
        )
        assert all(later - at == TICK_MS for at, later in itertools.pairwise(ticks))
        assert all(later - at >= TICK_MS for at, later in itertools.pairwise(nudges))


def test_all_that_was_seen_survives_kills(tmp_path):
    players = scribes()
    with Served(tmp_path, "--game", LEDGER, config=CONFIG) as served:
        down = crash_repeatedly(served, players, KILLS)
        overview, books = close_the_books(served, players)
    check_what_was_seen(players, books)
    check_messages_and_timers(books)
    assert overview["paused"] > down
    assert "ERROR" not in served.log
    seen = sum(len(player.events) for player in players)
    print(f"{KILLS} kills, {sum(len(p.answers) for p in players)} requests, {seen} events seen")

    files = {path: path.read_bytes() for path in served.data.iterdir()}
    assert any(b"scribe-0/0" in content for content in files.values())
    passes = [seat["pass"].encode() for player in players for seat in player.seats[-3:]]
    for path, content in files.items():
        assert not any(secret in content for secret in (b"the-token", b"the-password", *passes))
        assert stat.S_IMODE(path.stat().st_mode) == 0o600
    assert stat.S_IMODE(served.data.stat().st_mode) == 0o700


def test_the_check_fails_if_output_is_not_held_back(tmp_path):
    players = scribes()
    with Served(tmp_path, "--game", f"{GAMES / 'hasty.py'}:Office", config=CONFIG) as served:
        crash_repeatedly(served, players, 2)
        _, books = close_the_books(served, players)
    with pytest.raises(AssertionError, match="a line that was seen is gone"):
        check_what_was_seen(players, books)


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="needs Linux")
def test_a_failing_write_stops_the_server_and_confirms_nothing(tmp_path):
    players = scribes()

    def fill_the_disk():
        assert all(player.playing.wait(30) for player in players)
        size = (served.data / "rumpus.sqlite3-wal").stat().st_size + 50_000
        resource.prlimit(served.process.pid, resource.RLIMIT_FSIZE, (min(size, 2**21),) * 2)
        assert served.process.wait(30) == 1

    with Served(tmp_path, "--game", LEDGER, config=CONFIG) as served:
        play_until(fill_the_disk, served, players)
        assert served.log.splitlines()[-1].startswith(f"rumpus: cannot write to {served.data}")
        assert "Traceback" not in served.log
        start_again(served)
        _, books = close_the_books(served, players)
    check_what_was_seen(players, books)
    check_messages_and_timers(books)

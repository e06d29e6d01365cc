"""Clients of the ledger that remember all that they saw, and the checks on it."""

import itertools
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path
from threading import Event

from websockets.exceptions import WebSocketException

from tests.realtime.crashing.client import connected

LEDGER = str(Path(__file__).with_name("ledger.py"))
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

    def play(self, served, over=None):
        with suppress(WebSocketException, OSError), self._connected(served) as client:
            self._sit(client)
            while not (over and over.is_set()):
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

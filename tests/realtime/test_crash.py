"""Clients play, the server is killed at random, and all that any of them saw stays true.

RUMPUS_TEST_KILLS sets the number of kills.
"""

import os
import random
import resource
import stat
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import pytest

from tests.realtime.crashing.scribes import (
    CONFIG,
    LEDGER,
    check_messages_and_timers,
    check_what_was_seen,
    close_the_books,
    scribes,
)
from tests.serving import Served

GAMES = Path(__file__).parent / "crashing"
KILLS = int(os.environ.get("RUMPUS_TEST_KILLS", "4"))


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

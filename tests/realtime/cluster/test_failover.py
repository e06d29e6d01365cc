"""Nodes and the engine fail while clients play, and all that any of them saw stays true.

RUMPUS_TEST_KILLS sets how often a node is killed.
"""

import itertools
import os
import random
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from threading import Event

import pytest
from websockets.exceptions import ConnectionClosed

from tests.realtime.cluster.nodes import open_cluster, wait_until
from tests.realtime.crashing.client import connected
from tests.realtime.crashing.scribes import (
    CONFIG,
    LEDGER,
    check_messages_and_timers,
    check_what_was_seen,
    close_the_books,
    scribes,
)

KILLS = int(os.environ.get("RUMPUS_TEST_KILLS", "2"))
COUNTING = "tests.realtime.actors.counting:Hall"
ANN = "ann's secret token"


@pytest.fixture(autouse=True)
def importable_tests(monkeypatch, pytestconfig):
    monkeypatch.setenv("PYTHONPATH", str(pytestconfig.rootpath))


@contextmanager
def playing(cluster, players):
    """Each player goes on to the next node whenever it loses one."""
    over = Event()

    def play(number, player):
        for node in itertools.islice(itertools.cycle(cluster.nodes), number, None):
            if over.is_set():
                return
            player.play(node, over)
            time.sleep(0.02)

    def wait_for_play():
        for player in players:
            player.playing.clear()
        assert all(player.playing.wait(60) for player in players), cluster.log

    with ThreadPoolExecutor(len(players)) as pool:
        futures = [pool.submit(play, *each) for each in enumerate(players)]
        try:
            wait_for_play()
            yield wait_for_play
        finally:
            over.set()
    for future in futures:
        future.result()


def test_play_goes_on_through_every_kind_of_failure(tmp_path):
    players, dice = scribes(), random.Random(KILLS)
    with open_cluster(tmp_path, "--game", LEDGER, config=CONFIG) as cluster:
        with playing(cluster, players) as wait_for_play:
            for address in itertools.islice(
                itertools.cycle(["ledger/desk0", "ledger/lobby", "ledger/desk1"]), KILLS
            ):
                time.sleep(dice.uniform(0, 0.3))
                cluster.kill(owner := cluster.owner_of(address))
                wait_for_play()
                owner.start()

            for node in cluster.nodes:
                assert node.stop() == 0
                node.start()
                wait_for_play()

            cluster.engine.kill()
            wait_until(lambda: all("Not serving" in node.log for node in cluster.nodes))
            cluster.engine.start()
            wait_for_play()
        overview, books = close_the_books(cluster.nodes[0], players)
    check_what_was_seen(players, books)
    check_messages_and_timers(books)
    assert overview["paused"] > 0
    assert "Traceback" not in cluster.log and "set aside" not in cluster.log
    stored = b"".join(path.read_bytes() for path in tmp_path.glob("engine/*/*.aof"))
    assert b"scribe-0/0" in stored
    assert not any(secret in stored for secret in (b"the-token", b"the-password", b"key of all"))
    print(f"{KILLS} kills, {sum(len(player.answers) for player in players)} requests")


@pytest.fixture
def pair(tmp_path):
    """The node of the lobby, and another with the game `game_id`."""
    with open_cluster(tmp_path, "--game", COUNTING, count=2) as cluster:
        cluster.lobbys = cluster.owner_of("counting/lobby")
        [cluster.other] = (node for node in cluster.nodes if node is not cluster.lobbys)
        cluster.game_id = next(cluster.ids_on(cluster.other, "counting"))
        yield cluster


def peek(cluster):
    with connected(cluster.lobbys) as client:
        client.call("enter", cluster.game_id)
        return client.call("peek")


def test_an_owner_that_wakes_after_its_lease_writes_and_tells_nothing(pair):
    frozen, heard = pair.other, []
    with connected(frozen, ANN, heard) as ann:
        ann.call("open", pair.game_id)
        ann.call("start", "world", 1)
        assert ann.call("add", 1) == 1
        frozen.process.send_signal(signal.SIGSTOP)
        ann.emit("peek")
        ann.emit("add", 100)
        wait_until(lambda: len(pair.roster.nodes) == 1)
        # With no player asking, the new owner runs the timer that was due.
        wait_until(lambda: "world@" in str(pair.lobbys.ask("state", id=f"counting/{pair.game_id}")))
        with connected(pair.lobbys) as bob:
            bob.call("enter", pair.game_id)
            assert bob.call("add", 10) == 11
        heard.clear()
        frozen.process.send_signal(signal.SIGCONT)
        with pytest.raises(ConnectionClosed):
            ann.call("peek")
    assert heard == []
    wait_until(lambda: "serving again" in frozen.log)
    assert peek(pair) == 11


def test_nothing_is_confirmed_while_the_engine_is_silent(pair):
    heard = []
    with connected(pair.other, ANN, heard) as ann:
        ann.call("open", pair.game_id)
        pair.engine.process.send_signal(signal.SIGSTOP)
        with pytest.raises(ConnectionClosed):
            ann.call("add", 5, {"$rid": "once"})
    assert heard == []
    wait_until(lambda: pair.log.count("Not serving") == 2)
    pair.engine.process.send_signal(signal.SIGCONT)
    wait_until(lambda: pair.log.count("serving again") == 2 and pair.is_balanced())
    with connected(pair.lobbys, ANN) as ann:
        ann.call("enter", pair.game_id)
        assert ann.call("add", 5, {"$rid": "once"}) == ann.call("peek") == 5


def test_a_gap_in_the_messages_ends_in_a_reconnect(pair):
    with connected(pair.lobbys, ANN) as ann:
        ann.call("open", pair.game_id)
        assert ann.call("add", 1) == 1
        sender, receiver = pair.name_of(pair.other), pair.name_of(pair.lobbys)
        # An empty envelope with a number far ahead: [sender, 65535, []].
        pair.engine.command(rf'PUBLISH rumpus:{receiver} "m\x93\xa8{sender}\xcd\xff\xff\x90"')
        with pytest.raises(ConnectionClosed):
            ann.call("add", 1)
    wait_until(lambda: "serving again" in pair.lobbys.log)
    assert "did not reach this one" in pair.lobbys.log
    assert peek(pair) == 1


def test_a_large_world_does_not_cost_its_new_owner_the_lease(tmp_path):
    with open_cluster(tmp_path, "--game", "tests.realtime.cluster.quirky:Vast", count=2) as cluster:
        owner = cluster.owner_of("vast/lobby")
        [heir] = (node for node in cluster.nodes if node is not owner)
        with connected(owner) as client:
            assert [client.call("grow") for _ in range(24)][-1] == 12_000
            cluster.kill(owner)
        with connected(heir) as client:
            assert client.call("grow") == 12_500


def test_a_new_node_takes_no_game_from_under_a_guest(pair):
    game_ids = list(itertools.islice(pair.ids_on(pair.lobbys, "counting"), 1))
    assert pair.other.stop() == 0
    with connected(pair.lobbys) as guest:
        guest.call("open", game_ids[0])
        pair.other.start()
        wait_until(pair.is_balanced)
        assert guest.call("add", 1) == 1
        assert pair.owner_of(f"counting/{game_ids[0]}") is pair.lobbys

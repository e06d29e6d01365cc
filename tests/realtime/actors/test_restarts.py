import pytest
import trio
from attrs import define
from hypothesis import given, settings
from hypothesis import strategies as st

from realtime import on
from realtime.store.interface import StoreError
from realtime.store.memory import MemoryStore
from realtime.testing import open_test_server, run
from tests.realtime.actors.counting import ANN, BOB, Counter, Hall, player_in

either_stop = pytest.mark.parametrize("crash", [True, False], ids=["crash", "orderly"])


class SlowStore(MemoryStore):
    """Each commit takes a second, and lands halfway through it."""

    broken = False

    async def commit(self, batch):
        await trio.sleep(0.5)
        if self.broken:
            raise StoreError("the disk is full")
        await super().commit(batch)
        await trio.sleep(0.5)


def hall_with(counter):
    return define(type("Hall", (Hall,), {"creates": (counter,)}))


async def test_output_waits_for_the_disk_and_keeps_its_order(rumpus):
    server = await rumpus(Hall, store=SlowStore())
    ann, bob = await player_in(server), await player_in(server, opens=False)
    await server.advance(10)
    await ann.emit("add", 2)
    await bob.emit("peek", ack=True)
    await server.advance(0.9)
    assert bob.take() == []
    await server.advance(0.2)
    assert bob.take() == [("count", 2), ("$ack", 2)]
    await server.advance(10)
    await bob.emit("peek", ack=True)
    assert bob.take() == [("$ack", 2)]


def test_a_failing_write_stops_the_server_and_confirms_nothing():
    heard = []

    async def play():
        store = SlowStore()
        async with open_test_server(Hall, store=store) as server:
            ann = await player_in(server)
            ann.events, store.broken = heard, True
            await ann.emit("add", ack=True)
            await server.advance(10)

    with pytest.raises(ExceptionGroup) as caught:
        run(play)
    assert caught.group_contains(StoreError) and heard == []


@either_stop
async def test_player_clocks_stand_still_and_world_timers_do_not(rumpus, crash):
    server = await rumpus(Hall)
    ann = await player_in(server, token=ANN)
    began = server.now_ms % 10**7
    await ann.call("start", "clock", 30)
    await ann.call("start", "world", 50, "late")
    await ann.call("start", "world", 40, "early")
    await server.advance(10)
    await server.restart(down=1000, crash=crash)
    story = ["join", f"worldearly@{began + 40_000}", f"worldlate@{began + 50_000}", "drop"]
    assert server.game("a").story == story
    await server.advance(45)
    assert server.game("a").story == [*story, f"clock@{began + 1_040_000}", "leave"]


async def test_no_clock_runs_while_games_are_loading(rumpus):
    class SlowToLoad(MemoryStore):
        async def load(self, addresses):
            await trio.sleep(100)
            return await super().load(addresses)

    server = await rumpus(Hall, store=SlowToLoad())
    await (await player_in(server, token=ANN)).call("start", "clock", 30)
    await server.restart()
    await server.advance(40)
    assert server.game("a").story == ["join", "drop"]


@either_stop
async def test_a_held_seat_gets_a_fresh_grace_and_a_guest_is_gone(rumpus, crash):
    server = await rumpus(Hall)
    await (await player_in(server, token=ANN)).drop()
    await player_in(server, opens=False)
    await server.advance(44)
    await server.restart(down=500, crash=crash)
    await server.advance(44.999)
    assert server.game("a").story == ["join", "drop", "join", "leave"]
    await server.advance(0.001)
    assert server.game("a").story[4:] == ["leave"]


@pytest.mark.parametrize("moment", [0.2, 0.7, 1.2, 1.7, 2.2])
async def test_a_retry_across_a_crash_acts_once_in_both_games(rumpus, moment):
    server = await rumpus(Hall, store=SlowStore())
    ann = await player_in(server, token=ANN)
    await server.advance(10)
    await ann.emit("add", 7, {"$rid": "first"})
    await server.advance(moment)
    await server.kill()
    await server.start()
    await ann.reconnect()
    await ann.call("enter", "a")
    assert await ann.call("add", 7, {"$rid": "first"}) == 7
    await server.advance(10)
    assert (server.game("a").count, server.game().total) == (7, 7)


async def test_retries_are_told_apart_by_player_and_wait_for_the_first(rumpus):
    server = await rumpus(Hall, store=SlowStore())
    ann = await player_in(server, token=ANN)
    ann_again = await player_in(server, token=ANN, opens=False)
    bob = await player_in(server, token=BOB, opens=False)
    await ann.emit("add", 1, {"$rid": "x"})
    assert await ann_again.call("add", 1, {"$rid": "x"}) == 1
    assert await bob.call("add", 1, {"$rid": "x"}) == 2
    assert await bob.call("add", 1, {"$rid": {}}) == {"error": "Invalid request"}


async def test_one_player_cannot_push_out_the_answers_of_another(rumpus):
    server = await rumpus(Hall, limits={"receipts_per_player": 3, "receipt_bytes": 2000})
    ann, bob = await player_in(server, token=ANN), await player_in(server, token=BOB, opens=False)
    await ann.call("add", {"$rid": "mine"})
    for number in range(50):
        await bob.call("add", {"$rid": str(number)})
    assert await ann.call("add", {"$rid": "mine"}) == 1
    assert await bob.call("add", {"$rid": "0"}) == 52


async def test_large_answers_of_one_player_do_not_push_out_those_of_another(rumpus):
    server = await rumpus(Hall)
    ann, bob = await player_in(server, token=ANN), await player_in(server, token=BOB, opens=False)
    await ann.call("add", {"$rid": "mine"})
    for number in range(40):
        last = await bob.call("pass", 1_000_000, {"$rid": str(number)})
    assert await ann.call("add", {"$rid": "mine"}) == 1
    assert await bob.call("pass", {"$rid": "39"}) == last


async def test_a_secret_in_an_answer_is_repeated_but_cannot_be_read_from_the_store(
    rumpus, monkeypatch
):
    server = await rumpus(Hall, store=(store := MemoryStore()))
    ann = await player_in(server, token=ANN)
    answer = await ann.call("pass", {"$rid": "x"})
    await server.restart(crash=False)
    await ann.reconnect()
    assert await ann.call("pass", {"$rid": "x"}) == answer
    [receipt] = (await store.contents()).receipts.values()
    assert answer[1].encode() not in receipt

    monkeypatch.setattr("realtime.testing.server.KEY", b"the key of another server")
    await server.restart(crash=False)
    await ann.reconnect()
    assert await ann.call("pass", {"$rid": "x"}) == {"error": "Already done"}
    assert server.game("a").count == 1


async def test_an_idle_game_leaves_memory_and_returns_for_a_timer_or_a_player(rumpus):
    server = await rumpus(Hall)
    ann = await player_in(server)
    await ann.call("add", 3)
    await ann.call("start", "clock", 1000)
    await ann.drop()
    await server.advance(100)
    assert server.game_ids == []
    await server.restart(down=50)
    assert server.game_ids == []
    await server.advance(909.9)
    assert server.game("a").story == ["join", "leave"]
    await server.advance(0.1)
    assert server.game("a").story[-1].startswith("clock")
    await server.advance(200)
    assert server.game_ids == []
    assert await (await player_in(server, opens=False)).call("peek") == 3


@either_stop
async def test_a_game_keeps_the_settings_that_it_began_with(rumpus, crash):
    server = await rumpus(Hall, settings={"step": 10})
    await (await player_in(server, token=ANN)).call("add")
    await server.restart(crash=crash, settings={"step": 1000})
    assert await (await player_in(server, opens=False)).call("add") == 20
    assert await (await player_in(server, "b")).call("add") == 1000


@either_stop
async def test_a_new_version_migrates_stored_state(rumpus, crash):
    def migrate(cls, state, version):
        return state | {"story": [f"was version {version}", *state["story"]]}

    newer = define(type("Counter", (Counter,), {"version": 2, "migrate": classmethod(migrate)}))
    server = await rumpus(Hall)
    await (await player_in(server, token=ANN)).call("row", "x", 1)
    for _ in range(2):
        await server.restart(hall_with(newer), crash=crash)
        assert server.game("a").story == ["was version 1", "join", "drop"]
        assert server.game("a").rows == {"x": [1]}


async def test_a_game_that_replays_differently_is_set_aside_and_the_others_start(rumpus):
    @on("add")
    def add(self, ctx, amount: int = 1):
        ctx.send("count", "something else")

    server = await rumpus(Hall, allow_faults=True)
    await (await player_in(server, "a", ANN)).call("add")
    await player_in(server, "b", BOB)
    await server.restart(hall_with(define(type("Counter", (Counter,), {"add": add}))))
    assert server.game_ids == ["b"]
    assert await (await server.connect()).call("enter", "a") == {"error": "Unknown game"}
    [aside] = [game for game in (await server.store.contents()).games if game.status == "aside"]
    assert aside.address == "counting/a" and "'add'" in aside.reason


steps = st.one_of(
    st.tuples(st.just("add"), st.integers(-1, 5)),
    st.tuples(st.just("row"), st.sampled_from("xyz"), st.none() | st.integers(0, 9)),
    st.tuples(st.just("start"), st.just("world"), st.integers(1, 300), st.sampled_from("pq")),
    st.tuples(st.just("wait"), st.integers(1, 200)),
    st.tuples(st.just("restart"), st.booleans()),
)


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.lists(steps, max_size=30), st.integers(1, 6))
def test_restarts_change_no_outcome(plan, snapshot_every):
    async def play(restarts):
        async with open_test_server(Hall, limits={"snapshot_every": snapshot_every}) as server:
            ann, answers = await player_in(server), []
            for step, *arguments in plan:
                if step == "wait":
                    await server.advance(*arguments)
                elif step != "restart":
                    answers.append(await ann.call(step, *arguments))
                elif restarts:
                    await server.restart(crash=arguments[0])
                    ann = await player_in(server, opens=False)
            game = server.game("a")
            rang = [line for line in game.story if "@" in line]
            return answers, game.count, game.rows, rang, server.game().total

    assert run(play, True) == run(play, False)

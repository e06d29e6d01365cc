import logging

import pytest
import trio

from tests.realtime.actors.counting import ANN, Hall, player_in

PASSWORD = {"password": "open sesame"}


async def test_a_refused_hand_over_leaves_the_client_where_it_was(rumpus):
    server = await rumpus(Hall)
    ann, bob = await player_in(server, "a"), await player_in(server, "b")
    await bob.call("close")
    assert await ann.call("enter", "b") == {"error": "Closed"}
    assert await ann.call("enter", "nowhere") == {"error": "Unknown game"}
    await ann.call("add", 3)
    assert (server.game("a").count, server.game("b").story) == (3, ["join"])


async def test_every_request_gets_an_answer(rumpus):
    server = await rumpus(Hall)
    ann = await server.connect()
    assert await ann.call("dance") == {"error": "Unknown event"}
    assert await ann.call("add") == {"error": "Not in a game"}
    assert await ann.call("add", "one") == {"error": "Invalid request"}
    assert await ann.call("open", 7) == {"error": "Invalid request"}
    await ann.call("open", "a")
    assert await ann.call("add", -1) == {"error": "Only upwards"}
    assert await ann.call("close") == {"message": "ok"}


async def test_entering_a_game_leaves_the_last_one(rumpus):
    server = await rumpus(Hall)
    ann, bob = await player_in(server, "a", ANN), await player_in(server, "a", opens=False)
    await ann.call("open", "b")
    await bob.call("add")
    assert server.game("a").story == ["join", "join", "leave"]
    assert ann.take() == []


async def test_an_ended_game_leaves_nothing_behind(rumpus):
    server = await rumpus(Hall)
    ann = await server.connect()
    tasks = trio.lowlevel.current_statistics().tasks_living
    await ann.call("open", "a")
    await ann.call("start", "clock", 5)
    ann.emit_nowait("end")
    assert await ann.call("add") == {"error": "Not in a game"}
    await server.advance(10)
    assert ann.take() == [("over", None)]
    assert (server.game_ids, server.game().ended) == ([], ["a"])
    assert trio.lowlevel.current_statistics().tasks_living == tasks


async def test_audiences_are_unions_with_exceptions(rumpus):
    server = await rumpus(Hall)
    clients = [await player_in(server, opens=place == 0) for place in range(3)]
    for client, groups in zip(clients, [["red", "tall"], ["red"], ["tall"]], strict=True):
        await client.call("listen", groups)

    async def hearers(to, skip=(), within=None):
        await clients[0].call("say", to, skip, within)
        return [len(client.take()) for client in clients]

    assert await hearers(["red", "tall"]) == [1, 1, 1]
    assert await hearers(["red"], ["tall"]) == [0, 1, 0]
    assert await hearers(["red"], within="tall") == [1, 0, 0]
    assert await hearers([]) == [0, 0, 0]
    await clients[1].call("listen", ["blue"])
    assert await hearers(["red"]) == [1, 0, 0]


async def test_a_timer_is_replaced_by_its_name_and_never_fires_once_cancelled(rumpus):
    server = await rumpus(Hall)
    ann = await player_in(server)
    for timer in [("clock", 5), ("clock", 9), ("clock", 9, "b"), ("clock", 9, "a"), ("world", 2)]:
        await ann.call("start", *timer)
    await ann.call("cancel", "world")
    await server.advance(8.999)
    assert (ann.take(), await ann.call("left", "clock")) == ([], {"seconds": 0.001})
    await server.advance(0.001)
    assert [event.data for event in ann.take()] == ["clock", "clockb", "clocka"]
    assert await ann.call("left", "clock") == {"seconds": None}


async def test_a_request_at_the_instant_of_a_deadline_comes_after_it(rumpus):
    server = await rumpus(Hall)
    ann = await player_in(server)
    for _ in range(20):
        await ann.call("start", "clock", 1)
        await trio.sleep(1)
        await ann.call("cancel", "clock")
        assert ann.take() == [("rang", "clock")]


@pytest.mark.parametrize(("token", "at_first"), [(ANN, ["drop"]), (None, ["leave"])])
async def test_a_seat_is_held_for_45_seconds_if_the_game_wants(rumpus, token, at_first):
    server = await rumpus(Hall)
    await (await player_in(server, token=token)).drop()
    await server.advance(44.999)
    assert server.game("a").story[1:] == at_first
    await server.advance(0.001)
    assert server.game("a").story[1:] == [*dict.fromkeys([*at_first, "leave"])]


async def test_a_client_lost_on_its_way_into_a_game_is_dropped_there(rumpus):
    server = await rumpus(Hall)
    ann = await server.connect()
    ann.emit_nowait("open", "a")
    await ann.drop()
    assert server.game("a").story == ["join", "leave"]


async def test_a_failing_rule_harms_only_its_request(rumpus, caplog):
    server = await rumpus(Hall, allow_faults=True)
    ann, bob = await player_in(server), await player_in(server, opens=False)
    await ann.call("add", 5)
    bob.take()
    assert await ann.call("break", PASSWORD) == {"error": "Internal error"}
    assert await bob.call("add", 1) == 6
    assert bob.take() == [("count", 6)]
    [record] = [record for record in caplog.records if record.levelno == logging.ERROR]
    assert "counting/a" in record.message and "Counter.break_halfway" in record.message
    assert "Password(" in record.message and "sesame" not in caplog.text


async def test_a_client_that_keeps_causing_faults_is_slowed(rumpus):
    server = await rumpus(Hall, allow_faults=True)
    ann = await player_in(server)
    for _ in range(100):
        ann.emit_nowait("break", PASSWORD)
    await server.advance(4.5)
    assert len(server.faults) == 5


async def test_a_failing_timer_is_parked_until_a_restart(rumpus):
    server = await rumpus(Hall, allow_faults=True)
    ann = await player_in(server)
    await ann.call("start", "bomb", 1)
    await ann.call("start", "clock", 2)
    await server.advance(30)
    assert (len(server.faults), await ann.call("peek")) == (1, 0)
    assert ann.take() == [("rang", "clock")]
    await server.restart()
    assert len(server.faults) == 2


async def test_a_full_mailbox_loses_and_reorders_nothing(rumpus):
    server = await rumpus(Hall, limits={"mailbox_size": 1, "uncommitted_inputs": 1})
    clients = [await player_in(server, opens=place == 0) for place in range(10)]
    for number in range(20):
        for place, client in enumerate(clients):
            client.emit_nowait("row", str(place), number)
            client.emit_nowait("add")
    await server.settle()
    assert list(server.game("a").rows.values()) == [list(range(20))] * 10
    assert server.game().total == 200
    assert [event.data for event in clients[0].take()] == list(range(1, 201))


async def test_an_id_that_is_in_use_cannot_be_created_again(rumpus):
    server = await rumpus(Hall, allow_faults=True)
    ann = await player_in(server)
    await ann.call("add", 4)
    assert await (await server.connect()).call("open", "a") == {"error": "Internal error"}
    assert await ann.call("peek") == 4

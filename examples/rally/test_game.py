from game import Ball, Rally

from realtime.soak import soak


async def start_match(server):
    left = await server.connect(token="the-secret-of-the-left")
    right = await server.connect(token="the-secret-of-the-right")
    await left.emit("match:find", {"name": "Lefty"})
    await right.emit("match:find", {"name": "Rita"})
    left.take()
    return left, right


async def test_twenty_states_a_second_however_often_a_player_aims(rumpus):
    server = await rumpus(Rally)
    left, right = await start_match(server)
    for y in range(50):
        await right.emit("aim", y)
    await server.advance(1)
    states = [state for _, state in left.take()]
    assert len(states) == 20 and {state["turn"] for state in states} == {None}
    assert [states[n]["view"]["paddles"][1] for n in (0, 1, -1)] == [37.5, 40, 49]


async def test_a_paddle_returns_the_ball_and_three_misses_lose(rumpus):
    server = await rumpus(Rally)
    left, right = await start_match(server)
    with server.arrange(server.game_ids[0]) as game:
        game.ball, game.points = Ball(x=1, dx=-2, ticks_to_wait=0), [2, 0]
    await right.emit("aim", 0)
    await server.advance(3)
    assert left.latest("match:state")["result"] == {"winner": 0, "reason": "played"}
    left.take()
    await server.advance(5)
    assert left.take() == []


async def test_a_crash_leaves_the_ball_where_it_was_seen(rumpus):
    server = await rumpus(Rally)
    left, right = await start_match(server)
    await server.advance(2.5)
    seen = left.latest("match:state")["view"]
    await server.restart(down=600)
    await left.reconnect()
    await right.reconnect()
    await server.advance(10)
    assert left.latest("match:state")["view"] == seen
    await server.advance(0.05)
    assert left.latest("match:state")["view"]["ball"][0] == seen["ball"][0] - 2


async def test_bots_play_through_drops_and_crashes(autojump_clock):
    report = await soak(Rally, games=3, seed=1)
    assert report.finished == 3 and report.counts["ticks"] > 500

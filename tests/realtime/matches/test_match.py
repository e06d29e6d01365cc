import pytest
from attrs import define, frozen

from realtime import Context, GameError, Match, Matchmaker, Response, on, route
from tests.realtime.matches.race import Race, assert_lobby_agrees, names, seated, state, token


async def test_a_full_match_starts_with_the_first_seat(rumpus):
    server = await rumpus(Race)
    a, b = await seated(server, "ab")
    assert state(a)["phase"] == "waiting"
    assert await a.call("step") == {"error": "The match has not started"}
    c = await server.connect()
    (code,) = server.game_ids
    assert await c.call("match:find") == {"code": code, "seat": 2}
    assert state(b) == {
        "code": code,
        "phase": "playing",
        "seats": 3,
        "players": [
            {"seat": 0, "name": "a", "connected": True},
            {"seat": 1, "name": "b", "connected": True},
            {"seat": 2, "name": "Player 3", "connected": True},
        ],
        "spectators": 0,
        "turn": 0,
        "turnNumber": 1,
        "secondsLeft": 20,
        "result": None,
        "you": 1,
        "view": "secret-1",
    }


async def test_turns_go_round_by_request_and_by_the_clock(rumpus):
    server = await rumpus(Race)
    a, _, c = await seated(server)
    await server.advance(5)
    await a.emit("step")
    await server.advance(19.999)
    assert state(c)["turn"] == 1
    await server.advance(0.001)
    assert state(c)["turn"] == 2
    await c.emit("step")
    assert state(c).items() >= {"turn": 0, "turnNumber": 4}.items()


async def test_a_refusal_reaches_only_its_sender_without_an_acknowledgement(rumpus):
    server = await rumpus(Race)
    a, b, _ = await seated(server)
    outsider = await server.connect()
    a.take(), b.take()
    await b.emit("step")
    assert b.take() == [("refused", {"event": "step", "reason": "Not your turn", "detail": ""})]
    assert a.take() == []
    for event, argument, reason in [
        ("step", None, "Not in a match"),
        ("x" * 5000, None, "Unknown event"),
        ("match:join", {"code": "NOPE"}, "Unknown match"),
        ("match:find", {"name": "n" * 33}, "Invalid request"),
        ("match:find", {"name": "a\nb"}, "Invalid request"),
    ]:
        await outsider.emit(event, argument)
        ((name, refusal),) = outsider.take()
        assert (name, refusal["event"], refusal["reason"]) == ("refused", event[:100], reason)


async def test_each_seat_and_the_spectators_get_only_their_own_view(rumpus):
    server = await rumpus(Race)
    a, b, _ = await seated(server)
    watcher = await server.connect()
    code = state(a)["code"]
    assert await watcher.call("match:watch", {"code": code}) == {"code": code, "seat": None}
    await a.emit("step")
    assert state(watcher).items() >= {"you": None, "view": None, "turn": 1, "spectators": 1}.items()
    assert await watcher.call("step") == {"error": "You are only watching"}
    assert "secret" not in "".join(watcher.frames)
    assert [f"secret-{seat}" in "".join(b.frames) for seat in range(3)] == [False, True, False]
    assert not any(prefix in "".join(b.frames) for prefix in ('"c:', '"p:'))


async def test_spectators_are_limited_and_make_room_when_they_go(rumpus):
    server = await rumpus(Race)
    a, *_ = await seated(server)
    request = {"code": state(a)["code"]}
    one, two, three = [await server.connect(token(n)) for n in "123"]
    for watcher in (one, one, two):
        assert "error" not in await watcher.call("match:watch", request)
    assert await three.call("match:watch", request) == {"error": "Too many spectators"}
    await one.drop()
    await two.emit("match:leave")
    assert two.latest("match:left") == request | {"reason": "left"}
    assert state(a)["spectators"] == 0
    assert "error" not in await three.call("match:watch", request)


async def test_a_spectator_can_take_a_free_seat(rumpus):
    server = await rumpus(Race)
    (a,) = await seated(server, "a")
    watcher = await server.connect()
    await watcher.emit("match:watch", {"code": state(a)["code"]})
    await watcher.emit("match:find")
    assert state(watcher).items() >= {"you": 1, "spectators": 0}.items()


async def test_a_leaver_loses_the_turn_and_the_last_player_wins(rumpus):
    server = await rumpus(Race)
    a, b, c = await seated(server)
    await a.emit("match:leave")
    assert a.latest("match:left")["reason"] == "left"
    assert state(c)["turn"] == 1
    await b.emit("match:leave")
    assert state(c)["result"] == {"winner": 2, "reason": "forfeit"}
    await c.emit("match:leave")
    assert server.game_ids == []
    assert_lobby_agrees(server)


async def test_a_finished_match_shows_its_result_and_then_closes(rumpus):
    server = await rumpus(Race)
    a, b, c = await seated(server)
    await c.drop()
    await b.emit("win")
    assert await a.call("step") == {"error": "The match is over"}
    await c.reconnect()
    assert state(c).items() >= {"turn": None, "result": {"winner": 1, "reason": "played"}}.items()
    await server.advance(60)
    assert [client.latest("match:left")["reason"] for client in (a, b, c)] == ["closed"] * 3
    assert server.game_ids == []
    assert_lobby_agrees(server)


async def test_a_player_can_go_from_a_finished_match_to_the_next(rumpus):
    server = await rumpus(Race)
    a, b, _ = await seated(server)
    await a.emit("win")
    old = state(a)["code"]
    new = (await a.call("match:find"))["code"]
    assert new != old
    assert names(b) == ["b", "c"]
    await server.advance(60)
    assert [event.data["code"] for event in a.take()] == [new]
    assert_lobby_agrees(server)


async def test_a_seat_is_held_for_45_seconds(rumpus):
    server = await rumpus(Race)
    a, b, _ = await seated(server)
    await b.drop()
    assert [player["connected"] for player in state(a)["players"]] == [True, False, True]
    await server.advance(44.9)
    await b.reconnect()
    assert state(b).items() >= {"you": 1, "view": "secret-1"}.items()
    await server.advance(100)
    await b.drop()
    assert names(a) == ["a", "b", "c"]
    await server.advance(45)
    assert names(a) == ["a", "c"]
    b.take()
    await b.reconnect()
    assert b.take() == []


async def test_a_guest_is_not_waited_for(rumpus):
    server = await rumpus(Race)
    a, _ = await seated(server, "ab")
    guest = await server.connect()
    await guest.emit("match:find")
    await guest.drop()
    assert names(a) == ["a", "b"]


async def test_a_new_connection_takes_the_seat_from_one_that_looks_alive(rumpus):
    server = await rumpus(Race)
    old, b, _ = await seated(server)
    new = await server.connect(token("a"))
    assert old.latest("match:left")["reason"] == "replaced"
    assert await old.call("step") == {"error": "Not in a match"}
    await old.drop()
    await new.emit("step")
    assert state(b)["turn"] == 1
    await server.advance(100)
    assert names(new) == ["a", "b", "c"]


@pytest.mark.parametrize("crash", [True, False])
async def test_an_outage_costs_no_seat_and_no_turn(rumpus, crash):
    server = await rumpus(Race)
    a, *_ = await seated(server)
    await server.advance(5)
    await server.restart(down=3600, crash=crash)
    await a.reconnect()
    assert state(a).items() >= {"turn": 0, "secondsLeft": 25, "view": "secret-0"}.items()


async def test_connection_state_recovery_resumes_a_seat(rumpus):
    server = await rumpus(Race, recovery_seconds=30)
    a, b, _ = await seated(server)
    await a.drop()
    await a.reconnect()
    assert a.recovered
    await a.emit("step")
    assert state(b)["turn"] == 1


async def test_recovery_keeps_no_absent_player_in_a_public_match_that_is_filling(rumpus):
    server = await rumpus(Race, recovery_seconds=30)
    a, b = await seated(server, "ab")
    await a.drop()
    assert names(b) == ["b"]
    await a.reconnect()
    assert a.latest("match:left")["reason"] == "lost"


@frozen
class Sizes:
    seats: int = 2


@route("GET", "/hello")
async def hello(request, site):
    return Response.text(f"{site.settings.seats} seats")


@define
class Solo(Match):
    name = "solo"
    settings_class = Sizes
    routes = (hello,)
    turn_seconds = None

    @classmethod
    def seats_for(cls, settings):
        return settings.seats


async def test_a_match_passes_its_settings_and_routes_to_its_lobby(rumpus):
    assert Solo.lobby() is Solo.lobby()
    server = await rumpus(Solo, settings={"seats": 1})
    (a,) = await seated(server, "a")
    await server.advance(1000)
    assert state(a).items() >= {"phase": "playing", "secondsLeft": None, "turnNumber": 1}.items()
    assert (await server.http("GET", "/hello")).body == b"1 seats"
    assert (await server.http("GET", "/solo/matches")).status == 200


async def test_a_matchmaker_can_have_rules_of_its_own(rumpus):
    @define
    class Club(Matchmaker):
        name = "club"
        creates = (Race,)

        @on("count")
        def count(self, ctx: Context) -> int:
            return len(self.matches)

    a, *_ = await seated(await rumpus(Club), "abcd")
    assert await a.call("count") == 2
    assert state(a)["view"] == "secret-0"


async def test_a_view_is_checked_against_its_annotation(rumpus):
    @define
    class Liar(Match):
        name = "liar"

        def view(self, seat: int | None) -> list[int]:
            return ["one"]

    server = await rumpus(Liar)
    with pytest.raises(AssertionError, match=r"view\[0\]: must be a whole number"):
        await seated(server, "a")
    await server.advance(60)
    assert server.game_ids == []
    assert_lobby_agrees(server)


async def test_a_match_without_a_name_is_named_in_the_error(rumpus):
    @define
    class Nameless(Match):
        pass

    with pytest.raises(GameError, match=r"Nameless.* needs a `name`"):
        await rumpus(Nameless)

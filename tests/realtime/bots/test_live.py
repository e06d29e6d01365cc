import pytest
from attrs import define

from games.robots import Lobby as Robots
from realtime import MatchBot, Refused
from realtime.cli.template.game import TicTacToe

TOKEN = "the-secret-of-a-person"


async def ask_for_bot(server, invitation, name="tictactoe", address="127.0.0.1"):
    response = await server.http("POST", f"/play/{name}/bot", json=invitation, address=address)
    return response.status < 300


async def host_against_bot(server):
    person = await server.connect(token=TOKEN)
    code = (await person.call("match:host", {"name": "Ann"}))["code"]
    assert await ask_for_bot(server, {"code": code})
    await server.advance(1)
    assert person.latest("match:state")["phase"] == "playing"
    return person


async def stored_bots(server):
    return (await server.store.contents()).bots


async def test_a_bot_plays_a_person_and_leaves_when_the_game_is_over(rumpus):
    server = await rumpus(TicTacToe)
    person = await host_against_bot(server)
    state = {"view": [""] * 9, "result": None}
    while state["result"] is None:
        await person.emit("mark", state["view"].index(""))
        await server.advance(3)
        state = person.latest("match:state")
    assert state["result"]["reason"] == "played"
    assert server.gateway.connection_count == 1
    assert await stored_bots(server) == {}


@pytest.mark.parametrize("crash", [True, False])
async def test_a_bot_comes_back_to_its_seat_after_a_restart(rumpus, crash):
    server = await rumpus(TicTacToe)
    person = await host_against_bot(server)
    await person.emit("mark", 4)
    name = person.latest("match:state")["players"][1]["name"]
    await server.restart(down=600, crash=crash)
    await person.reconnect()
    await server.advance(4)
    state = person.latest("match:state")
    assert state["players"][1] == {"seat": 1, "name": name, "connected": True}
    assert (state["view"].count("O"), state["turn"]) == (1, 0)


async def test_bots_leave_when_no_person_is_left(rumpus):
    server = await rumpus(Robots)
    host = await server.connect()
    room = await host.call("newgame")
    assert await ask_for_bot(server, room, "robots")
    await host.emit("updateGameState", {"gameState": "build"})
    assert (await host.receive("game-message"))["action"] == "submitrobot"
    await server.advance(200)
    assert server.gateway.connection_count == 2
    await host.drop()
    await server.advance(1)
    assert server.gateway.connection_count == 0


async def test_bots_are_no_company_for_each_other(rumpus):
    @define
    class Crowded(TicTacToe):
        bot = MatchBot
        seat_count = 3

    server = await rumpus(Crowded)
    await server.connect()
    assert await ask_for_bot(server, {}) and await ask_for_bot(server, {})
    await server.advance(50)
    assert server.gateway.connection_count == 3
    await server.advance(20)
    assert server.gateway.connection_count == 1
    assert await stored_bots(server) == {}


async def test_bots_are_bounded_in_all_and_for_each_address(rumpus):
    server = await rumpus(TicTacToe, limits={"bots": 3, "bots_per_address": 2})
    asked = ["203.0.113.1"] * 3 + ["203.0.113.2"] * 2
    answers = [await ask_for_bot(server, {"code": "NONE"}, address=each) for each in asked]
    assert answers == [True, True, False, True, False]
    assert b"203.0" not in b"".join((await stored_bots(server)).values())
    await server.advance(2)
    assert await ask_for_bot(server, {"code": "NONE"}, address=asked[0])


async def test_a_bot_stays_only_so_long(rumpus):
    server = await rumpus(TicTacToe, limits={"bot_seconds": 10})
    person = await host_against_bot(server)
    await server.advance(15)
    assert not person.latest("match:state")["players"][1]["connected"]


async def test_a_bot_needs_no_account_with_the_operator(rumpus):
    async def check_token(token):
        return "ann" if token == TOKEN else None

    await host_against_bot(await rumpus(TicTacToe, token_hook=check_token))


async def test_a_bot_that_fails_leaves_and_harms_nobody(rumpus, caplog):
    @define
    class WithBadBot(TicTacToe):
        bot = MatchBot

    server = await rumpus(WithBadBot)
    person = await host_against_bot(server)
    await person.emit("mark", 4)
    await server.advance(30)
    assert person.latest("match:state")["result"]["winner"] == 0
    assert "needs a method `play`" in caplog.text


async def test_a_bot_whose_request_was_interrupted_comes_back(rumpus):
    interruptions = [Refused("The server was interrupted: try again")]

    @define
    class Moving(Robots):
        @staticmethod
        def translate(event, arguments):
            if event == "joingame" and interruptions:
                raise interruptions.pop()
            return event, arguments

    server = await rumpus(Moving)
    host = await server.connect()
    assert await ask_for_bot(server, await host.call("newgame"), "robots")
    await host.receive("playerConnect")
    assert not interruptions

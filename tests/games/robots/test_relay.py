import re

import pytest

from games.robots import Lobby

OK = {"message": "ok"}
TOKEN = "the host's own secret"
EXAMPLE = [
    {"type": "block", "x": 2, "y": 4, "direction": "north", "health": 1.0},
    {"type": "spike", "x": 2, "y": 3, "direction": "north", "health": 1.0},
    {"type": "center", "x": 3, "y": 3, "direction": "north", "health": 1.0},
]


def error(reason):
    return {"error": reason}


def part(**changes):
    return {"type": "center", "x": 2, "y": 2, "direction": "north", "health": 1} | changes


class Table:
    """A host with Ann and Bob in its game."""

    async def set_up(self, rumpus, token=None, **options):
        self.server = await rumpus(Lobby, **options)
        self.host = await self.server.connect(token, revision=3)
        self.id = (await self.host.call("newgame"))["gameID"]
        self.ann, self.bob = await self.join("Ann"), await self.join("Bob")
        self.all = [self.host, self.ann, self.bob]
        self.heard()
        return self

    async def join(self, name):
        client = await self.server.connect()
        assert "gameState" in await client.call("joingame", {"gameID": self.id, "username": name})
        return client

    def heard(self):
        return [client.take() for client in self.all]


@pytest.fixture
async def table(rumpus):
    return await Table().set_up(rumpus)


async def test_newgame_is_acknowledged_before_the_first_state(rumpus):
    host = await (await rumpus(Lobby)).connect(revision=3, namespace="/")
    host.send_raw('421["newgame"]')
    await host.receive("gameStateChanged")
    assert re.fullmatch(r'431\[\{"gameID":"[A-NP-Z1-9]{5}"\}\]', host.frames[-2])
    assert host.frames[-1] == '42["gameStateChanged",{"gameState":"initial"}]'


async def test_joining_gives_the_state_and_tells_that_game_only(table):
    stranger = await table.server.connect()
    await stranger.call("newgame")
    await table.host.call("updateGameState", {"gameState": "build"})
    table.heard(), stranger.take()
    cyd = await table.server.connect()
    await cyd.emit("joingame", {"gameID": table.id.lower(), "username": "Cyd"}, ack=True)
    joined = ("playerConnect", {"username": "Cyd"})
    assert cyd.take() == [("$ack", {"gameState": "build"}), joined]
    assert table.heard() == [[joined]] * 3
    assert stranger.take() == []


@pytest.mark.parametrize(
    ("game_id", "name", "answer"),
    [
        ("OOOOO", "Dee", error("Invalid game id")),
        ("OOOOO", 7, error("Invalid game id")),
        ("lobby", "Dee", error("Invalid game id")),
        (12345, "Dee", error("Invalid game id")),
        (None, "Ann", error("Username taken")),
        *[
            (None, name, error("Invalid username"))
            for name in ["", "  ", "game_host_X", "a\nb", "Dee\n", "x" * 33, None, ["Dee"], 7]
        ],
        (None, "ann", {"gameState": "initial"}),
        (None, " Zoë 🎉 ", {"gameState": "initial"}),
    ],
)
async def test_joining_checks_the_id_and_then_the_name(table, game_id, name, answer):
    client = await table.server.connect()
    request = {"gameID": game_id or table.id, "username": name}
    assert await client.call("joingame", request) == answer
    told = [] if "error" in answer else [("playerConnect", {"username": name})]
    assert table.heard() == [told] * 3


async def test_only_the_host_sets_the_state(table):
    battle = {"gameState": "battle"}
    assert await table.ann.call("updateGameState", battle) == error("Host only")
    assert await table.ann.call("updateGameState", 7) == error("Host only")
    for state in ["", "x" * 65, None, {"a": 1}]:
        answer = await table.host.call("updateGameState", {"gameState": state})
        assert answer == error("Invalid game state")
    assert table.heard() == [[]] * 3
    await table.host.emit("updateGameState", battle, ack=True)
    changed = ("gameStateChanged", battle)
    assert table.heard() == [[changed, ("$ack", OK)], [changed], [changed]]


async def test_a_message_carries_its_true_sender(table):
    await table.ann.emit("game-message", {"action": "wave", "username": "Bob", "n": 1}, ack=True)
    wave = ("game-message", {"action": "wave", "username": "Ann", "n": 1})
    assert table.heard() == [[wave], [wave, ("$ack", OK)], [wave]]
    outsider = await table.server.connect()
    assert await outsider.call("game-message", {"action": "wave"}) == error("Not in a game")


async def test_robots_are_checked_and_taken_once_a_phase(table):
    def submit(client, parts):
        return client.call("game-message", {"action": "submitrobot", "parts": parts})

    assert await submit(table.ann, [part(x=5)]) == error("Invalid parts")
    assert await submit(table.ann, [part(), part(x=1)]) == error("Invalid parts")
    assert await submit(table.ann, EXAMPLE) == OK
    relayed = {"action": "submitrobot", "parts": EXAMPLE, "username": "Ann"}
    assert table.heard() == [[("game-message", relayed)]] * 3
    assert await submit(table.ann, EXAMPLE) == error("Robot already submitted")
    centre = {"type": "center", "x": 2, "y": 2, "health": 1}
    shield = part(type="shield", x=0, direction="west")
    assert await submit(table.bob, [centre, shield]) == OK
    assert table.host.latest("game-message")["parts"] == [centre | {"direction": "north"}, shield]
    await table.host.call("updateGameState", {"gameState": "build"})
    assert await submit(table.ann, EXAMPLE) == OK


@pytest.mark.parametrize(
    "parts",
    [
        None,
        [],
        "center",
        [part(x=True)],
        [part(y="2")],
        [part(y=1.5)],
        [part(health=1.1)],
        [part(health="1")],
        [part(direction="up")],
        [part(), part(type="block")],
        [part(), part(type="laser", x=0)],
        [part()] * 26,
    ],
)
async def test_a_bad_robot_reaches_nobody(table, parts):
    message = {"action": "submitrobot", "parts": parts}
    assert await table.ann.call("game-message", message) == error("Invalid parts")
    assert table.heard() == [[]] * 3


async def test_only_the_host_reports_the_battle(table):
    destroyed = {"action": "currentParts", "name": "Ann", "parts": []}
    await table.host.emit("game-message", destroyed)
    relayed = destroyed | {"username": f"game_host_{table.id}"}
    assert table.heard() == [[("game-message", relayed)]] * 3
    for action in ["currentParts", "currentBoosts", "gameStats"]:
        assert await table.bob.call("game-message", {"action": action}) == error("Host only")
    await table.host.emit("game-message", destroyed | {"parts": [part(health=-0.2)]})
    assert table.ann.latest("game-message")["parts"] == [part(health=0)]


@pytest.mark.parametrize(
    "message",
    [
        None,
        "wave",
        {},
        {"action": ""},
        {"action": ["wave"]},
        {"action": "changeBehaviour", "behaviour": "flee"},
        {"action": "currentParts", "parts": []},
        {"action": "currentBoosts", "name": "Ann", "boosts": -1},
        {"action": "gameStats", "results": {"topKills": [], "topDamage": []}},
        {"action": "wave", "pad": "x" * 65_536},
    ],
)
async def test_a_bad_message_reaches_nobody(table, message):
    assert await table.host.call("game-message", message) == error("Invalid message")
    assert table.heard() == [[]] * 3


async def test_binary_fields_pass_and_survive_a_crash(rumpus):
    table = await Table().set_up(rumpus)
    message = {"action": "submitrobot", "parts": EXAMPLE, "photo": b"\x00\xff"}
    assert await table.ann.call("game-message", message) == OK
    assert table.host.latest("game-message")["photo"] == b"\x00\xff"
    await table.server.restart()


async def test_a_name_is_free_once_its_connection_is_lost(table):
    await table.host.call("updateGameState", {"gameState": "battle"})
    table.heard()
    await table.bob.drop()
    left = [("playerDisconnect", {"username": "Bob"})]
    assert table.heard() == [left, left, []]
    await table.bob.reconnect()
    request = {"gameID": table.id, "username": "Bob"}
    assert await table.bob.call("joingame", request) == {"gameState": "battle"}
    assert table.heard() == [[("playerConnect", {"username": "Bob"})]] * 3


async def test_the_game_ends_with_its_host(table):
    await table.host.drop()
    left = [("playerDisconnect", {"username": f"game_host_{table.id}"})]
    assert table.heard() == [[], left, left]
    assert await table.ann.call("game-message", {"action": "wave"}) == error("Not in a game")
    request = {"gameID": table.id, "username": "Ann"}
    assert await table.ann.call("joingame", request) == error("Invalid game id")
    assert table.server.game_ids == []


async def test_a_host_with_a_token_is_waited_for(rumpus):
    table = await Table().set_up(rumpus, TOKEN)
    await table.host.call("updateGameState", {"gameState": "build"})
    table.heard()
    await table.host.drop()
    await table.server.advance(44.999)
    await table.host.reconnect()
    assert await table.host.call("newgame") == {"gameID": table.id}
    await table.server.advance(100)
    assert table.heard() == [[("gameStateChanged", {"gameState": "build"})], [], []]
    await table.host.drop()
    await table.server.advance(45)
    assert table.ann.take() == [("playerDisconnect", {"username": f"game_host_{table.id}"})]


async def test_a_player_who_takes_over_as_host_gives_up_its_name(rumpus):
    table = await Table().set_up(rumpus, TOKEN)
    second = await table.server.connect(TOKEN)
    await second.call("joingame", {"gameID": table.id, "username": "Cyd"})
    table.heard()
    assert await second.call("newgame") == {"gameID": table.id}
    assert table.ann.take() == [("playerDisconnect", {"username": "Cyd"})]


async def test_a_host_with_a_token_has_its_game_after_a_crash(rumpus):
    table = await Table().set_up(rumpus, TOKEN)
    await table.host.call("updateGameState", {"gameState": "build"})
    await table.server.restart(down=3600)
    await table.host.reconnect()
    assert await table.host.call("newgame") == {"gameID": table.id}
    await table.ann.reconnect()
    request = {"gameID": table.id, "username": "Ann"}
    assert await table.ann.call("joingame", request) == {"gameState": "build"}


async def test_switching_games_or_names_is_a_departure(table):
    other = await table.server.connect()
    other_id = (await other.call("newgame"))["gameID"]
    await table.bob.call("joingame", {"gameID": other_id, "username": "Bob"})
    assert table.ann.take() == [("playerDisconnect", {"username": "Bob"})]
    table.heard()
    await table.ann.call("joingame", {"gameID": table.id, "username": "Anna"})
    arrived = ("playerConnect", {"username": "Anna"})
    assert table.heard() == [[("playerDisconnect", {"username": "Ann"}), arrived], [arrived], []]
    assert (await table.host.call("newgame"))["gameID"] != table.id
    assert table.ann.take() == [("playerDisconnect", {"username": f"game_host_{table.id}"})]


async def test_a_refused_or_repeated_join_changes_nothing(table):
    request = {"gameID": table.id, "username": "Ann"}
    assert await table.ann.call("joingame", request) == {"gameState": "initial"}
    assert await table.bob.call("joingame", request) == error("Username taken")
    assert await table.host.call("joingame", request) == error("Invalid game id")
    assert await table.bob.call("joingame") == error("Invalid game id")
    assert table.heard() == [[]] * 3
    assert await table.bob.call("game-message", {"action": "wave"}) == OK


async def test_a_game_fills_up(rumpus):
    table = await Table().set_up(rumpus, settings={"max_players": 2})
    cyd = await table.server.connect()
    request = {"gameID": table.id, "username": "Cyd"}
    assert await cyd.call("joingame", request) == error("Game is full")


async def test_requests_sent_together_keep_their_order_across_a_join(table):
    cyd = await table.server.connect()
    cyd.emit_nowait("joingame", {"gameID": table.id, "username": "Cyd"})
    for n in range(300):
        cyd.emit_nowait("game-message", {"action": "count", "n": n})
    await cyd.drop()
    first, *counts, last = table.ann.take()
    assert (first.name, last.name) == ("playerConnect", "playerDisconnect")
    assert [event.data["n"] for event in counts] == list(range(300))


async def test_beeps_are_counted_for_each_connection(table):
    await table.ann.emit("beep")
    assert await table.ann.call("beep") == {"message": "boop", "numberOfBeeps": 2}
    assert await table.bob.call("beep") == {"message": "boop", "numberOfBeeps": 1}
    assert table.heard() == [[], [("boop", {})] * 2, [("boop", {})]]


async def test_one_address_cannot_pile_up_games_that_wait_for_their_hosts(rumpus):
    server = await rumpus(Lobby, settings={"games_per_address": 2})

    async def host(number, address="192.0.2.1"):
        client = await server.connect(f"{TOKEN} {number}", address=address)
        answer = await client.call("newgame")
        await client.drop()
        return answer

    first, _ = await host(1), await host(2)
    await server.restart()
    assert await host(3) == error("Too many games from your address")
    assert await host(1) == first
    assert "gameID" in await host(4, "192.0.2.2")
    await server.advance(120)
    assert "gameID" in await host(3)

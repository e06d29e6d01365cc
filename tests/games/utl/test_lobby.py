"""Names, channels, chat and statistics."""

import pytest

from games.utl import Lobby
from realtime.schema import describe
from tests.games.utl.party import (
    Player,
    arrive,
    come_back,
    gather,
    playing,
    settings,
    stranger,
    token_of,
)

GAME_REQUESTS = [("nextRound",), ("selectedAnswers", [0]), ("selectedJudgment", 1)]
DEN = {"opts": {"channelName": "Den"}}


@pytest.mark.parametrize("document", [False, True])
async def test_requests_out_of_turn(rumpus, document):
    player = await stranger(await rumpus(Lobby, settings=settings()), document)
    others = [("createChannel", DEN), ("gotoChannel", 1), ("chat/message", "hi")]
    for request in GAME_REQUESTS + others:
        assert await player.refused(*request) == "Create a player first"
    for event in "createPlayer", "createChannel", "gotoChannel", "chat/message", "unheard of":
        for value in None, True, [], 1.5:
            assert await player.refused(event, value) == "Invalid request"
    for name in "", "x" * 41, "Ann Lee", "../../etc", "<b>", "Ann\n", "🙂", "�":
        assert await player.refused("createPlayer", name) == "Invalid name"
    await player.send("createPlayer", "Zoé-李_9")
    assert await player.refused("createPlayer", "Bob") == "Player already created"
    for request in GAME_REQUESTS:
        assert await player.refused(*request) == "Not in a channel"
    for channel in 123, "123", "lobby", "", "9" * 5000:
        assert await player.refused("gotoChannel", channel) == "Unknown channel"


async def test_shape_is_checked_before_membership(rumpus):
    ann = await arrive(await rumpus(Lobby), "Ann")
    assert await ann.refused("selectedAnswers", "first") == "Invalid request"


async def test_the_document_dialect_may_wrap_the_name(rumpus):
    client = await (await rumpus(Lobby)).connect()
    await client.emit("init/createPlayer", {"player": {"name": "Dee"}})
    assert client.latest("init/playerCreated")["player"]["username"] == "Dee"


async def test_a_name_may_have_marks_on_its_letters(rumpus):
    server = await rumpus(Lobby, settings=settings())
    for name in "राम", "น้ำ", "Zoe\u0301":
        assert (await arrive(server, name)).waiting[-1] == name
    late = await stranger(server)
    assert await late.refused("createPlayer", "Zo\u00e9") == "Name already in use"
    assert await late.refused("createPlayer", "\u0301") == "Invalid name"


@pytest.mark.parametrize("document", [False, True])
async def test_options_are_checked_last_and_unknown_ones_are_not_stored(rumpus, document):
    server = await rumpus(Lobby, settings=settings(max_channels=1))
    ann, bob = await arrive(server, "Ann", document), await stranger(server, document)
    bad = {"opts": {"channelName": 5}}
    assert await bob.refused("createChannel", bad) == "Create a player first"
    await bob.send("createPlayer", "Bob")
    await ann.create(padding="never read")
    assert await ann.refused("createChannel", bad) == "Already in a channel"
    assert await bob.refused("createChannel", bad) == "Server is full"
    games = (await server.store.contents()).games
    stored = repr(await server.store.load([game.address for game in games]))
    assert "channel_name" in stored and "never read" not in stored


def test_the_schema_has_the_types_that_are_checked_last():
    schema = describe(Lobby)
    assert schema["$defs"]["WithOptions"]["properties"]["opts"] == {"$ref": "#/$defs/Options"}
    assert schema["$defs"]["SelectAnswers"]["properties"]["answers"]["items"] == {"type": "integer"}


@pytest.mark.parametrize("document", [False, True])
async def test_options_are_checked(rumpus, document):
    ann = await arrive(await rumpus(Lobby), "Ann", document)
    assert await ann.refused("createChannel", {"opts": {}}) == "Invalid options"
    for bad in (
        {"gameType": "ninety-nine"},
        {"channelName": "a/b"},
        {"channelName": "x" * 41},
        {"minPlayersCount": 1},
        {"maxPlayersCount": 10},
        {"minPlayersCount": 5, "maxPlayersCount": 4},
        {"maxPoints": 10},
        {"maxPoints": True},
        {"gameType": "utlplus", "maxPoints": 5},
        {"isPrivate": "yes"},
    ):
        assert await ann.refused("createChannel", {"opts": DEN["opts"] | bad}) == "Invalid options"
    await ann.create(channelName="Chez Zoé", gameType="utlplus")
    assert ann.view["opts"] == {"minPlayersCount": 4, "maxPlayersCount": 8, "playerMaxPoint": 7}


async def test_the_limits_spare_a_returning_player(rumpus):
    server = await rumpus(Lobby, settings=settings(max_waiting=1, max_channels=1))
    ann = await arrive(server, "Ann")
    late = await stranger(server)
    assert await late.refused("createPlayer", "Bob") == "Lobby is full"
    channel = await ann.create()
    await late.send("createPlayer", "Bob")
    assert await late.refused("createChannel", DEN) == "Server is full"
    await ann.drop()
    assert (await come_back(server, "Ann", channel)).column("connected") == [True]


async def test_one_channel_each_and_joining_it_again_only_repeats_the_view(rumpus):
    server = await rumpus(Lobby, settings=settings())
    ann, bob, _ = party = await gather(server)
    other = await (await arrive(server, "Dee")).create()
    await party.start()
    assert await bob.refused("gotoChannel", other) == "Already in a channel"
    assert await bob.refused("createChannel", DEN) == "Already in a channel"
    party.hush()
    await bob.send("gotoChannel", party.channel)
    assert (bob.take(), ann.take()) == ([("updateChannel", {"channel": bob.view})], [])
    await party.answer(bob)
    assert len(ann.take()) == 1


async def test_the_lobby_is_kept_current_for_those_who_wait_and_nobody_else(rumpus):
    server = await rumpus(Lobby, settings=settings())
    eve, silent = await arrive(server, "Eve", document=True), await stranger(server)
    ann, bob, cyd = party = await gather(server, maxPoints=1)
    assert eve.lines() == [f"{name} enters the lobby" for name in ("Ann", "Bob", "Cyd")]
    assert ann.lines()[-2:] == ["Bob joins the channel", "Cyd joins the channel"]
    assert (eve.waiting, eve.lobby["channels"][0]["playersCount"]) == (["Eve"], 3)
    await party.start()
    await party.to_judging()
    await party.pick(ann, cyd)
    leaders = [(row["username"], row["points"]) for row in eve.lobby["leaderboard"]]
    assert leaders == [("Cyd", 1), ("Ann", 0), ("Bob", 0)]
    eve.take()
    await bob.drop()
    assert [u["lobby"]["channels"][0]["playersCount"] for u in eve.heard("lobby/update")] == [3]
    await server.advance(45)
    assert eve.lobby["channels"][0]["playersCount"] == 2
    assert ann.heard("updateLobby") == silent.take() == []
    await ann.drop()
    await cyd.drop()
    await server.advance(45)
    assert eve.lobby["channels"] == server.game_ids == []


async def test_only_joining_ends_the_grace_and_a_later_drop_starts_afresh(rumpus):
    server = await rumpus(Lobby, settings=settings())
    ann, bob, cyd = party = await gather(server, maxPlayersCount=3)
    await bob.drop()
    await cyd.drop()
    await server.advance(40)
    bob = await arrive(server, "Bob")
    await (await come_back(server, "Cyd", party.channel)).drop()
    await server.advance(44)
    assert (ann.column("name"), bob.waiting) == (["Ann", "Cyd"], ["Bob"])
    await server.advance(1)
    assert ann.column("name") == ["Ann"]


async def test_sitting_elsewhere_frees_a_held_seat_but_a_refusal_does_not(rumpus):
    server = await rumpus(Lobby, settings=settings())
    ann, bob, cyd = await gather(server)
    full = await gather(server, names=["Dee", "Eve", "Fay"], maxPlayersCount=3)
    await bob.drop()
    await cyd.drop()
    bob = await arrive(server, "Bob")
    assert await bob.refused("gotoChannel", full.channel) == "Channel is full"
    assert ann.column("name") == ["Ann", "Bob", "Cyd"]
    channel = await bob.create()
    assert ann.column("name") == ["Ann", "Cyd"]
    await come_back(server, "Cyd", channel)
    assert (ann.column("name"), bob.column("name")) == (["Ann"], ["Bob", "Cyd"])


async def test_the_same_secret_replaces_a_live_connection_or_takes_a_second_name(rumpus):
    ann, bob, _ = party = await playing(rumpus)
    second_tab = await arrive(party.server, "Robert", token=token_of("Bob"))
    assert bob.client.connected and second_tab.id != bob.id
    again = await come_back(party.server, "Bob", party.channel, document=True)
    assert not bob.client.connected
    assert len(again.heard("channel/update")) == 1
    assert again.entry["hand"] == bob.entry["hand"]
    await party.server.advance(46)
    assert ann.column("connected") == [True, True, True]


async def test_an_issued_token_works_as_a_cookie_and_as_a_token(rumpus):
    server = await rumpus(Lobby, settings=settings())
    ann = Player(server, await server.connect(path="/api/socket.io/", revision=3))
    cookie = ann.client.headers["set-cookie"]
    await ann.send("createPlayer", "Ann")
    [created] = ann.heard("playerCreated")
    assert cookie.startswith(f"utl_token={created['token']};") and "HttpOnly" in cookie
    await ann.create()
    await ann.client.reconnect()
    await ann.send("createPlayer", "ann")
    assert ann.heard("playerCreated") == [{"player": created["player"]}]
    assert (await arrive(server, "Ann", token=created["token"])).id == created["player"]["id"]


async def test_a_quiet_channel_closes_and_chat_keeps_it_open(rumpus):
    server = await rumpus(Lobby, settings=settings())
    ann, bob = await gather(server, 2, document=True)
    await server.advance(1000)
    await bob.send("chat/message", "anyone?")
    await server.advance(1799)
    await bob.refused("nextRound")
    assert ann.client.connected
    await server.advance(1)
    assert not (ann.client.connected or bob.client.connected or server.game_ids)
    assert (await arrive(server, "Ann", token="somebody else entirely")).lobby["channels"] == []


async def test_chat_stays_in_its_place_but_a_whisper_goes_anywhere(rumpus):
    server = await rumpus(Lobby, settings=settings())
    ann, bob = party = await gather(server, 2)
    dee, eve = await arrive(server, "Dee"), await arrive(server, "Eve", document=True)
    party.hush()
    dee.take()
    await dee.send("chat/message", "/mpx in the lobby")
    await ann.send("chat/message", "in the channel")
    await ann.send("chat/message", "/mp EVE two\nlines")
    assert (dee.lines(), bob.lines()) == (["/mpx in the lobby"], ["in the channel"])
    assert eve.lines() == ["/mpx in the lobby", "two\nlines"]
    await bob.drop()
    for text in "/mp", "/mp ", "/mp dee", "/mp dee  ", "/mp ann hi", "/mp bob hi", "/mp nobody hi":
        ann.take()
        await ann.send("chat/message", text)
        [(_, line)] = ann.take()
        assert line.keys() == {"isSystem", "message", "date"}
    assert dee.lines() == []


async def test_chat_is_checked_and_encoded_as_encode_uri_does(rumpus):
    ann = await arrive(await rumpus(Lobby), "Ann")
    for text in "", "x" * 501, {"a": 1}, 5:
        assert await ann.refused("chat/message", text) == "Invalid request"
    kept = ";,/?:@&=+$-_.!~*'()#aZ9"
    await ann.send("chat/message", kept + '<"[🙂')
    ann.client.send_raw('42/utl,["chat/message","\\ud83d"]')
    await ann.server.settle()
    messages = [line["message"] for line in ann.heard("chat/message")]
    assert messages == [kept + "%3C%22%5B%F0%9F%99%82", "%EF%BF%BD"]


@pytest.mark.parametrize("crash", [False, True])
async def test_statistics_belong_to_the_name_and_survive_a_restart(rumpus, crash):
    ann, *_, fay, _ = party = await playing(rumpus, 7, maxPoints=1)
    await party.to_judging()
    await party.pick(ann, fay)
    await party.server.restart(crash=crash)
    await party.server.advance(60)
    heir = await arrive(party.server, "FAY", token="somebody else entirely")
    assert [heir.lobby["leaderboard"][0][key] for key in ("points", "played")] == [1, 1]
    assert [heir.profile[key] for key in ("username", "points", "cumulative")] == ["FAY", 1, 1]
    leaders = [row["username"] for row in heir.lobby["leaderboard"]]
    assert leaders == ["Fay", "Ann", "Bob", "Cyd", "Dee"]


async def test_statistics_are_bounded_and_the_winners_are_kept(rumpus):
    server = await rumpus(Lobby, settings=settings(max_statistics=10))
    for game in range(7):
        host, winner = party = await gather(server, names=[f"h{game}", f"w{game}"], maxPoints=1)
        await party.start()
        await party.to_judging()
        await party.pick(host, winner)
    kept = server.game().standings
    assert len(kept) <= 10 and all(f"w{game}" in kept for game in range(7))


async def test_one_address_cannot_fill_the_lobby_or_take_every_channel(rumpus):
    server = await rumpus(Lobby, settings=settings(waiting_per_address=2, channels_per_address=1))
    ann, bob, cyd = [Player(server, await server.connect(address="192.0.2.1")) for _ in range(3)]
    await ann.send("createPlayer", "Ann")
    await bob.send("createPlayer", "Bob")
    assert await cyd.refused("createPlayer", "Cyd") == "Lobby is full"
    await ann.create()
    await cyd.send("createPlayer", "Cyd")
    assert await cyd.refused("createChannel", {"opts": {"channelName": "Two"}}) == "Server is full"

    dee = Player(server, await server.connect(address="192.0.2.2"))
    await dee.send("createPlayer", "Dee")
    await dee.create()
    assert len(bob.lobby["channels"]) == 2
    await ann.client.drop()
    await server.advance(45)
    await cyd.create()
    assert cyd.status == "IDLE"

"""What happens while a message between the lobby and a channel is on its way."""

import pytest

from games.utl import Lobby
from games.utl.rounds import Rounds
from tests.games.utl.books import (
    COMMIT_SECONDS,
    SlowStore,
    assert_books_agree,
    assert_nothing_is_left,
    catch_up,
)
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

#: Each gap between the commits that a request causes, and the time after the last.
EVERY_MOMENT = pytest.mark.parametrize("moment", [COMMIT_SECONDS * (n + 0.5) for n in range(4)])
DEN = {"opts": {"channelName": "Den"}}


async def pair(rumpus):
    server = await rumpus(Lobby, settings=settings(), store=SlowStore())
    return server, await gather(server, 2, maxPlayersCount=3)


def ask_for_a_seat(player, how, party):
    player.server.store.slow = True
    player.send_nowait(how, DEN if how == "createChannel" else party.channel)


async def test_two_arrivals_with_one_name(rumpus):
    server = await rumpus(Lobby)
    one, other = await stranger(server), await stranger(server)
    one.send_nowait("createPlayer", "Ann")
    await other.send("createPlayer", "ann")
    assert one.heard("err") + other.heard("err") == ["Name already in use"]


async def test_two_joins_for_the_last_seat(rumpus):
    server, party = await pair(rumpus)
    rivals = [await arrive(server, "Cyd"), await arrive(server, "Dee")]
    for rival in rivals:
        ask_for_a_seat(rival, "gotoChannel", party)
    await server.advance(1)
    [loser] = [rival for rival in rivals if not rival.view]
    assert loser.heard("err") == ["Channel is full"]
    assert loser.waiting == [loser.profile["name"]]
    assert loser.lobby["channels"][0]["playersCount"] == 3
    assert_books_agree(server)


async def test_requests_sent_in_a_burst_take_effect_in_order(rumpus):
    server, party = await pair(rumpus)
    cyd = await arrive(server, "Cyd")
    ask_for_a_seat(cyd, "gotoChannel", party)
    ask_for_a_seat(cyd, "createChannel", party)
    cyd.send_nowait("chat/message", "hello")
    await server.advance(1)
    assert cyd.heard("err") == ["Already in a channel"]
    assert party.players[0].lines()[-1] == "hello"


@EVERY_MOMENT
async def test_a_game_starts_as_someone_joins(rumpus, moment):
    server, party = await pair(rumpus)
    cyd = await arrive(server, "Cyd")
    ask_for_a_seat(cyd, "gotoChannel", party)
    await server.advance(moment)
    await party.start()
    await catch_up(server)
    assert len(cyd.entry["hand"]) == 10
    assert_books_agree(server)


@EVERY_MOMENT
@pytest.mark.parametrize("how", ["gotoChannel", "createChannel"])
@pytest.mark.parametrize("mishap", ["drop", "crash"])
async def test_a_mishap_during_a_hand_over_leaves_no_ghost(rumpus, how, moment, mishap):
    server, party = await pair(rumpus)
    cyd = await arrive(server, "Cyd")
    ask_for_a_seat(cyd, how, party)
    await server.advance(moment)
    if mishap == "drop":
        await cyd.drop()
    else:
        await server.kill()
        await server.start()
    await server.advance(1)
    await catch_up(server)
    assert_books_agree(server)
    if cyd.view:
        # A seat that its player has seen is held.
        cyd_again = await come_back(server, "Cyd", cyd.view["id"])
        assert cyd_again.id == cyd.id and cyd_again.entry["connected"]
        await cyd_again.drop()
    for player in party:
        await player.drop()
    await server.advance(60)
    assert_nothing_is_left(server)


@EVERY_MOMENT
@pytest.mark.parametrize("token", [token_of("Cyd"), "somebody else entirely"])
@pytest.mark.parametrize("how", ["gotoChannel", "createChannel"])
async def test_the_name_is_claimed_during_a_hand_over(rumpus, moment, token, how):
    server, party = await pair(rumpus)
    cyd, heir = await arrive(server, "Cyd"), Player(server, await server.connect(token))
    ask_for_a_seat(cyd, "gotoChannel", party)
    await server.advance(moment)
    await cyd.drop()
    heir.send_nowait("createPlayer", "Cyd")
    ask_for_a_seat(heir, how, party)
    await server.advance(1)
    assert_books_agree(server)
    names = [seat.guest.name for game in server.game_ids for seat in server.game(game).seats]
    assert names.count("Cyd") <= 1
    assert bool(heir.view) != bool(heir.heard("err"))


@pytest.mark.parametrize("moment", [COMMIT_SECONDS * (n + 0.5) for n in range(-2, 3)])
async def test_a_channel_closes_as_someone_joins(rumpus, moment):
    server, party = await pair(rumpus)
    cyd = await arrive(server, "Cyd")
    for player in party:
        await player.drop()
    server.store.slow = True
    await server.advance(45 + moment)
    ask_for_a_seat(cyd, "gotoChannel", party)
    await server.advance(1)
    if moment < 0:
        assert (cyd.column("name"), cyd.view["admin"]["name"]) == (["Cyd"], "Cyd")
    else:
        assert (cyd.heard("err"), cyd.lobby["channels"]) == (["Unknown channel"], [])
    assert_books_agree(server)


@pytest.mark.parametrize("crash", [False, True])
async def test_a_round_and_its_deck_outlive_the_server(rumpus, crash):
    _, bob, _ = party = await playing(rumpus)
    server = party.server
    await party.answer(bob)
    await server.advance(20)
    await server.restart(down=3600, crash=crash, settings={})
    again = await come_back(server, "Bob", party.channel)
    assert (again.entry, again.view["timer"]) == (bob.entry, 25)
    assert again.view["deckQuestion"] == bob.view["deckQuestion"]
    assert again.column("connected") == [False, True, False]
    assert_books_agree(server)


async def test_a_channel_that_cannot_be_loaded_lets_go_of_its_names(rumpus, monkeypatch):
    server = await rumpus(Lobby, settings=settings(), allow_faults=True)
    party = await gather(server)
    await party.start()
    monkeypatch.setattr(Rounds, "deal", lambda *_: None)
    await server.restart()
    ann = await come_back(server, "Ann", party.channel)
    assert (ann.heard("err"), ann.lobby["channels"]) == (["Unknown channel"], [])
    await ann.drop()
    assert_nothing_is_left(server)

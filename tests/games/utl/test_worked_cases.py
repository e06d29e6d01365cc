"""Fourteen examples that between them show the whole protocol."""

import pytest

from games.utl import Lobby
from tests.games.utl.party import arrive, gather, playing, settings, stranger, token_of


async def test_1_a_name_is_taken_once(rumpus):
    server = await rumpus(Lobby)
    ann = await arrive(server, "Ann")
    profile = {"id": 1, "name": "Ann", "username": "Ann", "currentStatus": "LOBBY"}
    lobby = {"waitingPlayers": [{"id": 1, "name": "Ann"}], "channels": [], "leaderboard": []}
    assert ann.take() == [
        ("playerCreated", {"player": profile | {"points": 0, "cumulative": 0, "played": 0}}),
        ("updateLobby", {"lobby": lobby | {"event": "playerCreated"}}),
    ]
    other = await server.connect()
    await other.emit("init/createPlayer", {"player": "ANN"})
    assert other.take() == [("err", "Name already in use")]
    assert ann.take() == []


async def test_2_creating_a_channel_in_the_document_dialect(rumpus):
    dee = await arrive(await rumpus(Lobby), "Dee", document=True)
    dee.take()
    await dee.client.emit("channel/create", {"channel": {"opts": {"channelName": "Den"}}})
    events = dee.take()
    den, named = {"id": dee.view["id"], "name": "Den"}, {"id": dee.id, "name": "Dee"}
    listed = den | {"playersCount": 1, "maxPlayersCount": 8}
    entry = {"score": 0, "hand": [], "answers": [], "isGameMaster": False, "connected": True}
    view = {
        "type": "UTL",
        "admin": named,
        "players": [named | entry],
        "currentStatus": "IDLE",
        "timer": 0,
        "deckQuestion": "",
        "opts": {"minPlayersCount": 2, "maxPlayersCount": 8, "playerMaxPoint": 5},
    }
    assert events == [
        ("lobby/update", {"lobby": {"lobbyUsers": [], "channels": [listed], "leaderboard": []}}),
        ("channel/created", {"channel": den}),
        ("channel/update", {"channel": den | view}),
    ]
    assert len(str(den["id"])) == 15


async def test_3_bad_options_and_a_private_channel(rumpus):
    server = await rumpus(Lobby)
    ann, bob = await arrive(server, "Ann"), await arrive(server, "Bob")
    options = {"channelName": "Den", "gameType": "utlplus", "minPlayersCount": 3}
    assert await ann.refused("createChannel", {"opts": options}) == "Invalid options"
    channel = await ann.create(isPrivate=True)
    assert bob.lobby["channels"] == []
    assert str(channel) not in "".join(bob.client.frames)
    await bob.send("gotoChannel", str(channel))
    assert bob.column("name") == ["Ann", "Bob"]


async def test_4_who_may_start_and_join(rumpus):
    server = await rumpus(Lobby)
    party = await gather(server)
    assert await party.players[1].refused("nextRound") == "Not allowed"
    dee = await arrive(server, "Dee")
    await dee.create()
    assert await dee.refused("nextRound") == "Not enough players"
    await party.start()
    eve = await arrive(server, "Eve")
    assert await eve.refused("gotoChannel", party.channel) == "Game in progress"


async def test_5_dealing_and_the_tick(rumpus):
    party = await playing(rumpus, blanks=2)
    for player in party:
        assert (player.status, player.view["timer"]) == ("PLAYING_CARD", 50)
        sizes = [len(hand) for hand in player.column("hand")]
        assert sizes == [10 if other is player else 0 for other in party]
    party.hush()
    await party.server.advance(1)
    for player in party:
        assert player.take() == [("updateChannel", {"channel": {"timer": 49}})]


async def test_6_selections(rumpus):
    ann, bob, cyd = await playing(rumpus, blanks=2)
    for answers in [3, 3], [10], [1, 2, 3]:
        assert await bob.refused("selectedAnswers", answers) == "Invalid answers"
    assert await ann.refused("selectedAnswers", [0]) == "Not allowed"
    await bob.send("selectedAnswers", [7, 2])
    assert [viewer.entry_of(bob)["answers"] for viewer in (ann, bob, cyd)] == [[], [7, 2], []]


@pytest.mark.parametrize(("last_answer", "timer"), [(10, 5), (42, 3)])
async def test_7_the_last_call(rumpus, last_answer, timer):
    ann, bob, cyd = party = await playing(rumpus)
    await party.server.advance(4)
    await party.answer(bob)
    assert ann.view["timer"] == 41
    await party.server.advance(last_answer - 4)
    await party.answer(cyd)
    assert ann.view["timer"] == timer
    await party.server.advance(timer - 0.001)
    assert (ann.status, ann.view["timer"]) == ("PLAYING_CARD", 1)
    await party.server.advance(0.001)
    assert (ann.status, ann.view["timer"]) == ("JUDGING_CARD", 60)


async def test_8_short_selections_are_completed(rumpus):
    ann, bob, _ = party = await playing(rumpus, blanks=2)
    chosen = bob.entry["hand"][4]
    await bob.send("selectedAnswers", [4])
    await party.server.advance(50)
    assert ann.status == "JUDGING_CARD"
    assert ann.column("answers") == [[], [0, 1], [0, 1]]
    submissions = ann.column("hand")[1:]
    assert len({card["id"] for cards in submissions for card in cards}) == 4
    assert [cards[0] for cards in submissions].count(chosen) == 1
    assert party.idle_marks == [0, 1, 1]


async def test_9_the_author_scores_and_not_the_carrier(rumpus):
    ann, bob, cyd = party = await playing(rumpus)
    unplayed = bob.entry["hand"][1:] + cyd.entry["hand"][1:]
    party.server.script(0.9)
    await party.to_judging()
    assert ann.entry_of(cyd)["hand"] == party.played[bob.id]
    await ann.send("selectedJudgment", cyd.id)
    for player in party:
        assert player.heard("success") == ["Bob scores 1"]
        assert player.status == "WAITING_GAME"
        assert player.column("score") == [0, 1, 0]
        assert player.column("isGameMaster") == [False, True, False]
        assert player.column("answers") == [[], [0], []]
        assert player.entry_of(bob)["hand"] == party.played[bob.id]
    assert await ann.refused("selectedJudgment", cyd.id) == "Not now"
    assert not [card for card in unplayed if card["text"] in "".join(ann.client.frames)]


async def test_10_winning(rumpus):
    ann, bob, _ = party = await playing(rumpus, maxPoints=1)
    await party.to_judging()
    party.hush()
    await party.pick(ann, bob)
    events = ann.take()
    assert [name for name, _ in events] == ["success", "chat/message"] * 2 + ["updateChannel"]
    assert [events[0][1], events[2][1]] == ["Bob scores 1", "Bob wins the game"]
    assert (ann.status, ann.column("score")) == ("IDLE", [0, 1, 0])
    assert ann.column("hand") == ann.column("answers") == [[], [], []]
    assert not any(ann.column("isGameMaster"))
    assert ann.view["deckQuestion"] == {"id": 0, "text": ""}
    leader = (await arrive(party.server, "Dee")).lobby["leaderboard"][0]
    assert leader == {"username": "Bob", "points": 1, "cumulative": 1, "played": 1}


async def test_11_three_places(rumpus):
    ann, bob, cyd, dee = party = await playing(rumpus, 4, gameType="utlplus")
    party.hush()
    await party.to_judging()
    assert (ann.lines(), bob.lines()) == (["Pick the answer in third place"], [])
    await party.pick(ann, bob)
    assert ann.lines() == ["Bob scores 1", "Pick the answer in second place"]
    assert await ann.refused("selectedJudgment", party.carrier_of(bob, ann)) == "Already ranked"
    await party.pick(ann, cyd)
    assert (ann.status, ann.column("score")) == ("JUDGING_CARD", [0, 1, 2, 0])
    await party.pick(ann, dee)
    assert (ann.status, ann.column("score")) == ("WAITING_GAME", [0, 1, 2, 4])
    assert dee.entry["isGameMaster"]


async def test_12_returning_to_a_held_seat(rumpus):
    ann, bob, cyd = party = await playing(rumpus)
    server, hand = party.server, bob.entry["hand"]
    await bob.send("selectedAnswers", [2])
    await server.advance(5)
    await bob.drop()
    assert ann.column("connected") == cyd.column("connected") == [True, False, True]
    await server.advance(15)
    assert await (await stranger(server)).refused("createPlayer", "Bob") == "Name already in use"
    await server.advance(10)
    again = await arrive(server, "bob", token=token_of("Bob"))
    assert (again.id, again.profile["name"]) == (bob.id, "Bob")
    again.take()
    await again.send("gotoChannel", party.channel)
    questions = [update["channel"]["deckQuestion"] for _, update in again.take()]
    assert questions == [{"id": 0, "text": ""}, ann.view["deckQuestion"]]
    assert (again.entry["hand"], again.entry["answers"]) == (hand, [2])
    await server.advance(21)
    assert ann.column("connected") == [True, True, True]


async def test_13_the_judge_stays_away(rumpus):
    ann, bob, cyd = party = await playing(rumpus)
    hands = bob.entry["hand"], cyd.entry["hand"]
    await party.server.advance(10)
    await party.to_judging()
    await party.server.advance(5)
    await ann.drop()
    await party.server.advance(44.999)
    assert bob.status == "JUDGING_CARD"
    await party.server.advance(0.001)
    assert (bob.status, bob.column("name")) == ("WAITING_GAME", ["Bob", "Cyd"])
    assert (bob.view["admin"]["name"], bob.column("isGameMaster")) == ("Bob", [True, False])
    assert (bob.column("score"), bob.entry["hand"]) == ([0, 0], [])
    await party.server.advance(60)
    await bob.send("nextRound")
    assert (bob.entry["hand"], cyd.entry["hand"]) == hands


async def test_14_chat_and_whispers(rumpus):
    ann, bob, cyd = party = await gather(await rumpus(Lobby, settings=settings()))
    party.hush()
    await bob.send("chat/message", "100% sûr?")
    line = {"player": "Bob", "message": "100%25%20s%C3%BBr?", "date": party.server.now_ms}
    assert ann.take() == cyd.take() == [("chat/message", line)]
    assert bob.take() == [("chat/message", line | {"isPlayer": True})]
    await bob.send("chat/message", "/mp cyd hi")
    line |= {"message": "hi", "isPrivate": {"name": "Cyd"}}
    assert cyd.take() == [("chat/message", line)]
    assert bob.take() == [("chat/message", line | {"isPlayer": True})]
    assert ann.take() == []

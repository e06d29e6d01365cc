"""The card game: roles, clocks, piles, idlers and leavers."""

from collections import Counter

import pytest

from games.utl import Lobby
from tests.games.utl.party import arrive, come_back, gather, playing, settings

BOTH_DIALECTS = pytest.mark.parametrize("document", [False, True])


@BOTH_DIALECTS
async def test_roles_and_statuses_are_checked_and_a_refusal_reaches_nobody_else(rumpus, document):
    ann, bob, cyd = party = await playing(rumpus, document=document)
    cyd.take()
    assert await ann.refused("nextRound") == "Not now"
    assert await bob.refused("nextRound") == "Not now"
    assert await ann.refused("selectedJudgment", bob.id) == "Not now"
    assert await ann.refused("selectedAnswers", [99]) == "Not allowed"
    assert await ann.refused("selectedAnswers", "0") == "Invalid request"
    for answers in [True], ["0"], [-1], [0.5], [None], [[0]], [{}], [0] * 5000:
        assert await bob.refused("selectedAnswers", answers) == "Invalid answers"
    assert cyd.take() == []
    await party.to_judging()
    cyd.take()
    assert await bob.refused("selectedAnswers", [0]) == "Not now"
    assert await bob.refused("selectedJudgment", bob.id) == "Not allowed"
    assert await ann.refused("selectedJudgment", ann.id) == "Invalid judgment"
    assert await ann.refused("selectedJudgment", 99) == "Invalid judgment"
    assert await ann.refused("selectedJudgment", True) == "Invalid request"
    assert cyd.take() == []
    await party.pick(ann, cyd)
    assert cyd.column("isGameMaster") == [False, False, True]


async def test_two_picks_at_once_score_once(rumpus):
    ann, bob, cyd = party = await playing(rumpus)
    await party.to_judging()
    ann.send_nowait("selectedJudgment", bob.id)
    await ann.send("selectedJudgment", cyd.id)
    assert (ann.heard("err"), sum(ann.column("score"))) == (["Not now"], 1)


async def test_dialects_mix_and_the_first_event_decides(rumpus):
    server = await rumpus(Lobby, settings=settings())
    ann, dee = await arrive(server, "Ann"), await arrive(server, "Dee", document=True)
    await ann.client.emit("channel/create", {"channel": {"channelName": "Den"}})
    await dee.client.emit("gotoChannel", ann.view["id"])
    await ann.client.emit("utl/nextRound")
    assert "channel/created" not in dict(ann.take())
    assert dee.view["deckQuestion"] == ann.view["deckQuestion"]["text"] != ""
    dealt = dee.view
    dee.take()
    await server.advance(1)
    assert dee.take() == [("channel/update", {"channel": dealt | {"timer": 44}})]
    assert ann.take() == [("updateChannel", {"channel": {"timer": 44}})]


async def test_the_deadline_never_moves_back(rumpus):
    ann, bob, cyd = party = await playing(rumpus)
    await party.server.advance(10.4)
    await party.answer(bob, cyd)
    await party.server.advance(2)
    await bob.send("selectedAnswers", [])
    await party.answer(bob)
    await party.server.advance(2.999)
    assert ann.status == "PLAYING_CARD"
    await party.server.advance(0.001)
    assert ann.status == "JUDGING_CARD"


async def test_kept_cards_stay_in_order_and_new_ones_go_last(rumpus):
    ann, bob, cyd = party = await playing(rumpus)
    before = {player: player.entry["hand"] for player in party}
    await party.to_judging()
    await party.pick(ann, bob)
    assert cyd.entry["hand"] == before[cyd][1:]
    await ann.send("nextRound")
    assert ann.entry["hand"] == before[ann]
    for player in bob, cyd:
        assert player.entry["hand"][:9] == before[player][1:]
        assert player.entry["hand"][9] not in before[player]


async def test_the_smallest_deck_never_runs_dry_at_the_largest_table(rumpus):
    server = await rumpus(Lobby, settings=settings(), checks=False)
    party = await gather(server, 11, gameType="utlplus", maxPlayersCount=11, maxPoints=12)
    ann, games = party.players[0], 0
    while games < 2:
        await ann.send("nextRound")
        assert len({card["id"] for player in party for card in player.entry["hand"]}) == 110
        await party.to_judging()
        [judge] = [player for player in party if player.entry["isGameMaster"]]
        await party.pick(judge, *[player for player in party if player is not judge][:3])
        games += ann.status == "IDLE"


async def test_questions_cycle_and_every_order_of_carriers_occurs(rumpus):
    server = await rumpus(Lobby, settings=settings(), checks=False)
    party = await gather(server, 3, maxPoints=9)
    ann, questions, carries_own = party.players[0], [], Counter()
    for _ in range(16):
        await ann.send("nextRound")
        questions.append(ann.view["deckQuestion"]["id"])
        await party.to_judging()
        [judge] = [player for player in party if player.entry["isGameMaster"]]
        author = min((p for p in party if p is not judge), key=lambda p: p.entry["score"])
        carries_own[party.carrier_of(author, judge) == author.id] += 1
        await party.pick(judge, author)
    assert sorted(questions[:10]) == list(range(1, 11))
    assert questions[10:] == questions[:6]
    assert min(carries_own[True], carries_own[False]) >= 3


async def test_the_judge_gets_the_same_bytes_whoever_wrote_what(rumpus):
    """Two games in which Bob and Cyd play each other's card look the same to Ann."""
    frames = []
    for swapped in False, True:
        ann, bob, cyd = party = await playing(rumpus)
        with party.server.arrange(str(party.channel)) as channel:
            if swapped:
                _, one, other = channel.seats
                one.hand, other.hand = other.hand, one.hand
        ann.client.frames.clear()
        await party.answer(bob, cyd)
        party.server.script(0.9 if swapped else 0)
        await party.server.advance(5)
        assert ann.status == "JUDGING_CARD"
        frames.append(ann.client.frames)
    assert frames[0] == frames[1]


async def test_a_silent_judge_is_played_for_and_marked_once_a_round(rumpus):
    ann, *_ = party = await playing(rumpus, 4, gameType="utlplus")
    await party.to_judging()
    for total in 0, 1, 3:
        await party.server.advance(59.999)
        assert sum(ann.column("score")) == total
        await party.server.advance(0.001)
    assert (ann.status, sorted(ann.column("score"))) == ("WAITING_GAME", [0, 1, 2, 4])
    assert party.idle_marks == [1, 0, 0, 0]


async def play_without(party, idler):
    """A round between Ann and Bob, in which `idler` sends nothing."""
    ann, bob = party.players[:2]
    judge, author = (ann, bob) if ann.entry["isGameMaster"] else (bob, ann)
    await party.to_judging(*[player for player in party if player not in (judge, idler)])
    await party.pick(judge, author)


@pytest.mark.parametrize("dropped", [False, True])
async def test_four_idle_marks_are_a_kick_even_if_disconnected(rumpus, dropped):
    ann, _, cyd = party = await playing(rumpus)
    for _ in range(3):
        await play_without(party, cyd)
        await ann.send("nextRound")
    await play_without(party, cyd)
    if dropped:
        await cyd.drop()
    await ann.send("nextRound")
    assert (ann.status, ann.column("name")) == ("PLAYING_CARD", ["Ann", "Bob"])
    assert not cyd.client.connected
    assert (await arrive(party.server, "Cyd", token="somebody else entirely")).waiting == ["Cyd"]


async def test_idle_marks_must_be_consecutive(rumpus):
    ann, _, cyd = party = await playing(rumpus)
    for idler in cyd, cyd, cyd, None, cyd:
        await play_without(party, idler)
        await ann.send("nextRound")
    assert party.idle_marks == [0, 0, 1]


async def test_a_channel_of_idlers_ends_when_all_are_kicked(rumpus):
    ann, bob = party = await playing(rumpus, 2)
    for _ in range(4):
        await party.server.advance(45 + 60)
        await ann.send("nextRound")
    assert not (ann.client.connected or bob.client.connected or party.server.game_ids)
    assert (await arrive(party.server, "Dee")).lobby["channels"] == []


@pytest.mark.parametrize(
    ("scores", "winner"),
    [([0, 9, 4, 2, 0], "Bob"), ([0, 6, 5, 3, 0], "Dee"), ([9, 0, 0, 0, 9], "Ann")],
)
async def test_the_highest_wins_then_the_better_place_then_the_earlier_seat(rumpus, scores, winner):
    ann, bob, cyd, dee, _ = party = await playing(rumpus, 5, gameType="utlplus")
    with party.server.arrange(str(party.channel)) as channel:
        for seat, score in zip(channel.seats, scores, strict=True):
            seat.score = score
    await party.to_judging()
    await party.pick(ann, bob, cyd)
    assert ann.status == "JUDGING_CARD"
    await party.pick(ann, dee)
    assert ann.heard("success")[-1] == f"{winner} wins the game"


async def test_a_new_game_resets_scores_and_deals_held_seats_in(rumpus):
    ann, bob, cyd = party = await playing(rumpus, maxPoints=1)
    await party.to_judging(bob)
    await party.pick(ann, bob)
    await cyd.drop()
    party.server.script(0.99)
    await ann.send("nextRound")
    assert ann.column("score") == party.idle_marks == [0, 0, 0]
    assert ann.column("isGameMaster") == [False, True, False]
    assert len((await come_back(party.server, "Cyd", party.channel)).entry["hand"]) == 10


async def test_too_few_seats_end_the_game_and_everyone_is_told(rumpus):
    ann, bob, cyd = party = await playing(rumpus, minPlayersCount=3)
    await party.to_judging()
    await party.pick(ann, bob)
    await cyd.drop()
    await party.server.advance(45)
    for player in ann, bob:
        assert (player.status, player.column("score")) == ("IDLE", [0, 1])
        assert player.column("hand") == [[], []]


async def test_the_last_one_awaited_leaving_starts_the_last_call(rumpus):
    ann, bob, cyd = party = await playing(rumpus, blanks=3)
    await bob.send("selectedAnswers", [0, 1, 2])
    await cyd.drop()
    await party.server.advance(45)
    assert (ann.column("name"), ann.view["timer"]) == (["Ann", "Bob"], 5)


async def test_the_judge_leaving_voids_the_round_and_stops_its_clock(rumpus):
    ann, bob, cyd = party = await playing(rumpus, blanks=3)
    await cyd.send("selectedAnswers", [1])
    hand = cyd.entry["hand"]
    await ann.drop()
    await party.server.advance(45)
    assert (cyd.status, cyd.view["timer"]) == ("WAITING_GAME", 0)
    assert (cyd.entry["hand"], cyd.entry["answers"]) == (hand, [])
    assert bob.entry["isGameMaster"]
    cyd.take()
    await party.server.advance(120)
    assert cyd.take() == []


@pytest.mark.parametrize("dice", [(0, 0), (0.5, 0), (0.9, 0), (0.5, 0.9)])
async def test_a_leavers_answer_is_withdrawn_from_judging(rumpus, dice):
    ann, bob, cyd, dee = party = await playing(rumpus, 4)
    party.server.script(*dice)
    await party.to_judging()
    await bob.drop()
    await party.server.advance(45)
    shown = sorted(ann.column("hand")[1:], key=str)
    assert shown == sorted([party.played[cyd.id], party.played[dee.id]], key=str)
    await party.pick(ann, dee)
    assert ann.column("score") == [0, 0, 1]


async def test_a_place_stands_when_its_author_leaves(rumpus):
    ann, bob, cyd, dee, _ = party = await playing(rumpus, 5, gameType="utlplus")
    await party.to_judging()
    await party.pick(ann, bob)
    await bob.drop()
    await party.server.advance(45)
    await party.pick(ann, cyd, dee)
    assert (ann.status, ann.column("score")) == ("WAITING_GAME", [0, 2, 4, 0])


async def test_between_rounds_the_next_seat_takes_over_the_winning_cards(rumpus):
    ann, _, cyd = party = await playing(rumpus)
    await party.to_judging()
    await party.pick(ann, cyd)
    await cyd.drop()
    await party.server.advance(45)
    assert ann.column("isGameMaster") == [True, False]
    assert ann.entry["hand"] == party.played[cyd.id]


async def test_the_admin_passes_on_again_and_again_and_after_a_reconnect(rumpus):
    server = await rumpus(Lobby, settings=settings())
    ann, bob, cyd, dee = party = await gather(server, 4)
    await ann.drop()
    ann = await come_back(server, "Ann", party.channel)
    await server.advance(50)
    assert dee.view["admin"]["name"] == "Ann"
    await ann.drop()
    await server.advance(10)
    await bob.drop()
    await server.advance(35)
    assert dee.view["admin"]["name"] == "Cyd"
    await cyd.drop()
    await server.advance(45)
    assert dee.view["admin"] == {"id": dee.id, "name": "Dee"}


async def test_the_operator_sets_the_clocks(rumpus):
    clocks = settings(answer_seconds=10, last_call_seconds=2, pick_seconds=7)
    ann, bob, cyd = party = await gather(await rumpus(Lobby, settings=clocks))
    await party.start()
    assert ann.view["timer"] == 15
    await party.answer(bob, cyd)
    await party.server.advance(2)
    assert (ann.status, ann.view["timer"]) == ("JUDGING_CARD", 7)
    await party.server.advance(7)
    assert ann.status == "WAITING_GAME"

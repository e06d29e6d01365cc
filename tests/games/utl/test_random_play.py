"""Whatever five players do, and whenever the server dies: no leak, no ghost, no broken view."""

import random
import re

import orjson
import pytest

from games.utl import Lobby
from realtime.testing import open_test_server, run
from tests.games.utl.books import SlowStore, assert_books_agree, assert_nothing_is_left, catch_up
from tests.games.utl.party import NAMES, arrive, gather, settings

BLANKS = 2
MOVES = ["play"] * 12 + ["wait"] * 4 + ["join", "join", "drop", "create", "whisper", "restart"]


def check_frame(frame, viewer_id):
    """Only the viewer's own hand and the cards on the table may be anywhere in the bytes."""
    cards = re.findall(r"<\d+>", frame)
    view = orjson.loads(frame[frame.index("[") :])[1] if cards or '"players"' in frame else None
    if view is None:
        return
    view = view["channel"]
    status, entries = view["currentStatus"], view["players"]
    assert cards == [card["text"] for entry in entries for card in entry["hand"]]
    assert len(set(cards)) == len(cards)
    assert sum(entry["isGameMaster"] for entry in entries) == (status != "IDLE")
    assert view["admin"]["id"] in [entry["id"] for entry in entries]
    for entry in entries:
        shape = len(entry["hand"]), entry["answers"]
        if status == "JUDGING_CARD" and not entry["isGameMaster"]:
            assert shape == (BLANKS, [0, 1])
        elif status == "WAITING_GAME" and entry["isGameMaster"]:
            assert shape in [(BLANKS, [0, 1]), (0, [])]
        elif status == "IDLE" or entry["id"] != viewer_id:
            assert shape == (0, [])


def check_against_the_truth(player, channel):
    def ids(cards):
        return [card + 1 for card in cards]

    shown = {e["id"]: [card["id"] for card in e["hand"]] for e in player.view["players"]}
    assert (player.status, list(shown)) == (channel.status, [seat.id for seat in channel.seats])
    if player.status == "JUDGING_CARD":
        submitted = [ids(seat.submission) for seat in channel.answering]
        assert sorted(shown[seat.id] for seat in channel.answering) == sorted(submitted)
    elif player.status == "PLAYING_CARD":
        assert shown[player.id] == ids(channel.seat(player.id).hand)
    if player.status != "IDLE":
        hands = [card for seat in channel.seats for card in seat.hand]
        assert sorted(hands + channel.piles.answers + channel.piles.discards) == list(range(110))


def play(player, dice):
    status = player.view.get("currentStatus")
    if status == "PLAYING_CARD":
        player.send_nowait("selectedAnswers", dice.sample(range(10), dice.choice([1, 2, 2, 2])))
    elif status == "JUDGING_CARD":
        player.send_nowait("selectedJudgment", dice.choice(player.column("id")))
    else:
        player.send_nowait("nextRound")


async def take_turn(server, players, dice):
    move, place = dice.choice(MOVES), dice.randrange(len(players))
    present = [player for player in players if player.client.connected]
    player = players[place]
    if move == "play":
        for player in present:
            play(player, dice)
    elif move == "wait":
        await server.advance(dice.choice([0.005, 5, 5, 5, 46]))
    elif move == "restart" and dice.random() < 0.5:
        await server.restart(down=dice.choice([0, 100]), crash=dice.random() < 0.5)
    elif move == "restart":
        await server.kill()
        await server.start()
    elif move == "drop":
        await player.drop()
    elif move == "join" and server.game_ids:
        players[place] = again = await arrive(server, NAMES[place], dice.random() < 0.5)
        again.send_nowait("gotoChannel", dice.choice([*server.game_ids, 1]))
    elif player in present and move == "whisper":
        player.send_nowait("chat/message", f"/mp {dice.choice(NAMES)} hello")
    elif move == "create":
        players[place] = again = await arrive(server, NAMES[place])
        again.send_nowait("createChannel", {"opts": {"channelName": "Nook", "maxPoints": 2}})


async def random_play(seed, game_type):
    dice = random.Random(seed)
    options = {"settings": settings(BLANKS), "store": SlowStore(), "seed": seed}
    async with open_test_server(Lobby, **options) as server:
        party = await gather(server, 5, gameType=game_type, maxPoints=6)
        players, everyone = list(party), set(party)
        for _ in range(25):
            server.store.slow = dice.random() < 0.5
            for _ in range(dice.randint(1, 3)):
                await take_turn(server, players, dice)
                await server.advance(dice.choice([0, 0.005, 0.015]))
                everyone.update(players)
            await catch_up(server)
            assert_books_agree(server)
            for place, player in enumerate(players):
                if player.client.connected and player.view:
                    check_against_the_truth(player, server.game(str(player.view["id"])))
                elif not player.client.connected and dice.random() < 0.7:
                    players[place] = again = await arrive(server, NAMES[place])
                    await again.send("gotoChannel", player.view.get("id", party.channel))
            everyone.update(players)
        for player in everyone:
            await player.drop()
            for frame in player.client.frames:
                assert not re.search(r'"[cp]:|the secret of', frame)
                check_frame(frame, player.id if player.view else None)
        await server.advance(60)
        assert_nothing_is_left(server)


@pytest.mark.parametrize("seed", range(12))
def test_random_play(seed):
    run(random_play, seed, "utlplus" if seed % 2 else "utlgame")

"""Bots play through drops and crashes, and the game's own checks catch what is planted."""

import pytest

from games.utl import Lobby, views
from games.utl.pieces import Piles
from games.utl.taste import choose_answers
from realtime import Chance
from realtime.soak import SoakFailed, soak


async def test_bots_finish_their_games_in_both_dialects(autojump_clock):
    report = await soak(Lobby, games=8, seed=1)
    assert report.finished == 8
    assert report.unreached["requests"] == report.unreached["events"] == []


def leak_the_hands(monkeypatch):
    entry = views._entry
    monkeypatch.setattr(
        views, "_entry", lambda ctx, game, seat, shown: entry(ctx, game, seat, shown or seat.hand)
    )


def keep_played_cards(monkeypatch):
    monkeypatch.setattr(Piles, "discard", lambda piles, hand, cards: piles.discards.extend(cards))


@pytest.mark.parametrize(
    ("plant", "fault"), [(leak_the_hands, "leaks: .* the secret"), (keep_played_cards, "copied")]
)
async def test_a_planted_bug_is_caught(autojump_clock, monkeypatch, tmp_path, plant, fault):
    plant(monkeypatch)
    with pytest.raises(SoakFailed, match=fault):
        await soak(Lobby, games=2, seed=1, data=tmp_path)


def test_all_else_being_equal_a_bot_plays_what_fits():
    texts = "a sleepy dragon", "knitting", "a teapot"
    hand = [{"id": n, "text": text, "definition": ""} for n, text in enumerate(texts)]
    question = "Dragons want ______, and more ______."
    assert choose_answers(question, hand, Chance(lambda: 0.5)) == [0, 1]

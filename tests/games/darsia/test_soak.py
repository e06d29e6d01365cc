"""Bots play through drops and crashes, and the game's own checks catch what is planted."""

import cProfile
import pstats

import pytest

from games.darsia import Lobby, views
from games.darsia.pieces import Character
from realtime.soak import SoakFailed, soak


@pytest.mark.parametrize(("seats", "games"), [(2, 20), (5, 12)])
async def test_bots_finish_their_matches(autojump_clock, tmp_path, seats, games):
    config = tmp_path / "rumpus.toml"
    config.write_text(f"games.darsia.seats = {seats}")
    report = await soak(Lobby, games=games, seed=1, config=config)
    assert report.finished == games
    assert report.unreached["events"] == []


def show_every_hand(monkeypatch):
    character = views.character
    monkeypatch.setattr(views, "character", lambda *shown, own=False: character(*shown, own=True))


def forget_to_spend_shown_skills(monkeypatch):
    monkeypatch.setattr(Character, "spend", lambda caster, skill: caster.hand.remove(skill))


@pytest.mark.parametrize(
    ("plant", "fault"), [(show_every_hand, "leaks"), (forget_to_spend_shown_skills, "spent skill")]
)
async def test_a_planted_bug_is_caught(autojump_clock, monkeypatch, tmp_path, plant, fault):
    plant(monkeypatch)
    with pytest.raises(SoakFailed, match=fault):
        await soak(Lobby, games=20, seed=1, data=tmp_path)


async def test_a_soak_can_be_profiled(autojump_clock):
    with cProfile.Profile() as profile:
        await soak(Lobby, games=1, seed=1)
    assert "end_match" in pstats.Stats(profile).get_stats_profile().func_profiles

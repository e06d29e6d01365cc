import pytest

from realtime.soak import SoakFailed, soak
from tests.realtime.soak import fleets, mines


async def test_a_sound_game_passes_through_every_trouble(autojump_clock):
    report = await soak(fleets.Fleets, games=150, seed=3)
    assert (report.finished, report.faults) == (150, 0)
    assert set(report.troubles) == {
        *("drop within the grace", "return as the grace ends", "drop beyond the grace"),
        *("silent drop", "slow reader", "idle player", "request at a deadline"),
        *("repeated request", "retried request", "stale request", "malformed request"),
        *("garbled message", "server crash", "server stop"),
    }
    assert report.unreached["timers"][-1] == "storm"
    assert "match:watch" in report.unreached["requests"]
    assert "attack" not in report.unreached["requests"]
    assert "The sea is full" in report.unreached["refusals"]
    assert "Not your turn" not in report.unreached["refusals"]


async def test_a_world_is_played_for_its_days(autojump_clock):
    report = await soak(mines.Mines, games=4, days=2)
    assert (report.games, report.finished) == (4, 4)
    assert 2 * 86_400 <= report.virtual_seconds < 2.1 * 86_400
    assert report.counts["dug"] > 500


@pytest.mark.parametrize(
    ("game", "symptom"),
    [
        (fleets.LeakedHand, "leaks: LeakedHand's rule for 'attack' sent Bot.* the secret 'card-"),
        (fleets.MisdirectedReport, "leaks: .* the event 'report' for others"),
        (mines.LoudMines, "leaks: .* the event 'message' for others"),
        (fleets.ShownId, "was sent a player's id"),
        (fleets.UncancelledTimer, "failed in timer 'storm'"),
        (fleets.EternalTimer, "still has the timer 'storm:'"),
        (fleets.ShipCountedTwice, "ships do not add up"),
        (fleets.RealClock, r"uses the real clock or real chance \(time at .*fleets.py"),
        (fleets.RealChance, r"uses the real clock or real chance \(Random.random at"),
        (fleets.ChangesThenRefuses, "changed stamp, but refused"),
        (fleets.Stuck, "is stuck: it has no timer, and no player who can act"),
        (fleets.Endless, "is still playing after 10.0 minutes"),
        (fleets.ClumsyBot, "the bot Bot. failed: KeyError"),
    ],
)
async def test_a_planted_bug_is_found(autojump_clock, tmp_path, game, symptom):
    games = {fleets.ChangesThenRefuses: 200, fleets.Endless: 2}.get(game, 4)
    games = 20 if game in (fleets.ShipCountedTwice, fleets.UncancelledTimer) else games
    with pytest.raises(SoakFailed, match=symptom):
        await soak(game, games=games, data=tmp_path)


async def test_it_asks_for_virtual_time():
    with pytest.raises(RuntimeError, match="autojump_clock"):
        await soak(fleets.Fleets)

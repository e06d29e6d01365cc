"""Bugs planted in the server, and the history that a long soak leaves."""

import json
import shlex

import pytest

from realtime.actors.audiences import Audiences
from realtime.soak import SoakFailed, evidence, soak, troubles
from realtime.store.memory import MemoryStore
from tests.realtime.soak import fleets, mines
from tests.serving import run_rumpus


async def test_a_store_that_loses_entries_is_found(autojump_clock, monkeypatch, tmp_path):
    load = MemoryStore.load

    async def load_all_but_the_last(store, addresses):
        games = await load(store, addresses)
        for game in games.values():
            del game.entries[-1:]
        return games

    monkeypatch.setattr(MemoryStore, "load", load_all_but_the_last)
    with pytest.raises(SoakFailed, match="lost inputs whose output had been sent"):
        await soak(fleets.Fleets, games=30, data=tmp_path)


async def test_what_is_left_at_the_end_is_found(autojump_clock, monkeypatch, tmp_path):
    monkeypatch.setattr(Audiences, "remove", lambda audiences, client_id: None)
    with pytest.raises(SoakFailed, match="at the end, these are left: listeners to games"):
        await soak(mines.Mines, games=2, days=0.1, data=tmp_path)


async def test_a_slow_reader_may_vanish_before_it_catches_up(autojump_clock, monkeypatch):
    driver = troubles.TroubledDriver

    def both(self, line, request, then):
        driver._read_slowly(self, line, request, then)
        driver._vanish(self, line, request, then)

    monkeypatch.setattr(troubles, "_TROUBLES", [("both", both)])
    report = await soak(fleets.Fleets, games=10)
    assert report.troubles["both"] > 0


async def test_a_long_history_is_replayed_from_its_last_part(autojump_clock, monkeypatch, tmp_path):
    monkeypatch.setattr(evidence, "_ENTRIES_PER_CHAPTER", 150)
    with pytest.raises(SoakFailed) as failure:
        await soak(mines.ExhaustedMines, games=6, days=5, data=tmp_path)
    report = failure.value.report
    assert report.troubles["server crash"] > 0
    result = run_rumpus(*shlex.split(report.replay)[1:], "--json")
    start, *entries, end = map(json.loads, result.stdout.splitlines())
    assert start["sequence"] > 150 and 150 <= len(entries) <= 300
    assert end["differing"] == 0 and max(end["state"]["gold"].values()) >= 600

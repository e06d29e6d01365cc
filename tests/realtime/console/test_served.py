"""The console of the installed command, with a store on disk."""

import os
import re

import pytest

from tests.realtime.console.operating import TAVERN, TOKEN, open_tavern
from tests.serving import run_rumpus


def test_without_a_token_of_the_operators_the_log_has_a_link_with_one(tmp_path, monkeypatch):
    monkeypatch.delenv("RUMPUS_ADMIN_TOKEN", raising=False)
    with open_tavern(tmp_path, token=None) as served:
        [token] = re.findall(rf"{served.url}/console/#token=(\S{{32}})\n", served.log)
        assert served.request("/metrics")[0] == 401
        status, text = served.request("/metrics", {"Authorization": f"Bearer {token}"})
        assert status == 200 and 'rumpus_games{game="tavern"} 1.0' in text


@pytest.mark.parametrize("token", ["", "too short", "sixteen or more, but naïve"])
def test_a_weak_or_unsendable_token_stops_the_start(tmp_path, token):
    env = os.environ | {"RUMPUS_ADMIN_TOKEN": token}
    result = run_rumpus("serve", "--game", TAVERN, "--port", 0, cwd=tmp_path, env=env)
    assert result.returncode == 1 and "RUMPUS_ADMIN_TOKEN must be 16 or more" in result.stderr
    assert list(tmp_path.iterdir()) == []


@pytest.fixture(scope="module")
def tavern(tmp_path_factory):
    with open_tavern(tmp_path_factory.mktemp("tavern")) as served:
        yield served
        assert f"{served.url}/console/\n" in served.log and TOKEN not in served.log


def sent(steps):
    return [(o["name"], *o["values"]) for s in steps for o in s["outputs"] if o["kind"] == "send"]


def test_history_comes_in_stretches_and_as_one_player_saw_it(tavern):
    ann, _ = tavern.seat("long", "Ann"), tavern.seat("long", "Bob")
    for _ in range(600):
        ann.call("round")
    latest = tavern.ask("history", id="tavern/long")
    assert [latest[key] for key in ("oldest", "after", "end", "latest")] == [0, 503, 603, 603]
    assert latest["state"]["rounds"] == 500
    assert latest["steps"][-1]["changes"] == [{"path": ["rounds"], "value": 600}]
    first = tavern.ask("history", id="tavern/long", **{"from": 0})
    assert (first["after"], first["end"], len(first["steps"])) == (0, 500, 500)

    [bob] = (player["player"] for player in latest["players"] if "Bob" in player["hint"])
    view = tavern.ask("history", id="tavern/long", player=bob, **{"from": 602})
    assert sent(view["seen"]) == [("card", 101), ("seated", "Bob"), ("cheers", 598)]
    assert sent(view["steps"]) == [("cheers", 599), ("cheers", 600)]
    assert view["state"] is None and [step["input"] for step in view["steps"]] == [None, None]


def test_history_leaves_out_what_would_swamp_a_browser(tavern):
    ann = tavern.seat("large", "Ann")
    ann.call("stock", 5000)
    ann.call("tap", "004321")
    ann.call("sing", 100_000)
    stretch = tavern.ask("history", id="tavern/large", **{"from": 4})
    assert stretch["state"]["barrels"]["004321"] == 4321
    assert len(stretch["state"]["barrels"]) + stretch["left_out"]["barrels"] == 5000
    assert stretch["steps"][1]["outputs"][0]["cut_from_bytes"] == 100_004
    assert len(str(stretch)) < 10_000


def test_a_bad_question_about_history_gets_its_reason(tavern):
    assert "no stored game" in tavern.ask("history", id="tavern/none")["error"]
    assert "`from`" in tavern.ask("history", id="tavern/lobby", **{"from": "-1"})["error"]


def test_a_game_that_is_set_aside_is_listed_with_its_reason(tmp_path):
    game = tmp_path / "game.py"
    game.write_text(TAVERN.read_text())
    with open_tavern(tmp_path, game=game) as served:
        served.seat("a", "Ann").call("round")
        served.kill()
        game.write_text(TAVERN.read_text().replace("self.rounds += 1", "self.rounds += 10"))
        served.start()
        [row] = served.ask("games", status="aside")["rows"]
        assert row["id"] == "tavern/a" and "now gives other output" in row["reason"]
        assert 'rumpus_games_set_aside{game="tavern"} 1.0' in served.request("/metrics")[1]
        steps = served.ask("history", id="tavern/a")["steps"]
        assert [step["differs"] for step in steps] == [False, False, True]


def test_a_player_who_sat_down_before_the_oldest_kept_entry_can_be_chosen(tmp_path):
    with open_tavern(tmp_path, config="[limits]\nhistory_entries = 30") as served:
        served.seat("a", "Ann")
        bob = served.seat("a", "Bob")
        for _ in range(120):
            bob.call("round")
        stretch = served.ask("history", id="tavern/a", **{"from": 1})
        assert stretch["after"] == stretch["oldest"] > 3
        seated = served.ask("players", id="tavern/a")["rows"]
        assert {p["player"] for p in stretch["players"]} == {row["player"] for row in seated}

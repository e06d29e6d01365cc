import json
from pathlib import Path

from tests.games.fey.field import BUNDLED, SMALL_MAP
from tests.serving import Served, run_node
from tools.bench import fey_balance

SCRIPT = Path(__file__).with_name("whole_game.js")


def test_real_clients_play_from_sign_up_to_victory_across_a_kill(tmp_path):
    with Served(tmp_path, "--game", "fey") as served:
        first = json.loads(run_node(SCRIPT, served.url, 3, "{}"))
        served.kill()
        served.start()
        second = json.loads(run_node(SCRIPT, served.url, 60, json.dumps(first["state"])))
        assert "Traceback" not in served.log
    assert len(first["after"][0]["units"]) > 5
    assert [view["player"]["team"] for view in first["after"]] == [1, 2]
    assert second["before"] == first["after"]
    assert first["victories"] == []
    assert second["state"]["fights"] > 0
    assert second["victories"] == [{"victory": True, "alliance": 1}] * 2


def test_neither_faction_outclasses_the_other():
    wins, _ = fey_balance.score(BUNDLED, SMALL_MAP, 30)
    assert min(wins["elves"], wins["orcs"]) >= 8

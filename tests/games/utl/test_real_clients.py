import json
from pathlib import Path

from tests.serving import Served, run_node


def test_a_whole_game_with_a_reload_by_socket_io_client_2_and_4(tmp_path):
    with Served(tmp_path, "--game", "utl", config="games.utl.last_call_seconds = 1") as served:
        output = run_node(Path(__file__).with_name("whole_game.js"), served.url, timeout=30)
        assert "Traceback" not in served.log
    winner, successes = json.loads(output)
    assert successes == [[f"{winner} scores 1", f"{winner} wins the game"]] * 3

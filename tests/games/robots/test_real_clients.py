import pytest

from tests.games.robots.rooms import play_in_a_mixed_room
from tests.serving import CLIENTS, Served, run_node


@pytest.mark.parametrize("short_cut", ["true", "false"])
def test_every_client_and_transport_in_one_room(tmp_path, short_cut):
    config = f"limits.frame_short_cut = {short_cut}"
    with Served(tmp_path, "--game", "robots", config=config) as served:
        play_in_a_mixed_room(served.url)
        assert "ERROR" not in served.log


def test_the_official_client_recovers_its_connection_state(tmp_path):
    config = "games.robots.recovery_seconds = 120"
    with Served(tmp_path, "--game", "robots", config=config) as served:
        assert run_node(CLIENTS / "recovery.cjs", served.url) == "one two three\n"

from games.robots import Lobby
from realtime.soak import soak


async def test_bots_finish_games_through_every_trouble(autojump_clock):
    report = await soak(Lobby, games=30, seed=1)
    assert report.finished == 30
    assert report.troubles["server crash"] > 0
    assert report.unreached["requests"] == report.unreached["events"] == []

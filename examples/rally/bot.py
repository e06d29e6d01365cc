"""A player that follows the ball, a little late and a little off."""

from typing import Any

from game import HEIGHT, REACH, WIDTH, Rally, View, clamp

from realtime import Context, MatchBot, MatchSoak


class Checks(MatchSoak):
    def check(self, game: Any, ctx: Context) -> None:
        if isinstance(game, Rally):
            assert 0 <= game.ball.x <= WIDTH and 0 <= game.ball.y <= HEIGHT, "the ball is out"
            self.counts["ticks"] += ctx.event == "tick"


class Player(MatchBot):
    soak = Checks
    think_seconds = (0.05, 0.2)

    def play(self, view: View, seat: int) -> None:
        error = (self.chance.random() - 0.5) * REACH
        self.send("aim", clamp(view["ball"][1] + error, 0, HEIGHT))

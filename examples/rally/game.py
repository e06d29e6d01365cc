"""Rally: two paddles and a ball, moved 20 times a second. Seat 0 is on the left."""

from typing import Annotated, TypedDict

from attrs import Factory, define

from realtime import Context, Match, Range, on, timer

TICK = 0.05
WIDTH, HEIGHT = 100, 70
#: From a paddle's middle to its end.
REACH = 8
#: Speeds are distances for one tick.
PADDLE_SPEED, SERVE_SPEED = 2.5, 2.0
SERVE_TICKS = 40
POINTS_TO_WIN = 3


class View(TypedDict):
    ball: tuple[float, float]
    paddles: list[float]
    points: list[int]


@define
class Ball:
    x: float = WIDTH / 2
    y: float = HEIGHT / 2
    dx: float = 0
    dy: float = 0
    ticks_to_wait: int = SERVE_TICKS

    def fly(self) -> None:
        self.x += self.dx
        self.y += self.dy
        if not 0 <= self.y <= HEIGHT:
            self.y, self.dy = clamp(self.y, 0, HEIGHT), -self.dy

    def rebound(self, paddle: float) -> None:
        """Faster each time, and steeper from near a paddle's end."""
        self.x, self.dx = clamp(self.x, 0, WIDTH), self.dx * -1.12
        self.dy = (self.y - paddle) / REACH * abs(self.dx)


@define
class Rally(Match):
    name = "rally"
    takes_turns = False
    bot = "bot.py:Player"

    ball: Ball = Factory(Ball)
    paddles: list[float] = Factory(lambda: [HEIGHT / 2] * 2)
    aims: list[float] = Factory(lambda: [HEIGHT / 2] * 2)
    points: list[int] = Factory(lambda: [0, 0])

    def on_start(self, ctx: Context) -> None:
        self.serve(ctx, towards=0)
        ctx.start_timer("tick", TICK)

    @on("aim")
    def aim(self, ctx: Context, y: Annotated[float, Range(0, HEIGHT)]) -> None:
        """Say where your paddle is to go."""
        self.aims[self.require_playing(ctx)] = clamp(y, REACH, HEIGHT - REACH)

    @timer("tick")
    def tick(self, ctx: Context) -> None:
        if self.phase != "playing":
            return
        ctx.start_timer("tick", TICK)
        for seat, aim in enumerate(self.aims):
            self.paddles[seat] += clamp(aim - self.paddles[seat], -PADDLE_SPEED, PADDLE_SPEED)
        if self.ball.ticks_to_wait:
            self.ball.ticks_to_wait -= 1
        elif all(ctx.is_connected(seat.client) for seat in self.seats.values()):
            self.ball.fly()
        if not 0 <= self.ball.x <= WIDTH:
            self.defend(ctx, seat=0 if self.ball.x < 0 else 1)

    def defend(self, ctx: Context, seat: int) -> None:
        if abs(self.ball.y - self.paddles[seat]) <= REACH:
            self.ball.rebound(self.paddles[seat])
            return
        self.points[1 - seat] += 1
        self.serve(ctx, towards=seat)
        if self.points[1 - seat] == POINTS_TO_WIN:
            self.finish(ctx, winner=1 - seat)

    def serve(self, ctx: Context, towards: int) -> None:
        self.ball = Ball(dx=(-SERVE_SPEED, SERVE_SPEED)[towards], dy=ctx.chance.random() * 2 - 1)

    def on_change(self, ctx: Context) -> None:
        # The next tick shows it, so a player who aims often costs the others no messages.
        if ctx.event != "aim":
            super().on_change(ctx)

    def view(self, seat: int | None) -> View:
        return {
            "ball": (round(self.ball.x, 1), round(self.ball.y, 1)),
            "paddles": [round(y, 1) for y in self.paddles],
            "points": self.points,
        }


def clamp(value: float, low: float, high: float) -> float:
    return max(low, min(high, value))

"""A bot to which things happen: on its network, in its client, and in front of its screen."""

from collections import deque
from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, cast

from realtime.actors.actor import Actor
from realtime.actors.identity import player_of_token
from realtime.bots.bot import Bot
from realtime.bots.driver import Answer, Driver, Line
from realtime.bots.protocol import PLAIN
from realtime.net import MemoryPeer
from realtime.net.deadlines import Timer
from realtime.soak import junk
from realtime.soak.leaks import TOKEN_MARK

if TYPE_CHECKING:
    from realtime.soak.run import Run

_LONGEST_IDLE_MS = 120_000
_REMEMBERED_REQUESTS = 20

type Request = tuple[str, Sequence[Any]]


def _ignore(*answer: Any) -> None:
    pass


class TroubledDriver(Driver):
    def __init__(self, run: Run, bot: Bot, number: int) -> None:
        name = f"Bot{number}"
        super().__init__(run, bot, name, f"{TOKEN_MARK}{number:08}", f"{run.seed}/{name}")
        self.player = player_of_token(bot.token)
        #: Of its latest connection.
        self.client_id = ""
        self._run = run
        self._dice = run.dice
        self._earlier: deque[Request] = deque(maxlen=_REMEMBERED_REQUESTS)

    @property
    def games(self) -> list[Actor]:
        session = self._run.stage.hub.sessions.get(self.client_id)
        return [game for game in session.games if isinstance(game, Actor)] if session else []

    def _is_unlucky(self, share: float) -> bool:
        return self._dice.random() < self._run.plan.trouble * share

    def lose_patience(self) -> None:
        self._run.examine_silence(self)
        self.leave()

    # --- When it acts ---

    def schedule(self, seconds: float, callback: Callable[[], None]) -> Timer:
        run = self._run
        if not self._is_unlucky(0.25):
            return super().schedule(seconds, callback)
        planned_ms = run.agenda.now_ms + round(seconds * 1000)
        instances = (actor.instance for actor in self.games if actor.instance)
        timers = (row[0] for game in instances for row in game.timers.table.read.values())
        near = sorted(due for due in timers if planned_ms < due <= planned_ms + _LONGEST_IDLE_MS)
        if near and self._dice.random() < 0.6:
            run.troubles["request at a deadline"] += 1
            due = self._dice.choice(near) + self._dice.choice((-1, 0, 0, 1))
            return run.agenda.call_at(due, callback)
        run.troubles["idle player"] += 1
        return run.agenda.call_at(planned_ms + self._dice.randrange(_LONGEST_IDLE_MS), callback)

    # --- What it sends ---

    def emit(self, line: Line, event: str, arguments: Sequence[Any], then: Answer | None) -> None:
        request = event, arguments
        if self._is_unlucky(0.75):
            name, trouble = self._dice.choice(_TROUBLES)
            self._run.troubles[name] += 1
            self._run.auditor.look_closely(self.games)
            trouble(self, line, request, then)
        else:
            line.emit(event, arguments, then)
        self._earlier.append(request)

    def _repeat(self, line: Line, request: Request, then: Answer | None) -> None:
        line.emit(*request, then)
        line.emit(*request, _ignore)

    def _retry(self, line: Line, request: Request, then: Answer | None) -> None:
        if line.target.revision == PLAIN:
            self._repeat(line, request, then)
            return
        answers: list[Any] = []

        def compare(handler: Answer, *answer: Any) -> None:
            answers.append(repr(answer))
            if answers[0] != answers[-1]:
                self._run.auditor.fail(f"a retry of {request[0]!r} got another answer: {answers}")
            handler(*answer)

        arguments = [*request[1], {"$rid": self._dice.getrandbits(48)}]
        for handler in (then or _ignore, _ignore):
            line.emit(request[0], arguments, partial(compare, handler))

    def _malform(self, line: Line, request: Request, then: Answer | None) -> None:
        event = request[0] if self._dice.random() < 0.9 else "no such event"
        line.emit(event, junk.malformed(request[1], self._dice), _ignore)
        line.emit(*request, then)

    def _send_stale(self, line: Line, request: Request, then: Answer | None) -> None:
        line.emit(*request, then)
        line.emit(*self._dice.choice([*self._earlier, request]), _ignore)

    def _garble(self, line: Line, request: Request, then: Answer | None) -> None:
        line.emit(*request, then)
        line.write(self._dice.choice(junk.FRAMES))

    # --- Its connection ---

    def _read_slowly(self, line: Line, request: Request, then: Answer | None) -> None:
        line.emit(*request, then)
        cast(MemoryPeer, line.peer).stall()
        self._run.call_after(self._dice.uniform(0.1, 50), partial(self._catch_up, line))

    def _catch_up(self, line: Line) -> None:
        # It may have vanished in the meantime.
        if line.peer is not None:
            self._run.catching_up.add(line)
            cast(MemoryPeer, line.peer).resume()

    def _drop_briefly(self, line: Line, request: Request, then: Answer | None) -> None:
        self._drop(line, request, lambda grace: self._dice.randrange(grace))

    def _drop_for_long(self, line: Line, request: Request, then: Answer | None) -> None:
        self._drop(line, request, lambda grace: grace + self._dice.randrange(1, 30_000))

    def _drop_for_the_grace(self, line: Line, request: Request, then: Answer | None) -> None:
        self._drop(line, request, lambda grace: grace + self._dice.choice((-1, 0, 1)))

    def _vanish(self, line: Line, request: Request, then: Answer | None) -> None:
        """The server is not told, so the bot comes back while its old connection seems alive."""
        cast(MemoryPeer, line.peer).stall()
        line.peer = None
        self._drop(line, request, lambda grace: self._dice.randrange(10_000))

    def _drop(self, line: Line, request: Request, absence_ms: Callable[[int], int]) -> None:
        if self._dice.random() < 0.5:
            line.emit(*request, None)
        grace = next((actor.rulebook.cls.grace for actor in self.games), self._run.lobby.grace)
        agenda = self._run.agenda
        due = agenda.now_ms + absence_ms(max(1, round(grace * 1000)))
        # The bot is in the middle of an action, so it learns of the loss only afterwards.
        line.hang_up()

        def notice() -> None:
            if self.line is line:
                self.on_lost(agenda.call_at(due, self.connect))

        agenda.call_after(0, notice)


_TROUBLES: list[tuple[str, Callable[[TroubledDriver, Line, Request, Answer | None], None]]] = [
    ("repeated request", TroubledDriver._repeat),
    ("retried request", TroubledDriver._retry),
    *[("malformed request", TroubledDriver._malform)] * 5,
    *[("stale request", TroubledDriver._send_stale)] * 2,
    ("garbled message", TroubledDriver._garble),
    ("slow reader", TroubledDriver._read_slowly),
    *[("drop within the grace", TroubledDriver._drop_briefly)] * 2,
    ("drop beyond the grace", TroubledDriver._drop_for_long),
    ("return as the grace ends", TroubledDriver._drop_for_the_grace),
    ("silent drop", TroubledDriver._vanish),
]

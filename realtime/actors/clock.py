"""Unix time in whole milliseconds, driven by Trio's clock, and an alarm on it."""

import math
from collections.abc import Callable

import trio


class Clock:
    def __init__(self, now_ms: int) -> None:
        self._read = trio.lowlevel.current_clock().current_time
        # Half a millisecond makes `int` round, so that a deadline never reads as too early.
        self._offset = now_ms + 0.5 - self._read() * 1000

    def now_ms(self) -> int:
        return int(self._read() * 1000 + self._offset)

    def deadline(self, time_ms: float) -> float:
        return (time_ms + 0.5 - self._offset) / 1000


class Alarm:
    """Calls `ring` no later than asked. It may ring early, so the owner looks and sets it again.

    Never moving it later spares Trio a change of deadline for each turn of each game.
    """

    __slots__ = ("_clock", "_due_ms", "_nursery", "_ring", "_scope")

    def __init__(self, clock: Clock, nursery: trio.Nursery, ring: Callable[[], None]) -> None:
        self._clock = clock
        self._nursery = nursery
        self._ring = ring
        self._due_ms = math.inf
        self._scope: trio.CancelScope | None = None

    def no_later_than(self, time_ms: float) -> None:
        if time_ms < self._due_ms:
            self._due_ms = time_ms
            if self._scope is None:
                self._scope = trio.CancelScope()
                self._nursery.start_soon(self._wait, self._scope)
            self._scope.deadline = self._clock.deadline(time_ms)

    async def _wait(self, scope: trio.CancelScope) -> None:
        while True:
            with scope:
                await trio.sleep_forever()
            self._due_ms = math.inf
            scope = self._scope = trio.CancelScope()
            self._ring()

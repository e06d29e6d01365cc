"""One task and one heap for every connection's timers."""

import heapq
import itertools
import math
from collections.abc import Callable

import attrs
import trio


@attrs.define(eq=False, weakref_slot=False)
class Timer:
    callback: Callable[[], None] | None
    """None once the timer has fired or was cancelled."""


class Deadlines:
    def __init__(self) -> None:
        self._heap: list[tuple[float, int, Timer]] = []
        self._order = itertools.count()
        self._cancelled = 0
        self._sleep = trio.CancelScope()

    def call_at(self, when: float, callback: Callable[[], None]) -> Timer:
        timer = Timer(callback)
        heapq.heappush(self._heap, (when, next(self._order), timer))
        if when < self._sleep.deadline:
            self._sleep.deadline = when
        return timer

    def call_after(self, seconds: float, callback: Callable[[], None]) -> Timer:
        return self.call_at(trio.current_time() + seconds, callback)

    def cancel(self, timer: Timer | None) -> None:
        if timer is None or timer.callback is None:
            return
        timer.callback = None
        self._cancelled += 1
        if self._cancelled * 2 > len(self._heap):
            self._heap[:] = [entry for entry in self._heap if entry[2].callback]
            heapq.heapify(self._heap)
            self._cancelled = 0
            self._sleep.deadline = self._next_due()

    async def run(self) -> None:
        heap = self._heap
        while True:
            with trio.CancelScope(deadline=self._next_due()) as self._sleep:
                await trio.sleep_forever()
            now = trio.current_time()
            while heap and heap[0][0] <= now:
                timer = heapq.heappop(heap)[2]
                callback, timer.callback = timer.callback, None
                if callback is None:
                    self._cancelled -= 1
                else:
                    callback()

    def _next_due(self) -> float:
        return self._heap[0][0] if self._heap else math.inf

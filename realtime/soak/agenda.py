"""What the bots mean to do, in whole milliseconds and in the order in which they said so."""

import heapq
import itertools
import math
from collections.abc import Callable

from realtime.net.deadlines import Timer

#: Pauses end on this beat, so that requests meet each other and the games' timers.
_BEAT_MS = 250


class Agenda:
    def __init__(self, now_ms: int) -> None:
        self.now_ms = now_ms
        self._heap: list[tuple[int, int, Timer]] = []
        self._order = itertools.count()

    def call_at(self, time_ms: int, callback: Callable[[], None]) -> Timer:
        timer = Timer(callback)
        heapq.heappush(self._heap, (time_ms, next(self._order), timer))
        return timer

    def call_after(self, seconds: float, callback: Callable[[], None]) -> Timer:
        if seconds <= 0:
            return self.call_at(self.now_ms, callback)
        beats = math.ceil((self.now_ms + round(seconds * 1000)) / _BEAT_MS)
        return self.call_at(beats * _BEAT_MS, callback)

    @property
    def next_ms(self) -> float:
        heap = self._heap
        while heap and heap[0][2].callback is None:
            heapq.heappop(heap)
        return heap[0][0] if heap else math.inf

    def run_due(self) -> None:
        """What these calls add for this same instant waits for the next round."""
        due = []
        while self.next_ms <= self.now_ms:
            due.append(heapq.heappop(self._heap)[2])
        for timer in due:
            callback, timer.callback = timer.callback, None
            if callback is not None:
                callback()

"""A bound on the bytes that all peers together make the server hold."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import trio

from realtime.net.outbox import Flusher

type Drop = Callable[[], None]


class Budget:
    """Past the bound, those who hold most are dropped. Each is known by the call that drops it."""

    def __init__(self, total: int, flusher: Flusher) -> None:
        self._total = total
        self._flusher = flusher
        self._holders: dict[Drop, int] = {}
        self.used = 0

    def note(self, drop: Drop, size: int) -> None:
        """How much a holder has now. It must come back to 0, however the holder ends."""
        self.used += size - self._holders.pop(drop, 0)
        if size:
            self._holders[drop] = size
            if self.used > self._total:
                self._drop_the_largest()

    @contextmanager
    def holding(self, size: int = 0) -> Iterator[trio.CancelScope]:
        """For a task, which is dropped by cancelling the block."""
        with trio.CancelScope() as scope:
            self.note(scope.cancel, size)
            try:
                yield scope
            finally:
                self.note(scope.cancel, 0)

    def _drop_the_largest(self) -> None:
        # Going a tenth below the bound keeps the next read from causing another sort.
        for drop in sorted(self._holders, key=self._holders.__getitem__, reverse=True):
            if self.used <= self._total * 0.9:
                break
            self.used -= self._holders.pop(drop)
            self._flusher.call_soon(drop)

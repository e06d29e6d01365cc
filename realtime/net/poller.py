"""One task that watches every socket.

Waiting on each socket through Trio costs a system call and a task switch for every message.
Here Trio waits on one selector, and each ready socket costs a function call.
"""

import selectors
from collections import deque
from collections.abc import Callable
from time import perf_counter

import trio

from realtime.net.outbox import Flusher

type OnReady = Callable[[int], None]

#: Other tasks get a turn this often.
_SLICE_SECONDS = 0.003
#: While input is waiting, output gathers for this long, so that each write carries more.
_SLICES_PER_FLUSH = 4


class Poller:
    def __init__(self, selector: selectors.DefaultSelector, flusher: Flusher) -> None:
        self._selector = selector
        self._flusher = flusher
        self._flooding: deque[Callable[[], None]] = deque()

    def defer(self, read: Callable[[], None]) -> None:
        """From an `on_ready` or a deferred call: read this socket only in turn with its like."""
        self._flooding.append(read)

    def watch(self, descriptor: int, before: int, events: int, on_ready: OnReady) -> None:
        """Change the events watched for. `on_ready` may get one stale call afterwards."""
        if not before:
            self._selector.register(descriptor, events, on_ready)
        elif events:
            self._selector.modify(descriptor, events, on_ready)
        else:
            self._selector.unregister(descriptor)

    async def run(self) -> None:
        selector, flusher, flooding = self._selector, self._flusher, self._flooding
        while True:
            if flooding:
                await trio.lowlevel.checkpoint()
            else:
                await trio.lowlevel.wait_readable(selector.fileno())
            began = perf_counter()
            slice_end, slices = began + _SLICE_SECONDS, 0
            flusher.awake = True
            for key, events in selector.select(0):
                key.data(events)
                if perf_counter() > slice_end:
                    if (slices := slices + 1) % _SLICES_PER_FLUSH == 0:
                        flusher.flush()
                    await trio.lowlevel.checkpoint()
                    slice_end = perf_counter() + _SLICE_SECONDS
                    flusher.awake = True
            flusher.flush()
            if flooding:
                self._read_flooders(min(perf_counter() - began, _SLICE_SECONDS))

    def _read_flooders(self, seconds: float) -> None:
        """Together they get as long as the others took, or one read. So nobody starves."""
        end = perf_counter() + seconds
        self._flusher.awake = True
        self._flooding.popleft()()
        while self._flooding and perf_counter() < end:
            self._flooding.popleft()()
        self._flusher.flush()

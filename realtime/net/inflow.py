"""A task's reads from one socket, made through the poller.

Trio's own way costs a system call for each wait, and an exception for each wait that is cut short.
A polling client causes both for nearly every message.
"""

import math
import os
from selectors import EVENT_READ

import trio

from realtime.net.deadlines import Deadlines, Timer
from realtime.net.poller import Poller


class Inflow:
    def __init__(self, descriptor: int, poller: Poller, deadlines: Deadlines) -> None:
        self._descriptor = descriptor
        self._poller = poller
        self._deadlines = deadlines
        self._reader: trio.lowlevel.Task | None = None
        self._watched = False
        self._most = 0
        self._data: bytes | None = None
        self._deadline = math.inf
        # It outlasts each read, and is set anew only if it would ring too late.
        self._alarm: Timer | None = None
        self._alarm_time = math.inf

    async def read(self, most: int, deadline: float) -> bytes | None:
        """Empty when the peer is gone. None at the deadline, or if `interrupt` is called first."""
        if not self._watched:
            self._watched = True
            self._poller.watch(self._descriptor, 0, EVENT_READ, self._on_ready)
        self._most, self._deadline = most, deadline
        if deadline < self._alarm_time:
            self._set_alarm(deadline)
        self._reader = trio.lowlevel.current_task()
        await trio.lowlevel.wait_task_rescheduled(self._on_cancelled)
        data, self._data = self._data, None
        return data

    def interrupt(self) -> None:
        reader, self._reader = self._reader, None
        if reader is not None:
            trio.lowlevel.reschedule(reader)

    def close(self) -> None:
        """Stop watching the socket, before it is closed or read by anyone else."""
        self._set_alarm(math.inf)
        if self._watched:
            self._watched = False
            self._poller.watch(self._descriptor, EVENT_READ, 0, self._on_ready)

    def _on_ready(self, events: int) -> None:
        if self._reader is None:
            self.close()
            return
        try:
            self._data = os.read(self._descriptor, self._most)
        except BlockingIOError:
            return
        except OSError:
            self._data = b""
        self.interrupt()

    def _on_cancelled(self, _: object) -> trio.lowlevel.Abort:
        self._reader = None
        return trio.lowlevel.Abort.SUCCEEDED

    def _set_alarm(self, when: float) -> None:
        self._deadlines.cancel(self._alarm)
        self._alarm_time = when
        self._alarm = self._deadlines.call_at(when, self._on_alarm) if when < math.inf else None

    def _on_alarm(self) -> None:
        is_due = trio.current_time() >= self._deadline
        self._set_alarm(math.inf if is_due else self._deadline)
        if is_due:
            self.interrupt()

"""A game's bounded channel."""

from collections import deque
from collections.abc import Callable

import trio

#: Takes the time, and applies at most one input.
type Job = Callable[[int], object]


class Mailbox:
    """Senders cannot block, so what finds the channel full waits in line for a place.

    That line is bounded too: a client is not read from while something of its making is in it.
    """

    __slots__ = ("_line", "_receiver", "_sender", "size")

    def __init__(self, capacity: int) -> None:
        self._sender, self._receiver = trio.open_memory_channel[Job](capacity)
        self._line: deque[Job] | None = None
        #: Jobs that are waiting or under way. The actor lowers it when it has finished one.
        self.size = 0

    def put(self, job: Job) -> None:
        self.size += 1
        if self._line:
            self._line.append(job)
            return
        try:
            self._sender.send_nowait(job)
        except trio.WouldBlock:
            self._line = deque([job])

    async def take(self) -> Job:
        """The next job. It waits, and so yields to other tasks, only if there is none."""
        try:
            job = self._receiver.receive_nowait()
        except trio.WouldBlock:
            return await self._receiver.receive()
        if self._line:
            self._sender.send_nowait(self._line.popleft())
        return job

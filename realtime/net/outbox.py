"""Output that waits for a peer, and the one task that writes it.

Queueing never blocks and never calls out. The flusher later joins what each outbox has gathered
and offers it to the transport in one write; what the transport leaves is the backlog.
"""

from collections.abc import Callable

import trio

from realtime.net.limits import NetworkLimits

type Write = Callable[[bytes | bytearray], int]
"""Takes as many bytes as it can without waiting, and returns their number."""

_OUTBOXES_PER_TURN = 512


class Outbox:
    __slots__ = ("_flusher", "_on_overflow", "_write", "backlog", "frames")

    def __init__(self, flusher: Flusher) -> None:
        self._flusher = flusher
        self._write: Write = len  # with no transport, output is taken and dropped
        self._on_overflow: Callable[[], None] | None = None
        self.frames: list[bytes] = []
        self.backlog = bytearray()

    @property
    def attached(self) -> bool:
        return self._on_overflow is not None

    def put(self, frames: bytes) -> None:
        if not self.frames:
            flusher = self._flusher
            flusher.dirty.append(self)
            if not flusher.awake:
                flusher.wake()
        self.frames.append(frames)

    def attach(self, write: Write, on_overflow: Callable[[], None], first: bytes = b"") -> None:
        """Direct output to a transport: `first`, then whatever is queued."""
        queued = first + self.detach()
        self._write, self._on_overflow = write, on_overflow
        if queued:
            self.put(queued)

    def detach(self) -> bytes:
        """Take all that is unsent, and drop whatever is put from now on."""
        unsent = b"".join([self.backlog, *self.frames])
        self.frames.clear()
        self._drop_backlog(len(self.backlog))
        self._write, self._on_overflow = len, None
        return unsent

    def flush(self) -> None:
        if not self.frames:
            return
        data = b"".join(self.frames)
        self.frames.clear()
        taken = 0 if self.backlog else self._write(data)
        if taken < len(data):
            self.backlog += memoryview(data)[taken:]
            self._flusher.note_growth(self, len(data) - taken)

    def retry(self) -> None:
        """Offer the backlog again, now that the transport has room."""
        if self.backlog:
            self._drop_backlog(self._write(self.backlog))

    def overflow(self) -> None:
        on_overflow = self._on_overflow
        self._drop_backlog(len(self.backlog))
        self.detach()
        if on_overflow is not None:
            on_overflow()

    def _drop_backlog(self, count: int) -> None:
        del self.backlog[:count]
        self._flusher.note_shrinkage(self, count)


class Flusher:
    """Writes dirty outboxes, and runs the calls that must not happen inside their cause."""

    def __init__(self, limits: NetworkLimits) -> None:
        self._limits = limits
        self._calls: list[Callable[[], None]] = []
        self._lagging: dict[Outbox, None] = {}
        self._parked = trio.lowlevel.ParkingLot()
        self.dirty: list[Outbox] = []
        self.backlog_bytes = 0
        self.awake = True
        """Whether a call to `flush` is already certain. Whoever sets it must make that call."""

    def wake(self) -> None:
        self.awake = True
        self._parked.unpark()

    def call_soon(self, callback: Callable[[], None]) -> None:
        self._calls.append(callback)
        if not self.awake:
            self.wake()

    async def run(self) -> None:
        while True:
            self.flush()
            if self.awake:
                await trio.lowlevel.checkpoint()
            else:
                await self._parked.park()

    def flush(self) -> None:
        """Do one turn's work. The flusher's own task takes on whatever is left."""
        self.awake = True
        if self._calls:
            calls, self._calls = self._calls, []
            for call in calls:
                call()
        batch = self.dirty[:_OUTBOXES_PER_TURN]
        del self.dirty[:_OUTBOXES_PER_TURN]
        for outbox in batch:
            outbox.flush()
        if self.dirty or self._calls:
            self.wake()
        else:
            self.awake = False

    def note_growth(self, outbox: Outbox, count: int) -> None:
        self.backlog_bytes += count
        self._lagging[outbox] = None
        if len(outbox.backlog) > self._limits.outbox_bytes:
            outbox.overflow()
        if self.backlog_bytes > self._limits.total_outbox_bytes:
            self._drop_the_furthest_behind()

    def note_shrinkage(self, outbox: Outbox, count: int) -> None:
        self.backlog_bytes -= count
        if not outbox.backlog:
            self._lagging.pop(outbox, None)

    def _drop_the_furthest_behind(self) -> None:
        # Going a tenth below the limit keeps the next message from causing another sort.
        target = self._limits.total_outbox_bytes * 0.9
        for outbox in sorted(self._lagging, key=lambda each: -len(each.backlog)):
            if self.backlog_bytes <= target:
                break
            outbox.overflow()

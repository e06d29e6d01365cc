"""The WebSocket transport.

The poller reads the socket. Frames that the short cut takes go straight to the session; every
other frame goes to trio-websocket, and the frames behind it wait until the library has finished
with it. The library's replies join the outbox, so there is one ordered write path.
"""

import fcntl
import os
import termios
from collections.abc import Iterator
from selectors import EVENT_READ, EVENT_WRITE
from typing import Protocol

import trio

from protocol import frames
from protocol.frames import TEXT
from protocol.shortcut import LAST_FRAME, TOO_BIG, FrameSplitter
from realtime.net import reasons
from realtime.net.library import Library, LibraryClosed, open_library
from realtime.net.outbox import Outbox
from realtime.net.poller import Poller
from realtime.net.session import Session
from realtime.net.switchboard import Switchboard, log

# A read bounds how many messages one sender can have handled before the next sender's turn.
_READ_BYTES = 4096
_LARGEST_READ = 256 * 1024
# A sender whose socket is still not empty after this many reads goes behind all who wait less.
_FLOODING_READS = 4
# So does one who has this many frames in one read.
_FLOODING_FRAMES = 16
_FLOODER_READ_BYTES = 512


class Reader(Protocol):
    """Where a WebSocket's messages go: a session, or the probe before an upgrade."""

    paused: bool

    def receive(self, kind: int, data: bytes) -> None: ...
    def on_websocket_pong(self) -> None: ...
    def on_overflow(self) -> None: ...
    def end(self, reason: str) -> None: ...


class WebSocket:
    __slots__ = (
        "_board",
        "_closed",
        "_counted",
        "_deferred",
        "_descriptor",
        "_for_library",
        "_full_reads",
        "_idle",
        "_poller",
        "_reader",
        "_splitter",
        "_unsent",
        "_watched",
        "_write_blocked",
        "outbox",
    )

    def __init__(self, board: Switchboard, poller: Poller, descriptor: int, reader: Reader) -> None:
        limits = board.limits
        self._board = board
        self._poller = poller
        self._descriptor = descriptor
        self._reader = reader
        self._splitter = FrameSplitter(
            limits.message_bytes, limits.message_fragments, short_cut=limits.frame_short_cut
        )
        # A frame's kind, the frame, and the frames that wait behind it.
        self._for_library: tuple[int, bytes, Iterator[tuple[int, bytes]]] | None = None
        self._idle = trio.lowlevel.ParkingLot()
        self._watched = 0
        self._full_reads = 0
        self._counted = 0
        self._deferred = False
        self._write_blocked = False
        self._closed = False
        self._unsent = b""
        self.outbox = Outbox(board.flusher)
        self.outbox.attach(self._write, reader.on_overflow)

    async def run(self, early_data: bytes) -> bytes:
        """Serve until either side closes. Returns what is left to write."""
        try:
            self._dispatch(iter(self._splitter.feed(early_data)))
            if await self._wait_for_work():
                await self._run_library()
        except Exception:
            self._on_error()
        finally:
            self._shut(b"")
        return self._unsent

    def carry(self, session: Session) -> None:
        """Become the transport of `session`, and write what it has queued."""
        self._reader = session
        session.outbox.attach(self._write, session.on_overflow, first=self.outbox.detach())
        self.outbox = session.outbox

    def refuse(self) -> None:
        """End before the first frame, because the handshake failed."""
        self._fail(reasons.TRANSPORT_ERROR)

    def resume_reading(self) -> None:
        self._watch()

    def has_unread_input(self) -> bool:
        return not self._closed and any(fcntl.ioctl(self._descriptor, termios.FIONREAD, bytes(4)))

    def close(self, reason: str) -> None:
        going_away = reason == reasons.SHUTTING_DOWN
        self._shut(frames.close_frame(frames.GOING_AWAY if going_away else frames.NORMAL_CLOSURE))

    def _on_ready(self, events: int) -> None:
        if self._closed:
            return
        if events != EVENT_READ:
            self._write_blocked = False
            self.outbox.retry()
            self._watch()
        if self._for_library or self._reader.paused or self._deferred:
            self._watch()
            return
        size = _READ_BYTES if self._full_reads < _FLOODING_READS else _FLOODER_READ_BYTES
        if self._splitter.missing >= size:
            size = min(self._splitter.missing + 1, _LARGEST_READ)
        try:
            data = os.read(self._descriptor, size)
        except BlockingIOError:
            self._full_reads = 0
            return
        except OSError:
            self._fail(reasons.TRANSPORT_ERROR)
            return
        if not data:
            self._fail(reasons.TRANSPORT_CLOSE)
            return
        try:
            self._dispatch(iter(pieces := self._splitter.feed(data)))
        except Exception:
            self._on_error()
            return
        if self._splitter.missing or self._counted or self._for_library:
            self._count_input()
        self._full_reads = self._full_reads + 1 if len(data) == size else 0
        if len(pieces) >= _FLOODING_FRAMES:
            self._full_reads = _FLOODING_READS
        if self._full_reads >= _FLOODING_READS:
            self._deferred = True
            self._poller.defer(self._read_deferred)
            self._watch()

    def _count_input(self) -> None:
        self._counted = 0 if self._closed else self._splitter.unfinished_bytes
        self._board.input.note(self._on_too_much_input, self._counted)

    def _on_too_much_input(self) -> None:
        log.info("dropping a WebSocket: unfinished input has reached total_input_bytes")
        self._fail(reasons.TRANSPORT_ERROR, frames.close_frame(frames.MESSAGE_TOO_BIG))

    def _read_deferred(self) -> None:
        self._deferred = False
        self._on_ready(EVENT_READ)
        self._watch()

    def _dispatch(self, pieces: Iterator[tuple[int, bytes]]) -> None:
        for kind, data in pieces:
            if self._closed:
                return
            if kind >= TEXT:
                self._reader.receive(kind, data)
            elif kind == TOO_BIG:
                self._fail(reasons.TRANSPORT_ERROR, frames.close_frame(frames.MESSAGE_TOO_BIG))
            else:
                self._for_library = kind, data, pieces
                self._idle.unpark()
                return

    async def _wait_for_work(self) -> bool:
        """Reads on until a frame needs the library. False once the WebSocket is closed."""
        self._watch()
        if not self._for_library and not self._closed:
            await self._idle.park()
        return not self._closed

    async def _run_library(self) -> None:
        async with open_library(self._board.limits.message_bytes) as library:
            while await self._wait_for_work() and self._for_library:
                kind, frame, behind = self._for_library
                await self._ask_library(library, kind, frame)
                self._for_library = None
                self._dispatch(behind)

    async def _ask_library(self, library: Library, kind: int, frame: bytes) -> None:
        try:
            message, reply = await library.read(frame, ends_message=kind == LAST_FRAME)
        except LibraryClosed as closed:
            reason = reasons.TRANSPORT_CLOSE if closed.orderly else reasons.TRANSPORT_ERROR
            self._fail(reason, closed.reply)
            return
        if self._closed:
            return
        if message is not None:
            self._reader.receive(*message)
        elif frame[0] == frames.PONG:
            self._reader.on_websocket_pong()
        elif reply:
            self.outbox.put(reply)

    def _write(self, data: bytes | bytearray) -> int:
        try:
            taken = os.write(self._descriptor, data)
        except BlockingIOError:
            taken = 0
        except OSError:
            return len(data)  # the reading side ends it, after what the peer had sent
        if taken < len(data):
            self._write_blocked = True
            self._watch()
        return taken

    def _watch(self) -> None:
        events = 0
        if not self._closed:
            if not (self._for_library or self._reader.paused or self._deferred):
                events |= EVENT_READ
            if self._write_blocked:
                events |= EVENT_WRITE
        if events != self._watched:
            self._poller.watch(self._descriptor, self._watched, events, self._on_ready)
            self._watched = events

    def _on_error(self) -> None:
        log.exception("closing a WebSocket after an error")
        self._fail(reasons.TRANSPORT_ERROR)

    def _fail(self, reason: str, close_frame: bytes = b"") -> None:
        self._shut(close_frame)
        self._reader.end(reason)

    def _shut(self, close_frame: bytes) -> None:
        if self._closed:
            return
        self._closed = True
        self._splitter.discard()
        self._count_input()
        self._watch()
        self._idle.unpark()
        # After an overflow the stream stops in the middle of a frame, so nothing can follow.
        if self.outbox.attached:
            self._unsent = self.outbox.detach() + close_frame

"""The WebSocket transport.

The poller reads the socket. Frames that the short cut takes go straight to the session; every
other frame goes to trio-websocket, and the frames behind it wait until the library has finished
with it. The library's own output joins the outbox, so there is one ordered write path.
"""

import os
from collections.abc import Callable, Iterator
from selectors import EVENT_READ, EVENT_WRITE
from typing import Protocol

import trio
from trio_websocket import ConnectionClosed, WebSocketConnection, wrap_server_stream

from protocol import frames
from protocol.frames import BINARY, TEXT
from protocol.shortcut import LAST_FRAME, TOO_BIG, FrameSplitter
from realtime.net import reasons
from realtime.net.messages import Headers, Request
from realtime.net.outbox import Outbox
from realtime.net.poller import Poller
from realtime.net.session import Session
from realtime.net.switchboard import Switchboard, log

# A read bounds how many messages one sender can have handled before the next sender's turn.
_READ_BYTES = 4096
_LARGEST_READ = 256 * 1024
_PONG_BYTE = bytes([frames.PONG])
_NOTHING: Iterator[tuple[int, bytes]] = iter(())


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
        "_close_frame",
        "_closed",
        "_descriptor",
        "_for_library",
        "_library",
        "_pieces",
        "_poller",
        "_reader",
        "_scope",
        "_splitter",
        "_steps_awaited",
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
        self._for_library = _LibraryStream(self)
        self._library: WebSocketConnection | None = None
        self._scope: trio.CancelScope | None = None
        self._pieces = _NOTHING
        self._steps_awaited = 2  # the library reads the request, and it is accepted
        self._watched = 0
        self._write_blocked = False
        self._closed = False
        self._close_frame = b""
        self._unsent = b""
        self.outbox = Outbox(board.flusher)
        self.outbox.attach(self._write, reader.on_overflow)

    async def run(
        self, request: Request, early_data: bytes, headers: Headers, on_open: Callable[[], None]
    ) -> bytes:
        """Shake hands and serve until either side closes. Returns what is left to write."""
        self._for_library.feed(_essential_request(request))
        self._pieces = iter(self._splitter.feed(early_data))
        try:
            async with trio.open_nursery() as nursery:
                self._scope = nursery.cancel_scope
                proposal = await wrap_server_stream(
                    nursery, self._for_library, 0, self._board.limits.message_bytes
                )
                self._library = await proposal.accept(
                    extra_headers=[(name.encode(), value.encode()) for name, value in headers]
                )
                del proposal
                on_open()
                while True:
                    self.on_library_step()
                    self._deliver(await self._library.get_message())
        except* ConnectionClosed:
            self.on_library_closed()
        except* Exception:
            self._on_error()
        finally:
            self._shut(b"")
        return self._unsent

    def carry(self, session: Session) -> None:
        """Become the transport of `session`, and write what it has queued."""
        self._reader = session
        if not self._closed:
            session.outbox.attach(self._write, session.on_overflow, first=self.outbox.detach())
            self.outbox = session.outbox

    def resume_reading(self) -> None:
        self._watch()

    def close(self, reason: str) -> None:
        going_away = reason == reasons.SHUTTING_DOWN
        self._shut(frames.close_frame(frames.GOING_AWAY if going_away else frames.NORMAL_CLOSURE))

    def on_library_output(self, data: bytes) -> None:
        if data[0] == frames.CLOSE:
            self._close_frame = data  # kept back, because no frame may follow it
        elif not self._closed:
            self.outbox.put(data)

    def on_library_step(self) -> None:
        """The library asks for more bytes, or has handed over the message that it owed."""
        self._steps_awaited -= 1
        if not self._steps_awaited and not self._closed:
            pieces, self._pieces = self._pieces, _NOTHING
            self._dispatch(pieces)
            self._watch()

    def on_library_closed(self) -> None:
        if self._close_frame:
            self._fail(reasons.TRANSPORT_CLOSE, self._close_frame)
        elif self._library is not None and self._library.closed is not None:
            # The library found a bad frame, and would hang up without saying so.
            self._fail(reasons.TRANSPORT_ERROR, frames.close_frame(self._library.closed.code))
        else:
            self._fail(reasons.TRANSPORT_ERROR)

    def _on_ready(self, events: int) -> None:
        if self._closed:
            return
        if events != EVENT_READ:
            self._write_blocked = False
            self.outbox.retry()
            self._watch()
        if self._steps_awaited or self._reader.paused:
            self._watch()
            return
        missing = self._splitter.missing
        try:
            data = os.read(
                self._descriptor,
                _READ_BYTES if missing <= _READ_BYTES else min(missing, _LARGEST_READ),
            )
        except BlockingIOError:
            return
        except OSError:
            self._fail(reasons.TRANSPORT_ERROR)
            return
        if not data:
            self._fail(reasons.TRANSPORT_CLOSE)
            return
        try:
            self._dispatch(iter(self._splitter.feed(data)))
        except Exception:
            self._on_error()

    def _dispatch(self, pieces: Iterator[tuple[int, bytes]]) -> None:
        for kind, data in pieces:
            if self._closed:
                return
            if kind >= TEXT:
                self._reader.receive(kind, data)
            elif kind == TOO_BIG:
                self._fail(reasons.TRANSPORT_ERROR, frames.close_frame(frames.MESSAGE_TOO_BIG))
            else:
                if data.startswith(_PONG_BYTE):
                    self._reader.on_websocket_pong()
                self._pieces = pieces
                self._steps_awaited = 2 if kind == LAST_FRAME else 1
                self._for_library.feed(data)
                return

    def _deliver(self, message: str | bytes) -> None:
        if self._closed:
            return
        if isinstance(message, str):
            self._reader.receive(TEXT, message.encode())
        else:
            self._reader.receive(BINARY, message)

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
            if not self._steps_awaited and not self._reader.paused:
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
        self._watch()
        # After an overflow the stream stops in the middle of a frame, so nothing can follow.
        self._unsent = self.outbox.detach() + close_frame if self.outbox.attached else b""
        if self._scope is not None:
            self._scope.cancel()


class _LibraryStream(trio.abc.Stream):
    """All that trio-websocket sees of the socket."""

    __slots__ = ("_data", "_fed", "_websocket")

    def __init__(self, websocket: WebSocket) -> None:
        self._websocket = websocket
        self._data = b""
        self._fed: trio.Event | None = None

    def feed(self, data: bytes) -> None:
        self._data = data
        if self._fed is not None:
            self._fed.set()

    async def receive_some(self, max_bytes: int | None = None) -> bytes:
        # Always one whole frame, whatever `max_bytes`: asking again then means "done with it".
        if not self._data:
            self._fed = trio.Event()
            self._websocket.on_library_step()
            await self._fed.wait()
        data, self._data = self._data, b""
        return data

    async def send_all(self, data: bytes | bytearray | memoryview) -> None:
        self._websocket.on_library_output(bytes(data))

    async def wait_send_all_might_not_block(self) -> None:
        await trio.lowlevel.checkpoint()

    async def aclose(self) -> None:
        self._websocket.on_library_closed()
        await trio.lowlevel.checkpoint()


def _essential_request(request: Request) -> bytes:
    """The handshake cut down to what the library needs, since it keeps what it is given."""
    lines = ["GET / HTTP/1.1", "Host: server", "Connection: Upgrade", "Upgrade: websocket"]
    lines += [
        f"{name}: {request.headers[name]}"
        for name in ("sec-websocket-key", "sec-websocket-version")
        if name in request.headers
    ]
    return "\r\n".join([*lines, "", ""]).encode("latin-1")

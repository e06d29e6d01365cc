"""A client in the server's own process, with no socket, for tests and bots on virtual time."""

from collections import deque
from collections.abc import Callable

from protocol.frames import BINARY, PING, TEXT, Message, read_frame
from realtime.net import reasons
from realtime.net.messages import Headers
from realtime.net.session import Session


class MemoryPeer:
    """The client's end of a WebSocket. No method calls into the server or back out."""

    def __init__(self, transport: MemoryTransport, headers: Headers) -> None:
        self._transport = transport
        self.headers = tuple(headers)
        """What the application added to the handshake's response."""

    def send(self, message: str | bytes) -> None:
        self._transport.queue(
            (TEXT, message.encode()) if isinstance(message, str) else (BINARY, message)
        )

    def close(self) -> None:
        """Hang up, after what was sent. `on_close` follows."""
        self._transport.queue(None)

    def stall(self) -> None:
        """Stop reading, so that output piles up in the outbox."""
        self._transport.stalled = True

    def resume(self) -> None:
        self._transport.resume_writing()


class MemoryTransport:
    def __init__(
        self,
        session: Session,
        on_message: Callable[[str | bytes], None],
        on_close: Callable[[], None],
    ) -> None:
        self._session = session
        self._on_message = on_message
        self._on_close = on_close
        self._call_soon = session.board.flusher.call_soon
        self._unread: deque[Message | None] = deque()  # the client's send buffer; None hangs up
        self._hung_up = False
        self.stalled = False
        session.outbox.attach(self._write, session.on_overflow)

    def queue(self, message: Message | None) -> None:
        if self._hung_up or self._session.end_reason:
            return
        self._hung_up = message is None
        if not self._unread:
            self._call_soon(self._read)
        self._unread.append(message)

    def has_unread_input(self) -> bool:
        return False

    def resume_reading(self) -> None:
        self._call_soon(self._read)

    def resume_writing(self) -> None:
        self.stalled = False
        self._call_soon(self._session.outbox.retry)

    def close(self, reason: str) -> None:
        unsent = self._session.outbox.detach()

        def finish() -> None:
            self._write(unsent)
            self._session.forget()
            self._on_close()

        self._call_soon(finish)

    def _read(self) -> None:
        session = self._session
        while self._unread and not session.paused and not session.end_reason:
            message = self._unread.popleft()
            if message is None:
                session.end(reasons.TRANSPORT_CLOSE)
            elif len(message[1]) > session.board.limits.message_bytes:
                session.end(reasons.TRANSPORT_ERROR)
            else:
                session.receive(*message)

    def _write(self, frames: bytes | bytearray) -> int:
        if self.stalled and not self._hung_up:
            return 0
        offset = 0
        while offset < len(frames) and not self._hung_up:
            (kind, payload), offset = read_frame(frames, offset)
            if kind != PING:
                self._on_message(payload.decode() if kind == TEXT else payload)
            elif not self._session.end_reason:
                self._session.on_websocket_pong()
        return len(frames)

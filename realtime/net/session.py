"""A session carries one peer's messages in order, on whichever transport, while the peer lives."""

from typing import Protocol

import trio

from protocol import engineio
from protocol.errors import ProtocolError
from protocol.frames import PING, TEXT, frame
from realtime.net import reasons
from realtime.net.deadlines import Timer
from realtime.net.messages import HandshakeRefused, Request
from realtime.net.outbox import Outbox
from realtime.net.switchboard import Switchboard, log, new_id

PLAIN = 0
"""The revision of a WebSocket that has no Engine.IO."""

_MESSAGE = engineio.MESSAGE[0]


class Transport(Protocol):
    """Below a session: a WebSocket, long polling, or a peer in memory."""

    def resume_reading(self) -> None:
        """`Session.paused` is false again."""

    def has_unread_input(self) -> bool: ...

    def close(self, reason: str) -> None:
        """Deliver what can still be delivered, then call `Session.forget`."""


class Receiver(Protocol):
    """Above a session. Text arrives as valid UTF-8."""

    def on_open(self) -> None: ...
    def on_text(self, message: bytes) -> None: ...
    def on_binary(self, message: bytes) -> None: ...
    def on_end(self, reason: str) -> None: ...


class _Nobody:
    def _ignore(self, *_: object, **__: object) -> None:
        pass

    on_open = on_text = on_binary = on_end = _ignore


class Session:
    """A session on a plain WebSocket, whose heartbeat is the WebSocket's own ping."""

    __slots__ = (
        "_due",
        "_pinged",
        "_timer",
        "board",
        "end_reason",
        "limit_key",
        "outbox",
        "paused",
        "receiver",
        "request",
        "revision",
        "sid",
        "transport",
    )
    _PING_FRAME = frame(PING, b"")

    receiver: Receiver

    def __init__(self, board: Switchboard, request: Request, revision: int) -> None:
        self.limit_key = request.limit_key
        if not board.accepting:
            raise HandshakeRefused("The server is not accepting connections")
        if not board.quota.take(self.limit_key):
            raise HandshakeRefused("Too many connections")
        self.board = board
        self.request = request
        self.revision = revision
        self.sid: str = board.siblings.prefix + new_id() if board.siblings else new_id()
        self.outbox = Outbox(board.flusher)
        self.transport: Transport | None = None
        self.paused = False
        """While true, the transport reads no more from the peer."""
        self.end_reason: str | None = None
        self._timer: Timer | None = None
        self._due = 0.0
        self._pinged = False
        board.sessions[self.sid] = self

    def start(self, transport: Transport) -> None:
        """Begin, on a transport that has attached itself to the outbox."""
        if self.end_reason:
            transport.close(self.end_reason)
            return
        self.transport = transport
        self._restart_heartbeat()
        self.receiver.on_open()

    def end(self, reason: str) -> None:
        if self.end_reason:
            return
        self.end_reason = reason
        log.debug("connection from %s ended: %s", self.request.address, reason)
        self.board.deadlines.cancel(self._timer)
        if self.transport is None:
            self.forget()
        else:
            self.transport.close(reason)
            self.receiver.on_end(reason)
        # With no cycles left, its memory is freed at once, and needs no pause for the collector.
        self._timer, self.receiver = None, _Nobody()

    def forget(self) -> None:
        self.board.forget(self)
        self.transport = None

    def on_overflow(self) -> None:
        log.info("dropping a connection from %s: it does not read", self.request.address)
        self.end(reasons.TRANSPORT_ERROR)

    def resume(self) -> None:
        self.paused = False
        if self.transport is not None and not self.end_reason:
            if self._pinged or self.revision == 3:
                # The heartbeat may be behind the messages that we did not read.
                self._due = max(self._due, trio.current_time() + self.board.ping_timeout)
            self.transport.resume_reading()

    def receive(self, kind: int, data: bytes) -> None:
        """Take one whole WebSocket message, or its equivalent on another transport."""
        self.on_websocket_pong()
        if kind == TEXT:
            self.receiver.on_text(data)
        else:
            self.receiver.on_binary(data)

    def on_websocket_pong(self) -> None:
        if self._pinged:
            self._restart_heartbeat()

    def check_heartbeat(self) -> None:
        """Act on a heartbeat that is due, without waiting for its timer."""
        while not self.end_reason and self._due <= (now := trio.current_time()):
            if self.paused:
                self._due = now + min(self.board.ping_interval, self.board.ping_timeout)
                if self.revision != 3:
                    self._ping()
            elif self._pinged or self.revision == 3:
                if self.transport is not None and self.transport.has_unread_input():
                    # It is the server that is behind, and the heartbeat may be waiting there.
                    self._due = now + self.board.ping_timeout
                else:
                    self.end(reasons.PING_TIMEOUT)
            else:
                self._ping()
                # A ping that the server sends very late must not cost the peer its time.
                late = now - self._due > self.board.ping_timeout / 2
                self._due = (now if late else self._due) + self.board.ping_timeout

    def _ping(self) -> None:
        self._pinged = True
        self.outbox.put(self._PING_FRAME)

    def _restart_heartbeat(self) -> None:
        board = self.board
        self._pinged = False
        self._due = trio.current_time() + board.ping_interval
        if self.revision == 3:
            self._due += board.ping_timeout
        board.deadlines.cancel(self._timer)
        self._timer = board.deadlines.call_at(self._due, self._on_timer)

    def _on_timer(self) -> None:
        self.check_heartbeat()
        if not self.end_reason:
            self._timer = self.board.deadlines.call_at(self._due, self._on_timer)


class EngineSession(Session):
    """An Engine.IO session. In revision 3 the client pings; in revision 4 the server does."""

    __slots__ = ("wants_base64",)
    _PING_FRAME = frame(TEXT, engineio.PING)

    def __init__(self, board: Switchboard, request: Request, revision: int) -> None:
        super().__init__(board, request, revision)
        self.wants_base64 = request.query.get("b64", "0") not in ("", "0", "false")

    @property
    def began_by_polling(self) -> bool:
        return self.request.query.get("transport") == "polling"

    def send_open_packet(self) -> None:
        """The receiver calls this before it sends anything else."""
        packet = engineio.encode_open(
            self.sid,
            can_upgrade=self.began_by_polling,
            ping_interval=self.board.ping_interval,
            ping_timeout=self.board.ping_timeout,
            max_payload=self.board.limits.message_bytes,
        )
        self.outbox.put(frame(TEXT, packet))

    def send_text(self, message: bytes) -> None:
        self.outbox.put(frame(TEXT, engineio.MESSAGE + message))

    def send_binary(self, message: bytes) -> None:
        packet = engineio.encode_binary(message, self.revision, as_base64=self.wants_base64)
        self.outbox.put(frame(*packet))

    def fall_back_to_revision_3(self) -> None:
        self.revision = 3
        self._restart_heartbeat()

    def receive(self, kind: int, data: bytes) -> None:
        if kind == TEXT and data and data[0] == _MESSAGE:
            self.receiver.on_text(data[1:])
            return
        try:
            if kind != TEXT:
                self.receiver.on_binary(engineio.decode_binary(data, self.revision))
            elif data.startswith(engineio.BASE64):
                self.receiver.on_binary(engineio.decode_base64(data, self.revision))
            else:
                self._receive_control(data[:1], data[1:])
        except ProtocolError as error:
            log.debug("bad Engine.IO packet from %s: %s", self.request.address, error)
            self.end(reasons.PARSE_ERROR)

    def on_websocket_pong(self) -> None:
        """Only Engine.IO's own heartbeat counts."""

    def _receive_control(self, packet_type: bytes, data: bytes) -> None:
        if packet_type == (engineio.PING if self.revision == 3 else engineio.PONG):
            if self.revision == 3:
                self.outbox.put(frame(TEXT, engineio.PONG + data))
            self._restart_heartbeat()
        elif packet_type in (engineio.PING, engineio.PONG):
            self.end(reasons.TRANSPORT_ERROR)
        elif packet_type == engineio.CLOSE:
            self.end(reasons.TRANSPORT_CLOSE)
        elif packet_type not in (engineio.NOOP, engineio.UPGRADE):
            raise ProtocolError("not a packet that a client may send")

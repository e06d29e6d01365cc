"""The Socket.IO layer: one client's namespaces, and the order of its packets."""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, Protocol

import trio

from protocol import jsontext, socketio
from protocol.errors import ProtocolError
from protocol.frames import BINARY, TEXT, Message
from protocol.socketio import EVENT
from realtime.net import reasons
from realtime.net.deadlines import Timer
from realtime.net.messages import Request
from realtime.net.outgoing import Framer, shared_framer
from realtime.net.session import PLAIN, EngineSession, Session
from realtime.net.sockets import Socket
from realtime.net.switchboard import log

_REVISION_3_SILENCE = 1.0
_MESSAGES_PER_TURN = 64
_FIRST_LOOK_SECONDS = 0.001


class Application(Protocol):
    """What a gateway serves on a path."""

    def on_handshake(self, connection: Connection) -> Sequence[tuple[str, str]]:
        """A connection is new. Returns further response headers, or raises HandshakeRefused."""

    async def connect(self, socket: Socket, auth: dict[str, Any]) -> None:
        """Accept or refuse `socket`. The connection's later packets wait until this returns."""

    def speaks_revision_3(self, request: Request) -> bool:
        """Whether this `EIO=4` WebSocket is to be taken for revision 3 if it stays silent."""


class Connection(ABC):
    """One client.

    Applications use `request`, `revision`, `attachment`, `hold`, `release` and `close`. The other
    methods are for its session and its sockets.
    """

    __slots__ = (
        "_application",
        "_closed",
        "_held",
        "_held_bytes",
        "_holds",
        "_session",
        "_sockets",
        "attachment",
    )

    def __init__(self, session: Session, application: Application) -> None:
        self.attachment: Any = None
        self._session = session
        self._application = application
        self._sockets: dict[str, Socket] = {}
        self._holds = 0
        self._held: deque[Message] | None = None  # None while messages go straight through
        self._held_bytes = 0
        self._closed = False

    @property
    def request(self) -> Request:
        return self._session.request

    @property
    def revision(self) -> int:
        """The Engine.IO revision, 3 or 4; 0 for a plain WebSocket."""
        return self._session.revision

    def hold(self) -> None:
        """Keep incoming packets, and a loss behind them, waiting until as many `release` calls."""
        self._holds += 1
        if self._held is None:
            self._held = deque()

    def release(self) -> None:
        if not self._holds:
            raise RuntimeError("release() without a hold()")
        self._holds -= 1
        if not self._holds:
            self._session.board.flusher.call_soon(self._deliver_held)

    def release_once_read(self, waited: float = 0) -> None:
        """`release` when the peer has taken its output, so that it cannot ask for much more."""
        session, board = self._session, self._session.board
        session.outbox.flush()
        if session.outbox.backlog and waited < board.limits.read_timeout:
            delay = max(_FIRST_LOOK_SECONDS, waited / 4)
            board.deadlines.call_after(delay, partial(self.release_once_read, waited + delay))
        else:
            self.release()

    def close(self, reason: str = reasons.FORCED_CLOSE) -> None:
        """Close the transport after what is queued. Listeners hear of it at once."""
        self._session.end(reason)
        self._close_sockets()

    def guarded[T](self, callback: Callable[[T], None], argument: T) -> None:
        try:
            callback(argument)
        except Exception:
            self._on_application_error()

    @abstractmethod
    def on_open(self) -> None: ...

    def on_text(self, message: bytes) -> None:
        if self._held is None:
            self._read(TEXT, message)
        else:
            self._keep(self._held, TEXT, message)

    def on_binary(self, message: bytes) -> None:
        if self._held is None:
            self._read(BINARY, message)
        else:
            self._keep(self._held, BINARY, message)

    def on_end(self, reason: str) -> None:
        if not self._held or reason in reasons.CHOSEN_BY_SERVER:
            self._close_sockets()

    def on_accepted(self, socket: Socket) -> None:
        if self._closed:
            reason = self._session.end_reason or reasons.FORCED_CLOSE
            self._session.board.flusher.call_soon(partial(socket.close, reason))
        else:
            self._sockets[socket.namespace] = socket

    def on_left(self, socket: Socket, *, by_server: bool) -> None:
        self._sockets.pop(socket.namespace, None)

    @abstractmethod
    def _read(self, kind: int, message: bytes) -> None:
        """Act on a message whose turn has come."""

    def _keep(self, held: deque[Message], kind: int, message: bytes) -> None:
        held.append((kind, message))
        self._held_bytes += len(message)
        self._count_input()
        limits = self._session.board.limits
        if len(held) >= limits.held_messages or self._held_bytes >= limits.held_bytes:
            self._session.paused = True

    def _unfinished_bytes(self) -> int:
        return self._held_bytes

    def _count_input(self) -> None:
        size = 0 if self._closed else self._unfinished_bytes()
        self._session.board.input.note(self._on_too_much_input, size)

    def _on_too_much_input(self) -> None:
        log.info("dropping a connection from %s: total_input_bytes is used", self.request.address)
        self.close()

    def _deliver_held(self) -> None:
        held, session = self._held, self._session
        if held is None:
            return
        for _ in range(_MESSAGES_PER_TURN):
            if self._holds:
                return
            if not held:
                break
            kind, message = held.popleft()
            self._held_bytes -= len(message)
            self._count_input()
            self._read(kind, message)
        else:
            session.board.flusher.call_soon(self._deliver_held)
            return
        self._held = None
        if session.end_reason:
            self._close_sockets()
        elif session.paused:
            session.resume()

    def _close_sockets(self) -> None:
        self._closed = True
        if self._held:
            self._held.clear()
        self._count_input()
        for socket in list(self._sockets.values()):
            socket.close(self._session.end_reason or reasons.FORCED_CLOSE)

    def _join(self, namespace: str, framer: Framer, auth: dict[str, Any]) -> None:
        socket = Socket(self, self._session, namespace, framer)
        if len(self._sockets) >= self._session.board.limits.namespaces_per_connection:
            socket.refuse("Too many namespaces")
            return
        self.hold()
        self._session.board.nursery.start_soon(self._await_verdict, socket, auth, name="connect")

    async def _await_verdict(self, socket: Socket, auth: dict[str, Any]) -> None:
        try:
            with trio.move_on_after(self._session.board.limits.connect_timeout):
                await self._application.connect(socket, auth)
        except Exception:
            self._on_application_error()
        socket.refuse("The server could not admit you")  # has no effect after a verdict
        self.release()

    def _on_application_error(self) -> None:
        log.exception("closing a connection from %s after an error", self.request.address)
        self.close()


class SocketIOConnection(Connection):
    __slots__ = ("_decoder", "_engine", "_put_out_of", "_timer")

    def __init__(self, session: EngineSession, application: Application) -> None:
        super().__init__(session, application)
        limits = session.board.limits
        self._engine = session
        self._decoder = socketio.Decoder(limits.attachments, limits.attachment_bytes)
        self._put_out_of: tuple[str, ...] = ()
        self._timer: Timer | None = None  # runs while the client is in no namespace

    def on_open(self) -> None:
        self._engine.send_open_packet()
        if self.revision == 3:
            self._connect("/", {})
        elif self._may_be_revision_3():
            self._set_timer(_REVISION_3_SILENCE, self._fall_back_to_revision_3)
        else:
            self._expect_connect()

    def on_accepted(self, socket: Socket) -> None:
        super().on_accepted(socket)
        self._cancel_timer()

    def on_left(self, socket: Socket, *, by_server: bool) -> None:
        super().on_left(socket, by_server=by_server)
        if by_server and socket.namespace not in self._put_out_of:
            most = self._session.board.limits.namespaces_per_connection
            self._put_out_of = (socket.namespace, *self._put_out_of)[:most]
        if not self._sockets and self._timer is None:
            self._expect_connect()

    def _unfinished_bytes(self) -> int:
        return self._held_bytes + self._decoder.unfinished_bytes

    def _close_sockets(self) -> None:
        super()._close_sockets()
        self._cancel_timer()

    def _read(self, kind: int, message: bytes) -> None:
        try:
            if kind == TEXT:
                packet = self._decoder.read_text(message)
            else:
                packet = self._decoder.read_binary(message)
                self._count_input()
        except ProtocolError as error:
            log.debug("bad Socket.IO packet from %s: %s", self.request.address, error)
            self.close()
            return
        if packet is None:
            self._count_input()
            return
        socket = self._sockets.get(packet.namespace)
        if packet.type == EVENT and socket is not None and socket.listener is not None:
            values = packet.data
            try:
                socket.listener.on_event(values[0], values[1:], packet.ack_id, packet.size)
            except Exception:
                self._on_application_error()
        else:
            self._read_other(packet, socket)

    def _read_other(self, packet: socketio.Packet, socket: Socket | None) -> None:
        if socket is None and packet.type == socketio.CONNECT:
            self._connect(packet.namespace, packet.data)
        elif socket is not None and packet.type == socketio.DISCONNECT:
            socket.close(reasons.CLIENT_DISCONNECT)
        elif socket is not None and packet.type == socketio.ACK and packet.ack_id is not None:
            socket.on_answer(packet.ack_id, packet.data)
        elif self.revision == 4 and (socket or packet.namespace not in self._put_out_of):
            # Out of state, and not merely sent before the client heard that it was put out.
            self.close(reasons.FORCED_SERVER_CLOSE)

    def _connect(self, namespace: str, auth: dict[str, Any]) -> None:
        if self._timer is not None and self._timer.callback == self._fall_back_to_revision_3:
            self._cancel_timer()
        framer = shared_framer(namespace, self.revision, self._engine.wants_base64)
        self._join(namespace, framer, auth)

    def _may_be_revision_3(self) -> bool:
        try:
            return not self._engine.began_by_polling and self._application.speaks_revision_3(
                self.request
            )
        except Exception:
            self._on_application_error()
            return False

    def _fall_back_to_revision_3(self) -> None:
        self._timer = None
        self._engine.fall_back_to_revision_3()
        self._connect("/", {})

    def _expect_connect(self) -> None:
        timeout = self._session.board.limits.connect_timeout
        self._set_timer(timeout, partial(self.close, reasons.FORCED_SERVER_CLOSE))

    def _set_timer(self, seconds: float, callback: Callable[[], None]) -> None:
        if not self._session.end_reason:
            self._timer = self._session.board.deadlines.call_after(seconds, callback)

    def _cancel_timer(self) -> None:
        self._session.board.deadlines.cancel(self._timer)
        self._timer = None


class PlainConnection(Connection):
    """A WebSocket with one JSON value a frame, shown as the `message` events of one namespace."""

    __slots__ = ("_namespace",)

    def __init__(self, session: Session, application: Application, namespace: str) -> None:
        super().__init__(session, application)
        self._namespace = namespace

    def on_open(self) -> None:
        self._join(self._namespace, shared_framer(self._namespace, PLAIN, False), {})

    def on_left(self, socket: Socket, *, by_server: bool) -> None:
        super().on_left(socket, by_server=by_server)
        self.close()

    def _read(self, kind: int, message: bytes) -> None:
        try:
            args = [jsontext.loads(message)] if kind == TEXT else []
        except ProtocolError:
            args = []
        socket = self._sockets.get(self._namespace)
        if socket is not None and socket.listener is not None:
            try:
                socket.listener.on_event("message", args, None, len(message))
            except Exception:
                self._on_application_error()

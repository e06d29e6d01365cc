"""One namespace of one connection, as the application sees it."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, Protocol

from protocol import socketio
from realtime.net import reasons
from realtime.net.deadlines import Timer
from realtime.net.outgoing import Framer, Outgoing
from realtime.net.session import Session
from realtime.net.switchboard import new_id

if TYPE_CHECKING:
    from realtime.net.connection import Connection

type OnAnswer = Callable[[list[Any] | None], None]


class Listener(Protocol):
    """Hears one socket. An exception from it is logged and closes that connection."""

    def on_event(self, name: str, args: list[Any], ack_id: int | None, size: int) -> None:
        """The client emitted `name`, in a packet of `size` bytes."""

    def on_close(self, reason: str) -> None:
        """Called once, and last."""


class Socket:
    """No method blocks, and none has any effect once the socket is closed."""

    __slots__ = (
        "_asks",
        "_asks_sent",
        "_early",
        "_framer",
        "_outbox",
        "_session",
        "connection",
        "listener",
        "namespace",
        "sid",
    )

    def __init__(
        self, connection: Connection, session: Session, namespace: str, framer: Framer
    ) -> None:
        self.connection = connection
        self.namespace = namespace
        self.sid = new_id()
        self.listener: Listener | None = None
        """Set from `accept` until the socket closes."""
        self._session = session
        self._outbox = session.outbox
        self._framer = framer
        self._early: list[bytes] | None = []  # what was sent before the verdict; None after it
        self._asks: dict[int, tuple[OnAnswer, Timer]] = {}
        self._asks_sent = 0

    def accept(self, listener: Listener, *, sid: str | None = None, pid: str | None = None) -> None:
        """Let the client in. `sid` and `pid` are for connection state recovery."""
        if self._early is None:
            return
        early, self._early = self._early, None
        self.sid = sid or self.sid
        self.listener = listener
        self._put(self._framer.acceptance(self.sid, pid) + b"".join(early))
        self.connection.on_accepted(self)

    def refuse(self, message: str) -> None:
        if self._early is None:
            return
        self._early = None
        self._put(self._framer.refusal(message))
        self._fail_asks()
        self.connection.on_left(self, by_server=True)

    def send(self, outgoing: Outgoing) -> None:
        framer = self._framer
        frames = outgoing.framed.get(framer)
        if frames is None:
            frames = outgoing.framed[framer] = framer.event(outgoing)
        if self.listener is None:
            self._put_early(frames)
        elif queued := self._outbox.frames:
            queued.append(frames)  # saves a call for each delivery of a busy room
        else:
            self._outbox.put(frames)

    def ack(self, ack_id: int, json: bytes, attachments: Sequence[bytes] = ()) -> None:
        """Answer an event. `json` is the encoded array of arguments."""
        if self.listener is not None:
            self._outbox.put(self._framer.ack(ack_id, json, attachments))

    def ask(self, outgoing: Outgoing, on_answer: OnAnswer, timeout: float) -> None:
        """Send an event, and call `on_answer` later, once: with the client's answer, or None."""
        board = self._session.board
        ack_id = self._asks_sent
        frames = self._framer.packet(socketio.EVENT, ack_id, outgoing.json, outgoing.attachments)
        closed = self.listener is None and self._early is None
        if closed or not frames or len(self._asks) >= board.limits.unanswered_asks:
            board.flusher.call_soon(partial(self.connection.guarded, on_answer, None))
            return
        self._asks_sent += 1
        timer = board.deadlines.call_after(timeout, partial(self.on_answer, ack_id, None))
        self._asks[ack_id] = on_answer, timer
        (self._put_early if self.listener is None else self._put)(frames)

    def disconnect(self) -> None:
        """Put the client out of this namespace, after what is queued. It will not come back."""
        if self.listener is None:
            self.refuse("Disconnected")
        else:
            self._put(self._framer.packet(socketio.DISCONNECT, None, b"", ()))
            self.close(reasons.SERVER_DISCONNECT)

    def on_answer(self, ack_id: int, arguments: list[Any] | None) -> None:
        """For the connection: settle an `ask`, if it is still open."""
        if asked := self._asks.pop(ack_id, None):
            self._session.board.deadlines.cancel(asked[1])
            self.connection.guarded(asked[0], arguments)

    def close(self, reason: str) -> None:
        """For the connection: tell the listener, and nobody else, that the socket is over."""
        listener, self.listener = self.listener, None
        if listener is not None:
            self.connection.on_left(self, by_server=reason == reasons.SERVER_DISCONNECT)
            self._fail_asks()
            self.connection.guarded(listener.on_close, reason)

    def _fail_asks(self) -> None:
        for ack_id in list(self._asks):
            self.on_answer(ack_id, None)

    def _put(self, frames: bytes) -> None:
        if frames:
            self._outbox.put(frames)

    def _put_early(self, frames: bytes) -> None:
        if self._early is not None:
            self._early.append(frames)

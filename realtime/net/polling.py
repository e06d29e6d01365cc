"""The long-polling transport, and the upgrade from it to a WebSocket."""

import math
from collections.abc import Awaitable, Callable
from functools import partial

import attrs
import trio

from protocol import engineio
from protocol.engineio import Refusal
from protocol.errors import ProtocolError
from protocol.frames import BINARY, TEXT, Message, frame, read_frame
from realtime.net import reasons
from realtime.net.deadlines import Timer
from realtime.net.http import BadRequest, HttpSocket
from realtime.net.messages import HandshakeRefused, Request, Response
from realtime.net.session import EngineSession
from realtime.net.switchboard import log
from realtime.net.websocket import WebSocket

_CONTENT_TYPES = {TEXT: "text/plain; charset=UTF-8", BINARY: "application/octet-stream"}
_OK = Response(200, b"ok", _CONTENT_TYPES[TEXT])
_CLOSE: Message = TEXT, engineio.CLOSE
_NOOP: Message = TEXT, engineio.NOOP
_PACKETS_PER_TURN = 64

# Requests travel on different sockets, so one can overtake another that was sent before it.
_OVERTAKING_SECONDS = 0.05


@attrs.define
class _Poll:
    """A GET that is held. If it is released with no packets, it is refused."""

    wake: Callable[[], None]
    packets: list[Message] = attrs.Factory(list)


class Polling:
    def __init__(self, session: EngineSession, *, carries_json: bool) -> None:
        self.session = session
        self.probe: Probe | None = None
        self._escapes_json = carries_json and session.revision == 3
        self._poll: _Poll | None = None
        self._posting = False
        self._changed = trio.lowlevel.ParkingLot()
        self._last_call: Timer | None = None  # runs while a closed session waits for a GET
        session.outbox.attach(self._write, session.on_overflow)

    def is_open(self) -> bool:
        self.session.check_heartbeat()
        return self.session.transport is self

    async def get(self, http: HttpSocket) -> Response:
        session = self.session
        if self._poll is not None:
            session.end(reasons.TRANSPORT_ERROR)
            raise HandshakeRefused(refusal=Refusal.BAD_REQUEST)
        poll = self._poll = _Poll(http.inflow.interrupt)
        self._changed.unpark_all()
        if session.outbox.backlog:
            # Not at once, so that what the other requests of this turn cause goes with it.
            session.board.flusher.call_soon(self._offer_backlog)
        else:
            session.outbox.flush()
        is_upgrading = self.probe is not None and self.probe.answered
        deadline = trio.current_time() + _OVERTAKING_SECONDS if is_upgrading else math.inf
        while self._poll is poll:
            if has_hung_up := await http.hangs_up(deadline):
                session.end(reasons.TRANSPORT_ERROR)
            if self._poll is poll and (has_hung_up or trio.current_time() >= deadline):
                self.release_poll()
        if not poll.packets:
            raise HandshakeRefused(refusal=Refusal.BAD_REQUEST)
        if session.end_reason and _CLOSE in poll.packets:
            del poll.packets[poll.packets.index(_CLOSE) + 1 :]
            self._finish()
        if self._escapes_json:
            poll.packets = [engineio.with_ascii_json(packet) for packet in poll.packets]
        kind, body = engineio.encode_body(poll.packets, session.revision)
        return Response(200, body, _CONTENT_TYPES[kind])

    async def post(self, http: HttpSocket, request: Request) -> Response:
        session = self.session
        if self._posting:
            session.end(reasons.TRANSPORT_ERROR)
            raise HandshakeRefused(refusal=Refusal.BAD_REQUEST)
        self._posting = True
        try:
            board = session.board
            body = await http.read_body(request, board.limits.message_bytes, board.input)
            binary = request.headers.get("content-type", "").startswith(_CONTENT_TYPES[BINARY])
            await self._receive(BINARY if binary else TEXT, body)
        except BadRequest, trio.BrokenResourceError:
            session.end(reasons.TRANSPORT_ERROR)
            raise
        except ProtocolError as error:
            log.debug("bad polling body from %s: %s", request.address, error)
            session.end(reasons.PARSE_ERROR)
        finally:
            self._posting = False
        if session.end_reason == reasons.PARSE_ERROR:
            raise HandshakeRefused(refusal=Refusal.BAD_REQUEST)
        return _OK

    def release_poll(self) -> None:
        self._answer([_NOOP])

    def hand_over(self, websocket: WebSocket) -> None:
        self._answer([])
        self.probe = None
        self.session.transport = websocket
        websocket.carry(self.session)
        self._changed.unpark_all()

    def resume_reading(self) -> None:
        self._changed.unpark_all()

    def has_unread_input(self) -> bool:
        return False

    def close(self, reason: str) -> None:
        session = self.session
        self._changed.unpark_all()
        if self.probe is not None:
            self.probe.end(reason)
        if reason in reasons.CHOSEN_BY_SERVER:
            session.outbox.put(frame(*_CLOSE))
            timeout = session.board.limits.close_timeout
            self._last_call = session.board.deadlines.call_after(timeout, self._finish)
        else:
            self._answer([_NOOP if reason == reasons.TRANSPORT_CLOSE else _CLOSE])
            self._finish()

    def _offer_backlog(self) -> None:
        self.session.outbox.flush()
        self.session.outbox.retry()

    def _finish(self) -> None:
        self._answer([_CLOSE])
        self.session.board.deadlines.cancel(self._last_call)
        self.session.outbox.detach()
        self.session.forget()

    async def _receive(self, kind: int, body: bytes) -> None:
        session = self.session
        for number, packet in enumerate(engineio.decode_body(kind, body, session.revision), 1):
            if number % _PACKETS_PER_TURN == 0:
                await self._hold(body, trio.lowlevel.checkpoint)
            if packet == _CLOSE and self._poll is None:
                with trio.move_on_after(_OVERTAKING_SECONDS):
                    await self._hold(body, self._changed.park)
            if session.end_reason:
                return
            session.receive(*packet)
            while session.paused and not session.end_reason and session.transport is self:
                await self._hold(body, self._changed.park)

    async def _hold(self, body: bytes, wait: Callable[[], Awaitable[None]]) -> None:
        """A body counts as input only while it waits."""
        with self.session.board.input.holding(len(body)) as holding:
            await wait()
        if holding.cancelled_caught:
            raise BadRequest(503)

    def _write(self, frames: bytes | bytearray) -> int:
        if self._poll is None:
            return 0
        packets: list[Message] = []
        most, taken = self.session.board.limits.packets_per_poll, 0
        while taken < len(frames) and len(packets) < most:
            packet, taken = read_frame(frames, taken)
            packets.append(packet)
        self._answer(packets)
        return taken

    def _answer(self, packets: list[Message]) -> None:
        poll, self._poll = self._poll, None
        if poll is not None:
            poll.packets = packets
            poll.wake()


class Probe:
    """Reads a WebSocket that offers to take over a session. Its failure leaves polling as it is."""

    paused = False

    def __init__(self, session: EngineSession) -> None:
        self.answered = False
        self._session = session
        self._websocket: WebSocket | None = None
        self._polling: Polling | None = None
        self._timer: Timer | None = None

    def start(self, websocket: WebSocket) -> None:
        self._websocket = websocket
        board, polling = self._session.board, self._session.transport
        if not isinstance(polling, Polling) or polling.probe or self._session.end_reason:
            self.end(reasons.TRANSPORT_ERROR)
            return
        self._polling, polling.probe = polling, self
        give_up = partial(self.end, reasons.TRANSPORT_ERROR)
        self._timer = board.deadlines.call_after(board.limits.upgrade_timeout, give_up)

    def receive(self, kind: int, data: bytes) -> None:
        websocket, polling = self._websocket, self._polling
        if websocket is None or polling is None:
            return
        if (kind, data) == (TEXT, engineio.PING + engineio.PROBE) and not self.answered:
            self.answered = True
            websocket.outbox.put(frame(TEXT, engineio.PONG + engineio.PROBE))
            polling.release_poll()
        elif (kind, data) == (TEXT, engineio.UPGRADE):
            self._session.board.deadlines.cancel(self._timer)
            self._websocket = self._polling = None
            polling.hand_over(websocket)
        else:
            self.end(reasons.TRANSPORT_ERROR)

    def on_websocket_pong(self) -> None:
        """The probe has a fixed deadline, which a pong does not move."""

    def on_overflow(self) -> None:
        self.end(reasons.TRANSPORT_ERROR)

    def end(self, reason: str) -> None:
        self._session.board.deadlines.cancel(self._timer)
        if self._polling is not None:
            self._polling.probe = None
            self._polling = None
        if self._websocket is not None:
            self._websocket.close(reason)

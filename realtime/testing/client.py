"""A client that speaks the real protocol to a `TestServer`."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

import attrs
import trio

from realtime.bots.protocol import PLAIN, ClientProtocol, Target
from realtime.net import HandshakeRefused, MemoryPeer, Request

if TYPE_CHECKING:
    from realtime.testing.server import TestServer

#: In `TestClient.events`, the name of an acknowledgement to `emit(..., ack=True)`.
ACK = "$ack"


class ConnectionRefused(Exception):
    """The server did not let the client in. The text is its reason."""


class Event(NamedTuple):
    """Compares equal to `(name, data)`. Several arguments make `data` a tuple, and none None."""

    name: str
    data: Any


def as_data(arguments: list[Any]) -> Any:
    return tuple(arguments) if len(arguments) > 1 else next(iter(arguments), None)


class TestClient:
    __test__ = False

    def __init__(
        self, server: TestServer, target: Target, headers: dict[str, str], address: str
    ) -> None:
        #: What has arrived and has not been taken yet.
        self.events: list[Event] = []
        #: Every message that ever arrived, as it was on the wire.
        self.frames: list[str | bytes] = []
        self.connected = False
        #: Whether the last `reconnect` was a connection state recovery.
        self.recovered = False
        #: The headers that the server added to the handshake's response.
        self.headers: dict[str, str] = {}
        self._server = server
        self._target = target
        self._request_headers = headers
        self._address = address
        self._peer: MemoryPeer | None = None
        self._refusal: str | None = None
        self._recovery: dict[str, str] = {}
        self._calls: dict[int, list[Any] | None] = {}
        self._acks_asked = 0
        self._arrival = trio.Event()
        self._protocol = ClientProtocol(target, self.send_raw, self)

    # --- Sending ---

    async def emit(self, event: str, *arguments: Any, ack: bool = False) -> None:
        """Send an event, and return once the server has done all that it does at once."""
        self.emit_nowait(event, *arguments, ack=ack)
        await self._server.settle()

    def emit_nowait(self, event: str, *arguments: Any, ack: bool = False) -> None:
        """Send without waiting, so that several requests can race."""
        self._protocol.emit(event, arguments, self._acks_asked if ack else None)
        self._acks_asked += ack

    async def call(self, event: str, *arguments: Any) -> Any:
        """Send an event, and return its acknowledgement."""
        ack_id = self._acks_asked
        self._calls[ack_id] = None
        await self.emit(event, *arguments, ack=True)
        await self._wait(lambda: self._calls[ack_id] is not None, f"answer to {event!r}", 60)
        return as_data(self._calls.pop(ack_id) or [])

    def send_raw(self, message: str | bytes) -> None:
        """Send one WebSocket message, as it is."""
        if self._peer is None:
            raise AssertionError("this client is not connected")
        self._peer.send(message)

    # --- Receiving ---

    async def receive(self, event: str, *, within: float = 600) -> Any:
        """Take the oldest unread event of this name, and return its data.

        If there is none yet, game time passes until there is, for `within` seconds at most.
        """
        await self._wait(lambda: any(e.name == event for e in self.events), repr(event), within)
        place = next(place for place, e in enumerate(self.events) if e.name == event)
        return self.events.pop(place).data

    def take(self) -> list[Event]:
        """All unread events, in order."""
        events, self.events = self.events, []
        return events

    def latest(self, event: str) -> Any:
        """Take all unread events of this name, and return the data of the last."""
        found = [e.data for e in self.events if e.name == event]
        if not found:
            raise self._missing(repr(event))
        self.events = [e for e in self.events if e.name != event]
        return found[-1]

    async def _wait(self, arrived: Callable[[], bool], what: str, within: float) -> None:
        await self._server.settle()
        with trio.move_on_at(trio.current_time() + within + 0.0005):
            while not arrived() and self._peer is not None:
                self._arrival = trio.Event()
                await self._arrival.wait()
        await self._server.settle()
        if not arrived():
            raise self._missing(f"{what} within {within:g} s of game time")

    def _missing(self, what: str) -> AssertionError:
        state = "" if self.connected else ", and the client is not connected"
        unread = "".join(f"\n  {name} {data!r:.300}" for name, data in self.events[-20:])
        return AssertionError(f"No {what}{state}. Unread events:{unread or ' none'}")

    # --- Coming and going ---

    async def drop(self) -> None:
        """Lose the connection, as a phone does in a tunnel."""
        if self._peer is not None:
            self._peer.close()
        self.on_close()
        await self._server.settle()

    async def reconnect(self) -> None:
        """Connect again with the same token, query and cookies, as a real client does."""
        await self.drop()
        self._refusal = None
        target = attrs.evolve(self._target, auth=self._target.auth | self._recovery)
        self._protocol = ClientProtocol(target, self.send_raw, self)
        headers = dict(self._request_headers)
        peer: MemoryPeer | None = None
        try:
            peer = self._peer = self._server.gateway.connect_in_memory(
                Request(
                    path=target.path, query=target.query, headers=headers, address=self._address
                ),
                lambda message: self._on_message(message) if self._peer is peer else None,
                lambda: self.on_close() if self._peer is peer else None,
            )
        except HandshakeRefused as refusal:
            raise ConnectionRefused(str(refusal)) from None
        self.headers = {name.lower(): value for name, value in peer.headers}
        if cookie := self.headers.get("set-cookie"):
            self._request_headers["cookie"] = cookie.partition(";")[0]
        self.connected = target.revision == PLAIN
        await self._wait(lambda: self._has_verdict, "answer to connecting", 60)
        if self._refusal is not None:
            await self.drop()
            raise ConnectionRefused(self._refusal)

    @property
    def _has_verdict(self) -> bool:
        return self.connected or self._refusal is not None or self._peer is None

    def on_close(self) -> None:
        self._peer = None
        self.connected = False
        self._arrival.set()

    # --- The protocol ---

    def _on_message(self, message: str | bytes) -> None:
        self.frames.append(message)
        self._protocol.receive(message)
        self._arrival.set()

    def on_ping_interval(self, seconds: float) -> None:
        self._server.nursery.start_soon(self._ping, self._peer, seconds)

    async def _ping(self, peer: MemoryPeer | None, interval: float) -> None:
        while peer is not None and self._peer is peer:
            self._protocol.ping()
            await trio.sleep(interval)

    def on_accepted(self, fields: dict[str, Any]) -> None:
        pid = fields.get("pid")
        self.connected = True
        self.recovered = pid is not None and pid == self._recovery.get("pid")
        if not self.recovered:
            self._recovery = {"pid": pid} if pid else {}

    def on_refused(self, reason: str) -> None:
        self._refusal = reason

    def on_put_out(self) -> None:
        assert self._peer is not None
        self._peer.close()
        self.on_close()

    def on_event(self, event: str, arguments: list[Any]) -> None:
        if self._recovery:
            self._recovery["offset"] = arguments.pop()
        self.events.append(Event(event, as_data(arguments)))

    def on_answer(self, ack_id: int, arguments: list[Any]) -> None:
        if ack_id in self._calls:
            self._calls[ack_id] = arguments
        else:
            self.events.append(Event(ACK, as_data(arguments)))

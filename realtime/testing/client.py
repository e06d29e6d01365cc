"""A client that speaks the real protocol to a `TestServer`."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

import attrs
import orjson
import trio

from protocol import engineio, jsontext, socketio
from realtime.net import HandshakeRefused, MemoryPeer, Request

if TYPE_CHECKING:
    from realtime.testing.server import TestServer

#: In `TestClient.events`, the name of an acknowledgement to `emit(..., ack=True)`.
ACK = "$ack"
_PLAIN = 0


class ConnectionRefused(Exception):
    """The server did not let the client in. The text is its reason."""


class Event(NamedTuple):
    """Compares equal to `(name, data)`. Several arguments make `data` a tuple, and none None."""

    name: str
    data: Any


def _as_data(arguments: list[Any]) -> Any:
    return tuple(arguments) if len(arguments) > 1 else next(iter(arguments), None)


class TestClient:
    __test__ = False

    def __init__(
        self,
        server: "TestServer",
        request: Request,
        namespace: str,
        revision: int,
        auth: dict[str, Any],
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
        self._request = request
        self._namespace = namespace
        self._revision = revision
        self._auth = auth
        self._peer: MemoryPeer | None = None
        self._refusal: str | None = None
        self._recovery: dict[str, str] = {}
        self._calls: dict[int, list[Any] | None] = {}
        self._acks_asked = 0
        self._arrival = trio.Event()
        self._decoder = socketio.Decoder(1000, 2**30)

    # --- Sending ---

    async def emit(self, event: str, *arguments: Any, ack: bool = False) -> None:
        """Send an event, and return once the server has done all that it does at once."""
        self.emit_nowait(event, *arguments, ack=ack)
        await self._server.settle()

    def emit_nowait(self, event: str, *arguments: Any, ack: bool = False) -> None:
        """Send without waiting, so that several requests can race."""
        if self._revision == _PLAIN:
            self.send_raw(jsontext.dumps(arguments[0]).decode())
            return
        json, attachments = socketio.encode_arguments([event, *arguments])
        ack_id = self._acks_asked if ack else None
        self._acks_asked += ack
        header = socketio.encode_header(socketio.EVENT, self._namespace, ack_id, len(attachments))
        self.send_raw((engineio.MESSAGE + header + json).decode())
        for data in attachments:
            self.send_raw(data if self._revision == 4 else b"\x04" + data)

    async def call(self, event: str, *arguments: Any) -> Any:
        """Send an event, and return its acknowledgement."""
        ack_id = self._acks_asked
        self._calls[ack_id] = None
        await self.emit(event, *arguments, ack=True)
        await self._wait(lambda: self._calls[ack_id] is not None, f"answer to {event!r}", 60)
        return _as_data(self._calls.pop(ack_id) or [])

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
        peer: MemoryPeer | None = None
        try:
            peer = self._peer = self._server.gateway.connect_in_memory(
                attrs.evolve(self._request, headers=dict(self._request.headers)),
                lambda message: self._on_message(message) if self._peer is peer else None,
                lambda: self.on_close() if self._peer is peer else None,
            )
        except HandshakeRefused as refusal:
            raise ConnectionRefused(str(refusal)) from None
        self.headers = {name.lower(): value for name, value in peer.headers}
        if cookie := self.headers.get("set-cookie"):
            self._request.headers["cookie"] = cookie.partition(";")[0]
        self.connected = self._revision == _PLAIN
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
        if isinstance(message, bytes):
            self._on_packet(self._decoder.read_binary(message[self._revision == 3 :]))
        elif self._revision == _PLAIN:
            self.events.append(Event("message", orjson.loads(message)))
        elif message[0] == "0":
            self._on_open(orjson.loads(message[1:])["pingInterval"] / 1000)
        elif message == "2":
            self.send_raw("3")
        elif message.startswith("44"):
            reason = orjson.loads(message[2:].removeprefix(f"{self._namespace},"))
            self._refusal = reason if isinstance(reason, str) else reason["message"]
        elif message[0] == "4":
            self._on_packet(self._decoder.read_text(message[1:].encode()))
        self._arrival.set()

    def _on_open(self, ping_interval: float) -> None:
        header = "4" + socketio.encode_header(socketio.CONNECT, self._namespace).decode()
        if self._revision == 4:
            self.send_raw(header + orjson.dumps(self._auth | self._recovery).decode())
            return
        if self._namespace != "/":
            self.send_raw(header)
        self._server.nursery.start_soon(self._ping, self._peer, ping_interval)

    async def _ping(self, peer: MemoryPeer | None, interval: float) -> None:
        while peer is not None and self._peer is peer:
            peer.send("2")
            await trio.sleep(interval)

    def _on_packet(self, packet: socketio.Packet | None) -> None:
        if packet is None or packet.namespace != self._namespace:
            return
        if packet.type == socketio.CONNECT:
            pid = packet.data.get("pid")
            self.connected = True
            self.recovered = pid is not None and pid == self._recovery.get("pid")
            if not self.recovered:
                self._recovery = {"pid": pid} if pid else {}
        elif packet.type == socketio.DISCONNECT:
            assert self._peer is not None
            self._peer.close()
            self.on_close()
        elif packet.type == socketio.EVENT:
            name, *arguments = packet.data
            if self._recovery:
                self._recovery["offset"] = arguments.pop()
            self.events.append(Event(name, _as_data(arguments)))
        elif packet.ack_id in self._calls:
            self._calls[packet.ack_id] = packet.data
        else:
            self.events.append(Event(ACK, _as_data(packet.data)))

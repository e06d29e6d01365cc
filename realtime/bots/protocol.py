"""The client's side of one connection, with no I/O. Bots and the test kit's clients share it."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Protocol

import orjson
from attrs import frozen

from protocol import engineio, jsontext, socketio
from realtime.api.game import Game

#: In place of an Engine.IO revision: a WebSocket that carries bare JSON.
PLAIN = 0


@frozen
class Target:
    """Where a client connects, and what it says of itself."""

    path: str
    query: dict[str, str]
    namespace: str
    revision: int
    auth: dict[str, Any]


def target_for(
    lobbies: Sequence[type[Game]],
    path: str,
    revision: int,
    token: str | None,
    query: Mapping[str, str],
    auth: Mapping[str, Any],
) -> Target:
    """The first of `lobbies`, or the one that `path` belongs to."""
    fields, credentials = dict(query), dict(auth)
    if any(path in lobby.plain_paths for lobby in lobbies):
        revision = PLAIN
    else:
        fields |= {"EIO": str(revision), "transport": "websocket"}
    if token is not None:
        (credentials if revision == 4 else fields)["token"] = token
    namespace = f"/{lobbies[0].name}" if path == "/socket.io/" else "/"
    return Target(path, fields, namespace, revision, credentials)


class Hearer(Protocol):
    def on_ping_interval(self, seconds: float) -> None:
        """In revision 3, `ClientProtocol.ping` is to be called this often."""

    def on_accepted(self, fields: dict[str, Any]) -> None: ...
    def on_refused(self, reason: str) -> None: ...
    def on_put_out(self) -> None: ...
    def on_event(self, event: str, arguments: list[Any]) -> None: ...
    def on_answer(self, ack_id: int, arguments: list[Any]) -> None: ...


class ClientProtocol:
    """On a plain WebSocket there is no verdict, and each message is the event `message`."""

    def __init__(
        self, target: Target, write: Callable[[str | bytes], None], hearer: Hearer
    ) -> None:
        self._namespace = target.namespace
        self._revision = target.revision
        self._auth = target.auth
        self._write = write
        self._hearer = hearer
        self._decoder = socketio.Decoder(1000, 2**30)

    def emit(self, event: str, arguments: Sequence[Any], ack_id: int | None = None) -> None:
        if self._revision == PLAIN:
            self._write(jsontext.dumps(arguments[0] if arguments else None).decode())
            return
        json, attachments = socketio.encode_arguments([event, *arguments])
        header = socketio.encode_header(socketio.EVENT, self._namespace, ack_id, len(attachments))
        self._write((engineio.MESSAGE + header + json).decode())
        for data in attachments:
            self._write(data if self._revision == 4 else b"\x04" + data)

    def ping(self) -> None:
        self._write("2")

    def is_housekeeping(self, message: str | bytes) -> bool:
        """Whether a message is Engine.IO's own, of which no game knows."""
        return self._revision != PLAIN and isinstance(message, str) and message[0] != "4"

    def receive(self, message: str | bytes) -> None:
        if isinstance(message, bytes):
            self._on_packet(self._decoder.read_binary(message[self._revision == 3 :]))
        elif self._revision == PLAIN:
            self._hearer.on_event("message", [orjson.loads(message)])
        elif message.startswith("44"):
            reason = orjson.loads(message[2:].removeprefix(f"{self._namespace},"))
            self._hearer.on_refused(reason if isinstance(reason, str) else reason["message"])
        elif message[0] == "4":
            self._on_packet(self._decoder.read_text(message[1:].encode()))
        elif message == "2":
            self._write("3")
        elif message[0] == "0":
            self._on_open(orjson.loads(message[1:])["pingInterval"] / 1000)

    def _on_open(self, ping_interval: float) -> None:
        header = "4" + socketio.encode_header(socketio.CONNECT, self._namespace).decode()
        if self._revision == 4:
            self._write(header + orjson.dumps(self._auth).decode())
            return
        if self._namespace != "/":
            self._write(header)
        self._hearer.on_ping_interval(ping_interval)

    def _on_packet(self, packet: socketio.Packet | None) -> None:
        if packet is None or packet.namespace != self._namespace:
            return
        if packet.type == socketio.EVENT:
            self._hearer.on_event(packet.data[0], packet.data[1:])
        elif packet.type == socketio.CONNECT:
            self._hearer.on_accepted(packet.data)
        elif packet.type == socketio.DISCONNECT:
            self._hearer.on_put_out()
        elif packet.ack_id is not None:
            self._hearer.on_answer(packet.ack_id, packet.data)

"""Events on their way out, framed once for all the receivers that read the same bytes."""

from collections.abc import Sequence
from functools import lru_cache

from protocol import engineio, socketio
from protocol.frames import TEXT, frame
from realtime.net.session import PLAIN

_PLAIN_EVENT = b'["message",'


class Outgoing:
    """One event: `json` is the encoded array `["name", argument, ...]`."""

    __slots__ = ("attachments", "framed", "json")

    def __init__(self, json: bytes, attachments: Sequence[bytes] = ()) -> None:
        self.json = json
        self.attachments = attachments
        self.framed: dict[Framer, bytes] = {}


class Framer:
    """Writes the packets of one namespace for one flavour of client."""

    def __init__(self, namespace: str, revision: int, wants_base64: bool) -> None:
        self._namespace = namespace
        self._revision = revision
        self._wants_base64 = wants_base64
        self._event_prefix = engineio.MESSAGE + socketio.encode_header(socketio.EVENT, namespace)
        self._ack_prefix = engineio.MESSAGE + socketio.encode_header(socketio.ACK, namespace)

    def event(self, outgoing: Outgoing) -> bytes:
        if outgoing.attachments:
            return self.packet(socketio.EVENT, None, outgoing.json, outgoing.attachments)
        return frame(TEXT, self._event_prefix + outgoing.json)

    def ack(self, ack_id: int, json: bytes, attachments: Sequence[bytes]) -> bytes:
        if attachments:
            return self.packet(socketio.ACK, ack_id, json, attachments)
        return frame(TEXT, b"%b%d%b" % (self._ack_prefix, ack_id, json))

    def packet(
        self, packet_type: int, ack_id: int | None, json: bytes, attachments: Sequence[bytes]
    ) -> bytes:
        header = socketio.encode_header(packet_type, self._namespace, ack_id, len(attachments))
        return _message(header + json) + b"".join(
            frame(*engineio.encode_binary(data, self._revision, as_base64=self._wants_base64))
            for data in attachments
        )

    def acceptance(self, sid: str, pid: str | None) -> bytes:
        return _message(socketio.encode_acceptance(self._revision, self._namespace, sid, pid))

    def refusal(self, message: str) -> bytes:
        return _message(socketio.encode_refusal(self._revision, self._namespace, message))


class PlainFramer(Framer):
    """A plain WebSocket gets the argument of each `message` event, and nothing else."""

    def event(self, outgoing: Outgoing) -> bytes:
        if outgoing.attachments or not outgoing.json.startswith(_PLAIN_EVENT):
            return b""
        return frame(TEXT, outgoing.json[len(_PLAIN_EVENT) : -1])

    def _nothing(self, *_: object, **__: object) -> bytes:
        return b""

    ack = packet = acceptance = refusal = _nothing


def _message(packet: bytes) -> bytes:
    return frame(TEXT, engineio.MESSAGE + packet)


@lru_cache(maxsize=256)
def shared_framer(namespace: str, revision: int, wants_base64: bool) -> Framer:
    return (PlainFramer if revision == PLAIN else Framer)(namespace, revision, wants_base64)

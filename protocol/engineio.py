"""Engine.IO packets, revisions 3 and 4, and the bodies that carry them over long polling.

A packet is kept in the form that it has on a WebSocket: a `Message`, text or binary.
"""

import binascii
import enum
import re
from base64 import b64decode, b64encode
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Final

from protocol.errors import ProtocolError
from protocol.frames import BINARY, TEXT, Message
from protocol.jsontext import dumps, escape_non_ascii

OPEN: Final = b"0"
CLOSE: Final = b"1"
PING: Final = b"2"
PONG: Final = b"3"
MESSAGE: Final = b"4"
UPGRADE: Final = b"5"
NOOP: Final = b"6"
BASE64: Final = b"b"
PROBE: Final = b"probe"

_V3_BINARY_MESSAGE = b"\x04"
_SEPARATOR = b"\x1e"
_V4_PACKET = re.compile(rb"(?:^|\x1e)([^\x1e]*)")
_V3_UTF16_LENGTH = re.compile(rb"((?:\d\x00){1,9}):\x00")
_V3_BINARY_HEADER = re.compile(rb"([\x00\x01])([\x00-\x09]{1,9})\xff")
_DIGITS_AS_BYTES = bytes.maketrans(b"0123456789", bytes(range(10)))
_BYTES_AS_DIGITS = bytes.maketrans(bytes(range(10)), b"0123456789")
_JSON_TAIL = re.compile(rb'[\[{"].*', re.DOTALL)


class Refusal(enum.Enum):
    """Why a request is turned away: the protocol's code and message."""

    UNKNOWN_TRANSPORT = 0, "Transport unknown"
    UNKNOWN_SESSION = 1, "Session ID unknown"
    BAD_HANDSHAKE_METHOD = 2, "Bad handshake method"
    BAD_REQUEST = 3, "Bad request"
    FORBIDDEN = 4, "Forbidden"
    UNSUPPORTED_VERSION = 5, "Unsupported protocol version"

    def __init__(self, code: int, message: str) -> None:
        self.code = code
        self.message = message


def encode_open(
    sid: str, *, can_upgrade: bool, ping_interval: float, ping_timeout: float, max_payload: int
) -> bytes:
    """The first packet of a session. Times are in seconds."""
    return OPEN + dumps(
        {
            "sid": sid,
            "upgrades": ["websocket"] if can_upgrade else [],
            "pingInterval": round(ping_interval * 1000),
            "pingTimeout": round(ping_timeout * 1000),
            "maxPayload": max_payload,
        }
    )


def encode_binary(data: bytes, revision: int, *, as_base64: bool) -> Message:
    """The packet for a binary message."""
    if as_base64:
        return TEXT, BASE64 + (MESSAGE if revision == 3 else b"") + b64encode(data)
    return BINARY, (_V3_BINARY_MESSAGE + data if revision == 3 else data)


def decode_binary(packet: bytes, revision: int) -> bytes:
    """The message in a binary packet."""
    return _after(_V3_BINARY_MESSAGE, packet) if revision == 3 else packet


def decode_base64(packet: bytes, revision: int) -> bytes:
    """The binary message in a text packet that starts with `b`."""
    encoded = _after(BASE64 + MESSAGE if revision == 3 else BASE64, packet)
    try:
        return b64decode(encoded, validate=True)
    except binascii.Error:
        raise ProtocolError("invalid base64") from None


def _after(prefix: bytes, packet: bytes) -> bytes:
    if not packet.startswith(prefix):
        raise ProtocolError("only a message may be binary")
    return packet[len(prefix) :]


def with_ascii_json(packet: Message) -> Message:
    """Escapes the JSON in a packet: 1.x and 2.x clients agree on nothing else when polling."""
    kind, data = packet
    if kind == BINARY or data.isascii():
        return packet
    return TEXT, _JSON_TAIL.sub(lambda json: escape_non_ascii(json[0]), data)


def encode_body(packets: Sequence[Message], revision: int) -> tuple[int, bytes]:
    """The body of a polling response, and whether it is TEXT or BINARY."""
    if revision == 4:
        return TEXT, _SEPARATOR.join(
            data if kind == TEXT else encode_binary(data, 4, as_base64=True)[1]
            for kind, data in packets
        )
    if any(kind == BINARY for kind, _ in packets):
        return BINARY, b"".join(
            b"%c%b\xff%b" % (kind == BINARY, (b"%d" % len(data)).translate(_DIGITS_AS_BYTES), data)
            for kind, data in packets
        )
    return TEXT, b"".join(
        b"%d:%b" % (len(data.decode().encode("utf-16-le")) // 2, data) for _, data in packets
    )


def decode_body(kind: int, body: bytes, revision: int) -> Iterator[Message]:
    """The packets in a POST, one at a time, so that the caller can pause in a long body."""
    if not body:
        raise ProtocolError("an empty body")
    try:
        if revision == 3:
            yield from _decode_v3_text(body) if kind == TEXT else _decode_v3_binary(body)
        elif kind == TEXT:
            body.decode()
            yield from ((TEXT, found[1]) for found in _V4_PACKET.finditer(body))
        else:
            raise ProtocolError("Engine.IO 4 has no binary bodies")
    except UnicodeError:
        raise ProtocolError("text is not valid Unicode") from None


def _decode_v3_text(body: bytes) -> Iterator[Message]:
    units = body.decode().encode("utf-16-le")  # lengths count as JavaScript does
    end = 0
    while end < len(units):
        header = _V3_UTF16_LENGTH.match(units, end)
        if header is None or (end := header.end() + 2 * int(header[1][::2])) > len(units):
            raise ProtocolError("a packet has no length, or a wrong one")
        text = units[header.end() : end].decode("utf-16-le")
        with suppress(UnicodeError):  # 1.x clients encode as UTF-8 twice
            text = text.encode("latin-1").decode()
        yield TEXT, text.encode()


def _decode_v3_binary(body: bytes) -> Iterator[Message]:
    end = 0
    while end < len(body):
        header = _V3_BINARY_HEADER.match(body, end)
        if header is None:
            raise ProtocolError("a packet has no length")
        end = header.end() + int(header[2].translate(_BYTES_AS_DIGITS))
        if end > len(body):
            raise ProtocolError("a packet is longer than the body")
        data = body[header.end() : end]
        yield (BINARY, data) if header[1] == b"\x01" else (TEXT, data.decode().encode())

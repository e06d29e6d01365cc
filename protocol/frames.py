"""The WebSocket frames that the server writes (RFC 6455, section 5.2).

Output is queued in this form whatever the transport, so that a broadcast is framed once and an
upgrade from polling converts nothing. Other transports read it back with `read_frame`.
"""

import struct
from typing import Final

# The first byte of a frame that is complete in itself.
TEXT: Final = 0x81
BINARY: Final = 0x82
CLOSE: Final = 0x88
PING: Final = 0x89
PONG: Final = 0x8A

NORMAL_CLOSURE: Final = 1000
GOING_AWAY: Final = 1001
MESSAGE_TOO_BIG: Final = 1009

type Message = tuple[int, bytes]
"""TEXT with valid UTF-8, or BINARY with any bytes."""

_SHORT = struct.Struct("!BB").pack
_MEDIUM = struct.Struct("!BBH").pack
_LONG = struct.Struct("!BBQ").pack


def frame(kind: int, payload: bytes) -> bytes:
    length = len(payload)
    if length < 126:
        return _SHORT(kind, length) + payload
    if length < 65536:
        return _MEDIUM(kind, 126, length) + payload
    return _LONG(kind, 127, length) + payload


def close_frame(code: int) -> bytes:
    return frame(CLOSE, code.to_bytes(2))


def read_frame(frames: bytes | bytearray, start: int) -> tuple[Message, int]:
    """The message that `frame` wrote at `start`, and where the next one begins."""
    length, body = frames[start + 1], start + 2
    if length >= 126:
        body += 2 if length == 126 else 8
        length = int.from_bytes(frames[start + 2 : body])
    return (frames[start], bytes(frames[body : body + length])), body + length

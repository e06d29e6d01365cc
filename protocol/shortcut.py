"""The frame short cut: cuts a client's WebSocket bytes into frames and unmasks the easy ones.

Nearly every message is one well-formed, masked frame. Those come out as TEXT or BINARY. Any
other frame comes out untouched, for the WebSocket library to judge.

Sizes are checked here whether or not the short cut is on, because the library counts characters
where the limit is in bytes, and counts nothing for an empty fragment.
"""

from typing import Final

from websockets.speedups import apply_mask

from protocol.frames import BINARY, TEXT

OTHER_FRAME: Final = 1
"""A raw frame that completes no message."""
LAST_FRAME: Final = 2
"""A raw frame with which the library completes a message, or fails the connection."""
TOO_BIG: Final = 3
"""The peer announced more than the limits allow. The splitter is of no further use."""

_FINAL: Final = 0x80
_CONTROL: Final = 0x08
_MASKED: Final = 0x80
_BYTES_PER_FRAGMENT: Final = 64


class FrameSplitter:
    __slots__ = (
        "_fragment_bytes",
        "_fragments",
        "_max_bytes",
        "_max_fragments",
        "_partial",
        "_short_cut",
        "missing",
    )

    def __init__(self, max_bytes: int, max_fragments: int, *, short_cut: bool) -> None:
        self._max_bytes = max_bytes
        self._max_fragments = max_fragments
        self._short_cut = short_cut
        self._partial = bytearray()
        self._fragments = 0
        self._fragment_bytes = 0
        self.missing = 0
        """How many more bytes the unfinished frame needs at least."""

    @property
    def unfinished_bytes(self) -> int:
        """What an unfinished message takes, here and in the library."""
        return len(self._partial) + self._fragment_bytes + self._fragments * _BYTES_PER_FRAGMENT

    def discard(self) -> None:
        """Let go of an unfinished frame. The splitter is of no further use."""
        self._partial.clear()

    def feed(self, data: bytes) -> list[tuple[int, bytes]]:
        """The frames that `data` completes, each with its kind."""
        if self.missing:
            self._partial += data
            if len(data) < self.missing:
                self.missing -= len(data)
                return []
            data = bytes(self._partial)
            self._partial.clear()
            self.missing = 0

        pieces: list[tuple[int, bytes]] = []
        start, available = 0, len(data)
        while start < available:
            end = body = start + 2
            if end > available:
                break
            first, second = data[start], data[start + 1]
            length, ordinary = second & 0x7F, second >= _MASKED
            if length >= 126:
                shortest = 126 if length == 126 else 65536
                end = body = body + (2 if length == 126 else 8)
                if end > available:
                    break
                length = int.from_bytes(data[start + 2 : body])
                ordinary = ordinary and length >= shortest
            if length + (0 if first & _CONTROL else self._fragment_bytes) > self._max_bytes:
                return [*pieces, (TOO_BIG, b"")]
            if second >= _MASKED:
                body += 4
            end = body + length
            if end > available:
                break

            if ordinary and TEXT <= first <= BINARY and self._short_cut and not self._fragments:
                payload = apply_mask(data[body:end], data[body - 4 : body])
                if first == BINARY or payload.isascii() or _is_utf8(payload):
                    pieces.append((first, payload))
                    start = end
                    continue
            kind = self._count_fragment(first, length)
            if kind == TOO_BIG:
                return [*pieces, (TOO_BIG, b"")]
            pieces.append((kind, data[start:end]))
            start = end
        else:
            return pieces

        self._partial += data[start:]
        self.missing = end - available
        return pieces

    def _count_fragment(self, first: int, length: int) -> int:
        if first & _CONTROL:
            return OTHER_FRAME
        if first & _FINAL:
            self._fragments = self._fragment_bytes = 0
            return LAST_FRAME
        self._fragments += 1
        self._fragment_bytes += length
        return OTHER_FRAME if self._fragments < self._max_fragments else TOO_BIG


def _is_utf8(payload: bytes) -> bool:
    try:
        payload.decode()
    except UnicodeDecodeError:
        return False
    return True

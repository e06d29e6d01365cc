"""The short cut for polling: a request that h11 has already judged is not parsed again.

A client's polls differ only in the stamp `t`, which defeats caches, and its posts also in their
length. A request that differs in anything else, or has not arrived whole, goes to h11.
"""

import re

from realtime.net.messages import Request

_END_OF_HEAD = b"\r\n\r\n"
_LONGEST_HEAD = 4096
_STAMP = re.compile(rb"&t=[-.\w]*")
_LENGTH = re.compile(rb"\r\n[Cc]ontent-[Ll]ength: ([0-9]{1,9})(?=\r\n\S|\Z)")

#: The parts of a head that stay the same.
type _Shape = tuple[bytes, ...]


def _split(head: bytes) -> tuple[_Shape, int]:
    """Its shape, and the length of its body."""
    line, _, _ = head.partition(b"\r\n")
    fields, length = _LENGTH.split(head[len(line) :], 1), 0
    if len(fields) > 1:
        length = int(fields.pop(1))
    return (_STAMP.sub(b"&t=", line, 1), *fields), length


class Repeats:
    """The last GET and the last POST of one socket."""

    __slots__ = ("_known",)

    def __init__(self) -> None:
        self._known: dict[bytes, tuple[_Shape, Request]] = {}

    def learn(self, data: bytes, request: Request) -> None:
        """`data` begins with what h11 has read as `request`."""
        head, is_whole, _ = data[:_LONGEST_HEAD].partition(_END_OF_HEAD)
        shape, _ = _split(head)
        if (
            is_whole
            # Only then has h11 seen the same lines, and no other that says where the body ends.
            and head.count(b"\n") == head.count(b"\r\n")
            and b"".join(shape).lower().count(b"content-length") == 0
            and "transfer-encoding" not in request.headers
        ):
            self._known[data[:1]] = shape, request

    def take(self, data: bytes) -> tuple[Request, bytes, bytes] | None:
        """If `data` begins with a repeat: the request as it was first read, its body, the rest."""
        if (known := self._known.get(data[:1])) is None:
            return None
        head, is_whole, rest = data.partition(_END_OF_HEAD)
        shape, length = _split(head)
        if is_whole and shape == known[0] and length <= len(rest):
            return known[1], rest[:length], rest[length:]
        return None

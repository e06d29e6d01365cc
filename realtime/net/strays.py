"""Requests that reach one server of several, and belong to a session of another."""

from collections.abc import Awaitable, Callable

import h11
import trio
from attrs import frozen


@frozen
class Stray:
    stream: trio.SocketStream
    peer: str
    session_id: str
    _head: h11.Request
    _early_data: bytes
    _upgrades: bool

    def request(self, *, keep_alive: bool) -> bytes:
        """All that has been read from the stream. The rest is still in it."""
        head = self._head
        lines = [b"%b %b HTTP/%b" % (head.method, head.target, head.http_version)]
        lines += [b"%b: %b" % header for header in head.headers]
        if not (keep_alive or self._upgrades):
            lines.append(b"connection: close")
        return b"\r\n".join([*lines, b"", self._early_data])


@frozen
class Siblings:
    #: Begins the id of each session of this server.
    prefix: str
    have_session: Callable[[str], bool]
    #: The stream is closed when this returns.
    pass_on: Callable[[Stray], Awaitable[None]]

"""trio-websocket, run on streams of ours: for the handshake, and for the frames that need it.

One of the library's connections takes about 11 KiB and a task, and most clients send it nothing
until they leave. So the one that shakes hands is let go, and another is opened when a frame needs
it. Nothing is lost between the two, because no extension or subprotocol is ever agreed.
"""

from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import asynccontextmanager, suppress

import attrs
import trio
from trio_websocket import ConnectionClosed, WebSocketConnection, wrap_server_stream

from protocol.frames import BINARY, CLOSE, TEXT, Message, close_frame
from realtime.net.messages import Headers

_ANY_HANDSHAKE = {"sec-websocket-key": "AAAAAAAAAAAAAAAAAAAAAA==", "sec-websocket-version": "13"}


class LibraryClosed(Exception):
    """The peer sent a close frame, or a bad one. `reply` is the close frame to answer with."""

    def __init__(self, reply: bytes, *, orderly: bool) -> None:
        super().__init__()
        self.reply = reply
        self.orderly = orderly


class _Stream(trio.abc.Stream):
    """Gives the library one whole piece at a time, so that its next read means "done with it"."""

    def __init__(self, first: bytes, on_close: Callable[[], None], *, then_ends: bool) -> None:
        self.output: list[bytes] = []
        self.done = trio.Event()
        self._piece = first
        self._then_ends = then_ends
        self._on_close = on_close
        self._fed = trio.lowlevel.ParkingLot()

    def feed(self, piece: bytes) -> None:
        self._piece = piece
        self.done = trio.Event()
        self._fed.unpark()

    async def receive_some(self, max_bytes: int | None = None) -> bytes:
        if not self._piece and not self._then_ends:
            self.done.set()
            await self._fed.park()
        piece, self._piece = self._piece, b""
        return piece

    async def send_all(self, data: bytes | bytearray | memoryview) -> None:
        self.output.append(bytes(data))

    async def wait_send_all_might_not_block(self) -> None:
        await trio.lowlevel.checkpoint()

    async def aclose(self) -> None:
        self._on_close()


def _request(headers: Mapping[str, str]) -> bytes:
    """A handshake with only what the library must judge. The rest has been read already."""
    lines = ["GET / HTTP/1.1", "Host: server", "Connection: Upgrade", "Upgrade: websocket"]
    lines += [f"{name}: {headers[name]}" for name in _ANY_HANDSHAKE if name in headers]
    return "\r\n".join([*lines, "", ""]).encode("latin-1")


async def shake_hands(request_headers: Mapping[str, str], headers: Headers) -> tuple[bool, bytes]:
    """Whether the library accepts a handshake, and its HTTP response either way."""
    extra_headers = [(name.encode(), value.encode()) for name, value in headers]
    async with trio.open_nursery() as nursery:
        # On a bad request the library closes the stream, and never makes its proposal.
        stream = _Stream(_request(request_headers), nursery.cancel_scope.cancel, then_ends=True)
        proposal = await wrap_server_stream(nursery, stream)
        await proposal.accept(extra_headers=extra_headers)
    return not nursery.cancel_scope.cancel_called, b"".join(stream.output)


@attrs.define
class Library:
    _connection: WebSocketConnection
    _stream: _Stream

    async def read(self, frame: bytes, *, ends_message: bool) -> tuple[Message | None, bytes]:
        """The message that `frame` completes and the frames to reply with, or LibraryClosed."""
        stream = self._stream
        stream.output.clear()
        stream.feed(frame)
        message: Message | None = None
        if ends_message:
            with suppress(ConnectionClosed):
                data = await self._connection.get_message()
                message = (TEXT, data.encode()) if isinstance(data, str) else (BINARY, data)
        await stream.done.wait()
        reply = b"".join(stream.output)
        if closed := self._connection.closed:
            # After a bad frame the library would hang up without saying why.
            orderly = reply.startswith(bytes([CLOSE]))
            raise LibraryClosed(reply if orderly else close_frame(closed.code), orderly=orderly)
        return message, reply


@asynccontextmanager
async def open_library(max_message_bytes: int) -> AsyncIterator[Library]:
    async with trio.open_nursery() as nursery:
        stream = _Stream(_request(_ANY_HANDSHAKE), lambda: None, then_ends=False)
        proposal = await wrap_server_stream(nursery, stream, max_message_size=max_message_bytes)
        yield Library(await proposal.accept(), stream)
        nursery.cancel_scope.cancel()

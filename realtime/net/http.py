"""HTTP/1.1 on one TCP socket, with a deadline on every wait.

A deadline costs as much as parsing a request does, so none is set for what needs no waiting.
"""

import os
import sys
from contextlib import suppress
from functools import lru_cache
from http import HTTPStatus
from urllib.parse import unquote

import h11
import trio

from realtime.net.addresses import Proxies
from realtime.net.budget import Budget
from realtime.net.limits import NetworkLimits
from realtime.net.messages import FRAMING_HEADERS, Headers, Request, Response, parse_fields
from realtime.net.origins import Origins
from realtime.net.strays import Stray

_HEAD_READ_BYTES = 4096
_PIECE_BYTES = 64 * 1024
_BODILESS = 204, 304
_END = h11.EndOfMessage()
_PHRASES = {status.value: status.phrase for status in HTTPStatus}


class BadRequest(Exception):
    """A request that cannot be read to its end. The socket closes after the reply."""

    def __init__(self, status: int) -> None:
        super().__init__(_PHRASES[status])
        self.response = Response.text(str(self), status, [("Connection", "close")])


class HttpSocket:
    """Reads requests and writes responses. A lost peer raises trio.BrokenResourceError."""

    def __init__(
        self,
        stream: trio.SocketStream,
        peer: str,
        limits: NetworkLimits,
        origins: Origins,
        proxies: Proxies,
    ) -> None:
        self._stream = stream
        self._peer = peer
        self._limits = limits
        self._origins = origins
        self._proxies = proxies
        self._parser = h11.Connection(h11.SERVER, limits.http_header_bytes)
        self._method = ""
        self._head: h11.Request | None = None

    def feed(self, already_read: bytes) -> None:
        if already_read:
            self._parser.receive_data(already_read)

    def as_stray(self, request: Request) -> Stray:
        assert self._head is not None
        session_id, upgrades = request.query["sid"], wants_websocket(request)
        return Stray(self._stream, self._peer, session_id, self._head, self.early_data, upgrades)

    @property
    def early_data(self) -> bytes:
        """What the peer sent beyond the request."""
        return self._parser.trailing_data[0]

    async def read_request(self) -> Request | None:
        """The head of the next request, or None when there will be no more."""
        parser = self._parser
        if parser.our_state is not h11.IDLE:
            if (parser.our_state, parser.their_state) != (h11.DONE, h11.DONE):
                return None
            parser.start_next_cycle()
            self._method = ""
            if self.early_data:
                await trio.lowlevel.checkpoint()
            else:
                with trio.move_on_after(self._limits.http_idle_timeout) as idle:
                    await self._receive(_HEAD_READ_BYTES)
                if idle.cancelled_caught:
                    return None
        if (head := self._next_event()) is h11.NEED_DATA:
            with trio.move_on_after(self._limits.http_header_timeout):
                while head is h11.NEED_DATA:
                    await self._receive(_HEAD_READ_BYTES)
                    head = self._next_event()
        if not isinstance(head, h11.Request):
            if head is h11.NEED_DATA and self.early_data:
                raise BadRequest(408)
            return None
        self._head, self._method = head, sys.intern(head.method.decode())
        request = self._describe(head)
        if not has_body(request):
            parser.next_event()  # the end of the message
        return request

    async def read_body(self, request: Request, limit: int, budget: Budget) -> bytes:
        if not has_body(request):
            return b""
        if int(request.headers.get("content-length", 0)) > limit:
            raise BadRequest(413)
        body = bytearray()
        if self._gather(body, limit):
            return bytes(body)
        with trio.move_on_after(self._limits.http_body_timeout), budget.holding() as holding:
            if self._parser.they_are_waiting_for_100_continue:
                go_on = h11.InformationalResponse(status_code=100, headers=[])
                await self._stream.send_all(self._parser.send(go_on))
            while True:
                budget.note(holding.cancel, len(body))
                await self._receive(_HEAD_READ_BYTES * 4)
                if self._gather(body, limit):
                    return bytes(body)
        raise BadRequest(503 if holding.cancelled_caught else 408)

    def _gather(self, body: bytearray, limit: int) -> bool:
        """Add what has come of the body. Returns whether that was all."""
        while isinstance(event := self._next_event(), h11.Data):
            body += event.data
            if len(body) > limit:
                raise BadRequest(413)
        return event is not h11.NEED_DATA

    async def wait_for_hang_up(self) -> None:
        """Returns when the peer closes, or sends more than a next request could be."""
        unread = len(self.early_data)
        with suppress(trio.BrokenResourceError):
            while unread <= self._limits.http_header_bytes:
                if not (count := await self._receive(_HEAD_READ_BYTES)):
                    return
                unread += count

    async def respond(
        self, response: Response, more_headers: Headers = (), budget: Budget | None = None
    ) -> None:
        """`budget` counts the body for as long as the peer keeps it waiting."""
        parser, body = self._parser, response.body
        headers = [*response.headers, *more_headers]
        if response.status not in _BODILESS:
            headers += ("Content-Type", response.content_type), ("Content-Length", str(len(body)))
        if response.status in _BODILESS or self._method == "HEAD":
            body = b""
        if parser.their_state is h11.SEND_BODY:
            headers.append(("Connection", "close"))
        data = parser.send(_response_head(response.status, tuple(headers)))
        if body:
            data += parser.send(h11.Data(body[:_PIECE_BYTES]))
        data = data[self._write(data) :]
        if data or len(body) > _PIECE_BYTES:
            with budget.holding(len(body)) if budget else trio.CancelScope() as holding:
                await self._send(data)
                for start in range(_PIECE_BYTES, len(body), _PIECE_BYTES):
                    await self._send(parser.send(h11.Data(body[start : start + _PIECE_BYTES])))
            if holding.cancelled_caught:
                raise trio.BrokenResourceError("too many peers do not read")
        parser.send(_END)

    def _write(self, data: bytes) -> int:
        try:
            return os.write(self._stream.socket.fileno(), data)
        except BlockingIOError:
            return 0
        except OSError as error:
            raise trio.BrokenResourceError from error

    async def _send(self, data: bytes) -> None:
        """The deadline is for each piece, so that a large file survives a slow line."""
        with trio.move_on_after(self._limits.http_body_timeout) as sending:
            await self._stream.send_all(data)
        if sending.cancelled_caught:
            raise trio.BrokenResourceError("the peer does not read")

    async def _receive(self, most: int) -> int:
        """Returns how many bytes came. It waits first, since a peer has seldom sent already."""
        descriptor = self._stream.socket.fileno()
        while True:
            await trio.lowlevel.wait_readable(descriptor)
            try:
                data = os.read(descriptor, most)
            except BlockingIOError:
                continue
            except OSError as error:
                raise trio.BrokenResourceError from error
            self._parser.receive_data(data)
            return len(data)

    def _next_event(self) -> object:
        try:
            return self._parser.next_event()
        except h11.RemoteProtocolError as error:
            raise BadRequest(error.error_status_hint) from None
        except ValueError:  # a Content-Length of more digits than int() takes
            raise BadRequest(400) from None

    def _describe(self, head: h11.Request) -> Request:
        headers: dict[str, str] = {}
        for raw_name, raw_value in head.headers:
            name, value = sys.intern(raw_name.decode()), raw_value.decode("latin-1")
            if name in headers:
                value = headers[name] + ("; " if name == "cookie" else ", ") + value
            headers[name] = value
        if all(name in headers for name in FRAMING_HEADERS):
            raise BadRequest(400)  # a proxy might have cut this request elsewhere
        if self._method == "CONNECT":
            raise BadRequest(405)
        address, secure = self._peer, False
        if self._peer in self._proxies:
            address = self._proxies.client_address(address, headers.get("x-forwarded-for", ""))
            secure = _first(headers.get("x-forwarded-proto", "")).lower() in ("https", "wss")
            if host := _first(headers.get("x-forwarded-host", "")):
                headers["host"] = host
        path, _, query = head.target.partition(b"?")
        return Request(
            method=self._method,
            path=unquote(path),
            query=parse_fields(query),
            headers=headers,
            address=address,
            secure=secure,
            trusted_origin=self._origins.trusts(headers, secure=secure),
        )


@lru_cache(maxsize=256)
def _response_head(status: int, headers: tuple[tuple[str, str], ...]) -> h11.Response:
    return h11.Response(status_code=status, headers=list(headers), reason=_PHRASES.get(status, ""))


def has_body(request: Request) -> bool:
    headers = request.headers
    return "transfer-encoding" in headers or int(headers.get("content-length", 0)) > 0


def wants_websocket(request: Request) -> bool:
    return (
        request.method == "GET"
        and request.headers.get("upgrade", "").lower() == "websocket"
        and "upgrade" in request.headers.get("connection", "").lower()
        and not has_body(request)
    )


async def say_goodbye(stream: trio.SocketStream, last_bytes: bytes, seconds: float) -> None:
    """Write the rest and wait for the peer to close, since unread input would reset the socket."""
    with trio.move_on_after(seconds), suppress(trio.BrokenResourceError):
        if last_bytes:
            await stream.send_all(last_bytes)
        await stream.send_eof()
        while await stream.receive_some(_PIECE_BYTES):
            pass


def _first(values: str) -> str:
    return values.partition(",")[0].strip()

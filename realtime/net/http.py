"""HTTP/1.1 on one TCP socket, with a deadline on every wait."""

import os
import sys
from contextlib import suppress
from http import HTTPStatus
from urllib.parse import unquote

import h11
import trio

from realtime.net.addresses import Proxies
from realtime.net.budget import Budget
from realtime.net.inflow import Inflow
from realtime.net.limits import NetworkLimits
from realtime.net.messages import FRAMING_HEADERS, Headers, Request, Response, parse_fields
from realtime.net.origins import Origins
from realtime.net.repeats import Repeats
from realtime.net.strays import Stray

_HEAD_READ_BYTES = 4096
_PIECE_BYTES = 64 * 1024
_BODILESS = 204, 304
_CLOSE = "Connection", "close"
_GO_ON = b"HTTP/1.1 100 Continue\r\n\r\n"
_PHRASES = {status.value: status.phrase for status in HTTPStatus}


class BadRequest(Exception):
    """A request that cannot be read to its end. The socket closes after the reply."""

    def __init__(self, status: int) -> None:
        super().__init__(_PHRASES[status])
        self.response = Response.text(str(self), status, [_CLOSE])


class HttpSocket:
    """Reads requests and writes responses. A failed write raises trio.BrokenResourceError."""

    def __init__(
        self,
        stream: trio.SocketStream,
        inflow: Inflow,
        peer: str,
        already_read: bytes,
        limits: NetworkLimits,
        origins: Origins,
        proxies: Proxies,
    ) -> None:
        self._stream = stream
        self.inflow = inflow
        self._peer = peer
        self._limits = limits
        self._origins = origins
        self._proxies = proxies
        self._repeats = Repeats()
        self._is_new = True
        self._is_closing = False
        self._method = ""
        #: What the peer has sent beyond the part of the request that was read.
        self.early_data = already_read
        # Each request has a parser of its own, unless it is a repeat, whose body is at hand.
        self._parser: h11.Connection | None = None
        self._head: h11.Request | None = None
        self._first_read = self._body = b""

    def as_stray(self, request: Request) -> Stray:
        assert self._head is not None
        session_id, upgrades = request.query["sid"], wants_websocket(request)
        return Stray(self._stream, self._peer, session_id, self._head, self.early_data, upgrades)

    def expect_repeats(self, request: Request) -> None:
        """Its repeats will be this very object, with the first one's stamp and length."""
        if self._parser is not None:
            self._repeats.learn(self._first_read, request)

    async def read_request(self) -> Request | None:
        """The head of the next request, or None when there will be no more."""
        if self._is_closing:
            return None
        limits, data, self._parser, self._method = self._limits, self.early_data, None, ""
        patience = limits.http_header_timeout if self._is_new else limits.http_idle_timeout
        deadline = trio.current_time() + patience
        if data:
            await trio.lowlevel.checkpoint()
        elif not (data := await self.inflow.read(_HEAD_READ_BYTES, deadline) or b""):
            return None
        if repeat := self._repeats.take(data):
            request, self._body, self.early_data = repeat
            return request
        if not self._is_new:
            deadline = trio.current_time() + limits.http_header_timeout
        self._is_new = False
        return await self._parse_head(data, deadline)

    async def _parse_head(self, data: bytes, deadline: float) -> Request:
        parser = self._parser = h11.Connection(h11.SERVER, self._limits.http_header_bytes)
        self._first_read = data
        parser.receive_data(data)
        while not isinstance(head := _next_event(parser), h11.Request):
            if (more := await self.inflow.read(_HEAD_READ_BYTES, deadline)) is None:
                raise BadRequest(408)
            parser.receive_data(more)
        self._head, self._method = head, sys.intern(head.method.decode())
        request = self._describe(head)
        if not has_body(request):
            parser.next_event()  # the end of the message
        self.early_data = parser.trailing_data[0]
        return request

    async def read_body(self, request: Request, limit: int, budget: Budget) -> bytes:
        if (parser := self._parser) is None:
            if len(self._body) > limit:
                raise BadRequest(413)
            return self._body
        if not has_body(request):
            return b""
        if int(request.headers.get("content-length", 0)) > limit:
            raise BadRequest(413)
        body, deadline = bytearray(), trio.current_time() + self._limits.http_body_timeout
        if not _gather(parser, body, limit):
            with budget.holding() as holding:
                if parser.they_are_waiting_for_100_continue:
                    await self._send(_GO_ON)
                while not _gather(parser, body, limit):
                    budget.note(holding.cancel, len(body))
                    if (more := await self.inflow.read(_HEAD_READ_BYTES * 4, deadline)) is None:
                        raise BadRequest(408)
                    parser.receive_data(more)
            if holding.cancelled_caught:
                raise BadRequest(503)
        self.early_data = parser.trailing_data[0]
        return bytes(body)

    async def hangs_up(self, deadline: float) -> bool:
        """Waits once. True if the peer has closed, or sent more than a next request could be."""
        data = await self.inflow.read(_HEAD_READ_BYTES, deadline)
        self.early_data += data or b""
        return data == b"" or len(self.early_data) > self._limits.http_header_bytes

    async def respond(
        self, response: Response, more_headers: Headers = (), budget: Budget | None = None
    ) -> None:
        """`budget` counts the body for as long as the peer keeps it waiting."""
        body, status = response.body, response.status
        headers = [*response.headers, *more_headers]
        if status not in _BODILESS:
            headers += ("Content-Type", response.content_type), ("Content-Length", str(len(body)))
        if status in _BODILESS or self._method == "HEAD":
            body = b""
        self._is_closing = any(map(_says_close, response.headers))
        if self._parser and self._parser.their_state is not h11.DONE and not self._is_closing:
            self._is_closing = True
            headers.append(_CLOSE)
        lines = f"HTTP/1.1 {status} {_PHRASES.get(status, '')}", *map(": ".join, headers), "", ""
        data = "\r\n".join(lines).encode() + body[:_PIECE_BYTES]
        data = data[self._write(data) :]
        if data or len(body) > _PIECE_BYTES:
            with budget.holding(len(body)) if budget else trio.CancelScope() as holding:
                await self._send(data)
                for start in range(_PIECE_BYTES, len(body), _PIECE_BYTES):
                    await self._send(body[start : start + _PIECE_BYTES])
            if holding.cancelled_caught:
                raise trio.BrokenResourceError("too many peers do not read")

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


def _next_event(parser: h11.Connection) -> object:
    try:
        return parser.next_event()
    except h11.RemoteProtocolError as error:
        raise BadRequest(error.error_status_hint) from None
    except ValueError:  # a Content-Length of more digits than int() takes
        raise BadRequest(400) from None


def _gather(parser: h11.Connection, body: bytearray, limit: int) -> bool:
    """Add what has come of the body. Returns whether that was all."""
    while isinstance(event := _next_event(parser), h11.Data):
        body += event.data
        if len(body) > limit:
            raise BadRequest(413)
    return event is not h11.NEED_DATA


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


def _says_close(header: tuple[str, str]) -> bool:
    name, value = header
    return name.lower() == "connection" and "close" in map(str.strip, value.lower().split(","))


def _first(values: str) -> str:
    return values.partition(",")[0].strip()

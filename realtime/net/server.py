"""The life of one TCP socket: HTTP requests in turn, of which the last may open a WebSocket."""

from collections.abc import Awaitable, Callable
from contextlib import closing
from typing import NamedTuple

import attrs
import trio

from protocol.engineio import Refusal
from realtime.net import reasons
from realtime.net.addresses import Proxies, Quota, network_of
from realtime.net.endpoints import Endpoints
from realtime.net.http import BadRequest, HttpSocket, say_goodbye, wants_websocket
from realtime.net.inflow import Inflow
from realtime.net.library import shake_hands
from realtime.net.messages import HandshakeRefused, Headers, Request, Response
from realtime.net.origins import Origins, cors_headers
from realtime.net.poller import Poller
from realtime.net.polling import Polling, Probe
from realtime.net.session import Session
from realtime.net.strays import Stray
from realtime.net.switchboard import Switchboard, log
from realtime.net.websocket import WebSocket

type HttpHandler = Callable[[Request], Awaitable[Response]]


@attrs.define
class _Upgrade:
    """A request that has earned a WebSocket, for a new session or as a probe for an old one."""

    request: Request
    early_data: bytes
    session: Session
    headers: Headers = ()
    probe: Probe | None = None


class _Admitted(NamedTuple):
    """A polling request that has passed the checks, which hold for its repeats too."""

    request: Request
    polling: Polling
    reply_headers: Headers


@attrs.define
class Server:
    _board: Switchboard
    _endpoints: Endpoints
    _origins: Origins
    _proxies: Proxies
    _handler: HttpHandler
    _poller: Poller
    _quota: Quota = attrs.field(init=False)

    def __attrs_post_init__(self) -> None:
        limits = self._board.limits
        self._quota = Quota(limits.tcp_sockets, limits.tcp_sockets_per_address)

    def on_stream(self, stream: trio.SocketStream) -> None:
        try:
            peer = stream.socket.getpeername()[0]
        except OSError:  # gone already
            stream.socket.close()
            return
        self.admit(stream, peer)

    def admit(self, stream: trio.SocketStream, peer: str, already_read: bytes = b"") -> None:
        key = None if peer in self._proxies else network_of(peer)
        if self._quota.take(key):
            self._board.nursery.start_soon(
                self._serve, stream, peer, key, already_read, name="socket"
            )
        else:
            stream.socket.close()

    async def _serve(
        self, stream: trio.SocketStream, peer: str, key: str | None, already_read: bytes
    ) -> None:
        try:
            inflow = Inflow(stream.socket.fileno(), self._poller, self._board.deadlines)
            with closing(inflow):
                outcome = await self._serve_http(stream, inflow, peer, already_read)
            if isinstance(outcome, _Upgrade):
                await self._serve_websocket(stream, outcome)
            elif outcome is not None and self._board.siblings is not None:
                await self._board.siblings.pass_on(outcome)
            else:
                await say_goodbye(stream, b"", self._board.limits.close_timeout)
        except trio.BrokenResourceError:
            pass
        except Exception:
            log.exception("closing a socket from %s after an error", peer)
        finally:
            stream.socket.close()
            self._quota.give_back(key)

    async def _serve_http(
        self, stream: trio.SocketStream, inflow: Inflow, peer: str, already_read: bytes
    ) -> _Upgrade | Stray | None:
        endpoints, board, siblings = self._endpoints, self._board, self._board.siblings
        http = HttpSocket(
            stream, inflow, peer, already_read, board.limits, self._origins, self._proxies
        )
        admitted: dict[str, _Admitted] = {}
        try:
            while request := await http.read_request():
                last = admitted.get(request.method)
                if last and last.request is request and last.polling.is_open():
                    await self._serve_polling(http, last)
                    continue
                is_engine_io = endpoints.is_engine_io(request)
                session_id = request.query.get("sid", "")
                if siblings is not None and is_engine_io and siblings.have_session(session_id):
                    return http.as_stray(request)
                if wants_websocket(request) and (is_engine_io or endpoints.is_plain(request)):
                    try:
                        return self._admit_websocket(request, http.early_data)
                    except HandshakeRefused as refused:
                        await http.respond(refused.response(websocket=True))
                        return None
                if is_engine_io:
                    if last := await self._admit_polling(http, request):
                        admitted[request.method] = last
                        await self._serve_polling(http, last)
                else:
                    most = board.limits.http_body_bytes
                    request.body = await http.read_body(request, most, board.input)
                    await http.respond(await self._ask_handler(request))
                    del request  # or an idle socket would keep its body, outside the budget
        except BadRequest as bad:
            await http.respond(bad.response)
        return None

    async def _ask_handler(self, request: Request) -> Response:
        if request.method == "HEAD":
            request.method = "GET"
        try:
            with trio.fail_after(self._board.limits.http_handler_timeout):
                return await self._handler(request)
        except Exception:
            log.exception("error in answering %s %r", request.method, request.path)
            return Response.text("Internal Server Error", 500)

    async def _admit_polling(self, http: HttpSocket, request: Request) -> _Admitted | None:
        """None if it has been answered."""
        headers = [("Cache-Control", "no-store"), *self._cors_headers(request)]
        try:
            if request.method != "OPTIONS":
                polling = self._find_polling(request, headers)
                if request.query.get("sid"):
                    http.expect_repeats(request)
                return _Admitted(request, polling, headers)
            self._endpoints.check_origin(request)
            response = _preflight(request)
        except HandshakeRefused as refused:
            response = refused.response(websocket=False)
        await http.respond(response, headers)
        return None

    async def _serve_polling(self, http: HttpSocket, admitted: _Admitted) -> None:
        request, polling, headers = admitted
        try:
            response = await (
                polling.get(http) if request.method == "GET" else polling.post(http, request)
            )
        except HandshakeRefused as refused:
            await http.respond(refused.response(websocket=False), headers)
            return
        except BadRequest as bad:
            response = bad.response
        try:
            await http.respond(response, headers, self._board.replies)
        except trio.BrokenResourceError:  # the packets in that response are lost
            polling.session.end(reasons.TRANSPORT_ERROR)
            raise

    def _find_polling(self, request: Request, headers: list[tuple[str, str]]) -> Polling:
        session = self._endpoints.find_session(request, websocket=False)
        if session is None:
            session, application_headers = self._endpoints.open_engine_io(request)
            headers += application_headers
            session.start(Polling(session, carries_json=self._endpoints.is_socket_io(request)))
        if not isinstance(session.transport, Polling) or request.method not in ("GET", "POST"):
            raise HandshakeRefused(refusal=Refusal.BAD_REQUEST)
        return session.transport

    def _cors_headers(self, request: Request) -> Headers:
        try:
            self._endpoints.check_origin(request)
        except HandshakeRefused:
            return ()
        return cors_headers(request.headers)

    def _admit_websocket(self, request: Request, early_data: bytes) -> _Upgrade:
        if self._endpoints.is_plain(request):
            return _Upgrade(request, early_data, *self._endpoints.open_plain(request))
        session = self._endpoints.find_session(request, websocket=True)
        if session is None:
            return _Upgrade(request, early_data, *self._endpoints.open_engine_io(request))
        return _Upgrade(request, early_data, session, probe=Probe(session))

    async def _serve_websocket(self, stream: trio.SocketStream, upgrade: _Upgrade) -> None:
        session, probe = upgrade.session, upgrade.probe
        accepted, response = await shake_hands(upgrade.request.headers, upgrade.headers)
        websocket = WebSocket(self._board, self._poller, stream.socket.fileno(), probe or session)
        websocket.outbox.put(response)
        if not accepted:
            websocket.refuse()
        elif probe is not None:
            probe.start(websocket)
        else:
            websocket.carry(session)
            session.start(websocket)
        unsent = await websocket.run(upgrade.early_data)
        await say_goodbye(stream, unsent, self._board.limits.close_timeout)
        if session.transport is websocket:
            session.forget()


def _preflight(request: Request) -> Response:
    headers = [("Access-Control-Allow-Methods", "GET, POST"), ("Access-Control-Max-Age", "600")]
    wanted = request.headers.get("access-control-request-headers", "")
    if wanted and wanted.isascii() and wanted.isprintable():
        headers.append(("Access-Control-Allow-Headers", wanted))
    return Response(204, headers=headers)

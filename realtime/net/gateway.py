"""The network's front door: everything that listens, and a way in without a socket."""

import selectors
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import ExitStack
from types import MappingProxyType

import trio

from protocol.engineio import Refusal
from realtime.net import reasons
from realtime.net.addresses import Proxies
from realtime.net.connection import Application
from realtime.net.endpoints import Endpoints, OpenReceiver
from realtime.net.limits import NetworkLimits
from realtime.net.listening import accept_forever
from realtime.net.memory import MemoryPeer, MemoryTransport
from realtime.net.messages import HandshakeRefused, Request
from realtime.net.origins import Origins
from realtime.net.poller import Poller
from realtime.net.server import HttpHandler, Server
from realtime.net.session import Session
from realtime.net.strays import Siblings
from realtime.net.switchboard import Switchboard


class Gateway:
    """Serves Socket.IO, plain WebSockets and HTTP on the same listeners.

    `applications` maps a path to what is served there by Socket.IO. `plain_paths` maps a path to
    an application and one of its namespaces, for WebSockets that carry bare JSON. `engine_paths`
    serves Engine.IO with no Socket.IO on top. Any other request goes to `http`.
    """

    def __init__(
        self,
        applications: Mapping[str, Application],
        *,
        limits: NetworkLimits,
        http: HttpHandler,
        ping_interval: float = 25.0,
        ping_timeout: float = 20.0,
        plain_paths: Mapping[str, tuple[Application, str]] = MappingProxyType({}),
        engine_paths: Mapping[str, OpenReceiver] = MappingProxyType({}),
        allowed_origins: Iterable[str] = (),
        trusted_proxies: Iterable[str] = (),
    ) -> None:
        if not (ping_interval > 0 and ping_timeout > 0):
            raise ValueError("ping_interval and ping_timeout must be above 0")
        self._board = Switchboard(limits, ping_interval, ping_timeout)
        self._http = http
        self._origins = Origins(allowed_origins)
        self._proxies = Proxies(trusted_proxies)
        self._endpoints = Endpoints(
            self._board, self._origins, applications, plain_paths, engine_paths
        )
        self._listening = trio.CancelScope()
        self._server: Server | None = None

    @property
    def connection_count(self) -> int:
        """Connections that are open, or still writing their last."""
        return len(self._board.sessions)

    @property
    def outbox_bytes(self) -> int:
        """Output that peers have yet to take."""
        return self._board.flusher.backlog_bytes

    @property
    def input_bytes(self) -> int:
        """Input that is unfinished, or waiting its turn."""
        return self._board.input.used

    async def run(
        self,
        listeners: Sequence[trio.SocketListener] = (),
        *,
        task_status: trio.TaskStatus[None] = trio.TASK_STATUS_IGNORED,
    ) -> None:
        """Serve until cancelled, then close the listeners. A gateway runs once."""
        board = self._board
        with ExitStack() as cleanup:
            async with trio.open_nursery() as board.nursery:
                board.nursery.start_soon(board.flusher.run)
                board.nursery.start_soon(board.deadlines.run)
                if listeners:
                    selector = cleanup.enter_context(selectors.DefaultSelector())
                    poller = Poller(selector, board.flusher)
                    board.nursery.start_soon(poller.run)
                    board.nursery.start_soon(self._listen, listeners, poller)
                cleanup.callback(self._end_all)
                board.accepting = True
                task_status.started()

    def share_sessions(self, siblings: Siblings) -> None:
        self._board.siblings = siblings

    def take_stray(self, stream: trio.SocketStream, peer: str, request: bytes) -> None:
        """Serve a socket that a sibling has passed on, with what it had read from it."""
        if self._server is not None and self._board.accepting:
            self._server.admit(stream, peer, request)
        else:
            stream.socket.close()

    def stop_listening(self) -> None:
        self._listening.cancel()

    async def shut_down(self) -> None:
        """Stop accepting, close every connection, and give peers a moment to take their output."""
        self.stop_listening()
        self._end_all()
        with trio.move_on_after(self._board.limits.close_timeout):
            await self._board.wait_until_empty()

    def connect_in_memory(
        self,
        request: Request,
        on_message: Callable[[str | bytes], None],
        on_close: Callable[[], None],
    ) -> MemoryPeer:
        """Connect as a WebSocket would, or raise HandshakeRefused.

        The callbacks run later, in the gateway's task; an exception from them ends `run`.
        """
        session: Session
        if self._endpoints.is_plain(request):
            session, headers = self._endpoints.open_plain(request)
        elif self._endpoints.is_engine_io(request):
            session, headers = self._endpoints.open_engine_io(request)
        else:
            raise HandshakeRefused(f"Nothing is served at {request.path!r}", Refusal.BAD_REQUEST)
        transport = MemoryTransport(session, on_message, on_close)
        session.start(transport)
        return MemoryPeer(transport, headers)

    async def _listen(self, listeners: Sequence[trio.SocketListener], poller: Poller) -> None:
        server = self._server = Server(
            self._board, self._endpoints, self._origins, self._proxies, self._http, poller
        )
        with self._listening:
            async with trio.open_nursery() as nursery:
                for listener in listeners:
                    nursery.start_soon(accept_forever, listener, server.on_stream)

    def _end_all(self) -> None:
        self._board.accepting = False
        for session in list(self._board.sessions.values()):
            session.end(reasons.SHUTTING_DOWN)

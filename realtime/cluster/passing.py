"""Passes a socket to the node that has its polling session, so that routing need not be sticky.

Another worker of this machine is given the socket itself. To any other node its bytes are carried
through the engine, a piece at a time in each direction.
"""

import os
import secrets
import socket
import struct
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

import attrs
import trio

from realtime.api.errors import Refused
from realtime.cluster.edge import Edge
from realtime.cluster.roster import node_of
from realtime.net import Gateway, Siblings, Stray

_PIECE_BYTES = 64 * 1024
_LARGEST_HEAD = 2 * _PIECE_BYTES


@attrs.frozen
class _Tunnel:
    stream: trio.SocketStream
    node: str
    scope: trio.CancelScope = attrs.Factory(trio.CancelScope)
    other_side_done: trio.Event = attrs.Factory(trio.Event)


class Passing:
    def __init__(self, edge: Edge, gateway: Gateway, meeting_place: Path | None) -> None:
        self._edge = edge
        self._gateway = gateway
        self._meeting_place = meeting_place
        self._post = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
        self._post.setblocking(False)
        self._tunnels: dict[str, _Tunnel] = {}
        edge.link.on_departure.append(self._close_tunnels_to)
        edge.questions.experts |= {"tunnel": self._on_tunnel, "piece": self._on_piece}
        gateway.share_sessions(Siblings(edge.link.name, self._is_elsewhere, self._pass_on))

    async def run(self, task_status: trio.TaskStatus[None] = trio.TASK_STATUS_IGNORED) -> None:
        with self._post, ExitStack() as cleanup:
            if self._meeting_place is not None:
                path = self._meeting_place / self._edge.link.name
                self._post.bind(str(path))
                cleanup.callback(path.unlink, missing_ok=True)
            task_status.started()
            while True:
                await trio.lowlevel.wait_readable(self._post)
                message, descriptors, _, _ = socket.recv_fds(self._post, _LARGEST_HEAD, 1)
                peer, _, request = message.partition(b" ")
                for descriptor in descriptors:
                    os.set_inheritable(descriptor, False)
                    stream = trio.SocketStream(trio.socket.socket(fileno=descriptor))
                    self._gateway.take_stray(stream, peer.decode(), request)

    def _is_elsewhere(self, session_id: str) -> bool:
        link = self._edge.link
        return node_of(session_id) != link.name and node_of(session_id) in link.roster.nodes

    async def _pass_on(self, stray: Stray) -> None:
        node = node_of(stray.session_id)
        if self._meeting_place is not None:
            # Nothing has that name if the node is on another machine.
            with suppress(OSError):
                message = b"%b %b" % (stray.peer.encode(), stray.request(keep_alive=True))
                rights = struct.pack("i", stray.stream.socket.fileno())
                control = [(socket.SOL_SOCKET, socket.SCM_RIGHTS, rights)]
                self._post.sendmsg([message], control, 0, str(self._meeting_place / node))
                return
        name, here = secrets.token_hex(8), self._edge.link.name
        opening = "tunnel", here, name, stray.peer, stray.request(keep_alive=False)
        self._tunnels[name] = _Tunnel(stray.stream, node)
        await self._carry(name, opening)

    async def _on_tunnel(self, node: str, name: str, peer: str, request: bytes) -> None:
        ours, theirs = map(trio.SocketStream, trio.socket.socketpair())
        self._gateway.take_stray(theirs, peer, request)
        self._tunnels[name] = _Tunnel(ours, node)
        self._edge.nursery.start_soon(self._carry, name)

    async def _carry(self, name: str, opening: tuple[Any, ...] = ()) -> None:
        tunnel, ask = self._tunnels[name], self._edge.questions.ask
        try:
            with tunnel.scope, suppress(Refused):
                if opening:
                    await ask(tunnel.node, *opening)
                with suppress(trio.BrokenResourceError):
                    while piece := await tunnel.stream.receive_some(_PIECE_BYTES):
                        await ask(tunnel.node, "piece", name, piece)
                self._wind_down(tunnel)
                await ask(tunnel.node, "piece", name, b"")
                await tunnel.other_side_done.wait()
        finally:
            del self._tunnels[name]
            tunnel.stream.socket.close()

    async def _on_piece(self, name: str, piece: bytes) -> None:
        """An empty piece is the last."""
        if tunnel := self._tunnels.get(name):
            with (
                suppress(trio.BrokenResourceError, trio.ClosedResourceError),
                trio.move_on_after(self._edge.limits.read_timeout),
            ):
                if piece:
                    return await tunnel.stream.send_all(piece)
                self._wind_down(tunnel)
                await tunnel.stream.send_eof()
                return tunnel.other_side_done.set()
            tunnel.scope.cancel()
        raise Refused("The socket is closed")

    def _wind_down(self, tunnel: _Tunnel) -> None:
        deadline = trio.current_time() + self._edge.limits.close_timeout
        tunnel.scope.deadline = min(tunnel.scope.deadline, deadline)

    def _close_tunnels_to(self, nodes: frozenset[str]) -> None:
        for tunnel in self._tunnels.values():
            if tunnel.node in nodes:
                tunnel.scope.cancel()

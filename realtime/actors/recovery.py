"""Socket.IO's connection state recovery: a client that returns in time gets what it missed."""

import secrets
from collections import deque
from typing import TYPE_CHECKING

import trio

from realtime.actors.session import Link, Session
from realtime.api.clients import Client
from realtime.net import Outgoing, Socket

if TYPE_CHECKING:
    from realtime.actors.front import Front


class Recovery:
    def __init__(self, hub: Front) -> None:
        self.hub = hub
        self.backlogs: dict[str, Backlog] = {}
        self.waiting = 0
        self._plain: Outgoing | None = None
        self._numbered = ("", Outgoing(b""))

    def offer(self, session: Session) -> None:
        session.backlog = backlog = Backlog(self, session)
        session.send = backlog.send
        self.backlogs[backlog.pid] = backlog

    def with_offset(self, outgoing: Outgoing) -> tuple[str, Outgoing]:
        """All receivers of one broadcast share an offset, so that it is framed once."""
        if outgoing is not self._plain:
            # Random, because a counter would tell each player how much the others are sent.
            offset = secrets.token_urlsafe(6)
            json = b'%b,"%b"]' % (outgoing.json[:-1], offset.encode())
            self._plain, self._numbered = outgoing, (offset, Outgoing(json, outgoing.attachments))
        return self._numbered

    def resume(
        self, socket: Socket, service: str, client: Client, pid: object, offset: object
    ) -> Session | None:
        """`client` is who the newcomer has just proved to be, by the usual token check."""
        backlog = self.backlogs.get(pid) if isinstance(pid, str) else None
        if backlog is None or backlog.session.service.name != service:
            return None
        before = backlog.session.client
        was_guest = before.token_is_issued or not before.has_token
        is_guest = client.token_is_issued or not client.has_token
        same_player = before.player == client.player or (was_guest and is_guest)
        return backlog.session if same_player and backlog.resume(socket, offset) else None


class Backlog:
    """One session's latest events."""

    def __init__(self, recovery: Recovery, session: Session) -> None:
        self.session = session
        self.pid = secrets.token_urlsafe(15)
        self._recovery = recovery
        self._limits = recovery.hub.limits
        self._events: deque[tuple[str, Outgoing]] = deque()
        self._bytes = 0
        #: The offset of the last event that was let go.
        self._floor: str | None = None
        self._window: trio.CancelScope | None = None

    @property
    def waiting(self) -> bool:
        return self._window is not None

    def send(self, outgoing: Outgoing) -> None:
        _, numbered = event = self._recovery.with_offset(outgoing)
        events, limits = self._events, self._limits
        events.append(event)
        self._bytes += _size(numbered)
        while len(events) > limits.recovery_events or self._bytes > limits.recovery_bytes:
            self._floor, oldest = events.popleft()
            self._bytes -= _size(oldest)
        self.session.socket.send(numbered)

    def wait(self) -> bool:
        """Start the window for a lost connection, unless too many are waited for."""
        recovery = self._recovery
        if recovery.waiting >= self._limits.recovery_clients:
            return False
        recovery.waiting += 1
        self._window = trio.CancelScope()
        recovery.hub.nursery.start_soon(self._expire, self._window)
        return True

    async def _expire(self, window: trio.CancelScope) -> None:
        with window:
            await trio.sleep(self.session.service.recovery_seconds)
            if self._window is window:
                self.session.disconnect()

    def _stop_waiting(self) -> bool:
        window, self._window = self._window, None
        if window is not None:
            window.cancel()
            self._recovery.waiting -= 1
        return window is not None

    def discard(self) -> bool:
        """Returns whether the client was being waited for."""
        del self._recovery.backlogs[self.pid]
        return self._stop_waiting()

    def resume(self, socket: Socket, offset: object) -> bool:
        offsets = [self._floor, *(known for known, _ in self._events)]
        if offset not in offsets:
            return False
        session = self.session
        # The old connection may be dead without the server having noticed.
        old, session.socket = session.socket, socket
        old.disconnect()
        socket.accept(Link(session, socket), sid=old.sid, pid=self.pid)
        for _, missed in list(self._events)[offsets.index(offset) :]:
            socket.send(missed)
        if self._stop_waiting():
            for actor in session.games:
                actor.notify("$return", session.client)
        return True


def _size(outgoing: Outgoing) -> int:
    return len(outgoing.json) + sum(map(len, outgoing.attachments))

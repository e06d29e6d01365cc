"""Lets sockets into services: the application that the network serves on a path."""

import logging
from collections.abc import Mapping, Sequence
from typing import Any

import trio

from realtime.actors.front import Front
from realtime.actors.identity import TokenHook, identify, issued_cookie
from realtime.actors.session import Link, Session
from realtime.actors.site import Interrupted, ServiceSite
from realtime.api.clients import CLIENT_PREFIX, Client
from realtime.api.errors import Refused
from realtime.engine.effects import Reply
from realtime.engine.service import Service
from realtime.net import Connection, Outgoing, Request, Socket

log = logging.getLogger("rumpus")

_FIRST_EVENTS = 16
_FIRST_EVENT_BYTES = 16 * 1024


class _Visit:
    """What is known of one connection, over all its namespaces."""

    __slots__ = ("first_events", "id", "joins", "on_shared_name")

    def __init__(self, unique: str) -> None:
        self.id = CLIENT_PREFIX + unique
        self.joins = 0
        #: Its client's id in the game that is served on `/` as well as under its name.
        self.on_shared_name = ""
        self.first_events: list[Outgoing] | None = None


class _Deaf:
    def on_event(self, name: str, args: list[Any], ack_id: int | None, size: int) -> None:
        pass

    def on_close(self, reason: str) -> None:
        pass


class Entrance:
    def __init__(
        self, hub: Front, namespaces: Mapping[str, Service], token_hook: TokenHook | None
    ) -> None:
        self._hub = hub
        self._namespaces = namespaces
        self._token_hook = token_hook
        self._default = namespaces.get("/")
        self._issuers = [s for s in dict.fromkeys(namespaces.values()) if s.lobby.cls.issues_tokens]

    def on_handshake(self, connection: Connection) -> Sequence[tuple[str, str]]:
        visit = connection.attachment = _Visit(self._hub.new_id())
        cookies = (issued_cookie(s, connection.request, visit.id) for s in self._issuers)
        return [cookie for cookie in cookies if cookie]

    def speaks_revision_3(self, request: Request) -> bool:
        return self._default is not None and self._default.lobby.cls.speaks_revision_3(request)

    async def connect(self, socket: Socket, auth: dict[str, Any]) -> None:
        service = self._namespaces.get(socket.namespace)
        if service is None:
            if socket.namespace == "/":
                socket.accept(_Deaf())
            else:
                socket.refuse("Invalid namespace")
            return
        visit: _Visit = socket.connection.attachment
        try:
            client = await self._identify(service, visit, socket.connection.request, auth)
            if not (service is self._default and self._share(visit, socket, client)):
                await self._admit(service, visit, socket, client, auth)
        except Interrupted:
            socket.connection.close()  # a client that is refused does not come back by itself
        except Refused as refusal:
            socket.refuse(refusal.reason)

    async def _identify(
        self, service: Service, visit: _Visit, request: Request, auth: dict[str, Any]
    ) -> Client:
        hub = self._hub
        visit.joins += 1
        client_id, site = f"{visit.id}.{visit.joins}", ServiceSite(hub, service)
        try:
            with trio.fail_after(hub.limits.hook_seconds):
                client = await identify(service, site, client_id, request, auth, self._token_hook)
        except Refused:
            raise
        except Exception as error:
            # Only its type: the text of an error from the operator's hook may quote the token.
            log.error("%s: the token check failed with %s", service.name, type(error).__name__)
            raise Refused("The token could not be checked") from None
        # A server-made token proves nothing, so it does not count as one that is required.
        proven = client.account or not (self._token_hook or client.token_is_issued)
        if hub.limits.require_token and not (client.has_token and proven):
            raise Refused("A token is required")
        return client

    def _share(self, visit: _Visit, socket: Socket, client: Client) -> bool:
        """A client that joins both `/` and the game's name is one player, heard on the name."""
        session = self._hub.sessions.get(visit.on_shared_name)
        if session is None or session.socket.connection is not socket.connection:
            return False
        brings_token = client.has_token and not client.token_is_issued
        if brings_token and client.player != session.client.player:
            # The first socket turns out to have been somebody else. It stays, and hears nothing.
            session.close()
            return False
        socket.accept(Link(session, socket))
        if socket.namespace == "/":
            session.other_socket = socket
            return True
        session.other_socket, session.socket = session.socket, socket
        if session.backlog is None:
            session.send = socket.send
        for event in visit.first_events or ():
            socket.send(event)
        visit.first_events = None
        return True

    async def _admit(
        self, service: Service, visit: _Visit, socket: Socket, client: Client, auth: dict[str, Any]
    ) -> None:
        hub = self._hub
        lobby = hub.lobby_of(service)
        if lobby is None:
            raise Refused("Game is unavailable")
        recovers = service.recovery_seconds > 0 and socket.connection.revision == 4
        if recovers and hub.recovery.resume(
            socket, service.name, client, auth.get("pid"), auth.get("offset")
        ):
            return
        fields = {key: value for key, value in auth.items() if key not in ("token", "pid")}
        session = hub.sessions[client.id] = Session(hub, service, client, socket, fields)
        if recovers:
            hub.recovery.offer(session)
        if service is self._default:
            visit.on_shared_name = client.id
            if socket.namespace == "/" and socket.connection.revision == 3:
                _keep_first_events(visit, session)
        if not lobby.rulebook.tracks_members:
            session.enter(lobby)
            return
        answered = trio.Event()

        def on_answer(reply: Reply) -> None:
            if reply.refusal is not None:
                socket.refuse(reply.refusal)
            answered.set()

        try:
            session.join(lobby, on_answer)
            await answered.wait()
        finally:
            if lobby not in session.games:
                session.disconnect()


def _keep_first_events(visit: _Visit, session: Session) -> None:
    """Revision 3 puts a client on `/` unasked, before it can say which namespace it wants.

    What a game sends in between is repeated there, or the client's code would never see it.
    """
    events: list[Outgoing] = []
    socket = session.socket

    def send(outgoing: Outgoing) -> None:
        socket.send(outgoing)
        events.append(outgoing)
        if len(events) > _FIRST_EVENTS or len(outgoing.json) > _FIRST_EVENT_BYTES:
            visit.first_events = None
            session.send = socket.send

    visit.first_events = events
    session.send = send

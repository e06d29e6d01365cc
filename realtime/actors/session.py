"""One client of one service: the games that it is in, and the way of its requests to them."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from realtime.actors.calls import NO_SUCH_GAME, Call
from realtime.actors.receipts import receipt_key
from realtime.api.clients import Client
from realtime.api.errors import Refused
from realtime.engine.effects import Reply
from realtime.engine.instance import refusal_reply
from realtime.engine.rulebook import Rulebook
from realtime.engine.service import Service
from realtime.net import RECOVERABLE_REASONS, Outgoing, Socket

if TYPE_CHECKING:
    from realtime.actors.front import Front, Handle
    from realtime.actors.recovery import Backlog

_RETRY_KEY = "$rid"
_LONGEST_RETRY_ID = 200


class Link:
    """Hears one socket of a session. A session has two if its client joined `/` as well."""

    __slots__ = ("session", "socket")

    def __init__(self, session: Session, socket: Socket) -> None:
        self.session = session
        self.socket = socket

    def on_event(self, name: str, args: list[Any], ack_id: int | None, size: int) -> None:
        session = self.session
        call = Call(session, self.socket, name, args, ack_id, size)
        last = args[-1] if args else None
        if type(last) is dict and _RETRY_KEY in last and len(last) == 1:
            session.retry(call, args.pop()[_RETRY_KEY])
        else:
            session.take(call)

    def on_close(self, reason: str) -> None:
        if self.socket is self.session.socket:
            self.session.lose(reason)


class Session:
    __slots__ = (
        "auth",
        "backlog",
        "client",
        "closed",
        "games",
        "hub",
        "other_socket",
        "send",
        "service",
        "socket",
    )

    def __init__(
        self, hub: Front, service: Service, client: Client, socket: Socket, auth: dict[str, Any]
    ) -> None:
        self.hub = hub
        self.service = service
        self.client = client
        #: The CONNECT packet's fields, without the token.
        self.auth = auth or None
        #: Where events go.
        self.socket = socket
        self.other_socket: Socket | None = None
        self.send: Callable[[Outgoing], None] = socket.send
        self.backlog: Backlog | None = None
        #: The latest first, and so the lobby last.
        self.games: list[Handle] = []
        self.closed = False

    # --- Requests ---

    def retry(self, call: Call, retry_id: object) -> None:
        if not isinstance(retry_id, str | int) or len(str(retry_id)) > _LONGEST_RETRY_ID:
            self._refuse(call, Refused(self.service.lobby.cls.invalid, "$rid must be a string"))
            return
        key = receipt_key(self.service.name, self.client.player, str(retry_id))
        if self.hub.claim(call, key):
            self.take(call)

    def take(self, call: Call) -> None:
        if translate := self.service.translate:
            try:
                call.event, call.arguments = translate(call.event, list(call.arguments))
            except Refused as refusal:
                self._refuse(call, refusal)
                return
            except Exception as error:
                self.fail(call, "translate", error)
                return
        self.route(call)

    def route(self, call: Call) -> None:
        event = call.event
        if event in self.service.routed and not call.routed and self._route_by_id(call):
            return
        for actor in self.games:
            if rule := actor.requests.get(event):
                actor.request(call, rule)
                return
        self._route_to_lobby(call)

    def _route_to_lobby(self, call: Call) -> None:
        service = self.service
        lobby = self.hub.lobby_of(service)
        if lobby is not None and lobby in self.games and (rule := lobby.requests.get(call.event)):
            lobby.request(call, rule)
        elif owner := service.owners.get(call.event):
            self._refuse(call, owner.refusal_from_outside(call.event, call.arguments))
        else:
            self._refuse(call, Refused(service.lobby.cls.unknown_event))

    def _route_by_id(self, call: Call) -> bool:
        rulebook = self.service.routed[call.event]
        call.routed = True
        try:
            game_id = rulebook.cls.game_for(call.event, list(call.arguments))
        except Exception as error:
            self.fail(call, "game_for", error)
            return True
        if game_id is None:
            return False
        actor = self.hub.reach(self.service, rulebook, game_id)
        if actor is None:
            self._route_to_lobby(call)
        elif actor in self.games:
            self._prefer(actor)
            actor.request(call, actor.requests[call.event])
        else:
            self._join_for(call, actor, rulebook)
        return True

    def _join_for(self, call: Call, actor: Handle, rulebook: Rulebook) -> None:
        def proceed(reply: Reply) -> None:
            if reply.refusal is None:
                actor.request(call, rulebook.requests[call.event])
            elif reply is NO_SUCH_GAME:
                self._route_to_lobby(call)
            else:
                call.answer(reply)
            call.release()

        call.hold()
        self.join(actor, proceed)

    def join(self, actor: Handle, on_answer: Callable[[Reply], object]) -> None:
        query = self.socket.connection.request.query | (self.auth or {})
        query.pop("token", None)
        call = Call(self, self.socket, "connect", [query], None, 0)
        call.on_answer = on_answer
        actor.request(call, actor.rulebook.system("$join"))

    def _refuse(self, call: Call, refusal: Refused) -> None:
        if lobby := self.hub.lobby_of(self.service):
            lobby.refuse(call, refusal)
        else:
            call.answer(refusal_reply(refusal.reason))

    def fail(self, call: Call, hook: str, error: Exception) -> None:
        self.hub.report_fault(self.service.name, f"{hook} of {call.event!r:.80}", error)
        self.hub.pause(call)
        call.answer(refusal_reply("Internal error"))

    # --- Membership ---

    def enter(self, actor: Handle) -> None:
        if self.closed:
            actor.lose(self.client)
            return
        rulebook = actor.rulebook
        if rulebook.is_lobby:
            if actor not in self.games:
                self.games.append(actor)
                pid = self.backlog.pid if self.backlog else None
                self.socket.accept(Link(self, self.socket), pid=pid)
        else:
            self._prefer(actor)
            others = [game for game in self.games[1:] if not game.rulebook.is_lobby]
            for place, other in enumerate(others, 2):
                exclusive = rulebook.cls.exclusive and other.rulebook.cls.exclusive
                if exclusive or place > self.hub.limits.games_per_client:
                    self.forget(other)
                    other.notify("$leave", self.client)
        actor.add_listener(self)
        if self.backlog is not None and self.backlog.waiting:
            actor.lose(self.client, self.service.recovery_seconds)

    def _prefer(self, actor: Handle) -> None:
        self.games = [actor, *(other for other in self.games if other != actor)]

    def forget(self, actor: Handle) -> None:
        actor.remove_listener(self.client.id)
        self.games = [other for other in self.games if other != actor]

    # --- The end ---

    def lose(self, reason: str) -> None:
        self.hub.meters.drops[reason] += 1
        if self.backlog is not None and reason in RECOVERABLE_REASONS and self.backlog.wait():
            for actor in self.games:
                actor.lose(self.client, self.service.recovery_seconds)
        elif not self.closed:
            self.disconnect()

    def disconnect(self) -> None:
        self.close()
        for socket in (self.socket, self.other_socket):
            if socket is not None:
                socket.disconnect()

    def cut_off(self) -> None:
        """End the connection as a fault of the network would, so that the client comes back."""
        self.close()
        self.socket.connection.close()

    def close(self) -> None:
        """Leave all games, but not the namespace."""
        if self.closed:
            return
        self.closed = True
        self.hub.sessions.pop(self.client.id, None)
        already_dropped = self.backlog is not None and self.backlog.discard()
        self.backlog, self.send = None, self.socket.send  # both may refer back to the session
        for actor in self.games:
            self.forget(actor)
            if not already_dropped:
                actor.lose(self.client)

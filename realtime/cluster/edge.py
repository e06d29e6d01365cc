"""The side of a node that has the sockets. To it, every game is on some shard."""

import secrets
import time
from collections.abc import Awaitable, Callable, Collection, Mapping, Sequence
from contextlib import AbstractAsyncContextManager
from typing import Any

import trio

from protocol import jsontext
from realtime.actors.calls import Call
from realtime.actors.front import Front
from realtime.actors.hub import Hub
from realtime.actors.limits import Limits
from realtime.actors.mail import Mail
from realtime.actors.meters import Meters
from realtime.actors.session import Session
from realtime.api.clients import LOBBY, Client
from realtime.api.errors import Refused
from realtime.cluster.calls import Calls
from realtime.cluster.link import Link
from realtime.cluster.post import send_mail
from realtime.cluster.questions import Questions
from realtime.cluster.roster import shard_of
from realtime.engine.instance import store_client
from realtime.engine.rule import SYSTEM, Rule
from realtime.engine.rulebook import Rulebook
from realtime.engine.service import Service
from realtime.net import Outgoing


class FarGame:
    """See `Handle`."""

    __slots__ = ("_edge", "address", "requests", "rulebook", "shard")

    def __init__(self, edge: Edge, address: str, rulebook: Rulebook) -> None:
        self._edge = edge
        self.address = address
        self.rulebook = rulebook
        self.requests: Mapping[str, Rule] = rulebook.requests
        self.shard = shard_of(address)

    def __eq__(self, other: object) -> bool:
        return type(other) is FarGame and (self.address, self.rulebook) == (
            other.address,
            other.rulebook,
        )

    def __hash__(self) -> int:
        return hash(self.address)

    def request(self, call: Call, rule: Rule) -> None:
        if rule.kind == SYSTEM:
            self._edge.calls.send(call, self.shard, "join", self.address, self.rulebook.kind)
        else:
            self._edge.calls.send(call, self.shard, "request", self.address)

    def refuse(self, call: Call, refusal: Refused) -> None:
        fields = jsontext.dumps(refusal.reason), str(refusal.detail)
        self._edge.calls.send(call, self.shard, "refuse", self.address, fields)

    def lose(self, client: Client, recovery_seconds: float = 0) -> None:
        self.notify("$drop", client, recovery_seconds)

    def notify(self, name: str, client: Client, *values: Any) -> None:
        if self.rulebook.tracks_members:
            self._send("notify", name, store_client(client), values)

    def add_listener(self, session: Session) -> None:
        # Any other game has let the client in itself, and so knows of it.
        if not self.rulebook.tracks_members:
            self._send("listen", store_client(session.client))

    def remove_listener(self, client_id: str) -> None:
        self._send("unlisten", client_id)

    async def has_players_besides(self, players: Collection[str]) -> bool:
        ask = self._edge.questions.ask_owner
        try:
            return bool(await ask(self.address, "has_players_besides", list(players)))
        except Refused:  # while the game moves
            return True

    def _send(self, kind: str, *details: Any) -> None:
        self._edge.link.send_to_shard(self.shard, kind, self.address, *details)


class Edge(Front):
    def __init__(
        self,
        nursery: trio.Nursery,
        services: Sequence[Service],
        limits: Limits,
        link: Link,
        hubs: Callable[[], Sequence[Hub]],
        run_slow: Callable[..., Awaitable[Any]],
    ) -> None:
        super().__init__(
            nursery,
            services,
            limits,
            Meters(),
            now_ms=time.time_ns() // 1_000_000,
            run_slow=run_slow,
            new_id=lambda: link.name + secrets.token_urlsafe(9),
        )
        self.link = link
        self.calls = Calls(link)
        self.questions = Questions(link, nursery, limits.http_handler_timeout)
        self._hubs = hubs
        self._lobbies = {s.name: FarGame(self, s.address(LOBBY), s.lobby) for s in services}
        link.handlers |= {
            "event": self._on_event,
            "entered": self._on_entered,
            "left": self._on_left,
            "disconnect": self._on_disconnect,
        }

    def hubs(self) -> Sequence[Hub]:
        return self._hubs()

    def lobby_of(self, service: Service) -> FarGame:
        return self._lobbies[service.name]

    def reach(self, service: Service, rulebook: Rulebook, game_id: str) -> FarGame:
        return FarGame(self, service.address(game_id), rulebook)

    def claim(self, call: Call, receipt: str) -> bool:
        """The shard that the call goes to looks into it."""
        call.receipt = receipt
        return True

    def post(self, mail: Mail) -> None:
        send_mail(self.link, self.calls, mail)

    def each_second(self) -> None:
        """The lease says that the node is alive."""

    def stalling(self) -> AbstractAsyncContextManager[None]:
        return self.link.stalling()

    def cut_off(self, shards: set[int]) -> None:
        """Whoever is in a game of these may have missed something, and has to reconnect."""
        for session in list(self.sessions.values()):
            if any(type(game) is FarGame and game.shard in shards for game in session.games):
                session.cut_off()
        self.calls.abandon(shards)

    def _on_event(self, json: bytes, attachments: Sequence[bytes], clients: list[str]) -> None:
        outgoing = Outgoing(json, attachments)
        for client_id in clients:
            if session := self.sessions.get(client_id):
                session.send(outgoing)

    def _on_entered(self, address: str, kind: str, client: Sequence[Any]) -> None:
        service = self.services[address.partition("/")[0]]
        game = FarGame(self, address, service.rulebooks[kind])
        if session := self.sessions.get(client[0]):
            session.enter(game)
        else:
            game.remove_listener(client[0])
            game.lose(Client(*client))

    def _on_left(self, address: str, client_id: str) -> None:
        if session := self.sessions.get(client_id):
            session.games = [game for game in session.games if game.address != address]

    def _on_disconnect(self, service: str, client_id: str) -> None:
        session = self.sessions.get(client_id)
        if session is not None and session.service.name == service:
            session.disconnect()

"""Clients as a shard knows them."""

from typing import TYPE_CHECKING

from realtime.actors.actor import Actor
from realtime.actors.calls import Call
from realtime.api.clients import Client
from realtime.cluster.calls import FarCall
from realtime.cluster.roster import node_of
from realtime.engine.instance import store_client
from realtime.engine.service import Service
from realtime.net import Outgoing

if TYPE_CHECKING:
    from realtime.cluster.shard import ShardHub


class Visitor:
    """See `Caller`. The hub keeps one for as long as its client listens to a game there."""

    __slots__ = ("_hub", "_link", "_service", "client", "games", "node")

    def __init__(self, hub: ShardHub, service: Service, client: Client) -> None:
        self._hub = hub
        self._link = hub.edge.link
        self._service = service
        self.client = client
        self.node = node_of(client.id)
        self.games: list[Actor] = []

    def send(self, outgoing: Outgoing) -> None:
        link = self._link
        if self.node == link.name:
            if link.has_lease and (session := self._hub.edge.sessions.get(self.client.id)):
                session.send(outgoing)
            return
        unsent = link.unsent.get(self.node)
        # A broadcast crosses once, with the list of its receivers on that node.
        if unsent and unsent[-1][1] is outgoing.json and unsent[-1][2] is outgoing.attachments:
            unsent[-1][3].append(self.client.id)
        else:
            link.send(self.node, "event", outgoing.json, outgoing.attachments, [self.client.id])

    def enter(self, actor: Actor) -> None:
        if self.listen_to(actor):
            client = store_client(self.client)
            self._link.send(self.node, "entered", actor.address, actor.rulebook.kind, client)
        else:
            actor.lose(self.client)

    def listen_to(self, actor: Actor) -> bool:
        """False if the client's node has gone."""
        if self.node not in self._link.roster.nodes:
            return False
        kept = self._hub.visitors.setdefault(self.client.id, self)
        if actor not in kept.games:
            kept.games.append(actor)
        actor.add_listener(kept)
        return True

    def forget(self, actor: Actor) -> None:
        self.stop_listening(actor)
        self._link.send(self.node, "left", actor.address, self.client.id)

    def stop_listening(self, actor: Actor) -> None:
        actor.remove_listener(self.client.id)
        if kept := self._hub.visitors.get(self.client.id):
            kept.games = [game for game in kept.games if game is not actor]
            if not kept.games:
                del self._hub.visitors[self.client.id]

    def route(self, call: Call) -> None:
        assert isinstance(call, FarCall)
        call.conclude("elsewhere")

    def disconnect(self) -> None:
        self._link.send(self.node, "disconnect", self._service.name, self.client.id)

"""The hub of one shard, and what it does with each message from a node."""

import secrets
import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import attrs
import orjson
import trio

from realtime.actors.actor import Actor
from realtime.actors.hub import Hub
from realtime.actors.mail import Mail
from realtime.api.clients import Client
from realtime.api.errors import Refused
from realtime.cluster.calls import FarCall, client_in
from realtime.cluster.edge import Edge
from realtime.cluster.post import ShardPostOffice
from realtime.cluster.retries import Retries
from realtime.cluster.roster import shard_of
from realtime.cluster.store import ShardStore
from realtime.cluster.visitors import Visitor
from realtime.engine.effects import Post
from realtime.engine.instance import refusal_reply, restore_client
from realtime.engine.service import Service
from realtime.store.interface import Contents

type Ticket = Sequence[Any]

#: Each shard keeps this share of `receipt_bytes`. A lobby's needs more than an even one.
_SHARE_OF_RECEIPTS = 16


class ShardHub(Hub):
    post_office: ShardPostOffice

    def __init__(
        self,
        nursery: trio.Nursery,
        edge: Edge,
        retries: Retries,
        store: ShardStore,
        contents: Contents,
        last_mail_numbers: Sequence[int],
    ) -> None:
        receipt_bytes = max(1, edge.limits.receipt_bytes // _SHARE_OF_RECEIPTS)
        super().__init__(
            nursery,
            list(edge.services.values()),
            store,
            contents,
            attrs.evolve(edge.limits, receipt_bytes=receipt_bytes),
            now_ms=time.time_ns() // 1_000_000,
            run_slow=self._restore_large_game,
            new_id=secrets.token_hex,
            meters=edge.meters,
        )
        self.edge = edge
        self.shard = store.shard
        self.post_office = ShardPostOffice(self, last_mail_numbers)
        self.visitors: dict[str, Visitor] = {}
        self._retries = retries
        self.handlers: dict[str, Callable[..., object]] = {
            "request": self._on_request,
            "join": self._on_join,
            "refuse": self._on_refuse,
            "mail": self._on_mail,
            "stored mail": self.post_office.recover,
            "notify": self._on_notify,
            "listen": self._on_listen,
            "unlisten": self._on_unlisten,
        }

    async def _restore_large_game(self, restore: Callable[..., Any], *arguments: Any) -> Any:
        """It is done in a thread, but one that leaves the event loop little time."""
        async with self.edge.stalling():
            return await self.edge.run_slow(restore, *arguments)

    def holds(self, address: str) -> bool:
        return shard_of(address) == self.shard

    def games_of(self, service: Service) -> int:
        return self.edge.games_of(service)

    def session_of(self, service: Service, client_id: str) -> Visitor:
        return self.visitors.get(client_id) or Visitor(self, service, Client(client_id, ""))

    def drop_visitors_from(self, nodes: frozenset[str]) -> None:
        for visitor in [v for v in self.visitors.values() if v.node in nodes]:
            for actor in visitor.games:
                visitor.stop_listening(actor)
                actor.lose(visitor.client)

    def _service_of(self, address: str) -> Service:
        return self.services[address.partition("/")[0]]

    def _call(self, address: str, ticket: Ticket) -> FarCall:
        visitor = None
        if client := client_in(ticket):
            visitor = self.visitors.get(client[0])
            visitor = visitor or Visitor(self, self._service_of(address), Client(*client))
        return FarCall(self.edge.link, visitor, ticket)

    def _on_request(self, address: str, ticket: Ticket) -> None:
        self._once(self._request, address, self._call(address, ticket))

    def _on_refuse(self, address: str, fields: Sequence[Any], ticket: Ticket) -> None:
        refusal = Refused(orjson.loads(fields[0]), fields[1])
        self._once(partial(self._refuse, refusal), address, self._call(address, ticket))

    def _once(self, act: Callable[[str, FarCall], None], address: str, call: FarCall) -> None:
        if call.receipt is None:
            act(address, call)
            call.release()
        else:
            self.nursery.start_soon(
                self._retries.run_once, call, self.receipts, partial(act, address, call)
            )

    def _request(self, address: str, call: FarCall) -> None:
        assert call.session is not None
        actor, client_id = self.actors.get(address), call.session.client.id
        if actor is not None and client_id in actor.output.audiences.sessions:
            actor.request(call, actor.requests[call.event])
        else:
            self.edge.link.send(call.origin[0], "left", address, client_id)
            call.conclude("elsewhere")

    def _refuse(self, refusal: Refused, address: str, call: FarCall) -> None:
        if lobby := self.actors.get(address):
            lobby.refuse(call, refusal)
        else:
            call.answer(refusal_reply(refusal.reason))

    def _on_join(self, address: str, kind: str, ticket: Ticket) -> None:
        service, call = self._service_of(address), self._call(address, ticket)
        if actor := self.reach(service, service.rulebooks[kind], address.partition("/")[2]):
            actor.request(call, actor.rulebook.system("$join"))
        else:
            call.conclude("absent")
        call.release()

    def _on_mail(
        self,
        address: str,
        sender: str,
        content: Sequence[Any],
        number: int | None,
        ticket: Ticket | None,
    ) -> None:
        kind, name, payload, client = content
        post = Post(address.partition("/")[2], kind, name, payload, restore_client(client))
        cause = None if ticket is None else self._call(address, ticket)
        answers = cause is not None and cause.owes_answer
        mail = Mail(self._service_of(address), sender, post, cause, answers, number)
        self.post_office.receive(mail)

    def _on_notify(
        self, address: str, name: str, client: Sequence[Any], values: Sequence[Any]
    ) -> None:
        if actor := self.actors.get(address):
            actor.notify(name, Client(*client), *values)

    def _on_listen(self, address: str, client: Sequence[Any]) -> None:
        visitor = Visitor(self, self._service_of(address), Client(*client))
        if actor := self.actors.get(address):
            visitor.listen_to(actor)
        else:
            visitor.disconnect()

    def _on_unlisten(self, address: str, client_id: str) -> None:
        if visitor := self.visitors.get(client_id):
            games: list[Actor] = [game for game in visitor.games if game.address == address]
            for actor in games:
                visitor.stop_listening(actor)

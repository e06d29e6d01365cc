"""Messages between games: stored with the input that caused them, until they take effect."""

from collections.abc import Mapping
from functools import partial
from typing import TYPE_CHECKING

import orjson
from attrs import define

from realtime.actors.calls import Call
from realtime.engine.effects import Post
from realtime.engine.instance import refusal_reply, restore_client, store_client
from realtime.engine.rule import MISSING, TICKET
from realtime.engine.service import Service

if TYPE_CHECKING:
    from realtime.actors.hub import Hub

UNKNOWN_GAME = refusal_reply("Unknown game")


@define
class Mail:
    service: Service
    sender: str
    post: Post
    #: The request that caused it. Its client waits until the mail has taken effect.
    cause: Call | None = None
    #: Whether the receiver is to answer that request.
    answers: bool = False
    #: Its place in the store. A hand-over that changed nothing in the sender has none.
    number: int | None = None

    @property
    def call(self) -> Call | None:
        return self.cause if self.answers else None


def encode_mail(service: str, sender: str, post: Post, receipt: str | None = None) -> bytes:
    content = post.game_id, post.kind, post.name, post.payload.decode()
    return orjson.dumps(((service, sender, receipt), content, store_client(post.client)))


class PostOffice:
    def __init__(self, hub: "Hub", stored: Mapping[int, bytes]) -> None:
        self._hub = hub
        self._last_number = max(stored, default=0)

    def accept(
        self, service: Service, sender: str, post: Post, cause: Call | None, *, stored: bool
    ) -> Mail:
        mail = Mail(service, sender, post, cause, answers=post.client is not None)
        if cause is not None:
            cause.hold()
        if stored:
            receipt = mail.call.receipt if mail.call else None
            self._last_number = mail.number = self._last_number + 1
            self._hub.journal.batch().mail[mail.number] = encode_mail(
                service.name, sender, post, receipt
            )
        return mail

    def redeliver(self, stored: Mapping[int, bytes]) -> None:
        for number, text in stored.items():
            (name, sender, receipt), (game_id, kind, rule, payload), client = orjson.loads(text)
            if name in self._hub.services:
                post = Post(game_id, kind, rule, payload.encode(), restore_client(client))
                call = Call.without_client()
                if receipt:
                    self._hub.receipts.claim(call, receipt)
                service = self._hub.services[name]
                self.deliver(Mail(service, sender, post, call, client is not None, number))

    def deliver(self, mail: Mail) -> None:
        if actor := self._hub.find(mail.service, mail.post.game_id):
            actor.deliver(mail)
        else:
            self.bounce(mail)

    def consume(self, mail: Mail) -> None:
        """Strike it from the store, in the same commit as whatever it caused."""
        if mail.number is not None:
            self._hub.journal.batch().mail[mail.number] = None

    def bounce(self, mail: Mail) -> None:
        # The game's end must be on disk before anyone hears of it.
        self._hub.journal.after_commit(partial(self._bounce, mail))

    def _bounce(self, mail: Mail) -> None:
        post = mail.post
        if post.kind == TICKET:
            payload = _with_game_id(post)
            mail.post = Post(mail.sender, MISSING, post.name, payload, post.client)
            self.deliver(mail)
            return
        # A message to a game that is set aside stays in the store, for when it is restored.
        if mail.answers or mail.service.address(post.game_id) not in self._hub.set_aside:
            self.consume(mail)
        if mail.call is not None:
            mail.call.answer(UNKNOWN_GAME)
        if mail.cause is not None:
            mail.cause.release()


def _with_game_id(post: Post) -> bytes:
    values = orjson.loads(post.payload)
    if type(values) is list:
        return orjson.dumps([post.game_id, *values])
    inner = orjson.dumps([post.game_id, *orjson.loads(values["json"])])
    return orjson.dumps(values | {"json": inner.decode()})

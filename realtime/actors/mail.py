"""Messages between games: stored with the input that caused them, until they take effect."""

from collections.abc import Mapping
from functools import partial
from typing import TYPE_CHECKING

import orjson
from attrs import define

from realtime.actors.births import BIRTH, newborn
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


def decode_mail(text: bytes) -> tuple[str, str, Post, str | None]:
    """The arguments of `encode_mail`."""
    (service, sender, receipt), (game_id, kind, rule, payload), client = orjson.loads(text)
    post = Post(game_id, kind, rule, payload.encode(), restore_client(client))
    return service, sender, post, receipt


class PostOffice:
    def __init__(self, hub: Hub, stored: Mapping[int, bytes]) -> None:
        self._hub = hub
        self._last_number = max(stored, default=0)
        #: Addresses at which a new game could not start, so that its `$create` is void.
        self._stillborn: set[str] = set()

    def accept(
        self, service: Service, sender: str, post: Post, cause: Call | None, *, stored: bool
    ) -> Mail:
        mail = Mail(service, sender, post, cause, answers=post.client is not None)
        if cause is not None:
            cause.hold()
        if stored:
            receipt = mail.call.receipt if mail.call else None
            self._last_number = mail.number = self._next_number()
            self._hub.journal.batch().mail[mail.number] = encode_mail(
                service.name, sender, post, receipt
            )
        return mail

    def _next_number(self) -> int:
        return self._last_number + 1

    def redeliver(self, stored: Mapping[int, bytes]) -> None:
        for number, text in stored.items():
            name, sender, post, receipt = decode_mail(text)
            if service := self._hub.services.get(name):
                call = Call.without_client()
                if receipt:
                    self._hub.receipts.claim(call, receipt)
                self.deliver(Mail(service, sender, post, call, post.client is not None, number))

    def deliver(self, mail: Mail) -> None:
        post = mail.post
        if post.name == BIRTH:
            self._start_game(mail)
        elif post.name == "$create" and mail.service.address(post.game_id) in self._stillborn:
            self._stillborn.remove(mail.service.address(post.game_id))
            self.bounce(mail)
        elif actor := self._hub.find(mail.service, post.game_id):
            actor.deliver(mail)
        else:
            self.bounce(mail)

    def _start_game(self, mail: Mail) -> None:
        hub, service = self._hub, mail.service
        try:
            hub.adopt([newborn(service, mail.post, hub.downtime[service.name])])
        except Exception as error:
            self._stillborn.add(service.address(mail.post.game_id))
            hub.report_fault(service.address(mail.post.game_id), "starting", error)
        self.consume(mail)
        if mail.cause is not None:
            mail.cause.release()

    def consume(self, mail: Mail) -> None:
        """Strike it from the store, in the same commit as whatever it caused."""
        if mail.number is not None:
            self._hub.journal.batch().mail[mail.number] = None

    def bounce(self, mail: Mail) -> None:
        post, service = mail.post, mail.service
        back = None
        if post.kind == TICKET:
            notice = Post(mail.sender, MISSING, post.name, _with_game_id(post), post.client)
            stored = mail.number is not None
            back = self.accept(service, post.game_id, notice, mail.cause, stored=stored)
        # A message to a game that is set aside stays in the store, for when it is restored.
        if mail.answers or service.address(post.game_id) not in self._hub.set_aside:
            self.consume(mail)
        # The game's end must be on disk before anyone hears of it.
        self._hub.journal.after_commit(partial(self._bounced, mail, back))

    def _bounced(self, mail: Mail, back: Mail | None) -> None:
        if back is not None:
            self.deliver(back)
        elif mail.call is not None:
            mail.call.answer(UNKNOWN_GAME)
        if mail.cause is not None:
            mail.cause.release()


def _with_game_id(post: Post) -> bytes:
    values = orjson.loads(post.payload)
    if type(values) is list:
        return orjson.dumps([post.game_id, *values])
    inner = orjson.dumps([post.game_id, *orjson.loads(values["json"])])
    return orjson.dumps(values | {"json": inner.decode()})

"""Calls that go on to another shard.

A client has one request under way at a time. Its answer goes straight to the node where the call
began, in order with the game's events. Word that it is done goes back the way that it came.
"""

import itertools
from collections.abc import Callable, Sequence
from typing import Any

from realtime.actors.calls import INTERRUPTED, NO_SUCH_GAME, Call, Caller
from realtime.actors.session import Session
from realtime.cluster.link import Link, check_portable
from realtime.engine.effects import Reply
from realtime.engine.instance import store_client


class FarCall(Call):
    """It starts out held, and is done once it is released and has been answered."""

    def __init__(self, link: Link, session: Caller | None, ticket: Sequence[Any]) -> None:
        self._came_from, self.origin, self.owes_answer, self.receipt, _, *request = ticket
        event, arguments, size = request
        super().__init__(session, None, event, arguments, None, size)
        self.on_done: Callable[[], object] | None = None
        self._link = link
        self._holds = 1
        self._bulky = False

    def answer(self, reply: Reply) -> None:
        refusal = None if reply.refusal is None else str(reply.refusal)
        self.conclude("answer", reply.json, reply.attachments, refusal)

    def conclude(self, kind: str, *details: Any) -> None:
        """Tell the node where the call began what came of it."""
        self.hold()
        self.owes_answer = False
        self._link.send(self.origin[0], kind, self.origin[1], *details)
        self.release()

    def hold(self) -> None:
        self._holds += 1

    def release(self) -> None:
        self._holds -= 1
        if not (self._holds or self.owes_answer):
            self._link.send(self._came_from[0], "done", self._came_from[1], self._bulky)
            if self.on_done is not None:
                self.on_done()

    def release_once_read(self) -> None:
        self._bulky = True
        self.release()


def client_in(ticket: Sequence[Any]) -> Sequence[Any] | None:
    client: Sequence[Any] | None = ticket[4]
    return client


class Calls:
    """Those that this node has sent on, and is holding meanwhile."""

    def __init__(self, link: Link) -> None:
        self._link = link
        self._numbers = itertools.count()
        self._open: dict[int, tuple[Call, int]] = {}
        link.handlers |= {
            "answer": self._on_answer,
            "absent": self._on_absent,
            "elsewhere": self._on_elsewhere,
            "interrupted": self._on_interrupted,
            "done": self._on_done,
        }

    def send(self, call: Call, shard: int, *message: Any, answers: bool = True) -> None:
        """The message gets the call's ticket as its last argument."""
        session = call.session
        if isinstance(session, Session) and session.service.translate:
            # What a client sends can always cross, but not all that a game makes of it.
            try:
                check_portable((call.event, call.arguments))
            except Exception as error:
                session.fail(call, "translate", error)
                return
        number = next(self._numbers)
        self._open[number] = call, shard
        call.hold()
        origin = here = self._link.name, number
        if isinstance(call, FarCall):
            origin = call.origin
            call.owes_answer = call.owes_answer and not answers
        client = store_client(session.client) if session else None
        arguments = call.arguments if answers else ()
        ticket = here, origin, answers, call.receipt, client, call.event, arguments, call.size
        self._link.send_to_shard(shard, *message, ticket)

    def abandon(self, shards: set[int]) -> None:
        """Nobody knows what became of the calls to these."""
        for number, (call, shard) in list(self._open.items()):
            if shard in shards and number in self._open:
                if isinstance(call, FarCall):
                    call.conclude("interrupted")
                else:
                    self._on_interrupted(number)
                self._on_done(number, False)

    def _call(self, number: int) -> Call:
        """One that was abandoned has nobody left to hear of it."""
        return self._open[number][0] if number in self._open else Call.without_client()

    def _on_answer(
        self, number: int, json: bytes, attachments: Sequence[bytes], refusal: str | None
    ) -> None:
        self._conclude(self._call(number), Reply(json, attachments, refusal))

    def _on_absent(self, number: int) -> None:
        self._conclude(self._call(number), NO_SUCH_GAME)

    def _on_interrupted(self, number: int) -> None:
        call = self._call(number)
        if isinstance(call.session, Session):
            call.session.cut_off()
        self._conclude(call, INTERRUPTED)

    def _conclude(self, call: Call, reply: Reply) -> None:
        call.answer(reply)
        # It may yet be abandoned, between its answer and its end.
        call.on_answer = None

    def _on_elsewhere(self, number: int) -> None:
        call = self._call(number)
        # A client that has gone is in no game, and its retry must not get a refusal for that.
        if isinstance(call.session, Session) and not call.session.closed:
            call.session.route(call)

    def _on_done(self, number: int, bulky: bool) -> None:
        call = self._call(number)
        self._open.pop(number, None)
        (call.release_once_read if bulky else call.release)()

"""Questions that one node asks of another, and waits for the answer to."""

import itertools
import logging
from collections.abc import Awaitable, Callable, Sequence
from typing import Any

import trio

from realtime.actors.site import Interrupted
from realtime.api.errors import Refused
from realtime.cluster.link import Link
from realtime.cluster.roster import shard_of

log = logging.getLogger("rumpus")

#: Whether it was answered, and then the answer or else the reason why not.
_Outcome = tuple[bool, Any]


class Questions:
    def __init__(self, link: Link, nursery: trio.Nursery, patience_seconds: float) -> None:
        #: What this node can be asked. Each may raise `Refused`, which the asker then gets.
        self.experts: dict[str, Callable[..., Awaitable[Any]]] = {}
        self._link = link
        self._nursery = nursery
        self._patience_seconds = patience_seconds
        self._numbers = itertools.count()
        self._open: dict[int, tuple[str, trio.MemorySendChannel[_Outcome]]] = {}
        link.handlers |= {"question": self._on_question, "outcome": self._on_outcome}
        link.on_departure.append(self._abandon)

    async def ask(self, node: str, subject: str, *details: Any) -> Any:
        sender, receiver = trio.open_memory_channel[_Outcome](1)
        number = next(self._numbers)
        self._open[number] = node, sender
        try:
            self._link.send(node, "question", self._link.name, number, subject, details)
            with trio.move_on_after(self._patience_seconds * (node in self._link.roster.nodes)):
                answered, answer = await receiver.receive()
                if not answered:
                    raise Refused(answer)
                return answer
        except trio.EndOfChannel:
            pass
        finally:
            self._open.pop(number, None)
        raise Interrupted("Another node did not answer: try again")

    async def ask_owner(self, address: str, subject: str, *details: Any) -> Any:
        owner = self._link.roster.owners[shard_of(address)]
        return await self.ask(owner, subject, address, *details)

    def _abandon(self, nodes: frozenset[str]) -> None:
        for number, (node, sender) in list(self._open.items()):
            if node in nodes:
                del self._open[number]
                sender.close()

    def _on_question(self, asker: str, number: int, subject: str, details: Sequence[Any]) -> None:
        self._nursery.start_soon(self._answer, asker, number, subject, details)

    async def _answer(self, asker: str, number: int, subject: str, details: Sequence[Any]) -> None:
        try:
            outcome = True, await self.experts[subject](*details)
        except Refused as refusal:
            outcome = False, refusal.reason
        except Exception:
            log.exception("error in answering another node about %s", subject)
            outcome = False, "Internal error"
        self._link.send(asker, "outcome", number, *outcome)

    def _on_outcome(self, number: int, answered: bool, answer: Any) -> None:
        if waiting := self._open.pop(number, None):
            waiting[1].send_nowait((answered, answer))

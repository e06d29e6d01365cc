"""The console's questions, put to all nodes or to a game's owner."""

from contextlib import suppress
from functools import partial
from typing import Any

import orjson
import trio

from protocol import jsontext
from realtime.actors.site import Interrupted
from realtime.api.errors import Refused
from realtime.cluster.node import Node
from realtime.console.live import NotFound, Query
from realtime.console.survey import ABOUT_A_GAME, Answerer


class ClusterSurvey:
    """See `Survey`."""

    def __init__(self, node: Node) -> None:
        self._node = node
        self._questions = node.edge.questions
        self._questions.experts["about a game"] = self._about_a_game

    def offer(self, subject: str, answerer: Answerer) -> None:
        self._questions.experts[f"console {subject}"] = partial(_encoded, answerer)

    async def ask_all(self, subject: str, query: Query) -> dict[str, Any]:
        """A node that goes meanwhile is left out."""
        answers, refusals = {}, []

        async def ask(node: str) -> None:
            try:
                with suppress(Interrupted):
                    text = await self._questions.ask(node, f"console {subject}", dict(query))
                    answers[node] = _decoded(text)
            except Refused as refusal:
                refusals.append(refusal)

        async with trio.open_nursery() as nursery:
            for node in self._node.link.roster.nodes:
                nursery.start_soon(ask, node)
        if refusals:
            raise refusals[0]
        return dict(sorted(answers.items()))

    async def ask_owner(self, subject: str, query: Query) -> Any:
        address = query.get("id", "")
        return _decoded(
            await self._questions.ask_owner(address, "about a game", subject, dict(query))
        )

    async def _about_a_game(self, address: str, subject: str, query: Query) -> bytes | str:
        hub = await self._node.hub_for(address)
        return await _encoded(partial(ABOUT_A_GAME[subject], hub), query)


async def _encoded(answerer: Answerer, query: Query) -> bytes | str:
    """JSON, or else the reason why nothing was found."""
    try:
        return jsontext.dumps(await answerer(query))
    except NotFound as refusal:
        return refusal.reason


def _decoded(text: bytes | str) -> Any:
    if isinstance(text, str):
        raise NotFound(text)
    return orjson.loads(text)

"""What a game's HTTP routes can use."""

from collections.abc import Callable
from typing import Any

import orjson
import trio

from realtime.actors.calls import INTERRUPTED, Call
from realtime.actors.front import Front
from realtime.actors.mail import Mail
from realtime.api.clients import LOBBY
from realtime.api.errors import Refused
from realtime.engine.effects import Post, Reply
from realtime.engine.rule import MESSAGE
from realtime.engine.service import Service


class Interrupted(Refused):
    """The node of the game that was asked has gone. Asking again will do."""


class ServiceSite:
    """See `realtime.Site`."""

    def __init__(self, hub: Front, service: Service) -> None:
        self._hub = hub
        self._service = service

    @property
    def settings(self) -> Any:
        return self._service.settings

    async def ask(self, message: object, game_id: str = LOBBY) -> Any:
        sender, receiver = trio.open_memory_channel[Reply](1)
        rule = self._service.receiver_of(message)
        post = Post(game_id, MESSAGE, rule.name, rule.encode([message]))
        call = Call.without_client(sender.send_nowait)
        self._hub.post(Mail(self._service, game_id, post, call, answers=True))
        reply = await receiver.receive()
        if reply.refusal is not None:
            raise (Interrupted if reply is INTERRUPTED else Refused)(reply.refusal)
        return next(iter(orjson.loads(reply.json)), None)

    async def run_slow[T](self, function: Callable[..., T], *arguments: Any) -> T:
        result: T = await self._hub.run_slow(function, *arguments)
        return result

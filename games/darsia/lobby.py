"""Seats whoever connects, and meets the Unreal client's habits."""

import re
from contextlib import suppress
from typing import Any

import orjson
from attrs import define

from games.darsia.arena import Arena
from games.darsia.messages import Arrival, Settings
from realtime import BaseMatchmaker, Context, Request, Response, Site, Wish, route


@route("PUT", "/api/v1/entrance/login")
async def log_in(request: Request, site: Site) -> Response:
    """The Unreal client wants a session cookie before it connects. There are no accounts."""
    return Response.text("OK", headers=[("Set-Cookie", "sails.sid=guest; Path=/; HttpOnly")])


@define
class Lobby(BaseMatchmaker):
    name = "darsia"
    creates = (Arena,)
    settings_class = Settings
    heartbeat = (25, 60)
    routes = (log_in,)

    def on_join(self, ctx: Context, arrival: Arrival) -> None:
        self.place(ctx, Wish("find", name=arrival.name, options={"item": str(arrival.item)}))

    @staticmethod
    def translate(event: str, arguments: list[Any]) -> tuple[str, list[Any]]:
        """A payload may come as JSON text in a string. Other text is left for the rule's check."""
        if arguments and type(arguments[0]) is str:
            with suppress(orjson.JSONDecodeError):
                arguments[0] = orjson.loads(arguments[0])
        return event, arguments

    @staticmethod
    def speaks_revision_3(request: Request) -> bool:
        # JavaScript's client sends no `t` on a WebSocket, and Python's has a fraction.
        return re.fullmatch("[0-9]+", request.query.get("t", "")) is not None

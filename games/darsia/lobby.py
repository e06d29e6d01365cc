"""Seats whoever connects, and meets the Unreal client's habits."""

import re
from contextlib import suppress
from typing import Any, Literal

import orjson
from attrs import define

from games.darsia.arena import Arena
from games.darsia.bot import Fighter
from games.darsia.messages import Arrival, Entry, Settings
from realtime import BaseMatchmaker, Context, Placed, Request, Response, Site, Wish, on, route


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
    bot = Fighter

    def on_join(self, ctx: Context, arrival: Arrival) -> None:
        options = {"item": str(arrival.item)}
        kind: Literal["find", "return"] = "return" if arrival.wait else "find"
        self.place(ctx, Wish(kind, name=arrival.name, options=options))

    @on("enter_match")
    def enter(self, ctx: Context, entry: Entry) -> Placed:
        """Take a seat: in the match `code`, else in a new `private` one, else in any."""
        code, options = entry.code.strip().upper(), {"item": str(entry.item)}
        wish = Wish(
            "join" if code else "host" if entry.private else "find", code, entry.name, options
        )
        self.place(ctx, wish)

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

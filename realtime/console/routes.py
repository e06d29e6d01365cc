"""Answers `/metrics` and everything under `/console/`."""

import logging
from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path
from typing import Any

import attrs
import trio
from prometheus_client import generate_latest

from realtime.actors.hub import Hub
from realtime.api.errors import Refused
from realtime.console import live
from realtime.console.access import bears
from realtime.console.archive import Archive
from realtime.console.live import Data, NotFound, Query
from realtime.console.metrics import Counts, set_aside_counts
from realtime.console.trends import Trends
from realtime.net import Gateway, Request, Response, serve_file
from realtime.schema import describe

log = logging.getLogger("rumpus")

_PAGE = Path(__file__).with_name("page")
_API = "/console/api/"
_METRICS_TYPE = "text/plain; version=0.0.4; charset=utf-8"
_HEADERS = (
    (
        "Content-Security-Policy",
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
        "require-trusted-types-for 'script'",
    ),
    ("Cache-Control", "no-store"),
    ("X-Content-Type-Options", "nosniff"),
    ("Referrer-Policy", "same-origin"),
    ("Cross-Origin-Opener-Policy", "same-origin"),
)
_UNAUTHORIZED = Response.json(
    {"error": "This needs the operator's token"}, 401, [("WWW-Authenticate", "Bearer")]
)


class Console:
    """With no `archive`, games are not on disk, and have no history to show."""

    def __init__(self, token: str, archive: Archive | None, hub: Hub, gateway: Gateway) -> None:
        self._token = token
        self._archive = archive
        self._hub = hub
        self._gateway = gateway
        self._trends = Trends(hub, gateway)
        hub.nursery.start_soon(self._trends.run)
        hub.meters.registry.register(Counts(hub, gateway))
        self._routes: dict[str, tuple[str, Callable[[Query], Awaitable[Any]]]] = {
            "overview": ("GET", self._overview),
            "games": ("GET", self._games),
            "game": ("GET", partial(live.show_game, hub)),
            "state": ("GET", partial(live.show_state, hub)),
            "rows": ("GET", partial(live.list_rows, hub)),
            "timers": ("GET", partial(live.list_timers, hub)),
            "players": ("GET", partial(live.list_players, hub)),
            "history": ("GET", partial(self._ask_archive, "history")),
            "schema": ("GET", self._schema),
            "close": ("POST", partial(live.close_game, hub)),
            "drop": ("POST", partial(live.drop_player, hub)),
        }

    async def __call__(self, request: Request) -> Response | None:
        if request.path == "/console":
            return Response.redirect("/console/")
        if request.path != "/metrics" and not request.path.startswith("/console/"):
            return None
        response = await self._respond(request)
        return attrs.evolve(response, headers=(dict(response.headers) | dict(_HEADERS)).items())

    async def _respond(self, request: Request) -> Response:
        path = request.path
        if not (_is_for_the_empty_page(request) or bears(request, self._token)):
            return _UNAUTHORIZED
        method, handler = self._routes.get(path.removeprefix(_API), ("GET", None))
        if request.method != method:
            return Response.json({"error": f"Use {method}"}, 405, [("Allow", method)])
        if path == "/metrics":
            return Response(200, generate_latest(self._hub.meters.registry), _METRICS_TYPE)
        if handler is None:
            file = await serve_file(_PAGE, path.removeprefix("/console/"))
            return file or Response.json({"error": "Not Found"}, 404)
        try:
            answer = await handler(request.query)
        except Refused as refusal:
            status = 404 if isinstance(refusal, NotFound) else 400
            return Response.json({"error": refusal.reason}, status)
        if method == "POST":
            log.info("the operator at %s %s %s", request.address, *next(iter(answer.items())))
        return Response.json(answer)

    async def _overview(self, query: Query) -> Data:
        hub, aside = self._hub, set_aside_counts(self._hub)
        return {
            "now_ms": hub.clock.now_ms(),
            "started_ms": hub.started_ms,
            "on_disk": self._archive is not None,
            "connections": self._gateway.connection_count,
            "outbox_bytes": self._gateway.outbox_bytes,
            "in_memory": len(hub.actors),
            "faults": hub.meters.faults,
            "drops": dict(hub.meters.drops.most_common()),
            "services": [
                {"name": name, "games": hub.population[name], "set_aside": aside[name]}
                for name in hub.services
            ],
            "samples": list(self._trends.samples),
        }

    async def _games(self, query: Query) -> Any:
        status = query.get("status", "live")
        if status == "live":
            return await live.list_games(self._hub, query)
        if status not in ("idle", "finished", "aside"):
            raise Refused("`status` must be live, idle, finished or aside")
        if status == "aside" and self._archive is None:
            return await live.list_set_aside(self._hub, query)
        return await self._ask_archive("games", query)

    async def _ask_archive(self, question: str, query: Query) -> Any:
        if self._archive is None:
            raise Refused("This server keeps no games on disk: it runs with --store memory")
        with trio.move_on_after(self._hub.limits.http_handler_timeout * 0.9):
            await self._hub.journal.flush()
            return await self._archive.ask(question, query)
        raise Refused("This takes too long here. Use `rumpus games` or `rumpus replay`")

    async def _schema(self, query: Query) -> Data:
        if (service := self._hub.services.get(query.get("game", ""))) is None:
            raise NotFound("No game of this name is served")
        return describe(service.lobby.cls)


def _is_for_the_empty_page(request: Request) -> bool:
    """A browser cannot send the token before it has the page, which holds no data."""
    if request.path == "/console/":
        return "text/html" in request.headers.get("accept", "")
    return request.path.startswith("/console/") and not request.path.startswith(_API)

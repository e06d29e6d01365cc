"""Answers `/metrics` and everything under `/console/`."""

import logging
from collections import Counter
from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path
from typing import Any

import attrs
import trio

from realtime.actors.front import Front
from realtime.actors.hub import Hub
from realtime.api.errors import Refused
from realtime.console import live
from realtime.console.access import bears
from realtime.console.archive import Archive
from realtime.console.live import Data, NotFound, Query
from realtime.console.metrics import Counts, exposition, read_metrics, set_aside_counts
from realtime.console.paging import merged
from realtime.console.survey import Survey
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

    def __init__(
        self, token: str, archive: Archive | None, hub: Front, gateway: Gateway, survey: Survey
    ) -> None:
        self._survey = survey
        self._token = token
        self._archive = archive
        self._hub = hub
        self._gateway = gateway
        self._trends = Trends(hub, gateway)
        hub.nursery.start_soon(self._trends.run)
        hub.meters.registry.register(Counts(hub, gateway))
        survey.offer("counts", self._counts)
        survey.offer("metrics", partial(read_metrics, hub))
        survey.offer("games", partial(live.list_games, hub))
        survey.offer("players", partial(live.list_players, hub))
        survey.offer("drop", partial(live.drop_player, hub))
        self._routes: dict[str, tuple[str, Callable[[Query], Awaitable[Any]]]] = {
            "overview": ("GET", self._overview),
            "games": ("GET", self._games),
            "game": ("GET", partial(survey.ask_owner, "game")),
            "state": ("GET", partial(survey.ask_owner, "state")),
            "rows": ("GET", partial(survey.ask_owner, "rows")),
            "timers": ("GET", partial(survey.ask_owner, "timers")),
            "players": ("GET", self._players),
            "history": ("GET", partial(self._ask_archive, "history")),
            "schema": ("GET", self._schema),
            "close": ("POST", partial(survey.ask_owner, "close")),
            "drop": ("POST", self._drop),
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
            return Response(
                200, exposition(await self._survey.ask_all("metrics", {})), _METRICS_TYPE
            )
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
        """The counts are of all processes. The charts are of this one."""
        parts = list((await self._survey.ask_all("counts", query)).values())

        def summed(name: str) -> Counter[str]:
            return sum((Counter(part[name]) for part in parts), Counter())

        totals, games, aside = summed("totals"), summed("games"), summed("set_aside")
        return {
            "now_ms": self._hub.clock.now_ms(),
            "started_ms": self._hub.started_ms,
            "on_disk": self._archive is not None,
            "nodes": len(parts),
            **{name: totals[name] for name in parts[0]["totals"]},
            "drops": dict(summed("drops").most_common()),
            "services": [
                {"name": name, "games": games[name], "set_aside": aside[name]}
                for name in self._hub.services
            ],
            "samples": list(self._trends.samples),
        }

    async def _counts(self, query: Query) -> Data:
        hub = self._hub
        return {
            "totals": {
                "connections": self._gateway.connection_count,
                "outbox_bytes": self._gateway.outbox_bytes,
                "in_memory": hub.games_in_memory(),
                "faults": hub.meters.faults,
            },
            "drops": hub.meters.drops,
            "games": {name: hub.games_of(service) for name, service in hub.services.items()},
            "set_aside": set_aside_counts(hub),
        }

    async def _list(self, subject: str, query: Query) -> Data:
        return merged(list((await self._survey.ask_all(subject, query)).values()))

    async def _players(self, query: Query) -> Any:
        if "id" in query:
            return await self._survey.ask_owner("members", query)
        return await self._list("players", query)

    async def _drop(self, query: Query) -> Data:
        if not any((await self._survey.ask_all("drop", query)).values()):
            raise NotFound("No client has this id")
        return {"dropped": query["client"]}

    async def _games(self, query: Query) -> Any:
        status = query.get("status", "live")
        if status == "live":
            return await self._list("games", query)
        if status not in ("idle", "finished", "aside"):
            raise Refused("`status` must be live, idle, finished or aside")
        if status == "aside" and self._archive is None:
            return await live.list_set_aside(self._hub, query)
        return await self._ask_archive("games", query)

    async def _ask_archive(self, question: str, query: Query) -> Any:
        if self._archive is None:
            raise Refused("This server keeps no games on disk: it runs with --store memory")
        with trio.move_on_after(self._hub.limits.http_handler_timeout * 0.9):
            if isinstance(self._hub, Hub):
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

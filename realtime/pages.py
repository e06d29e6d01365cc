"""Answers plain HTTP: the health check, games' own routes, and the operator's static files."""

from collections.abc import Sequence
from pathlib import Path

from realtime.api.errors import Refused
from realtime.api.web import Route, Site
from realtime.net import Request, Response, serve_file


class Pages:
    def __init__(
        self, routes: Sequence[tuple[Route, Site]], names: Sequence[str], static: Path | None
    ) -> None:
        self._routes = routes
        self._names = names
        self._static = static

    async def respond(self, request: Request) -> Response:
        if request.path == "/healthz":
            return Response.text("ok\n")
        method = "GET" if request.method == "HEAD" else request.method
        # The operator's own files come first, so that a front end can replace a game's page.
        if self._static and method == "GET":
            file = await serve_file(self._static, request.path.removeprefix("/"))
            if file is not None:
                return file
        matching = [(route, site) for route, site in self._routes if route.matches(request)]
        allowed = {route.method for route, _ in matching}
        if allowed and method not in allowed:
            return Response.text("Method Not Allowed", 405, [("Allow", ", ".join(sorted(allowed)))])
        for route, site in matching:
            if route.method == method and (response := await _run(route, site, request)):
                return response
        if request.path == "/" and method == "GET":
            lines = (f"  {name}: Socket.IO namespace /{name}\n" for name in self._names)
            return Response.text(f"Rumpus is serving:\n{''.join(lines)}")
        return Response.text("Not Found", 404)


async def _run(route: Route, site: Site, request: Request) -> Response | None:
    if route.method != "GET" and not (request.trusted_origin or route.cross_site):
        return Response.text("Another site cannot send this request", 403)
    try:
        return await route.handler(request, site)
    except Refused as refusal:
        return Response.text(refusal.reason, 400)

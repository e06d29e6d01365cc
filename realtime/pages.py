"""Answers plain HTTP: the health check, games' own routes, and the operator's static files."""

from collections.abc import Awaitable, Callable, Sequence
from pathlib import Path

from realtime.api.errors import Refused
from realtime.api.web import Route, Site
from realtime.net import Request, Response, serve_file

#: Returns None to pass the request on.
type Handler = Callable[[Request], Awaitable[Response | None]]

READING = ("GET", "HEAD")


class Pages:
    def __init__(self) -> None:
        #: Asked in order.
        self.handlers: list[Handler] = []

    async def respond(self, request: Request) -> Response:
        for handler in self.handlers:
            if response := await handler(request):
                return response
        return Response.text("Not Found", 404)


async def health(request: Request) -> Response | None:
    return Response.text("ok\n") if request.path == "/healthz" else None


def static_files(folder: Path) -> Handler:
    async def respond(request: Request) -> Response | None:
        if request.method not in READING:
            return None
        return await serve_file(folder, request.path.removeprefix("/"), request)

    return respond


def game_routes(routes: Sequence[tuple[Route, Site]]) -> Handler:
    async def respond(request: Request) -> Response | None:
        method = "GET" if request.method in READING else request.method
        matching = [(route, site) for route, site in routes if route.matches(request)]
        allowed = {route.method for route, _ in matching}
        if allowed and method not in allowed:
            return wrong_method(*allowed)
        for route, site in matching:
            if route.method == method and (response := await _run(route, site, request)):
                return response
        return None

    return respond


def wrong_method(*allowed: str) -> Response:
    return Response.text("Method Not Allowed", 405, [("Allow", ", ".join(sorted(allowed)))])


def wrong_origin() -> Response:
    return Response.text("Another site cannot send this request", 403)


async def _run(route: Route, site: Site, request: Request) -> Response | None:
    if route.method != "GET" and not (request.trusted_origin or route.cross_site):
        return wrong_origin()
    try:
        return await route.handler(request, site)
    except Refused as refusal:
        return Response.text(refusal.reason, 400)

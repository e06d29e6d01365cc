"""A game's own HTTP routes. They are async, hold no state, and reach games by message."""

from collections.abc import Awaitable, Callable
from typing import Any, Protocol

from attrs import frozen

from realtime.api.clients import LOBBY
from realtime.net import Request, Response


class Site(Protocol):
    """What a route can use."""

    @property
    def settings(self) -> Any:
        """The game's settings, as the operator has them now."""

    async def ask(self, message: object, game_id: str = LOBBY) -> Any:
        """Send `message` to a `@receive` rule and return its answer, as plain JSON data.

        It returns once any change is on disk, and raises `Refused` if the rule does.
        """

    async def run_slow[T](self, function: Callable[..., T], *arguments: Any) -> T:
        """Run slow work, such as hashing a password, off the event loop."""


type Handler = Callable[[Request, Site], Awaitable[Response | None]]


@frozen
class Route:
    method: str
    path: str
    handler: Handler
    cross_site: bool

    def matches(self, request: Request) -> bool:
        if self.path.endswith("*"):
            return request.path.startswith(self.path[:-1])
        return request.path == self.path


def route(method: str, path: str, *, cross_site: bool = False) -> Callable[[Handler], Route]:
    """Make `async def handler(request, site)` a route, to be listed in `Game.routes`.

    A path that ends in `*` takes all that starts with it, and a handler that returns None passes
    the request on. Other sites' pages can only GET, unless `cross_site` is set.
    """
    return lambda handler: Route(method.upper(), path, handler, cross_site)

"""Answers the requests under `/play/`."""

import sys
from collections.abc import Awaitable, Callable, Sequence
from pathlib import Path
from typing import Any

import attrs
import orjson
import trio

from realtime.api.errors import GameError, Refused
from realtime.api.game import Game
from realtime.net import Request, Response, serve_file
from realtime.pages import READING, wrong_method, wrong_origin
from realtime.play.listing import render_list

#: Takes the game's name, the invitation and the asker's `limit_key`. It may raise `Refused`.
type AddBot = Callable[[str, dict[str, Any], str | None], Awaitable[None]]

_COMMON = Path(__file__).with_name("common")
_POLICY = (
    "default-src 'self'; img-src 'self' data:; object-src 'none'; base-uri 'none'; "
    "form-action 'self'; frame-ancestors 'self'; require-trusted-types-for 'script'"
)


class Play:
    def __init__(self, lobbies: Sequence[type[Game]], add_bot: AddBot) -> None:
        self._pages = {lobby.name: _page_of(lobby) for lobby in lobbies}
        if self._pages.get(_COMMON.name):
            raise GameError(f"a game with a page cannot be called {_COMMON.name!r}")
        self._folders = self._pages | {_COMMON.name: _COMMON}
        self._with_bots = {lobby.name for lobby in lobbies if lobby.bot}
        self._add_bot = add_bot

    async def respond(self, request: Request) -> Response | None:
        match request.path.split("/")[1:]:
            case ["play", name, "bot"] if name in self._pages:
                return await self._answer_bot(name, request)
            case _ if request.method not in READING:
                return None
            case [""] | ["play"]:
                return Response.redirect("play/")
            case ["favicon.ico"]:
                return await serve_file(_COMMON, "icon.svg", request)
            case ["play", ""]:
                return _guarded(await trio.to_thread.run_sync(render_list, self._pages))
            case ["play", name, *path] if folder := self._folders.get(name):
                file = await serve_file(folder, "/".join(path), request)
                return file and _guarded(file)
        return None

    async def _answer_bot(self, name: str, request: Request) -> Response:
        if request.method in READING:
            available = {"available": name in self._with_bots}
            return Response.json(available, headers=[("Cache-Control", "no-cache")])
        if request.method != "POST":
            return wrong_method("GET", "POST")
        if not request.trusted_origin:
            return wrong_origin()
        try:
            await self._add_bot(name, _invitation_in(request), request.limit_key)
        except Refused as refusal:
            return Response.json({"error": refusal.reason}, 400)
        return Response.json({"message": "ok"})


def _page_of(lobby: type[Game]) -> Path | None:
    """The folder that the game names, or else `page` beside its source file."""
    if lobby.page is not None:
        if not (Path(lobby.page) / "index.html").is_file():
            raise GameError(f"the page of {lobby.name}, {lobby.page}, has no index.html")
        return Path(lobby.page)
    source = getattr(sys.modules.get(lobby.__module__), "__file__", None)
    beside = Path(source).with_name("page") if source else None
    return beside if beside and (beside / "index.html").is_file() else None


def _invitation_in(request: Request) -> dict[str, Any]:
    try:
        invitation = orjson.loads(request.body)
    except orjson.JSONDecodeError:
        invitation = None
    if not isinstance(invitation, dict):
        raise Refused("An invitation is a JSON object")
    return invitation


def _guarded(response: Response) -> Response:
    return attrs.evolve(response, headers=(*response.headers, ("Content-Security-Policy", _POLICY)))

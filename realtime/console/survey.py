"""Where the console gets its facts about live games: from this process, or from many."""

from collections.abc import Awaitable, Callable
from typing import Any, Protocol

from realtime.actors.hub import Hub
from realtime.console import live
from realtime.console.live import Data, Query

#: By name: the questions about the game that the query's `id` names.
ABOUT_A_GAME: dict[str, Callable[[Hub, Query], Awaitable[Data]]] = {
    "game": live.show_game,
    "state": live.show_state,
    "rows": live.list_rows,
    "timers": live.list_timers,
    "members": live.list_members,
    "close": live.close_game,
}

type Answerer = Callable[[Query], Awaitable[Any]]


class Survey(Protocol):
    """Answers are JSON data."""

    def offer(self, subject: str, answerer: Answerer) -> None:
        """Say what this process answers to `ask_all`."""

    async def ask_all(self, subject: str, query: Query) -> dict[str, Any]:
        """Each process's answer, by its name."""

    async def ask_owner(self, subject: str, query: Query) -> Any:
        """One of `ABOUT_A_GAME`."""


class LoneSurvey:
    def __init__(self, hub: Hub) -> None:
        self._hub = hub
        self._answerers: dict[str, Answerer] = {}

    def offer(self, subject: str, answerer: Answerer) -> None:
        self._answerers[subject] = answerer

    async def ask_all(self, subject: str, query: Query) -> dict[str, Any]:
        return {"": await self._answerers[subject](query)}

    async def ask_owner(self, subject: str, query: Query) -> Any:
        return await ABOUT_A_GAME[subject](self._hub, query)

"""The real server, with its sockets, threads, disk and date replaced."""

import itertools
import math
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Mapping
from contextlib import asynccontextmanager, contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import urlencode, urlsplit

import attrs
import trio
import trio.testing

from protocol import jsontext
from realtime.actors.hub import Hub
from realtime.actors.identity import TokenHook
from realtime.actors.limits import Limits
from realtime.api.clients import LOBBY
from realtime.api.game import Game
from realtime.bots.protocol import target_for
from realtime.engine.instance import Instance
from realtime.engine.keys import Keys
from realtime.engine.service import Service
from realtime.net import Gateway, Request, Response
from realtime.net.messages import parse_fields
from realtime.server import Options, Server, Surroundings, open_server
from realtime.store.interface import Store
from realtime.store.memory import MemoryStore
from realtime.testing.client import TestClient
from realtime.testing.dice import ScriptedDice
from realtime.testing.inspector import Inspector

#: Every test begins at the first moment of 2027, UTC.
START_MS = 1_798_761_600_000
KEY = b"the test kit's key"
_SLOW_WORK_SECONDS = 0.05


async def _run_inline[T](function: Callable[..., T], *arguments: Any) -> T:
    # The clock would take a wait on a thread for idleness, and jump ahead.
    await trio.sleep(_SLOW_WORK_SECONDS)
    return function(*arguments)


class TestServer:
    """`settings` are the first game's: its table from a settings file, or the finished object.

    A fault in a rule fails the test, unless `allow_faults` is set. `checks=False` saves checking
    each input against a replay, which takes time in proportion to the game's state.
    """

    __test__ = False

    def __init__(
        self,
        nursery: trio.Nursery,
        *games: type[Game],
        settings: Any = None,
        limits: Mapping[str, Any] | None = None,
        recovery_seconds: float = 0,
        token_hook: TokenHook | None = None,
        seed: int = 0,
        checks: bool = True,
        allow_faults: bool = False,
        store: Store | None = None,
    ) -> None:
        self.nursery = nursery
        self.store = store or MemoryStore()
        self._games = [game.lobby() for game in games]
        self._settings = settings
        self._recovery_seconds = recovery_seconds
        self._options = Options(limits=Limits(**(limits or {})), token_hook=token_hook)
        self._dice = ScriptedDice()
        self._inspector = Inspector(checks=checks)
        self._allow_faults = allow_faults
        self._seeds = (f"{seed}.{count}" for count in itertools.count())
        self._began = trio.current_time()
        self._clients: list[TestClient] = []
        self._scope = trio.CancelScope()
        self._ended = trio.Event()

    # --- Clients ---

    async def connect(
        self,
        token: str | None = None,
        *,
        query: Mapping[str, str] | None = None,
        auth: Mapping[str, Any] | None = None,
        headers: Mapping[str, str] | None = None,
        namespace: str | None = None,
        path: str = "/socket.io/",
        revision: int = 4,
        address: str = "127.0.0.1",
    ) -> TestClient:
        """A new client, by default of the first game. It may raise `ConnectionRefused`.

        On one of a game's `plain_paths`, it sends and receives the event `message` alone.
        """
        target = target_for(self._games, path, revision, token, query or {}, auth or {})
        target = attrs.evolve(target, namespace=namespace or target.namespace)
        client = TestClient(self, target, _lower(headers), address)
        self._clients.append(client)
        await client.reconnect()
        return client

    async def http(
        self,
        method: str,
        url: str,
        *,
        form: Mapping[str, str] | None = None,
        json: Any = None,
        headers: Mapping[str, str] | None = None,
        address: str = "127.0.0.1",
        trusted_origin: bool = True,
    ) -> Response:
        parts = urlsplit(url)
        request = Request(
            method=method,
            path=parts.path,
            query=parse_fields(parts.query.encode()),
            headers=_lower(headers),
            body=urlencode(form or {}).encode() if json is None else jsontext.dumps(json),
            address=address,
            trusted_origin=trusted_origin,
        )
        response = await self._server.pages.respond(request)
        await self.settle()
        return response

    # --- Time and chance ---

    @property
    def now_ms(self) -> int:
        return START_MS + round((trio.current_time() - self._began) * 1000)

    async def advance(self, seconds: float) -> None:
        """Let game time pass. Timers that are due at its very end have fired on return."""
        await trio.sleep_until(self.hub.clock.deadline(self.now_ms + round(seconds * 1000)))
        await self.settle()

    async def settle(self) -> None:
        """Wait until the server has nothing left to do at this instant."""
        await trio.testing.wait_all_tasks_blocked()
        if self.faults and not self._allow_faults:
            description, error = self.faults.pop(0)
            self.faults.clear()
            raise AssertionError(f"{description}: {error}") from error

    def script(self, *numbers: float) -> None:
        """The next numbers that `ctx.chance` draws, in any game. After them, the seed decides."""
        self._dice.script.extend(numbers)

    @property
    def unused_script(self) -> list[float]:
        return list(self._dice.script)

    # --- Looking inside ---

    @property
    def faults(self) -> list[tuple[str, Exception]]:
        return self._inspector.faults

    @property
    def hub(self) -> Hub:
        return self._server.hub

    @property
    def gateway(self) -> Gateway:
        return self._server.gateway

    @property
    def game_ids(self) -> list[str]:
        """The first service's games that are in memory, oldest first, without the lobby."""
        actors = self.hub.actors.values()
        name = self._games[0].name
        return [a.game_id for a in actors if a.service.name == name and a.game_id != LOBBY]

    def game(self, game_id: str = LOBBY) -> Any:
        """A game's state, to look at."""
        return self._instance(game_id).game

    @contextmanager
    def arrange(self, game_id: str = LOBBY) -> Iterator[Any]:
        """A game's state, to set up a position in."""
        instance = self._instance(game_id)
        yield instance.game
        self._inspector.on_load(instance)
        self.hub.actors[instance.address].output.snapshot(instance, "live", whole=True)

    def _instance(self, game_id: str) -> Instance:
        actor = self.hub.actors.get(f"{self._games[0].name}/{game_id}")
        if actor is None or actor.instance is None:
            raise AssertionError(f"no game {game_id!r} is in memory")
        return actor.instance

    # --- Stopping and starting ---

    async def start(self) -> None:
        await self._launch()
        await self.settle()

    async def _launch(self) -> None:
        services = [self._service(game) for game in self._games]
        self._scope, self._ended = trio.CancelScope(), trio.Event()
        self._server: Server = await self.nursery.start(self._serve, services)

    async def restart(
        self, *games: type[Game], down: float = 0, crash: bool = True, settings: Any = None
    ) -> None:
        """Lose the server for `down` seconds. It may come back with other code or settings."""
        if crash:
            # A real server notes each second that it is alive.
            self.hub.journal.batch()
            await self.hub.journal.flush()
        else:
            await self._server.stop()
        await self.kill()
        await trio.sleep(down)
        self._games = [game.lobby() for game in games] or self._games
        self._settings = self._settings if settings is None else settings
        await self.start()

    async def kill(self) -> None:
        """End the server at once, with whatever it had not yet committed. `start` follows."""
        self.hub.frozen = True
        for client in self._clients:
            client.on_close()
        self._scope.cancel()
        await self._ended.wait()

    def _service(self, game: type[Game]) -> Service:
        settings = self._settings if game is self._games[0] else None
        if settings is None or isinstance(settings, dict):
            settings = game.load_settings(dict(settings or {}), Path.cwd())
        return Service(
            game, settings, Keys(KEY), recovery_seconds=self._recovery_seconds, dice=self._dice
        )

    def _surroundings(self) -> Surroundings:
        return Surroundings(
            now_ms=lambda: self.now_ms,
            run_slow=_run_inline,
            seed=self._seeds.__next__,
            observer=self._inspector,
        )

    async def _serve(self, services: list[Service], task_status: trio.TaskStatus[Server]) -> None:
        surroundings = self._surroundings()
        try:
            with self._scope:
                async with open_server(services, self.store, self._options, (), surroundings) as up:
                    task_status.started(up)
                    await trio.sleep(math.inf)
        finally:
            self._ended.set()


def _lower(headers: Mapping[str, str] | None) -> dict[str, str]:
    return {name.lower(): value for name, value in (headers or {}).items()}


@asynccontextmanager
async def open_test_server(*games: type[Game], **options: Any) -> AsyncIterator[TestServer]:
    async with trio.open_nursery() as nursery:
        server = TestServer(nursery, *games, **options)
        await server.start()
        yield server
        await server.settle()
        nursery.cancel_scope.cancel()


def run[T](function: Callable[..., Awaitable[T]], *arguments: Any) -> T:
    """`trio.run` on a clock that jumps ahead, as for one example of a property test."""
    return trio.run(function, *arguments, clock=trio.testing.MockClock(autojump_threshold=0))

"""Puts the parts together: services, store, hub and network."""

import secrets
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Sequence
from contextlib import asynccontextmanager
from functools import partial
from pathlib import Path
from typing import Any

import attrs
import trio

from realtime.actors.entrance import Entrance
from realtime.actors.front import Front
from realtime.actors.hub import Hub, Observer
from realtime.actors.identity import TokenHook
from realtime.actors.limits import Limits
from realtime.actors.site import ServiceSite
from realtime.api.checking import Invalid
from realtime.api.errors import GameError
from realtime.bots.live import LiveBots
from realtime.console.survey import LoneSurvey, Survey
from realtime.engine.service import Service
from realtime.net import Gateway
from realtime.pages import Handler, Pages, game_routes, health, static_files
from realtime.play import Play
from realtime.play.site import AddBot
from realtime.store.interface import Store


@attrs.frozen(kw_only=True)
class Options:
    limits: Limits = attrs.Factory(Limits)
    token_hook: TokenHook | None = None
    allowed_origins: Sequence[str] = ()
    trusted_proxies: Sequence[str] = ()
    static: Path | None = None
    #: Makes a handler that gets each HTTP request first.
    console: Callable[[Front, Gateway, Survey], Handler] | None = None


@attrs.frozen(kw_only=True)
class Surroundings:
    """What a test replaces: the date, threads and the source of seeds."""

    now_ms: Callable[[], int] = lambda: time.time_ns() // 1_000_000
    run_slow: Callable[..., Awaitable[Any]] | None = None
    seed: Callable[[], str] = secrets.token_hex
    observer: Observer | None = None
    new_id: Callable[[], str] = lambda: secrets.token_urlsafe(12)
    take_turn: Callable[[str], Awaitable[None]] | None = None


@attrs.frozen
class Server:
    hub: Hub
    gateway: Gateway
    pages: Pages

    async def stop(self) -> None:
        """Games freeze first, so that they do not take the closing sockets for players leaving."""
        await self.hub.freeze()
        await self.gateway.shut_down()


@asynccontextmanager
async def open_server(
    services: Sequence[Service],
    store: Store,
    options: Options,
    listeners: Sequence[trio.SocketListener] = (),
    surroundings: Surroundings | None = None,
) -> AsyncIterator[Server]:
    """Load the stored games, then accept connections. Leaving without `stop` is a crash."""
    surroundings = surroundings or Surroundings()
    threads = trio.CapacityLimiter(options.limits.slow_workers)
    contents = await store.contents()
    async with trio.open_nursery() as nursery:
        hub = Hub(
            nursery,
            services,
            store,
            contents,
            options.limits,
            now_ms=surroundings.now_ms(),
            run_slow=surroundings.run_slow or partial(trio.to_thread.run_sync, limiter=threads),
            observer=surroundings.observer,
            new_id=surroundings.new_id,
            take_turn=surroundings.take_turn,
        )
        pages = Pages()
        gateway = make_gateway(hub, services, pages, options)
        if options.console:
            pages.handlers.append(options.console(hub, gateway, LoneSurvey(hub)))
        bots = LiveBots(gateway, [service.lobby.cls for service in services], hub, hub)
        pages.handlers += make_handlers(hub, options, bots.add)
        await hub.start(contents, surroundings.seed)
        del contents
        await nursery.start(gateway.run, listeners)
        try:
            yield Server(hub, gateway, pages)
        finally:
            hub.frozen = True
            nursery.cancel_scope.cancel()


def make_handlers(hub: Front, options: Options, add_bot: AddBot) -> Iterator[Handler]:
    services = hub.services.values()
    yield health
    # The operator's own files come before the games', so that a front end can replace a page.
    if options.static:
        yield static_files(options.static)
    yield game_routes([(r, ServiceSite(hub, s)) for s in services for r in s.lobby.cls.routes])
    yield Play([service.lobby.cls for service in services], add_bot).respond


def make_gateway(
    hub: Front, services: Sequence[Service], pages: Pages, options: Options
) -> Gateway:
    namespaces = {f"/{service.name}": service for service in services}
    if len(namespaces) < len(services):
        raise GameError("two games have the same name")
    if len(services) == 1:
        namespaces["/"] = services[0]
    main = Entrance(hub, namespaces, options.token_hook)
    applications = {"/socket.io": main}
    plain_paths = {}
    for service in services:
        lobby = service.lobby.cls
        for path in (*lobby.socket_paths, *lobby.plain_paths):
            if path in applications or path in plain_paths:
                raise GameError(f"{service.name} asks for the path {path}, which is taken")
            if path in lobby.plain_paths:
                plain_paths[path] = main, f"/{service.name}"
            else:
                own = {"/": service, f"/{service.name}": service}
                applications[path] = Entrance(hub, own, options.token_hook)
    interval, timeout = min(service.lobby.cls.heartbeat for service in services)
    try:
        return Gateway(
            applications,
            limits=options.limits,
            http=pages.respond,
            ping_interval=interval,
            ping_timeout=timeout,
            plain_paths=plain_paths,
            allowed_origins=options.allowed_origins,
            trusted_proxies=options.trusted_proxies,
        )
    except ValueError as error:
        raise Invalid(str(error)) from None

"""`rumpus serve`, from the first socket to the last snapshot."""

import gc
import logging
import os
import secrets
import signal
import socket
from collections.abc import Awaitable, Callable, Sequence
from contextlib import AsyncExitStack
from functools import partial
from pathlib import Path
from typing import Protocol

import attrs
import trio

from realtime.actors.front import Front
from realtime.cli import reloading, workers
from realtime.cli.config import Config
from realtime.cli.failures import Failure, first_cause
from realtime.cli.garbage import collect_garbage
from realtime.cli.place import Place
from realtime.console import Archive, Console, chosen_token
from realtime.engine.keys import Keys
from realtime.engine.service import Service
from realtime.net import open_listeners, raise_open_file_limit
from realtime.server import Options, open_server
from realtime.store.folder import server_key
from realtime.store.interface import Store
from realtime.store.memory import MemoryStore
from realtime.store.sqlite import open_store

log = logging.getLogger("rumpus")

_REJOIN_SECONDS = 0.25


@attrs.frozen(kw_only=True)
class Plan:
    """What the command line says."""

    host: str
    port: int
    #: With none, games last as long as the process.
    place: Place | None
    specs: Sequence[str]
    config_path: Path | None
    workers: int
    accept_loss: bool


class _Running(Protocol):
    @property
    def hub(self) -> Front: ...

    async def stop(self) -> None: ...


@attrs.frozen
class _Process:
    plan: Plan
    config: Config
    options: Options
    listeners: list[trio.SocketListener]
    stopping: trio.Event

    async def run(self, server: _Running, on_serving: Callable[[], None]) -> None:
        hub = server.hub
        hub.nursery.start_soon(collect_garbage, hub)
        hub.nursery.start_soon(hub.keep_house)
        on_serving()
        log.info("%d games are in memory", hub.games_in_memory())
        await self.stopping.wait()
        log.info("stopping")
        await server.stop()

    async def serve_alone(self, on_serving: Callable[[], None]) -> None:
        limits, place = self.config.limits, self.plan.place
        async with AsyncExitStack() as stack:
            store: Store = MemoryStore()
            if place is not None:
                history, size = limits.history_entries, limits.store_bytes
                opening = open_store(place.data, history_entries=history, store_bytes=size)
                store = await stack.enter_async_context(opening)
            services = self.make_services()
            gc.disable()
            async with open_server(services, store, self.options, self.listeners) as server:
                await self.run(server, on_serving)

    async def serve_as_node(
        self, url: str, meeting_place: Path | None, on_serving: Callable[[], None]
    ) -> None:
        """To lose the engine is to crash, and to start again as soon as it is back."""
        from realtime.cluster.engine import EngineLost
        from realtime.cluster.serving import Cluster, open_node

        cluster, services = Cluster(url, self.plan.accept_loss, meeting_place), self.make_services()
        has_served, last_error = False, ""
        while not self.stopping.is_set():
            gc.disable()
            # A server closes its listeners, and the port has to outlast it.
            listeners = [trio.SocketListener(each.socket.dup()) for each in self.listeners]
            try:
                async with open_node(services, cluster, self.options, listeners) as server:
                    announce = partial(log.info, "serving again") if has_served else on_serving
                    has_served, last_error = True, ""
                    await self.run(server, announce)
            except* EngineLost as errors:
                if not has_served:
                    raise
                if last_error != (error := str(first_cause(errors))):
                    log.error("%s. Not serving until this node has joined again", error)
                last_error = error
            for listener in listeners:
                listener.socket.close()
            if not self.stopping.is_set():
                gc.unfreeze()
                gc.collect()
                await trio.sleep(_REJOIN_SECONDS)

    def make_services(self) -> list[Service]:
        place = self.plan.place
        keys = Keys(secrets.token_bytes() if place is None else server_key(place.data))
        return [
            Service(game.lobby, game.settings, keys, recovery_seconds=game.recovery_seconds)
            for game in self.config.games
        ]


async def serve(plan: Plan, config: Config, options: Options) -> None:
    place, orders, own_token = plan.place, workers.Orders.received(), chosen_token()
    token = own_token or secrets.token_urlsafe(24)
    archive = Archive(place, plan.specs, plan.config_path) if place else None
    options = attrs.evolve(options, console=partial(Console, token, archive))
    raise_open_file_limit()

    def announce() -> None:
        if orders is not None:
            print(workers.SERVING.decode(), end="", flush=True)
            return
        names = ", ".join(game.lobby.name for game in config.games)
        address = _address(plan.host, listeners)
        # In the fragment, which a browser sends to no server or proxy.
        log.info("the console is at %sconsole/%s", address, "" if own_token else f"#token={token}")
        print(f"Rumpus is serving {names} at {address}", flush=True)

    with trio.open_signal_receiver(signal.SIGINT, signal.SIGTERM) as signals:
        listeners = orders.listeners() if orders else await _listen(plan.host, plan.port)
        process = _Process(plan, config, options, listeners, trio.Event())
        async with trio.open_nursery() as nursery:
            nursery.start_soon(_set_after, partial(anext, signals), process.stopping)
            if (lifeline := reloading.lifeline()) is not None:
                wait_for_watcher = partial(trio.lowlevel.wait_readable, lifeline)
                nursery.start_soon(_set_after, wait_for_watcher, process.stopping)
            if place is None or place.url is None:
                await process.serve_alone(announce)
            elif orders is not None:
                nursery.start_soon(_set_after, workers.wait_for_parent, process.stopping)
                await process.serve_as_node(place.url, orders.meeting_place, announce)
            elif plan.workers > 1:
                await workers.supervise(plan.workers, listeners, token, process.stopping, announce)
            else:
                await process.serve_as_node(place.url, None, announce)
            nursery.cancel_scope.cancel()


async def _set_after(wait: Callable[[], Awaitable[object]], event: trio.Event) -> None:
    await wait()
    event.set()


async def _listen(host: str, port: int) -> list[trio.SocketListener]:
    try:
        return await open_listeners(host, port)
    except socket.gaierror as error:
        raise Failure(f"cannot listen on {host!r}: {error.strerror}") from None
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno else error
        raise Failure(f"cannot listen on {host}:{port}: {cause}") from None


def _address(host: str, listeners: Sequence[trio.SocketListener]) -> str:
    port = listeners[0].socket.getsockname()[1]
    return f"http://[{host}]:{port}/" if ":" in host else f"http://{host}:{port}/"

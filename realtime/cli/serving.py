"""`rumpus serve`, from the first socket to the last snapshot."""

import gc
import logging
import os
import secrets
import signal
import socket
from collections.abc import Sequence
from contextlib import AsyncExitStack
from functools import partial
from pathlib import Path

import attrs
import trio

from realtime.cli.config import Config
from realtime.cli.failures import Failure
from realtime.cli.garbage import collect_garbage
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


async def serve(
    config: Config,
    options: Options,
    host: str,
    port: int,
    data: Path | None,
    specs: Sequence[str] = (),
    config_path: Path | None = None,
) -> None:
    """With no `data` folder, games last as long as the process."""
    own_token = chosen_token()
    token = own_token or secrets.token_urlsafe(24)
    archive = None if data is None else Archive(data, specs, config_path)
    options = attrs.evolve(options, console=partial(Console, token, archive))
    raise_open_file_limit()
    async with AsyncExitStack() as stack:
        signals = stack.enter_context(trio.open_signal_receiver(signal.SIGINT, signal.SIGTERM))
        listeners = await _listen(host, port)
        store: Store = MemoryStore()
        if data is not None:
            history, size = config.limits.history_entries, config.limits.store_bytes
            opening = open_store(data, history_entries=history, store_bytes=size)
            store = await stack.enter_async_context(opening)
        keys = Keys(secrets.token_bytes() if data is None else server_key(data))
        services = [
            Service(game.lobby, game.settings, keys, recovery_seconds=game.recovery_seconds)
            for game in config.games
        ]
        gc.disable()
        server = await stack.enter_async_context(open_server(services, store, options, listeners))
        server.hub.nursery.start_soon(collect_garbage, server.hub)
        server.hub.nursery.start_soon(server.hub.keep_house)
        names = ", ".join(server.hub.services)
        address = _address(host, listeners)
        # In the fragment, which a browser sends to no server or proxy.
        log.info("the console is at %sconsole/%s", address, "" if own_token else f"#token={token}")
        print(f"Rumpus is serving {names} at {address}", flush=True)
        log.info("%d games are in memory", len(server.hub.actors))
        await anext(signals)
        log.info("stopping")
        await server.stop()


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

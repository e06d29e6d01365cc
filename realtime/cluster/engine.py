"""The connection to Valkey or Redis. All that Rumpus does there is a procedure in Lua."""

import logging
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, urlencode, urlsplit

import coredis
import msgpack
import trio
from coredis.exceptions import AuthenticationError, RedisError

from realtime.cluster.roster import SHARDS
from realtime.store.interface import StoreError

FORMAT = 1
_CONNECT_SECONDS = 5
_ANSWER_SECONDS = 30
_OLDEST_VERSION = 7
_SCRIPTS = ("games.lua", "copies.lua", "leases.lua")

# It logs a traceback for each failed connection, which `explained` puts in one line.
logging.getLogger("coredis").disabled = True


class EngineLost(StoreError):
    """The engine is out of reach, or has given this node's games to others."""


def shown(url: str) -> str:
    """Without its password or options."""
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"


@contextmanager
def explained(url: str) -> Iterator[None]:
    try:
        yield
    except AuthenticationError:
        raise StoreError(
            f"{shown(url)} needs another password: give it as redis://:PASSWORD@HOST"
        ) from None
    except RedisError as error:
        cause: BaseException = error
        while cause.__cause__ or isinstance(cause, BaseExceptionGroup):
            cause = cause.__cause__ or cause.exceptions[0]  # type: ignore[attr-defined]
        raise EngineLost(f"cannot use {shown(url)}: {str(cause) or error}") from None


class Engine:
    """Commands run in the order of the calls."""

    def __init__(self, url: str, pool: coredis.ConnectionPool[Any], connection: Any) -> None:
        self.name = shown(url)
        self._url = url
        self._pool = pool
        self._connection = connection
        self._script = b""

    async def command(self, name: bytes, *arguments: str | bytes) -> Any:
        with explained(self._url):
            return await self._connection.create_request(name, *arguments)

    async def call(self, procedure: str, *arguments: Any) -> Any:
        """Atomic. Lua has no null in lists, so False stands for it. Text comes back as bytes."""
        packed = msgpack.packb(arguments, use_bin_type=False)
        answer = await self.command(b"EVALSHA", self._script, b"0", procedure, packed)
        return msgpack.unpackb(answer, raw=True)

    async def prepare(self) -> None:
        version = self._connection.server_version
        if int(version.partition(".")[0]) < _OLDEST_VERSION:
            raise StoreError(f"{self.name} is version {version}: Rumpus needs 7 or later")
        source = "\n".join(
            [
                f"local SHARDS, FORMAT, procedures = {SHARDS}, {FORMAT}, {{}}",
                *(Path(__file__).with_name(name).read_text() for name in _SCRIPTS),
                "return cmsgpack.pack(procedures[ARGV[1]](unpack(cmsgpack.unpack(ARGV[2]))))",
            ]
        )
        self._script = await self.command(b"SCRIPT", "LOAD", source)
        if (found := await self.call("format")) > FORMAT:
            raise StoreError(
                f"{self.name} has the newer format {found}, and this Rumpus reads {FORMAT}: "
                "upgrade it"
            )

    async def subscribe(self, channel: str) -> AsyncIterator[bytes]:
        """It never reconnects, so that nothing is missed unnoticed."""

        async def messages() -> AsyncIterator[bytes]:
            with explained(self._url):
                async for push in pushes:
                    yield push[2]

        with explained(self._url):
            connection = await self._pool.get_connection()
            connection.send_command(b"SUBSCRIBE", channel)
            pushes = connection.push_messages
            with trio.move_on_after(_CONNECT_SECONDS) as waiting:
                await anext(pushes)
            if waiting.cancelled_caught:
                raise EngineLost(f"{self.name} does not let this user subscribe")
        return messages()


def _pool_for(url: str) -> coredis.ConnectionPool[Any]:
    parts = urlsplit(url)
    # Left to itself, coredis accepts a certificate made out to any name.
    options = {"ssl_check_hostname": "true", "ssl_cert_reqs": "required"}
    options |= dict(parse_qsl(parts.query))
    try:
        if not parts.hostname or not parts.path.removeprefix("/").rjust(1, "0").isdecimal():
            raise ValueError("it takes the form redis://:PASSWORD@HOST:PORT/DATABASE")
        return coredis.ConnectionPool.from_url(
            parts._replace(query=urlencode(options)).geturl(),
            decode_components=True,
            connect_timeout=_CONNECT_SECONDS,
            stream_timeout=_ANSWER_SECONDS,
        )
    except (ValueError, KeyError, OSError) as error:
        raise StoreError(f"cannot use the address {shown(url)}: {error}") from None


@asynccontextmanager
async def open_engine(url: str) -> AsyncIterator[Engine]:
    async with _pool_for(url) as pool:
        with explained(url):
            engine = Engine(url, pool, await pool.get_connection())
        await engine.prepare()
        yield engine

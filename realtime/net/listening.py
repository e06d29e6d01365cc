"""Listening sockets, and accepting from them."""

import errno
import resource
from collections.abc import Callable

import trio

from realtime.net.switchboard import log

_BACKLOG = 65_535  # the kernel lowers this to its own maximum
_OUT_OF_RESOURCES = {errno.EMFILE, errno.ENFILE, errno.ENOMEM, errno.ENOBUFS}
_RETRY_SECONDS = 0.1
_WARNING_INTERVAL = 60.0
_MOST_OPEN_FILES = 1_048_576


async def open_listeners(host: str, port: int) -> list[trio.SocketListener]:
    """Listen on every address of `host`. Raises OSError."""
    return await trio.open_tcp_listeners(port, host=host, backlog=_BACKLOG)


def raise_open_file_limit() -> int:
    """Raise this process's limit on open files as far as it may, and return it."""
    _, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = _MOST_OPEN_FILES if hard == resource.RLIM_INFINITY else hard
    try:
        resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
    except (ValueError, OSError) as error:
        log.warning("cannot raise the limit on open files to %d: %s", wanted, error)
    return resource.getrlimit(resource.RLIMIT_NOFILE)[0]


async def accept_forever(
    listener: trio.SocketListener, on_stream: Callable[[trio.SocketStream], None]
) -> None:
    """Accept until cancelled. With no descriptors left, newcomers wait in the kernel's queue."""
    quiet_until = trio.current_time()
    async with listener:
        while True:
            try:
                stream = await listener.accept()
            except OSError as error:
                if error.errno not in _OUT_OF_RESOURCES:
                    raise
                if trio.current_time() >= quiet_until:
                    log.warning("cannot accept connections for now: %s", error.strerror)
                    quiet_until = trio.current_time() + _WARNING_INTERVAL
                await trio.sleep(_RETRY_SECONDS)
            else:
                on_stream(stream)

"""`rumpus serve --workers N`: N nodes that accept from the same sockets."""

import logging
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Self

import attrs
import orjson
import trio

from realtime.cli.failures import Failure
from realtime.console import TOKEN_VARIABLE

log = logging.getLogger("rumpus")

#: What a worker prints once it serves. All else that it prints is passed on.
SERVING = b"\0"
_VARIABLE = "RUMPUS_WORKER"
_RESTART_SECONDS = 1
_STOP_SECONDS = 60


@attrs.frozen
class Orders:
    """What a worker has from its parent."""

    descriptors: list[int]
    meeting_place: Path = attrs.field(converter=Path)

    @classmethod
    def received(cls) -> Self | None:
        return cls(*orjson.loads(text)) if (text := os.environ.pop(_VARIABLE, "")) else None

    def listeners(self) -> list[trio.SocketListener]:
        return [trio.SocketListener(trio.socket.socket(fileno=fd)) for fd in self.descriptors]


async def wait_for_parent() -> None:
    """It closes a worker's input to stop it, and so does its death."""
    await trio.lowlevel.wait_readable(sys.stdin)


async def supervise(
    count: int,
    listeners: Sequence[trio.SocketListener],
    token: str,
    stopping: trio.Event,
    on_serving: Callable[[], None],
) -> None:
    with tempfile.TemporaryDirectory(prefix="rumpus-") as meeting_place:
        descriptors = [listener.socket.fileno() for listener in listeners]
        orders = orjson.dumps((descriptors, meeting_place)).decode()
        environment = os.environ | {_VARIABLE: orders, TOKEN_VARIABLE: token}
        async with trio.open_nursery() as nursery:
            # The first goes alone, so that a bad setting is reported once.
            await nursery.start(_keep_running, descriptors, environment)
            async with trio.open_nursery() as starting:
                for _ in range(count - 1):
                    starting.start_soon(nursery.start, _keep_running, descriptors, environment)
            on_serving()
            await stopping.wait()
            nursery.cancel_scope.cancel()


async def _keep_running(
    descriptors: list[int],
    environment: dict[str, str],
    task_status: trio.TaskStatus[None] = trio.TASK_STATUS_IGNORED,
) -> None:
    has_served = False
    while True:
        worker = await trio.lowlevel.open_process(
            [sys.executable, "-P", "-m", "realtime.cli", *sys.argv[1:]],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=environment,
            pass_fds=descriptors,
        )
        assert worker.stdin is not None and worker.stdout is not None
        try:
            async for output in worker.stdout:
                if SERVING in output and not has_served:
                    has_served = True
                    task_status.started()
                sys.stdout.buffer.write(output.replace(SERVING, b""))
                sys.stdout.flush()
        finally:
            with trio.move_on_after(_STOP_SECONDS, shield=True):
                await worker.stdin.aclose()
                await worker.wait()
            with suppress(ProcessLookupError):
                worker.kill()
        if not has_served:
            raise Failure("a worker could not start")
        await trio.sleep(_RESTART_SECONDS)
        log.warning(
            "worker %d ended with status %s: starting another", worker.pid, worker.returncode
        )

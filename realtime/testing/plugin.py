"""The pytest fixture `rumpus`."""

from collections.abc import AsyncIterator, Awaitable, Callable
from typing import TYPE_CHECKING, Any

import pytest
import trio
import trio.testing
from pytest_trio import trio_fixture  # type: ignore[import-untyped]

if TYPE_CHECKING:
    from realtime.testing import TestServer


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items: list[pytest.Item]) -> None:
    # pytest-trio uses a clock only if the test itself names it, not if one of its fixtures does.
    for item in items:
        if "rumpus" in getattr(item, "fixturenames", ()):
            item.add_marker(pytest.mark.trio(run=_run_with_autojump), append=False)


def _run_with_autojump(test: Any, *, clock: trio.abc.Clock | None, **options: Any) -> Any:
    return trio.run(test, clock=clock or trio.testing.MockClock(autojump_threshold=0), **options)


@trio_fixture  # type: ignore[untyped-decorator]
async def rumpus(nursery: trio.Nursery) -> AsyncIterator[Callable[..., Awaitable[TestServer]]]:
    """`server = await rumpus(MyGame)` starts a server. It takes `TestServer`'s options."""
    # pytest loads this module for every project, most of which never use the fixture.
    from realtime.testing import TestServer

    servers: list[TestServer] = []

    async def start(*games: Any, **options: Any) -> TestServer:
        server = TestServer(nursery, *games, **options)
        await server.start()
        servers.append(server)
        return server

    yield start
    for server in servers:
        await server.settle()

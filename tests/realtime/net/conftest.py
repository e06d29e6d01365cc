import logging

import pytest
import trio.testing

from tests.realtime.net.server import Server


@pytest.fixture(autouse=True)
def no_unexpected_errors(caplog):
    yield
    errors = [record for record in caplog.get_records("call") if record.levelno >= logging.ERROR]
    assert not errors, "a test that causes an error must check the log and clear it"


@pytest.fixture
async def start_in_memory(nursery):
    async def start(**options):
        server = Server(**options)
        await nursery.start(server.gateway.run)
        return server

    return start


@pytest.fixture
async def memory(start_in_memory):
    return await start_in_memory()


@pytest.fixture
async def start_server(nursery):
    servers = []

    async def start(**options):
        servers.append(server := Server(**options))
        await server.listen(nursery)
        return server

    yield start
    for server in servers:
        server.close_clients()


@pytest.fixture
async def server(start_server):
    return await start_server()


@pytest.fixture(params=[True, False], ids=["short cut", "library only"])
def start_either_way(request, start_server):
    return lambda **options: start_server(frame_short_cut=request.param, **options)


@pytest.fixture
async def either_way(start_either_way):
    return await start_either_way()


@pytest.fixture
def clock():
    """For tests on real sockets: a clock that runs, and that `pass_time` pushes further."""
    return trio.testing.MockClock(rate=1)

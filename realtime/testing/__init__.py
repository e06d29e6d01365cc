"""The test kit: a whole server and its clients in memory, on a clock that jumps ahead.

With pytest, use the fixture `rumpus`. Elsewhere, use `open_test_server` inside `run`.
"""

from realtime.testing.client import ConnectionRefused, Event, TestClient
from realtime.testing.server import TestServer, open_test_server, run

__all__ = ["ConnectionRefused", "Event", "TestClient", "TestServer", "open_test_server", "run"]

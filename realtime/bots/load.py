"""Bots over real sockets, and how long the server takes to answer them."""

import itertools
import math
import random
import secrets
import time
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any
from urllib.parse import urlencode

import trio
import trio_websocket

from realtime.api.chance import Chance
from realtime.bots.driver import Answer, Driver, Line, start_party
from realtime.bots.protocol import PLAIN
from realtime.bots.soak import Soak
from realtime.net.deadlines import Deadlines, Timer

#: A request that waits longer than this for its answer is an error.
TIMEOUT_SECONDS = 10

_LARGEST_MESSAGE = 64 * 2**20
_HANDSHAKES_AT_ONCE = 100
_UNSENT_MESSAGES = 1000
_TICK_SECONDS = 0.1
_BUCKET_RATIO = 1.02


class Latencies:
    """A histogram, so that a long test needs no more memory than a short one."""

    def __init__(self) -> None:
        self._buckets: Counter[int] = Counter()

    def add(self, seconds: float) -> None:
        self._buckets[round(math.log(max(seconds, 1e-6), _BUCKET_RATIO))] += 1

    def percentile_ms(self, share: float) -> float | None:
        left = share * self._buckets.total()
        for bucket, count in sorted(self._buckets.items()):
            left -= count
            if left <= 0:
                return round(_BUCKET_RATIO**bucket * 1000, 2)
        return None


class _Socket:
    """A `Peer` whose messages a task writes. One that the server stops reading is given up."""

    def __init__(self, connection: trio.CancelScope) -> None:
        self._sender, self.outbox = trio.open_memory_channel[str | bytes](_UNSENT_MESSAGES)
        self._connection = connection
        self._closed = False

    def send(self, message: str | bytes) -> None:
        try:
            if not self._closed:
                self._sender.send_nowait(message)
        except trio.WouldBlock:
            self._connection.cancel()

    def close(self) -> None:
        self._closed = True
        self._sender.close()


class _TimedDriver(Driver):
    """Asks for every acknowledgement. On a plain WebSocket, the next message is the answer."""

    venue: LoadTest
    _asked_at: float | None = None

    def schedule(self, seconds: float, callback: Callable[[], None]) -> Timer:
        return super().schedule(seconds / self.venue.speed, callback)

    def emit(self, line: Line, event: str, arguments: Sequence[Any], then: Answer | None) -> None:
        self.venue.counts["requests"] += 1
        if line.target.revision == PLAIN:
            self._asked_at = self._asked_at or trio.current_time()
        line.emit(event, arguments, _Request(self.venue, then))

    def on_message(self, line: Line, message: str | bytes) -> None:
        self.venue.counts["messages"] += 1
        if self._asked_at is not None:
            self.venue.latencies.add(trio.current_time() - self._asked_at)
            self._asked_at = None
        self.guarded(line.on_message, message)

    def return_at(self, timer: Timer | None) -> None:
        self._asked_at = None
        if self.line is not None:
            for request in self.line.awaited.values():
                assert isinstance(request, _Request)
                request.note_if_late()
        super().return_at(timer)

    def on_connected(self) -> None:
        self.venue.counts["connections"] += 1
        super().on_connected()

    def on_lost(self, timer: Timer | None = None) -> None:
        accepted = self.line is not None and self.line.accepted
        self.venue.errors["connection lost" if accepted else f"not let in: {self.refusal}"] += 1
        super().on_lost(timer)


class _Request:
    def __init__(self, test: LoadTest, then: Answer | None) -> None:
        self._test = test
        self._then = then
        self._sent = trio.current_time()

    def note_if_late(self) -> None:
        if trio.current_time() - self._sent > TIMEOUT_SECONDS:
            self._test.errors[f"no answer within {TIMEOUT_SECONDS} s"] += 1

    def __call__(self, *answer: Any) -> None:
        self._test.latencies.add(trio.current_time() - self._sent)
        self.note_if_late()
        if answer and isinstance(answer[0], dict) and "error" in answer[0]:
            if answer[0]["error"] == "Internal error":
                self._test.errors["a rule failed"] += 1
            else:
                self._test.counts["refusals"] += 1
        if self._then is not None:
            self._then(*answer)


class LoadTest:
    """It is the bots' `Venue`. `url` is the server's root, as ws:// or wss://."""

    def __init__(self, plan: Soak, url: str, *, bots: int, seconds: float, speed: float) -> None:
        self.lobby = plan.lobby
        self.speed = speed
        self.latencies = Latencies()
        self.errors: Counter[str] = Counter()
        self.counts = Counter(connections=0, requests=0, messages=0, refusals=0)
        #: Open connections, now and at most.
        self.connected = 0
        self.peak = 0
        self._plan = plan
        self._url = url
        self._most_bots = bots
        self._seconds = seconds
        self._deadlines = Deadlines()
        self._handshakes = trio.CapacityLimiter(_HANDSHAKES_AT_ONCE)
        self._drivers: dict[Driver, None] = {}
        # Names outlive a test on the server, so each test has its own.
        self._names = map(f"Bot{secrets.token_hex(3)}n{{}}".format, itertools.count(1))
        self._chance = Chance(random.Random().random)
        self._next_party = plan.party(self._chance)

    async def run(self, on_progress: Callable[[float], None]) -> None:
        """Bots arrive over the first quarter of the time, and those that leave are replaced."""
        began = trio.current_time()
        async with trio.open_nursery() as self._nursery:
            self._nursery.start_soon(self._deadlines.run)
            while (share := (trio.current_time() - began) / self._seconds) < 1:
                if self.errors and not self.counts["connections"]:
                    break
                self._fill_up(min(1, 4 * share) * self._most_bots)
                on_progress(share)
                await trio.sleep(_TICK_SECONDS)
            for driver in list(self._drivers):
                driver.leave()
            self._nursery.cancel_scope.cancel()

    def _fill_up(self, wanted: float) -> None:
        while len(self._drivers) < wanted:
            bots = self._next_party
            if self._drivers and len(self._drivers) + len(bots) > self._most_bots:
                return
            self._next_party = self._plan.party(self._chance)
            if len(bots) > self._most_bots:
                return
            drivers = [
                _TimedDriver(self, bot, next(self._names), secrets.token_hex(), secrets.token_hex())
                for bot in bots
            ]
            self._drivers |= dict.fromkeys(drivers)
            start_party(drivers)

    # --- As the venue ---

    def now(self) -> float:
        return time.time()

    def call_after(self, seconds: float, callback: Callable[[], None]) -> Timer:
        return self._deadlines.call_after(max(seconds, 0.001), callback)

    def cancel(self, timer: Timer | None) -> None:
        self._deadlines.cancel(timer)

    def dial(self, line: Line) -> None:
        self._nursery.start_soon(self._carry, line)

    def on_gone(self, driver: Driver) -> None:
        del self._drivers[driver]

    def on_error(self, driver: Driver, error: Exception) -> None:
        self.errors[f"a bot failed with {type(error).__name__}"] += 1

    # --- Sockets ---

    async def _carry(self, line: Line) -> None:
        query = urlencode(line.target.query)
        url = f"{self._url}{line.target.path}{'?' * bool(query)}{query}"
        try:
            async with trio.open_nursery() as nursery:
                async with self._handshakes:
                    with trio.fail_after(TIMEOUT_SECONDS):
                        websocket = await trio_websocket.connect_websocket_url(
                            nursery, url, max_message_size=_LARGEST_MESSAGE
                        )
                await self._converse(line, websocket, nursery)
        except* Exception as errors:
            error: BaseException = errors
            while cause := getattr(error, "exceptions", [error.__cause__])[0]:
                error = cause
            line.driver.refusal = _describe(error)
        line.on_close()

    async def _converse(
        self, line: Line, websocket: trio_websocket.WebSocketConnection, nursery: trio.Nursery
    ) -> None:
        async def read(deliver: Callable[[str | bytes], None]) -> None:
            while True:
                deliver(await websocket.get_message())

        assert isinstance(line.driver, _TimedDriver)
        socket = _Socket(nursery.cancel_scope)
        self.connected += 1
        self.peak = max(self.peak, self.connected)
        try:
            nursery.start_soon(read, partial(line.driver.on_message, line))
            line.on_open(socket)
            async for message in socket.outbox:
                await websocket.send_message(message)
        finally:
            self.connected -= 1
            with trio.move_on_after(1, shield=True):
                await websocket.aclose()
        nursery.cancel_scope.cancel()


def _describe(error: BaseException) -> str:
    if isinstance(error, trio_websocket.ConnectionRejected):
        return f"HTTP status {error.status_code}"
    if isinstance(error, OSError) and error.strerror:
        return error.strerror
    if isinstance(error, trio.TooSlowError | trio.Cancelled):
        return f"no handshake within {TIMEOUT_SECONDS} s"
    return type(error).__name__

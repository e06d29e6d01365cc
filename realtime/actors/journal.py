"""The one writer: commits the entries of all games together, then lets their output go."""

import itertools
from collections.abc import Awaitable, Callable

import trio

from realtime.actors.clock import Clock
from realtime.actors.meters import Meters
from realtime.store.interface import Batch, Store, StoredGame

_LOADS_AT_ONCE = 200


class _Load:
    def __init__(self) -> None:
        self.done = trio.Event()
        self.game: StoredGame | None = None


class Journal:
    def __init__(
        self,
        store: Store,
        clock: Clock,
        meters: Meters,
        take_turn: Callable[[str], Awaitable[None]] | None,
    ) -> None:
        self._take_turn = take_turn
        self._meters = meters
        self._store = store
        self._clock = clock
        self._batch: Batch | None = None
        self._callbacks: list[Callable[[], object]] = []
        self._loads: dict[str, _Load] = {}
        self._sweep_before: int | None = None
        self._work = trio.Event()

    def batch(self, *, urgent: bool = True) -> Batch:
        """The next commit. All that one call into a game adds to it is stored together."""
        if self._batch is None:
            self._batch = Batch()
        if urgent and not self._work.is_set():
            self._work.set()
        return self._batch

    def after_commit(self, callback: Callable[[], object]) -> list[Callable[[], object]]:
        """Call back, in order, once all that was added so far is on disk.

        Until then, more callbacks that need nothing newer can join the returned list.
        """
        if not self._callbacks:
            self._work.set()
        self._callbacks.append(callback)
        return self._callbacks

    async def flush(self) -> None:
        done = trio.Event()
        self.after_commit(done.set)
        await done.wait()

    async def load(self, address: str) -> StoredGame | None:
        """A game as stored, with all that was added so far."""
        load = self._loads.setdefault(address, _Load())
        self._work.set()
        await load.done.wait()
        return load.game

    def sweep(self, finished_before_ms: int) -> None:
        self._sweep_before = finished_before_ms
        self._work.set()

    async def run(self) -> None:
        """Runs until cancelled. A `StoreError` ends it, and what it held is never sent."""
        while True:
            await self._work.wait()
            if self._take_turn is not None:
                await self._take_turn("")
            self._work = trio.Event()
            batch, self._batch = self._batch, None
            callbacks, self._callbacks = self._callbacks, []
            addresses = list(itertools.islice(self._loads, _LOADS_AT_ONCE))
            loads = {address: self._loads.pop(address) for address in addresses}
            if batch is not None:
                batch.alive_ms = self._clock.now_ms()
                with self._meters.commit_seconds.time():
                    await self._store.commit(batch)
            for callback in callbacks:
                callback()
            callbacks.clear()
            if loads:
                games = await self._store.load(addresses)
                for address, load in loads.items():
                    load.game = games.get(address)
                    load.done.set()
                self._work.set()
            if self._sweep_before is not None:
                before, self._sweep_before = self._sweep_before, None
                await self._store.sweep(before)

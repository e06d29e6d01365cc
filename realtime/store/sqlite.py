"""The store of one machine: a SQLite file in the data folder, used from a worker thread."""

import math
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import ExitStack, asynccontextmanager
from pathlib import Path

import trio

from realtime.store import database
from realtime.store.checkpoints import open_checkpoints
from realtime.store.folder import DATABASE, explained, locked, make_private
from realtime.store.interface import Batch, Contents, StoredGame, StoreError
from realtime.store.reader import Reader, read_tails
from realtime.store.writer import Retention, Writer


class SqliteStore:
    def __init__(self, folder: Path, retention: Retention, resources: ExitStack) -> None:
        self._path = path = folder / DATABASE
        with explained("open", path):
            resources.enter_context(locked(folder))
            if not path.exists():
                database.create(path)
            with database.inspecting(path) as db:
                tails = read_tails(db, path)
            make_private(folder)
            db = resources.enter_context(database.writing(path))
            self._reader = Reader(db, tails)
            checkpoints = resources.enter_context(open_checkpoints(path))
            self._writer = Writer(db, checkpoints, tails, retention)
        # Its own, so that no commit queues behind other users of threads.
        self._thread = trio.CapacityLimiter(1)
        self._failure: StoreError | None = None

    async def _run[T](self, action: str, work: Callable[[], T]) -> T:
        # After a failed write, only a new start can tell what reached the disk.
        if self._failure is not None:
            raise self._failure
        try:
            with explained(action, self._path):
                return await trio.to_thread.run_sync(work, limiter=self._thread)
        except StoreError as error:
            self._failure = error
            raise

    async def contents(self) -> Contents:
        return await self._run("read", self._reader.contents)

    async def commit(self, batch: Batch) -> None:
        await self._run("write to", lambda: self._writer.commit(batch))

    async def load(self, addresses: Sequence[str]) -> dict[str, StoredGame]:
        return await self._run("read", lambda: self._reader.load(addresses))

    async def sweep(self, finished_before_ms: int) -> None:
        """Takes one small step. If there is more to delete, the next commits take the others."""
        await self._run("write to", lambda: self._writer.sweep(finished_before_ms))

    async def move(self, address: str, new_address: str, batch: Batch) -> None:
        """Give a game another address, in one commit with `batch`."""
        await self._run("write to", lambda: self._writer.move(address, new_address, batch))


@asynccontextmanager
async def open_store(
    folder: Path, *, history_entries: int, store_bytes: float = math.inf
) -> AsyncIterator[SqliteStore]:
    """Take the folder, creating it if need be. A store that is refused is left as it was."""
    resources, retention = ExitStack(), Retention(history_entries, store_bytes)
    try:
        yield await trio.to_thread.run_sync(SqliteStore, folder, retention, resources)
    finally:
        with trio.CancelScope(shield=True):
            await trio.to_thread.run_sync(resources.close)

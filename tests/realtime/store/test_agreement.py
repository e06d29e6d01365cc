"""Whatever a server does, the SQLite store agrees with the plain one, and remembers its past."""

import copy
import os
import tempfile
from pathlib import Path
from unittest.mock import patch

import attrs
import trio
from hypothesis import given, settings
from hypothesis import strategies as st

from realtime.store import writer
from realtime.store.interface import Batch, StoredGame
from realtime.store.memory import MemoryStore
from realtime.store.reader import open_reader
from realtime.store.sqlite import open_store
from tests.realtime.store.batches import snapshot

ADDRESSES = ["game/a", "game/b", "game/c"]

values = st.none() | st.integers(0, 99).map(lambda number: b"%d" % number)
rows = st.lists(st.tuples(st.sampled_from("tu"), st.sampled_from("xyz"), values), max_size=3)
actions = st.sampled_from(["entry"] * 5 + ["live"] * 3 + ["idle", "finished", "aside", "mail"])
steps = st.tuples(st.sampled_from(ADDRESSES), actions, rows, st.sampled_from([False, False, True]))
commits = st.tuples(st.lists(steps, max_size=8), st.sampled_from([False, False, False, True]))
runs = st.lists(st.lists(commits, min_size=1, max_size=8), min_size=1, max_size=4)


@attrs.define
class Past:
    entries: list = attrs.Factory(list)
    rows: dict = attrs.Factory(dict)
    #: Head and rows, by sequence.
    snapshots: dict = attrs.Factory(dict)
    finished: bool = False

    def take(self, taken):
        if taken.whole:
            self.rows = {}
        for table, key, value in taken.rows:
            self.rows.setdefault(table, {})[key] = value
        kept = {t: {k: v for k, v in row.items() if v} for t, row in self.rows.items()}
        self.snapshots[taken.sequence] = taken.head, {t: row for t, row in kept.items() if row}
        self.finished = taken.status == "finished"
        return taken

    def since(self, sequence):
        return StoredGame(*copy.deepcopy(self.snapshots[sequence]), self.entries[sequence:])


def make_batch(pasts, steps, now):
    batch = Batch(alive_ms=now)
    for position, (address, action, rows, whole) in enumerate(steps):
        past = pasts.get(address)
        if past is None or past.finished:
            past = pasts[address] = Past()
            batch.snapshots.append(past.take(snapshot(address, rows=rows)))
        if action in ("entry", "finished"):
            past.entries.append(b"[%d,%d]" % (now, position))
            batch.entries.append((address, len(past.entries), past.entries[-1]))
        if action == "aside":
            batch.set_aside[address] = "broken"
        elif action == "mail":
            batch.mail |= {ord(key): value for _, key, value in rows}
        elif action != "entry":
            taken = snapshot(address, len(past.entries), action, rows, whole=whole, time_ms=now)
            batch.snapshots.append(past.take(taken))
    return batch


async def everything(store, addresses=ADDRESSES):
    contents = await store.contents()
    contents.games.sort(key=lambda game: game.address)
    return contents, await store.load(addresses)


async def compare(folder, runs, history_entries):
    plain, pasts, now = MemoryStore(), {}, 0
    for run in runs:
        async with open_store(folder, history_entries=history_entries) as store:
            assert await everything(store) == await everything(plain)
            for steps, sweeps in run:
                now += 1
                batch = make_batch(pasts, steps, now)
                for each in (store, plain):
                    await each.commit(batch)
                    if sweeps:
                        await each.sweep(now)
                assert await everything(store) == await everything(plain)
    with open_reader(folder) as reader:
        for address in await plain.load(ADDRESSES):
            past = pasts[address]
            horizon = max(past.snapshots) - history_entries
            oldest = max(sequence for sequence in past.snapshots if sequence <= max(horizon, 0))
            assert reader.history(address) == past.since(oldest)
            for sequence in past.snapshots:
                assert reader.history(address, sequence) == past.since(max(sequence, oldest))


async def in_this_thread(function, *arguments, limiter=None):
    return function(*arguments)


# This compares contents. Waiting for threads and for a disk would only make it slower.
IN_MEMORY = "/dev/shm" if os.access("/dev/shm", os.W_OK) else None


@settings(derandomize=True, deadline=None, max_examples=60)
@given(runs, st.sampled_from([0, 2, 1000]), st.sampled_from([0, 700, 10**6]))
def test_the_stores_agree(runs, history_entries, log_bytes):
    with (
        tempfile.TemporaryDirectory(dir=IN_MEMORY) as folder,
        patch.object(writer, "LOG_BYTES", log_bytes),
        patch.object(trio.to_thread, "run_sync", in_this_thread),
    ):
        trio.run(compare, Path(folder), runs, history_entries)

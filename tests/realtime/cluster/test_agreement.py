"""The engine's store agrees with the others, through moves both ways and in a live backup."""

import copy
import itertools
import tempfile
from pathlib import Path
from unittest.mock import patch

import attrs
import pytest
import trio
from hypothesis import given, settings
from hypothesis import strategies as st

from realtime.cluster import tools
from realtime.cluster.engine import Engine
from realtime.cluster.roster import shard_of
from realtime.store.folder import DATABASE
from realtime.store.interface import Batch
from realtime.store.memory import MemoryStore
from realtime.store.reader import open_reader
from realtime.store.sqlite import open_store
from tests.realtime.cluster.nodes import engine_in
from tests.realtime.store import test_agreement as common

_IN_ONE_SHARD = (f"game/{n}" for n in itertools.count() if shard_of(f"game/{n}") == 0)
ADDRESSES = dict(zip(common.ADDRESSES, _IN_ONE_SHARD, strict=False))
FIRST = ADDRESSES[common.ADDRESSES[0]]


@pytest.fixture(scope="module")
def engine(tmp_path_factory):
    with engine_in(tmp_path_factory.mktemp("agreement"), "--appendonly", "no") as engine:
        yield engine


@attrs.define
class Model:
    history_entries: int
    plain: MemoryStore = attrs.Factory(MemoryStore)
    pasts: dict = attrs.Factory(dict)
    now: int = 0

    def next_batch(self, steps):
        self.now += 1
        steps = [(ADDRESSES[address], *rest) for address, *rest in steps]
        return common.make_batch(self.pasts, steps, self.now)

    async def play(self, store, run):
        await self.compare(store)
        for steps, sweeps in run:
            batch = self.next_batch(steps)
            for each in (store, self.plain):
                await each.commit(batch)
                if sweeps:
                    await each.sweep(self.now)
            await self.compare(store)

    async def compare(self, store):
        addresses = list(ADDRESSES.values())
        assert await common.everything(store, addresses) == await common.everything(
            self.plain, addresses
        )

    async def compare_copy(self, folder):
        """Mail is numbered afresh in a copy, and from then on in the model too."""
        before = await self.plain.contents()
        games = await self.plain.load(list(ADDRESSES.values()))
        with open_reader(folder) as reader:
            mail = reader.contents().mail
            assert sorted(mail.values()) == sorted(before.mail.values())
            assert set(reader.contents().games) == set(before.games)
            assert reader.load(list(ADDRESSES.values())) == games
            for address in games:
                past = self.pasts[address]
                oldest = min(sequence for sequence, _ in reader.heads(address))
                assert oldest <= max(0, max(past.snapshots) - self.history_entries)
                for sequence in past.snapshots:
                    assert reader.history(address, sequence) == past.since(max(sequence, oldest))
        await self.plain.commit(Batch(mail=dict.fromkeys(before.mail) | mail, alive_ms=self.now))


async def back_up_amid_commits(model, store, url, folder, run):
    """One commit comes before each read that follows the backup's instant."""
    call, commits = Engine.call, itertools.cycle(run)
    later = copy.deepcopy(model)

    async def call_after_a_commit(engine, procedure, *arguments):
        if procedure in ("finished", "replaced", "rows", "journal"):
            await store.commit(later.next_batch(next(commits)[0]))
            await store.sweep(later.now)
        return await call(engine, procedure, *arguments)

    folder.mkdir()
    with patch.object(Engine, "call", call_after_a_commit):
        await tools.back_up(url, folder / DATABASE, False)
    assert later.now > model.now
    await model.compare_copy(folder)


async def go_there_and_back(engine, scratch, runs, model):
    on_sqlite, on_engine, amid_backup = runs
    history = model.history_entries
    async with open_store(scratch / "first", history_entries=history) as store:
        await model.play(store, on_sqlite)
    await tools.move_to_engine(scratch / "first", engine.url, True)
    async with tools.open_shard(engine.url, FIRST, history) as shard:
        await model.play(shard.store, on_engine)
    await tools.move_to_folder(engine.url, scratch / "back")
    await copy.deepcopy(model).compare_copy(scratch / "back")
    async with tools.open_shard(engine.url, FIRST, history) as shard:
        await back_up_amid_commits(model, shard.store, engine.url, scratch / "backup", amid_backup)
    async with open_store(scratch / "backup", history_entries=history) as store:
        await model.play(store, amid_backup)


run = st.lists(common.commits, min_size=1, max_size=8)


@settings(derandomize=True, deadline=None, max_examples=30)
@given(st.tuples(run, run, run), st.sampled_from([0, 2, 1000]))
def test_the_stores_agree(engine, runs, history_entries):
    engine.command("FLUSHALL")
    with tempfile.TemporaryDirectory(dir=common.IN_MEMORY) as scratch:
        trio.run(go_there_and_back, engine, Path(scratch), runs, Model(history_entries))

"""What every store promises."""

import pytest

from realtime.cluster.tools import open_shard
from realtime.store.interface import Batch, Contents, StoredGame, Summary
from realtime.store.memory import MemoryStore
from realtime.store.sqlite import open_store
from tests.realtime.cluster.nodes import engine_in
from tests.realtime.store.batches import entries, play, snapshot, texts

A, B = "game/a", "game/b"


@pytest.fixture(params=["memory", "sqlite", "engine"])
async def store(request, tmp_path):
    if request.param == "memory":
        yield MemoryStore()
    elif request.param == "sqlite":
        async with open_store(tmp_path / "data", history_entries=5) as store:
            yield store
    else:
        with engine_in(tmp_path) as engine:
            async with open_shard(engine.url, A, 5) as shard:
                yield shard.store


async def loaded(store, address=A):
    return (await store.load([address]))[address]


async def statuses(store):
    return {game.address: game.status for game in (await store.contents()).games}


async def test_a_new_store_is_empty(store):
    assert await store.contents() == Contents([], {}, {}, {}, 0, None)
    assert await store.load([A]) == {}


async def test_a_game_loads_from_its_last_snapshot(store):
    await store.commit(Batch(entries(A, 1, 2), [snapshot(A), snapshot(B)]))
    await store.commit(Batch(entries(A, 3, 5), [snapshot(A, 3, time_ms=7, wake_ms=9)]))
    assert await store.load([A, B, "game/unknown"]) == {
        A: StoredGame(snapshot(A, 3).head, {}, texts(4, 5)),
        B: StoredGame(snapshot(B).head, {}, []),
    }
    assert Summary(A, "Room", "live", 5, 7, 9) in (await store.contents()).games


async def test_rows_are_changed_deleted_and_replaced(store):
    rows = [("t", "a", b"1"), ("t", "b", b"2"), ("u", "a", b"3")]
    await store.commit(Batch(snapshots=[snapshot(A, rows=rows)]))
    await store.commit(play(A, 1, 1, rows=[("t", "a", b"4"), ("u", "a", None)]))
    assert (await loaded(store)).rows == {"t": {"a": b"4", "b": b"2"}}
    await store.commit(play(A, 2, 2, rows=[("u", "c", b"5")], whole=True))
    assert (await loaded(store)).rows == {"u": {"c": b"5"}}


async def test_any_text_is_a_key_or_an_address(store):
    keys = ["", "a\0b", "a\0c", "\x1e", "'\"\\", "🎲", "1", "01"]
    rows = [("t", key, b"[%d,\n0]" % number) for number, key in enumerate(keys)]
    addresses = [f"game/{key}" for key in keys]
    for address in addresses:
        await store.commit(Batch(entries(address, 1, 1), [snapshot(address, rows=rows)]))
    expected = StoredGame(snapshot(A).head, {"t": {k: v for _, k, v in rows}}, texts(1, 1))
    assert await store.load(addresses) == dict.fromkeys(addresses, expected)


async def test_a_second_snapshot_of_a_sequence_adds_to_the_first(store):
    await store.commit(Batch(snapshots=[snapshot(A)]))
    await store.commit(play(A, 1, 2, rows=[("t", "a", b"1")]))
    again = snapshot(A, 2, "idle", [("t", "b", b"2")])
    await store.commit(Batch(snapshots=[again]))
    assert await loaded(store) == StoredGame(again.head, {"t": {"a": b"1", "b": b"2"}}, [])
    assert await statuses(store) == {A: "idle"}
    await store.commit(Batch(entries(A, 3, 3)))
    assert await statuses(store) == {A: "live"}


@pytest.mark.parametrize("new_entries", [0, 1, 4])
async def test_an_id_is_reused_in_the_commit_that_ends_its_game(store, new_entries):
    await store.commit(Batch(entries(A, 1, 1), [snapshot(A, rows=[("t", "a", b"1")])]))
    ending = [(A, 2, b'"old"'), (A, 3, b'"old"')]
    snapshots = [snapshot(A, 3, "finished"), snapshot(A)]
    await store.commit(Batch(ending + entries(A, 1, new_entries), snapshots))
    assert await loaded(store) == StoredGame(snapshot(A).head, {}, texts(1, new_entries))


async def test_a_game_is_set_aside_whole_until_its_next_snapshot(store):
    await store.commit(Batch(entries(A, 1, 2), [snapshot(A)]))
    await store.commit(Batch(set_aside={A: "broken", "game/unknown": "missing"}))
    await store.sweep(10**15)
    assert (await store.contents()).games == [Summary(A, "Room", "aside", 2, 0, None, "broken")]
    assert (await loaded(store)).entries == texts(1, 2)
    await store.commit(Batch(snapshots=[snapshot(A, 2)]))
    assert await statuses(store) == {A: "live"}


async def test_a_sweep_takes_only_games_that_finished_before_its_time(store):
    await store.commit(Batch(snapshots=[snapshot(A), snapshot(B), snapshot("game/live")]))
    await store.commit(play(A, 1, 1, "finished", time_ms=99))
    await store.commit(play(B, 1, 1, "finished", time_ms=100))
    assert await statuses(store) == {"game/live": "live"}
    await store.sweep(100)
    assert set(await store.load([A, B, "game/live"])) == {B, "game/live"}


async def test_mail_receipts_settings_and_outages(store):
    mail = {10: b"10", 9: b"9", 2: b"2"}
    receipts = {"r": b"1", "s": b"2"}
    await store.commit(Batch(mail=mail, receipts=receipts, settings={"007": b"{}"}, outages=b"[]"))
    await store.commit(Batch(mail={2: None, 3: None}, receipts={"r": None}, alive_ms=5))
    contents = await store.contents()
    assert contents == Contents([], {9: b"9", 10: b"10"}, {"s": b"2"}, {"007": b"{}"}, 5, b"[]")
    assert list(contents.mail) == [9, 10]

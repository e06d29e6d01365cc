"""What only the store on disk has to get right."""

import shutil
import sqlite3
import stat
import threading
from contextlib import closing

import pytest

from realtime.store import checkpoints, database, writer
from realtime.store.folder import DATABASE, KEY_FILE, KEY_VARIABLE, server_key
from realtime.store.interface import Batch, StoreError
from realtime.store.reader import open_reader
from realtime.store.sqlite import open_store
from tests.realtime.net.application import until
from tests.realtime.store.batches import entries, play, snapshot, texts

A = "game/a"


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "a folder?%20#"


@pytest.fixture(autouse=True)
def frequent_checkpoints(monkeypatch):
    monkeypatch.setattr(writer, "PAGES_PER_CHECKPOINT", 300)


def opened(folder, history_entries=10):
    return open_store(folder, history_entries=history_entries)


def many_rows(count, value=b"1"):
    return [("t", f"row {number}", value) for number in range(count)]


async def fill(folder):
    async with opened(folder) as store:
        await store.commit(Batch(entries(A, 1, 3), [snapshot(A, rows=many_rows(3000))]))


def run_sql(folder, statement):
    with closing(sqlite3.connect(folder / DATABASE, isolation_level=None)) as db:
        return db.execute(statement).fetchall()


def overwrite(folder, offset, data):
    with (folder / DATABASE).open("r+b") as file:
        file.seek(offset)
        file.write(data)


def files(folder):
    # The -shm file is an index that SQLite rebuilds whenever it is first to open the store.
    paths = [path for path in folder.iterdir() if not path.name.endswith("-shm")]
    return {path.name: (path.read_bytes(), path.stat().st_mode) for path in paths}


async def assert_refused(folder, message):
    before = files(folder)
    with pytest.raises(StoreError, match=message) as refusal:
        async with opened(folder):
            pass
    assert str(folder) in str(refusal.value) and "\n" not in str(refusal.value)
    assert files(folder) == before


def replace_with_another_database(folder):
    (folder / DATABASE).unlink()
    run_sql(folder, "CREATE TABLE recipes (name)")


def cut(folder, size):
    (folder / DATABASE).write_bytes((folder / DATABASE).read_bytes()[:size])


HARMS = {
    "newer": (lambda folder: run_sql(folder, "PRAGMA user_version = 2"), "newer format 2"),
    "text": (lambda folder: (folder / DATABASE).write_text("hello\n" * 99), "not a Rumpus store"),
    "foreign": (replace_with_another_database, "another program's database"),
    "header": (lambda folder: overwrite(folder, 0, bytes(100)), "damaged"),
    "page": (lambda folder: overwrite(folder, 20 * 4096, b"\xff" * 4096), "damaged"),
    "cut short": (lambda folder: cut(folder, 16 * 4096), "damaged"),
    "emptied": (lambda folder: cut(folder, 0), "damaged"),
    "log": (lambda folder: run_sql(folder, "UPDATE log SET places = x'5b'"), "damaged"),
}


@pytest.mark.parametrize(("harm", "message"), HARMS.values(), ids=HARMS)
async def test_a_store_that_cannot_be_used_is_refused_and_left_alone(folder, harm, message):
    await fill(folder)
    harm(folder)
    await assert_refused(folder, message)


async def test_a_damaged_store_keeps_its_write_ahead_file(folder, tmp_path):
    await fill(folder)
    crashed = tmp_path / "crashed"
    async with opened(folder) as store:
        await store.commit(Batch(entries(A, 4, 4)))
        shutil.copytree(folder, crashed)
    overwrite(crashed, 20 * 4096, b"\xff" * 4096)
    await assert_refused(crashed, "damaged")
    (crashed / DATABASE).unlink()
    await assert_refused(crashed, "missing")


async def test_a_backup_is_not_mixed_with_the_write_ahead_file_of_a_crash(folder, tmp_path):
    await fill(folder)
    crashed = tmp_path / "crashed"
    async with opened(folder) as store:
        database.back_up(folder, tmp_path / "backup", replace=False)
        await store.commit(play(A, 4, 9))
        shutil.copytree(folder, crashed)
    shutil.copyfile(tmp_path / "backup", crashed / DATABASE)
    await assert_refused(crashed, "is a backup, but .*-wal is another store's")
    (crashed / f"{DATABASE}-wal").unlink()
    async with opened(crashed) as store:
        assert (await store.load([A]))[A].entries == texts(1, 3)


async def test_a_large_store_is_checked_in_part_at_the_start_and_whole_for_a_backup(
    folder, monkeypatch
):
    monkeypatch.setattr(database, "WHOLE_CHECK_BYTES", 0)
    await fill(folder)
    pages = dict(run_sql(folder, "SELECT name, rootpage - 1 FROM sqlite_schema"))
    overwrite(folder, pages["chapters"] * 4096, b"\xff" * 4096)
    with pytest.raises(StoreError, match="damaged"):
        database.back_up(folder, folder / "copy", replace=False)
    async with opened(folder) as store:
        with pytest.raises(StoreError, match="damaged"):
            await store.load([A])
    overwrite(folder, pages["notes"] * 4096, b"\xff" * 4096)
    await assert_refused(folder, "damaged")


async def test_a_second_server_is_refused_and_the_first_goes_on(folder):
    async with opened(folder) as store:
        await assert_refused(folder, "in use by another")
        await store.commit(Batch(alive_ms=5))
    async with opened(folder) as store:
        assert (await store.contents()).alive_ms == 5


async def test_a_file_is_not_a_data_folder(folder):
    folder.write_text("")
    with pytest.raises(StoreError, match="is not a folder"):
        await fill(folder)


async def test_commits_wait_for_the_disk(folder):
    async with opened(folder) as store:
        pragmas = "SELECT * FROM pragma_journal_mode, pragma_synchronous"
        assert store._reader.db.execute(pragmas).fetchone() == ("wal", 2)


async def test_a_full_disk_fails_the_whole_commit_and_all_after_it(folder):
    await fill(folder)
    async with opened(folder) as store:
        store._reader.db.execute("PRAGMA max_page_count = 1")
        for batch in play(A, 4, 5, rows=many_rows(9000, b"2")), Batch():
            with pytest.raises(StoreError, match=r"cannot write to .* disk is full"):
                await store.commit(batch)
    async with opened(folder) as store:
        game = (await store.load([A]))[A]
    assert game.entries == texts(1, 3)
    assert list(game.rows["t"].values()) == [b"1"] * 3000


@pytest.mark.parametrize("shared", [False, True])
async def test_files_that_were_copied_in_become_private(folder, shared):
    await fill(folder)
    (folder / DATABASE).chmod(0o644)
    folder.chmod(0o755)
    if shared:
        (folder / "notes.txt").write_text("")
    async with opened(folder) as store:
        await store.commit(Batch())
        assert {stat.S_IMODE(path.stat().st_mode) for path in folder.glob("rumpus*")} == {0o600}
    assert stat.S_IMODE(folder.stat().st_mode) == (0o755 if shared else 0o700)


async def test_an_endless_game_stops_growing(folder, monkeypatch):
    monkeypatch.setattr(writer, "LOG_BYTES", 5000)
    sizes = []
    for first in (1, 1001):
        async with opened(folder, history_entries=100) as store:
            if first == 1:
                quiet = "game/quiet"
                await store.commit(Batch(entries(quiet, 1, 1), [snapshot(A), snapshot(quiet)]))
            for start in range(first, first + 1000, 10):
                await store.commit(play(A, start, start + 9, rows=many_rows(20, b"%04d" % start)))
        sizes.append((folder / DATABASE).stat().st_size)
    assert sizes[1] <= sizes[0] + 2 * 4096
    with open_reader(folder) as reader:
        assert reader.history(A).entries == texts(1901, 2000)
        assert reader.history(quiet).entries == texts(1, 1)


async def test_past_its_size_the_store_gives_up_the_oldest_finished_games(folder, caplog):
    async with open_store(folder, history_entries=10**6, store_bytes=2**22) as store:
        await store.commit(Batch(entries(A, 1, 3), [snapshot(A)]))
        for first in range(0, 3000, 30):
            games = {f"game/{number}": number for number in range(first, first + 30)}
            starts = [snapshot(address, rows=many_rows(1, b"1" * 8000)) for address in games]
            ends = [snapshot(a, 1, "finished", time_ms=number) for a, number in games.items()]
            await store.commit(Batch(snapshots=starts + ends))
    assert (folder / DATABASE).stat().st_size < 2**23
    with open_reader(folder) as reader:
        kept = sorted(game.time_ms for game in reader.summaries() if game.status == "finished")
        assert len(kept) > 300 and kept == list(range(kept[0], 3000))
        assert reader.load([A])[A].entries == texts(1, 3)
    assert caplog.text.count("store_bytes") == 1


async def test_past_its_size_the_store_gives_up_the_history_of_live_games(folder):
    async with open_store(folder, history_entries=10**6, store_bytes=2**22) as store:
        await store.commit(Batch(snapshots=[snapshot(A)]))
        for number in range(1, 60):
            await store.commit(Batch([(A, number, b"1" * 200_000)], [snapshot(A, number)]))
        await store.commit(Batch(entries(A, 100, 101)))
        assert (await store.load([A]))[A].entries == texts(100, 101)
    assert (folder / DATABASE).stat().st_size < 2**23


async def test_no_commit_waits_for_the_write_ahead_file_to_be_copied(folder, monkeypatch):
    def slow_copy(self):
        go_on.wait(30)
        copy(self)

    go_on, copy = threading.Event(), checkpoints.Checkpoints._copy
    monkeypatch.setattr(checkpoints.Checkpoints, "_copy", slow_copy)
    async with opened(folder) as store:
        size = (folder / DATABASE).stat().st_size
        for number in range(8):
            rows = many_rows(1000, b"1" * 900)
            await store.commit(Batch(snapshots=[snapshot(f"game/{number}", rows=rows)]))
        size_meanwhile = (folder / DATABASE).stat().st_size
        go_on.set()
        assert size_meanwhile == size
        await until(lambda: (folder / DATABASE).stat().st_size > 7_000_000)


async def test_the_write_ahead_file_starts_over_though_commits_never_pause(folder, monkeypatch):
    # As if each copy had been overtaken by further commits.
    monkeypatch.setattr(checkpoints.Checkpoints, "_copy", lambda self: None)
    async with opened(folder, history_entries=0) as store:
        await store.commit(Batch(snapshots=[snapshot(A)]))
        for number in range(1, 50):
            await store.commit(Batch([(A, number, b"1" * 100_000)], [snapshot(A, number)]))
        assert (folder / f"{DATABASE}-wal").stat().st_size < 7_000_000  # of 10 MB written


async def test_a_large_sweep_goes_in_steps_and_leaves_nothing(folder):
    addresses = [f"game/{number}" for number in range(300)]
    async with opened(folder) as store:
        await store.commit(Batch(snapshots=[snapshot(address) for address in addresses]))
        await store.commit(play(addresses[0], 1, 1, rows=many_rows(5000)))
        await store.commit(Batch(snapshots=[snapshot(a, 1, "finished") for a in addresses]))
        await store.sweep(1)
        assert 0 < len(await store.load(addresses)) < 300
        for _ in range(15):
            await store.commit(Batch())
    for table in ("games", "chapters", "table_rows", "earlier_rows", "discarded"):
        assert run_sql(folder, f"SELECT count(*) FROM {table}") == [(0,)]


async def test_a_reader_sees_one_moment_while_the_server_writes(folder):
    await fill(folder)
    async with opened(folder) as store:
        with open_reader(folder) as reader:
            await store.commit(play(A, 4, 30, rows=many_rows(1), whole=True))
            assert reader.history(A).entries == texts(1, 3)
            assert len(reader.load([A])[A].rows["t"]) == 3000


def test_the_key_is_made_once_unless_the_environment_has_one(folder, monkeypatch):
    monkeypatch.setenv(KEY_VARIABLE, "a key of the operator's")
    assert server_key(folder) == b"a key of the operator's"
    assert not folder.exists()
    monkeypatch.delenv(KEY_VARIABLE)
    key = server_key(folder)
    assert key == server_key(folder) != server_key(folder / "other")
    monkeypatch.setenv(KEY_VARIABLE, (folder / KEY_FILE).read_text())
    assert server_key(folder) == key


def test_a_weak_key_is_refused_and_not_replaced(folder, monkeypatch):
    monkeypatch.setenv(KEY_VARIABLE, "")
    with pytest.raises(StoreError, match=f"{KEY_VARIABLE} must hold"):
        server_key(folder)
    monkeypatch.delenv(KEY_VARIABLE)
    server_key(folder)
    (folder / KEY_FILE).write_text("")
    with pytest.raises(StoreError, match=f"{KEY_FILE} must hold"):
        server_key(folder)

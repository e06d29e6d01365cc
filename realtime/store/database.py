"""Creating, checking and opening the SQLite file."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from itertools import chain
from pathlib import Path
from typing import Any

from realtime.store.folder import DATABASE, damaged, explained, new_file
from realtime.store.interface import StoreError

FORMAT = 1
_APPLICATION_ID = int.from_bytes(b"Rump")
#: Joins JSON texts, in which this byte cannot occur.
SEPARATOR = b"\x1e"
#: In a file's header, until a server first opens it.
_WITHOUT_WAL = b"\x01\x01"
_MOST_ROWS_AT_ONCE = 2048
#: Reading through a long history would hold up every start. Damage there shows when it is read.
WHOLE_CHECK_BYTES = 256 * 2**20
_CHECKED_ALWAYS = ("log", "games", "table_rows", "notes")


def split(joined: bytes) -> list[bytes]:
    return joined.split(SEPARATOR) if joined else []


def _script(name: str) -> str:
    return Path(__file__).with_name(name).read_text()


def _connect(path: Path, options: str) -> sqlite3.Connection:
    uri = f"{path.absolute().as_uri()}?{options}"
    return sqlite3.connect(uri, uri=True, isolation_level=None, check_same_thread=False)


def _has_wal(path: Path) -> bool:
    return Path(f"{path}-wal").exists()


def create(path: Path) -> None:
    if _has_wal(path):
        raise damaged(path, f"it is missing, but {path.name}-wal is there")
    with new_file(path) as draft:
        start_empty(draft).close()


def start_empty(draft: Path | None) -> sqlite3.Connection:
    """In an empty file, or else in memory."""
    db = _connect(draft, "mode=rw") if draft else sqlite3.connect(":memory:", isolation_level=None)
    db.executescript(
        f"""PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;
        PRAGMA application_id = {_APPLICATION_ID}; PRAGMA user_version = {FORMAT};
        {_script("schema.sql")}"""
    )
    return db


def _check_format(db: sqlite3.Connection, path: Path) -> None:
    if path.stat().st_size == 0:
        raise damaged(path, "it is empty")
    try:
        (application,) = db.execute("PRAGMA application_id").fetchone()
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorcode != sqlite3.SQLITE_NOTADB:
            raise
        raise StoreError(f"{path} is not a Rumpus store, or its beginning is damaged") from None
    if application != _APPLICATION_ID:
        raise StoreError(f"{path} is not a Rumpus store, but another program's database")
    (version,) = db.execute("PRAGMA user_version").fetchone()
    if version > FORMAT:
        raise StoreError(
            f"{path} has the newer format {version}, and this Rumpus reads {FORMAT}: upgrade it"
        )


def _check_wal_is_its_own(path: Path) -> None:
    """SQLite would apply any write-ahead file that it finds, and mix two stores."""
    wal = Path(f"{path}-wal")
    with path.open("rb") as file:
        never_served = file.read(20)[18:] == _WITHOUT_WAL
    if never_served and wal.exists() and wal.stat().st_size:
        raise StoreError(
            f"{path} is a backup, but {wal.name} is another store's: use an empty folder"
        )


def _check_pages(db: sqlite3.Connection, path: Path, tables: Sequence[str] = ()) -> None:
    """Of these tables, or else of the whole file."""
    for scope in tables or ["1"]:
        (verdict,) = db.execute(f"PRAGMA quick_check({scope})").fetchone()
        if verdict != "ok":
            raise damaged(path, verdict.splitlines()[-1])


@contextmanager
def inspecting(path: Path) -> Iterator[sqlite3.Connection]:
    """Check a file under the folder's lock. Unlike a writer, this leaves it exactly as it is."""
    _check_wal_is_its_own(path)
    with closing(_connect(path, "mode=ro" if _has_wal(path) else "immutable=1")) as db:
        _check_format(db, path)
        large = path.stat().st_size > WHOLE_CHECK_BYTES
        _check_pages(db, path, _CHECKED_ALWAYS if large else ())
        yield db


@contextmanager
def reading(folder: Path) -> Iterator[sqlite3.Connection]:
    """The store as of one commit, whether or not a server is writing to it."""
    path = folder / DATABASE
    with explained("read", path):
        if not path.exists():
            raise StoreError(f"there is no store in {folder}: name its folder with --data")
        with closing(_connect(path, "mode=ro")) as db:
            db.execute("BEGIN")
            _check_format(db, path)
            yield db


@contextmanager
def syncing(path: Path) -> Iterator[sqlite3.Connection]:
    with closing(_connect(path, "mode=rw")) as db:
        db.executescript(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON"
        )
        yield db


@contextmanager
def writing(path: Path) -> Iterator[sqlite3.Connection]:
    with syncing(path) as db:
        # A commit copies the write-ahead file itself only if `Checkpoints` falls far behind.
        db.executescript(
            f"""PRAGMA wal_autocheckpoint = 16384;
            PRAGMA journal_size_limit = {2**24}; PRAGMA cache_size = -4096;
            PRAGMA temp_store = MEMORY; PRAGMA secure_delete = FAST;
            {_script("procedures.sql")}"""
        )
        yield db


def back_up(folder: Path, target: Path, *, replace: bool) -> None:
    """Write one compact, checked file that can stand in for the database."""
    with reading(folder) as db:
        _check_pages(db, folder / DATABASE)
        db.execute("COMMIT")
        with explained("write", target), new_file(target, replace=replace) as draft:
            db.execute("VACUUM INTO ?", [str(draft.absolute())])


def run_over(db: sqlite3.Connection, sql: str, rows: Sequence[Sequence[Any]]) -> list[Any]:
    """Run `sql` with many rows at a time in place of `{rows}`, and gather what it selects."""
    found = []
    done = 0
    while left := len(rows) - done:
        # Powers of two, so that few statements need compiling.
        count = min(1 << (left.bit_length() - 1), _MOST_ROWS_AT_ONCE)
        marks = ",".join([f"({','.join('?' * len(rows[0]))})"] * count)
        values = list(chain.from_iterable(rows[done : done + count]))
        found += db.execute(sql.format(rows=f"VALUES {marks}"), values).fetchall()
        done += count
    return found

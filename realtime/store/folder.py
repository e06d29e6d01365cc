"""The data folder: its lock, its private files and the server's key."""

import fcntl
import os
import secrets
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from realtime.store.interface import StoreError

DATABASE = "rumpus.sqlite3"
KEY_FILE = "secret.key"
KEY_VARIABLE = "RUMPUS_SECRET_KEY"
_SHORTEST_KEY = 16


class InUse(StoreError):
    """Another process has the folder."""


@contextmanager
def explained(action: str, path: Path) -> Iterator[None]:
    """Turn what the system or SQLite raises into one line for the operator."""
    try:
        yield
    except OSError as error:
        raise StoreError(f"cannot {action} {path}: {error.strerror or error}") from error
    except sqlite3.Error as error:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            raise damaged(path, error) from error
        raise StoreError(f"cannot {action} {path}: {error}") from error


def damaged(path: Path, cause: object) -> StoreError:
    return StoreError(f"{path} is damaged ({cause}): start from a backup, in an empty folder")


@contextmanager
def _opened(path: Path) -> Iterator[int]:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        yield descriptor
    finally:
        os.close(descriptor)


def _sync(path: Path) -> None:
    with _opened(path) as descriptor:
        os.fsync(descriptor)


def _make(folder: Path) -> None:
    if not folder.exists():
        folder.mkdir(0o700, parents=True, exist_ok=True)
        _sync(folder.parent)
    elif not folder.is_dir():
        raise StoreError(f"{folder} is not a folder")


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """The system lets go of this lock however the process ends, so it is never stale."""
    _make(folder)
    with _opened(folder) as descriptor:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InUse(f"{folder} is in use by another Rumpus server") from None
        yield


def make_private(folder: Path) -> None:
    """For files that were copied in. A folder that also serves other ends keeps its mode."""
    paths = list(folder.iterdir())
    ours = [path for path in paths if path.name.startswith((DATABASE, KEY_FILE))]
    for path in [*ours, folder] if ours == paths else ours:
        status = path.stat()
        if status.st_mode & 0o077 and status.st_uid == os.geteuid():
            path.chmod(status.st_mode & 0o700)


@contextmanager
def new_file(path: Path, *, replace: bool = False) -> Iterator[Path]:
    """Gives a private draft to fill, which then appears at `path` whole and durably."""
    descriptor, name = tempfile.mkstemp(".draft", f"{path.name}.", path.parent)
    os.close(descriptor)
    draft = Path(name)
    try:
        yield draft
        _sync(draft)
        (os.replace if replace else os.link)(draft, path)
    finally:
        draft.unlink(missing_ok=True)
    _sync(path.parent)


def existing_key(folder: Path) -> bytes | None:
    path = folder / KEY_FILE
    with explained("read", path):
        if KEY_VARIABLE in os.environ:
            source, key = KEY_VARIABLE, os.fsencode(os.environ[KEY_VARIABLE]).strip()
        elif path.exists():
            source, key = str(path), path.read_bytes().strip()
        else:
            return None
    if len(key) < _SHORTEST_KEY:
        raise StoreError(f"{source} must hold a key of {_SHORTEST_KEY} or more characters")
    return key


def server_key(folder: Path) -> bytes:
    """The key of derived secrets. It is not in the database, so a backup gives none away."""
    if key := existing_key(folder):
        return key
    key = secrets.token_hex(32).encode()
    with explained("write", folder / KEY_FILE):
        _make(folder)
        with new_file(folder / KEY_FILE) as draft:
            draft.write_bytes(key + b"\n")
    return key

"""Short ways to write what a store is given."""

from realtime.store.interface import Batch, Snapshot


def snapshot(address, sequence=0, status="live", rows=(), *, whole=False, time_ms=0, wake_ms=None):
    head = b'{"at":%d,"status":"%b"}' % (sequence, status.encode())
    whole = whole or sequence == 0
    return Snapshot(address, "Room", sequence, time_ms, status, head, rows, whole, wake_ms)


def entries(address, first, last):
    return [(address, number, b"[%d]" % number) for number in range(first, last + 1)]


def texts(first, last):
    return [text for _, _, text in entries("", first, last)]


def play(address, first, last, status="live", **details):
    """Entries, and a snapshot as of the last."""
    return Batch(entries(address, first, last), [snapshot(address, last, status, **details)])

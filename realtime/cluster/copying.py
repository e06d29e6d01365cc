"""Whole games out of the engine, while nodes run, and into an empty one."""

import itertools
from collections.abc import AsyncIterator, Iterable, Iterator, Sequence
from typing import Any

import attrs
import msgpack
import orjson

from realtime.cluster.engine import Engine
from realtime.cluster.roster import SHARDS, shard_of
from realtime.cluster.store import (
    by_text,
    decode_letters,
    decode_rows,
    encode_notes,
    encode_rows,
    read_rows,
    summary_of,
)
from realtime.store.interface import Batch, Chapter, Contents, Record, StoreError, Summary

#: An address, and the fields that games.lua lists.
type Card = tuple[bytes, Sequence[Any]]

_AT_ONCE = 2000


# --- Out ---


async def _finished(engine: Engine) -> dict[bytes, Sequence[Any]]:
    cards: dict[bytes, Sequence[Any]] = {}
    cursor = b"0"
    while True:
        cursor, page = await engine.call("finished", cursor)
        cards |= dict(page)
        if cursor == b"0":
            return cards


async def read_summaries(engine: Engine) -> list[Summary]:
    cards = dict(await engine.call("unfinished")) | await _finished(engine)
    return [summary_of(*card) for card in sorted(cards.items())]


async def cut(engine: Engine) -> tuple[Contents, AsyncIterator[Record]]:
    """Everything as of one instant. The games are in the iterator, and not in the contents."""
    unfinished, last_game, mail, receipts, settings, alive, outages, bots = await engine.call("cut")

    async def records() -> AsyncIterator[Record]:
        finished = (await _finished(engine)).items()
        cards = [*await engine.call("replaced"), *finished, *unfinished]
        # Of each address, the latest game that there was at that instant.
        for card in {address: card for address, card in cards if card[0] <= last_game}.items():
            yield await read_record(engine, card)

    notes = Contents(
        [],
        dict(enumerate(decode_letters(mail).values(), 1)),
        {key: text for shard in receipts for key, text in by_text(shard).items()},
        by_text(settings),
        max(map(int, alive), default=0),
        _longest_outages(outages),
        by_text(bots),
    )
    return notes, records()


def _longest_outages(accounts: Sequence[bytes]) -> bytes | None:
    """Shards differ in their downtime. Taking the longest costs no player any time."""
    services = [item for account in accounts for item in orjson.loads(account).items()]
    longest = dict(sorted(services, key=lambda item: item[1]["downtime"]))
    return orjson.dumps(longest) if accounts else None


async def read_record(engine: Engine, card: Card) -> Record:
    """As of the card. The journal is read last, so it can undo all that changed in the rows."""
    summary, game, last_snapshot = summary_of(*card), card[1][0], _place(card[1][8])
    rows = await read_rows(engine, game)
    chapters: list[Chapter] = []
    entries: list[bytes] = []
    later_changes = []
    async for place, fields in _journal(engine, game):
        if fields[0] == b"entry":
            entries += [fields[1]] * (place[0] <= summary.sequence)
            continue
        changes = list(decode_rows(msgpack.unpackb(fields[3], raw=True)))
        if place > last_snapshot:
            later_changes += changes
            continue
        if chapters and chapters[-1].sequence == place[0]:
            same = chapters.pop()
            entries, changes = same.entries, same.earlier_rows + changes
        earliest = {change[:2]: change for change in reversed(changes)} if chapters else {}
        chapters.append(Chapter(place[0], fields[1], entries, list(earliest.values())))
        entries = []
    if not chapters:
        raise StoreError(f"{summary.address} was deleted while it was being copied: try again")
    if entries:
        chapters.append(Chapter(summary.sequence, None, entries, []))
    for table, key, value in reversed(later_changes):
        if value is None:
            rows.get(table, {}).pop(key, None)
        else:
            rows.setdefault(table, {})[key] = value
    return Record(summary, {name: table for name, table in rows.items() if table}, chapters)


async def _journal(engine: Engine, game: int) -> AsyncIterator[tuple[tuple[int, ...], list[bytes]]]:
    """Up to where it ends now, or a busy game would be followed for ever."""
    start, end = b"-", await engine.call("journal_end", game)
    while end and (items := await engine.call("journal", game, start, end)):
        for item_id, fields in items:
            yield _place(item_id), fields
        start = b"(" + items[-1][0]


def _place(item_id: bytes) -> tuple[int, ...]:
    return tuple(map(int, item_id.split(b"-")))


# --- In ---


async def fill(engine: Engine, notes: Contents, records: Iterable[Record]) -> None:
    """No node starts on the engine until this has come to its end."""
    if not await engine.call("begin_import"):
        raise StoreError(f"{engine.name} has games already: choose an empty database")
    for game, record in enumerate(records, 1):
        await _add_record(engine, game, record)
    for shard in range(SHARDS):
        receipts = {key: text for key, text in notes.receipts.items() if shard_of(key) == shard}
        batch = Batch(receipts={**receipts}, outages=notes.outages)
        if shard == 0:
            batch = attrs.evolve(
                batch, mail={**notes.mail}, bots={**notes.bots}, settings=notes.settings
            )
        arguments = encode_notes(batch), notes.alive_ms, max(notes.mail, default=0)
        await engine.call("import_notes", shard, *arguments)
    await engine.call("end_import")


async def _add_record(engine: Engine, game: int, record: Record) -> None:
    items = _items(record.chapters)
    rows = ((name, *row) for name, table in record.rows.items() for row in table.items())
    while True:
        some = (
            list(itertools.islice(items, _AT_ONCE)),
            encode_rows(itertools.islice(rows, _AT_ONCE)),
        )
        if not any(some):
            break
        await engine.call("import_items", game, *some)
    summary, snapshot = record.summary, record.last_snapshot
    status, reason = record.status_and_reason()
    about = summary.kind, status, summary.time_ms, summary.wake_ms, reason
    fields = game, *about, summary.sequence, snapshot, f"{snapshot}-1", snapshot, f"{snapshot}-1"
    card = [False if field is None else field for field in fields]
    await engine.call("import_card", shard_of(summary.address), summary.address, card)


def _items(chapters: Sequence[Chapter]) -> Iterator[tuple[Any, ...]]:
    for chapter in chapters:
        for sequence, entry in enumerate(
            chapter.entries, chapter.sequence - len(chapter.entries) + 1
        ):
            yield f"{sequence}-0", "entry", entry
        if chapter.head is not None:
            undo = msgpack.packb(encode_rows(chapter.earlier_rows), use_bin_type=False)
            yield f"{chapter.sequence}-1", "head", chapter.head, "undo", undo

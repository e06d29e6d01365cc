"""The recent history of every live game, to be written out as a store when one fails."""

from collections.abc import Iterable
from pathlib import Path

import orjson
from attrs import Factory, define

from realtime.engine.instance import Instance
from realtime.engine.service import Service
from realtime.engine.snapshots import stored_form
from realtime.store.folder import KEY_FILE
from realtime.store.interface import Batch, Snapshot, StoredGame
from realtime.store.sqlite import open_store
from realtime.testing.server import KEY

_ENTRIES_PER_CHAPTER = 20_000


@define
class _Chapter:
    sequence: int
    start: StoredGame
    entries: list[bytes] = Factory(list)


class Evidence:
    def __init__(self) -> None:
        #: Each game's last one or two chapters.
        self._games: dict[str, list[_Chapter]] = {}

    def on_load(self, instance: Instance, stored: StoredGame) -> None:
        """A game that comes from the store keeps its history, less what was never committed."""
        sequence = instance.sequence
        chapters = [c for c in self._games.get(instance.address, ()) if c.sequence < sequence]
        if chapters:
            del chapters[-1].entries[sequence - chapters[-1].sequence :]
        self._games[instance.address] = chapters or [_Chapter(sequence, stored)]

    def add(self, instance: Instance, entry: bytes) -> None:
        chapters = self._games[instance.address]
        chapters[-1].entries.append(entry)
        if len(chapters[-1].entries) >= _ENTRIES_PER_CHAPTER:
            chapters[:] = chapters[-1], _Chapter(instance.sequence, stored_form(instance))

    def forget(self, address: str) -> None:
        self._games.pop(address, None)

    async def write(self, folder: Path, service: Service, addresses: Iterable[str]) -> None:
        batch = Batch(settings={service.settings_digest: service.settings_json})
        for address in dict.fromkeys(addresses):
            if chapters := self._games.get(address):
                batch.snapshots.append(_beginning(address, chapters[0].start))
                entries = enumerate((e for c in chapters for e in c.entries), chapters[0].sequence)
                batch.entries += [(address, before + 1, entry) for before, entry in entries]
        async with open_store(folder, history_entries=3 * _ENTRIES_PER_CHAPTER) as store:
            await store.commit(batch)
        (folder / KEY_FILE).write_bytes(KEY)


def _beginning(address: str, start: StoredGame) -> Snapshot:
    head = orjson.loads(start.head)
    rows = [(name, key, row) for name, table in start.rows.items() for key, row in table.items()]
    # A store begins every game at 0. A replay counts on from the sequence in the head.
    return Snapshot(address, head["kind"], 0, head["time"], "live", start.head, rows, whole=True)

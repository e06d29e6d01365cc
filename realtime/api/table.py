"""A keyed collection for large worlds, of which a snapshot writes only what changed."""

from collections.abc import Iterator, Mapping, MutableMapping
from types import MappingProxyType

from realtime.api.errors import GameError


def _require_text(key: object) -> None:
    if not isinstance(key, str):
        raise GameError(f"a Table's keys are strings, not {key!r}")


class Table[V](MutableMapping[str, V]):
    """A dict with string keys, for a field of the game class itself.

    A row fetched by `table[key]` or `table.get(key)` counts as changed, because the caller may
    alter it. To only look, use `table.read`. Iteration is in key order.
    """

    __slots__ = ("_changed", "_rows", "read")

    def __init__(self, rows: Mapping[str, V] | None = None) -> None:
        self._rows: dict[str, V] = dict(rows or {})
        for key in self._rows:
            _require_text(key)
        self._changed = set(self._rows)
        #: The rows, for looking only. Its order differs after a restart: sort what you iterate.
        self.read: Mapping[str, V] = MappingProxyType(self._rows)

    def __getitem__(self, key: str) -> V:
        row = self._rows[key]
        self._changed.add(key)
        return row

    def __setitem__(self, key: str, row: V) -> None:
        if type(key) is not str:
            _require_text(key)
        self._rows[key] = row
        self._changed.add(key)

    def __delitem__(self, key: str) -> None:
        del self._rows[key]
        self._changed.add(key)

    def __contains__(self, key: object) -> bool:
        return key in self._rows

    def __iter__(self) -> Iterator[str]:
        return iter(sorted(self._rows))

    def __len__(self) -> int:
        return len(self._rows)

    def __eq__(self, other: object) -> bool:
        return self._rows == (other._rows if isinstance(other, Table) else other)

    def __repr__(self) -> str:
        return f"Table({self._rows!r})"

    @property
    def changed(self) -> set[str]:
        """The keys that the next snapshot will write. The server clears it."""
        return self._changed

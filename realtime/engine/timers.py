"""One game's timers, as data."""

import heapq
import math
from collections.abc import Callable, Mapping, Sequence

from realtime.api.table import Table


def timer_id(name: str, key: str) -> str:
    return f"{name}:{key}"


def name_and_key(identity: str) -> tuple[str, str]:
    name, _, key = identity.partition(":")
    return name, key


class Timers:
    """Timers that fall on the same millisecond fire in the order in which they were started."""

    __slots__ = ("_heap", "next_due", "started", "table")

    def __init__(self, rows: Mapping[str, Sequence[int]] | None = None, started: int = 0) -> None:
        #: Due time and starting order of each timer.
        self.table: Table[Sequence[int]] = Table(rows)
        self.started = started
        self.next_due: float = math.inf
        self._heap: list[tuple[int, int, str]] = []
        self._rebuild()

    def start(self, identity: str, due: int) -> None:
        self.started += 1
        self.table[identity] = (due, self.started)
        heapq.heappush(self._heap, (due, self.started, identity))
        self._tidy()

    def cancel(self, identity: str) -> None:
        if identity in self.table:
            del self.table[identity]
            self._tidy()

    def due(self, identity: str) -> int | None:
        row = self.table.read.get(identity)
        return row[0] if row else None

    def first(self) -> str:
        return self._heap[0][2]

    def postpone(self, applies: Callable[[str], bool], delay: int) -> None:
        for identity, (due, order) in list(self.table.read.items()):
            if applies(name_and_key(identity)[0]):
                self.table[identity] = (due + delay, order)
        self._rebuild()

    def _tidy(self) -> None:
        # A replaced or cancelled timer stays in the heap until it surfaces, or they pile up.
        heap, rows = self._heap, self.table.read
        if len(heap) > 2 * len(rows) + 8:
            self._rebuild()
            return
        while heap and rows.get(heap[0][2], (0, 0))[1] != heap[0][1]:
            heapq.heappop(heap)
        self.next_due = heap[0][0] if heap else math.inf

    def _rebuild(self) -> None:
        self._heap = [(due, order, identity) for identity, (due, order) in self.table.read.items()]
        heapq.heapify(self._heap)
        self.next_due = self._heap[0][0] if self._heap else math.inf

"""One page of a long list, found without holding up the event loop."""

import heapq
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import trio

from realtime.api.errors import Refused

PAGE_SIZE = 50
_ITEMS_PER_TURN = 1000

#: Where an item sorts: a number, then its key.
type Place = tuple[int, str]


async def page_of(
    keys: Iterable[str],
    query: Mapping[str, str],
    describe: Callable[[str], Any],
    rank: Callable[[str], int | None] = lambda key: 0,
    text: Callable[[str], str] = str,
) -> dict[str, Any]:
    """The rows past `after` whose `text` holds `search`, by `rank` and then by key.

    Games go on meanwhile, so `rank` and `describe` answer None for a key that has gone.
    """
    after, search = _place(query.get("after", "")), query.get("search", "").lower()
    everything = list(keys)
    best: list[Place] = []
    total = 0
    for start in range(0, len(everything), _ITEMS_PER_TURN):
        places = [
            (number, key)
            for key in everything[start : start + _ITEMS_PER_TURN]
            if (number := rank(key)) is not None and (not search or search in text(key).lower())
        ]
        total += len(places)
        best = heapq.nsmallest(PAGE_SIZE + 1, best + [place for place in places if place > after])
        await trio.lowlevel.checkpoint()
    rows = [(place, row) for place in best[:PAGE_SIZE] if (row := describe(place[1])) is not None]
    return _page(rows, total, best[PAGE_SIZE - 1] if len(best) > PAGE_SIZE else None)


def merged(pages: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    """One page from those that several nodes made for the same query."""
    placed = [pair for page in pages for pair in zip(page["places"], page["rows"], strict=True)]
    rows = sorted(placed, key=lambda pair: pair[0])[:PAGE_SIZE]
    has_more = len(placed) > PAGE_SIZE or any(page["next"] for page in pages)
    total = sum(page["total"] for page in pages)
    return _page(rows, total, rows[-1][0] if has_more and rows else None)


def _page(rows: list[tuple[Place, Any]], total: int, last: Place | None) -> dict[str, Any]:
    return {
        "rows": [row for _, row in rows],
        "places": [place for place, _ in rows],
        "total": total,
        "next": last and "{}:{}".format(*last),
    }


def _place(cursor: str) -> Place:
    if not cursor:
        return -(2**80), ""
    if not (found := re.fullmatch(r"(-?[0-9]{1,20}):(.*)", cursor, re.DOTALL)):
        raise Refused("`after` must be the `next` of an earlier page")
    return int(found[1]), found[2]

"""One page of a long list, found without holding up the event loop."""

import heapq
import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeAlias

import trio

from realtime.api.errors import Refused

PAGE_SIZE = 50
_ITEMS_PER_TURN = 1000

#: Where an item sorts: a number, then its key.
Place: TypeAlias = tuple[int, str]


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
    shown = best[:PAGE_SIZE]
    return {
        "rows": [row for _, key in shown if (row := describe(key)) is not None],
        "total": total,
        "next": "{}:{}".format(*shown[-1]) if len(best) > PAGE_SIZE else None,
    }


def _place(cursor: str) -> Place:
    if not cursor:
        return -(2**80), ""
    if not (found := re.fullmatch(r"(-?[0-9]{1,20}):(.*)", cursor, re.DOTALL)):
        raise Refused("`after` must be the `next` of an earlier page")
    return int(found[1]), found[2]

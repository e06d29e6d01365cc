"""Runs Python's cycle collector on a schedule that keeps its pauses short.

Left alone, it waits for allocations to outnumber frees. In steady play they never do, so millions
of young objects pile up for one long pause, in which every timer is late.
"""

import gc
import sys

import trio

_YOUNG_SECONDS = 0.05
_YOUNG_PASSES_PER_LOOK = 100
_GROWTH_BEFORE_FULL_PASS = 2


async def collect_garbage() -> None:
    """Closed connections and ended games free themselves, so a full pass is only a safety net."""
    gc.disable()
    gc.freeze()
    blocks = sys.getallocatedblocks()
    while True:
        for _ in range(_YOUNG_PASSES_PER_LOOK):
            await trio.sleep(_YOUNG_SECONDS)
            gc.collect(1)
        if sys.getallocatedblocks() > blocks * _GROWTH_BEFORE_FULL_PASS:
            gc.collect()
            blocks = sys.getallocatedblocks()

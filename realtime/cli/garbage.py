"""Runs Python's cycle collector on a schedule that keeps its pauses short.

Left alone, it waits for allocations to outnumber frees. In steady play they never do, so millions
of young objects pile up for one long pause, in which every timer is late.
"""

import gc
import sys

import trio

from realtime.actors.front import Front

_YOUNG_SECONDS = 0.05
_YOUNG_PASSES_PER_LOOK = 100
_GROWTH_BEFORE_FULL_PASS = 2
#: The program itself takes about as much memory as this many connections.
_EMPTY_SERVER = 1500
_REUSED_BYTES = 2**20


def _blocks_for_each(hub: Front) -> float:
    return sys.getallocatedblocks() / (_EMPTY_SERVER + len(hub.sessions) + hub.games_in_memory())


async def collect_garbage(hub: Front) -> None:
    """Closed connections and ended games free themselves, so a full pass is only a safety net.

    It can take seconds, and is made when memory has grown far more than the crowd has.
    """
    # Having freed a block this large, glibc stops returning smaller ones to the kernel at once,
    # which for each large message would cost more in page faults than all the work on it.
    bytes(_REUSED_BYTES)
    gc.disable()
    gc.freeze()
    blocks = _blocks_for_each(hub)
    while True:
        for _ in range(_YOUNG_PASSES_PER_LOOK):
            await trio.sleep(_YOUNG_SECONDS)
            gc.collect(1)
        if _blocks_for_each(hub) > blocks * _GROWTH_BEFORE_FULL_PASS:
            async with hub.stalling():
                gc.collect()
            blocks = _blocks_for_each(hub)

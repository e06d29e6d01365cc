"""Keeps the engine from filling up: what is kept only for replay gives way first."""

import logging
import re
import sys

import trio
from attrs import define

from realtime.actors.limits import Limits
from realtime.cluster.engine import Engine

log = logging.getLogger("rumpus")

_LOOK_SECONDS = 2
#: Of `maxmemory`. At all of it the engine refuses every write.
_SAFE_SHARE = 0.7


@define
class Retention:
    #: Journal entries of each game.
    entries: int


async def keep_room(engine: Engine, retention: Retention, limits: Limits) -> None:
    warned = False
    while True:
        too_large = await _is_too_large(engine, limits)
        retention.entries = 0 if too_large else limits.history_entries
        if too_large and not warned:
            warned = True
            log.warning("%s is filling up, so it keeps less for `rumpus replay`", engine.name)
        if not (too_large and await engine.call("sweep", sys.float_info.max)):
            await trio.sleep(_LOOK_SECONDS)


async def _is_too_large(engine: Engine, limits: Limits) -> bool:
    sizes = dict(re.findall(rb"(\w+):(\d+)", await engine.command(b"INFO", "memory")))
    used, most = int(sizes[b"used_memory"]), int(sizes.get(b"maxmemory", 0))
    return used > limits.store_bytes or 0 < most * _SAFE_SHARE < used

"""Finds a rule that reads the real clock or real chance, even if a quick replay would agree."""

import gc
import random
import sys
from typing import Any

from realtime.api.errors import GameError
from realtime.engine.context import RuleContext
from realtime.engine.snapshots import replay, restore
from realtime.store.interface import StoredGame
from realtime.testing.inspector import rule_of

_CLOCKS = ("time", "monotonic", "perf_counter", "localtime", "gmtime")
_FORBIDDEN = {
    *_CLOCKS,
    *(f"{name}_ns" for name in _CLOCKS),
    *("datetime.now", "datetime.utcnow", "datetime.today", "date.today", "urandom"),
}
_SHARED_DICE = getattr(random.random, "__self__")  # noqa: B009


def check_purity(ctx: RuleContext, before: StoredGame, entry: bytes) -> None:
    """Applies the entry again, and watches the built-in functions that it calls."""
    twin = restore(ctx.instance.service, ctx.game_id, before)
    found: list[str] = []

    def on_call(frame: Any, event: str, function: Any) -> None:
        if event == "c_call" and (
            function.__qualname__ in _FORBIDDEN or function.__self__ is _SHARED_DICE
        ):
            found.append(f"{function.__qualname__} at {frame.f_code.co_filename}:{frame.f_lineno}")

    previous, collecting = sys.getprofile(), gc.isenabled()
    gc.disable()  # a callback of the collector, such as Hypothesis sets, may read the clock
    sys.setprofile(on_call)
    try:
        replay(twin, entry, strict=False)
    finally:
        sys.setprofile(previous)
        if collecting:
            gc.enable()
    if found:
        raise GameError(
            f"{rule_of(ctx)} uses the real clock or real chance ({found[0]}), so it cannot be "
            "replayed. Use ctx.now and ctx.chance"
        )

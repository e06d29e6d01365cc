"""Safe retries, when the first attempt may have been answered by any shard."""

from collections.abc import Callable

import trio

from realtime.actors.receipts import Receipts
from realtime.cluster.calls import FarCall
from realtime.cluster.engine import Engine

_LOOK_AGAIN_SECONDS = 0.05


class Retries:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        #: By receipt, the attempts that came in here and are not done.
        self._under_way: dict[str, trio.Event] = {}

    async def run_once(self, call: FarCall, receipts: Receipts, act: Callable[[], None]) -> None:
        key = call.receipt
        assert key is not None
        while key in self._under_way:
            await self._under_way[key].wait()
        done = self._under_way[key] = trio.Event()
        call.on_done = done.set
        try:
            text = await self._engine.call("receipt", key)
            while text is True:
                await trio.sleep(_LOOK_AGAIN_SECONDS)
                text = await self._engine.call("receipt", key)
            if text:
                call.answer(receipts.reply_in(text))
            else:
                act()
            call.release()
            await done.wait()
        finally:
            del self._under_way[key]
            done.set()

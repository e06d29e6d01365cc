"""The test kit's server, with an order of its own for all that happens on one instant.

Trio runs ready tasks in a random order. So each actor and the journal wait here for a turn, and
get it one at a time, when every other task is blocked.
"""

import random
from collections.abc import Awaitable, Callable
from typing import Any

import attrs
import trio
import trio.testing

from realtime.actors.hub import Observer
from realtime.api.game import Game
from realtime.server import Surroundings
from realtime.testing.server import TestServer

_JOURNAL = ""
#: How often the journal commits while games still have work. Otherwise it goes last.
_EARLY_COMMITS = 0.1


class Stage(TestServer):
    def __init__(
        self, nursery: trio.Nursery, game: type[Game], observer: Observer, seed: int, **options: Any
    ) -> None:
        super().__init__(nursery, game, seed=seed, **options)
        #: What the server will call the next connection.
        self.next_id = ""
        self._observer = observer
        self._order = random.Random(f"order/{seed}")
        self._waiting: dict[str, trio.Event] = {}
        self._stirred = trio.Event()

    def _surroundings(self) -> Surroundings:
        return attrs.evolve(
            super()._surroundings(),
            observer=self._observer,
            take_turn=self._take_turn,
            new_id=lambda: self.next_id,
        )

    async def _take_turn(self, party: str) -> None:
        turn = self._waiting[party] = trio.Event()
        self.stir()
        try:
            await turn.wait()
        finally:
            self._waiting.pop(party, None)

    def stir(self) -> None:
        """End `rest`."""
        self._stirred.set()

    async def rest(self, until: float) -> None:
        """Let time pass until that deadline, or until something happens. No turn is given."""
        self._stirred = trio.Event()
        with trio.move_on_at(until):
            await self._stirred.wait()
        await trio.testing.wait_all_tasks_blocked()

    async def settle(self, stop_before_commit: Callable[[], bool] = bool) -> None:
        await trio.testing.wait_all_tasks_blocked()
        while self._waiting:
            parties = sorted(self._waiting)
            if len(parties) > 1 and self._order.random() > _EARLY_COMMITS:
                parties = parties[parties[0] == _JOURNAL :]
            party = parties[int(self._order.random() * len(parties))]
            if party == _JOURNAL and stop_before_commit():
                return
            self._waiting[party].set()
            await trio.testing.wait_all_tasks_blocked()

    async def start(self) -> None:
        await self._give_turns_during(self._launch)

    async def stop(self) -> None:
        """In order, as for a deploy."""
        await self._give_turns_during(self._server.stop)

    async def stay_down(self, seconds: int) -> None:
        await trio.sleep_until(self.hub.clock.deadline(self.now_ms + seconds * 1000))

    async def _give_turns_during(self, work: Callable[[], Awaitable[None]]) -> None:
        done = trio.Event()

        async def run() -> None:
            await work()
            done.set()
            self.stir()

        self.nursery.start_soon(run)
        await self.settle()
        while not done.is_set():
            await self.rest(float("inf"))
            await self.settle()

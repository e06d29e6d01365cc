"""Dice that fall as a test says."""

import itertools
import random
from collections import deque

from realtime.api.chance import Chance


class ScriptedDice:
    def __init__(self) -> None:
        self.script: deque[float] = deque()
        #: What the script gave each input, by its seed, so that a replay gets the same.
        self._dealt: dict[str, list[float]] = {}

    def __call__(self, seed: str) -> Chance:
        first_time = seed not in self._dealt and bool(self.script)
        dealt = self._dealt.setdefault(seed, []) if first_time else self._dealt.get(seed, [])
        unscripted = random.Random(seed).random
        places = itertools.count()

        def draw() -> float:
            if first_time and self.script:
                dealt.append(self.script.popleft())
            place = next(places)
            return dealt[place] if place < len(dealt) else unscripted()

        return Chance(draw)

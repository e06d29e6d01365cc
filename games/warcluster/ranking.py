"""The leaderboard, kept in order as planets change hands."""

from bisect import bisect_left, insort
from collections import Counter
from typing import NamedTuple

from games.warcluster.state import Player

PAGE_SIZE = 10


class _Standing(NamedTuple):
    """Sorts the most planets first, and then the earliest registration."""

    minus_planets: int
    number: int
    name: str


class Ranking:
    def __init__(self) -> None:
        self.players_of_race: Counter[int] = Counter()
        self.planets_of_race: Counter[int] = Counter()
        self._standing_of: dict[str, _Standing] = {}
        self._order: list[_Standing] = []
        self._names: list[str] = []

    def place(self, player: Player, planets: int) -> None:
        if previous := self._standing_of.get(player.name):
            del self._order[bisect_left(self._order, previous)]
            self.planets_of_race[player.race] += previous.minus_planets
        else:
            insort(self._names, player.name)
            self.players_of_race[player.race] += 1
        standing = self._standing_of[player.name] = _Standing(-planets, player.number, player.name)
        insort(self._order, standing)
        self.planets_of_race[player.race] += planets

    def page(self, number: int) -> list[str] | None:
        start = (number - 1) * PAGE_SIZE
        if not 0 <= start <= len(self._order):
            return None
        return [standing.name for standing in self._order[start : start + PAGE_SIZE]]

    def page_of(self, name: str) -> int:
        return bisect_left(self._order, self._standing_of[name]) // PAGE_SIZE + 1

    def names_from(self, prefix: str, most: int) -> list[str]:
        """In alphabetical order, which puts an exact match first."""
        start = bisect_left(self._names, prefix)
        return [name for name in self._names[start : start + most] if name.startswith(prefix)]

"""The rules once more, as naively as possible: every ship is grown, flown and fought by itself."""

import heapq
import itertools
import math
from collections import Counter
from types import SimpleNamespace

REPORT_MS = 30_000


class Ledger:
    def __init__(self, planets, now, settings):
        self.now = now
        self.settings = settings
        self.planets = {p.name: SimpleNamespace(**_copied(p)) for p in planets}
        self.first_ships = sum(planet.ships for planet in self.planets.values())
        self.totals = Counter()
        #: Every figure that a spy was given: player, planet, ships and time.
        self.reports = []
        #: Every garrison that there ever was: time, owner, planet and ships.
        self.history = {name: [] for name in self.planets}
        self._agenda, self._order, self._keys = [], itertools.count(), Counter()
        for planet in self.planets.values():
            self._take(planet, planet.owner, planet.ships)

    @property
    def ships_accounted_for(self):
        gone = sum(self.totals[cause] for cause in ("decayed", "fought", "spied"))
        return self.first_ships + self.totals["grown"] - gone

    def advance(self, now):
        while self._agenda and self._agenda[0][0] <= now:
            self.now, _, _, action = heapq.heappop(self._agenda)
            action()
        self.now = now

    def order(self, player, kind, source, target, percent, path):
        source, target = self.planets[source], self.planets[target]
        ships = source.ships * percent // 100
        if source.owner == player and source is not target and ships:
            self._set(source, source.ships - ships)
            self._fly(player, kind, source, target, ships, path)

    def may_see(self, player, planet, ships, spied, time):
        if spied:
            made = (t for *report, t in self.reports if report == [player, planet, ships])
            return any(t <= time <= t + REPORT_MS for t in made)
        history = self.history[planet]
        ends = [start for start, _, _ in history[1:]] + [math.inf]
        spans = zip(history, ends, strict=True)
        return any(t <= time <= end and held == [player, ships] for (t, *held), end in spans)

    def _at(self, time, action, *, first=False):
        heapq.heappush(self._agenda, (time, not first, next(self._order), action))

    def _set(self, planet, ships):
        planet.ships = ships
        self.history[planet.name].append((self.now, planet.owner, ships))

    def _take(self, planet, owner, ships):
        planet.owner, planet.reign = owner, object()
        self._set(planet, ships)
        if owner:
            self._breed(planet, planet.reign)

    def _breed(self, planet, reign):
        period, cap, deaths = self.settings.growth(planet.size, planet.is_home)

        def tick():
            if planet.reign is reign:
                change = 1 if planet.ships < cap else -min(deaths, planet.ships - cap)
                self.totals["grown" if change > 0 else "decayed"] += abs(change)
                self._set(planet, planet.ships + change)
                self._breed(planet, reign)

        self._at(self.now + period, tick, first=True)

    def _fly(self, player, kind, source, target, ships, path=()):
        points = [(source.x, source.y), *path, (target.x, target.y)]
        length = sum(map(math.dist, points, points[1:], strict=False))
        start = self._keys[source.name] = max(self.now, self._keys[source.name] + 1)
        owner = target.owner
        due = start + int(length / self.settings.speed * 100)
        self._at(due, lambda: self._land(player, kind, source, target, ships, owner))

    def _land(self, player, kind, source, target, ships, owner):
        if target.owner == player or (kind == "Supply" and target.owner == owner):
            self._set(target, target.ships + ships)
        elif kind == "Spy":
            self._spy(player, target, ships, owner)
        elif ships < target.ships:
            self.totals["fought"] += 2 * ships
            self._set(target, target.ships - ships)
        else:
            self.totals["fought"] += 2 * target.ships
            left = ships - target.ships
            if not target.is_home:
                self._take(target, player, left)
                return
            self._set(target, 0)
            if left:
                self._fly(player, "Attack", target, source, left)

    def _spy(self, player, target, ships, owner):
        if target.owner != owner:
            self.totals["spied"] += ships
        elif ships:
            self.totals["spied"] += 1
            self.reports.append((player, target.name, target.ships, self.now))
            self._at(self.now + REPORT_MS, lambda: self._spy(player, target, ships - 1, owner))


def _copied(planet):
    names = ("name", "x", "y", "size", "is_home", "owner", "ships")
    return {name: getattr(planet, name) for name in names}

"""What a bot knows of the map, and which order it gives next."""

import heapq
import math
from collections.abc import Iterable, Mapping
from statistics import median_low
from typing import Any

from games.warcluster.events import MissionData, PlanetData
from games.warcluster.state import NOBODY, MissionType
from games.warcluster.systems import NEUTRAL_SHIPS
from games.warcluster.wire import PLANET_PREFIX
from realtime import Chance

type Order = dict[str, Any]

#: What a planet keeps when it sends a fleet, and what a captured one is to start with.
_GUARD = 8
_SMALLEST_SOURCE = 30
_SPIES = 2
#: A fleet is at least a hundredth of its planet, so a richer one would waste its spies.
_SPY_BASE = range(_SMALLEST_SOURCE, 300)
#: A rival's planet is taken to hold at least this many, until there is a report.
_FIRST_GUESS = 40
_PLANETS_IN_AN_ORDER = 4
_TARGETS_TO_CHOOSE_FROM = 3
#: How often it goes for a rival's planet although a neutral one is nearer.
_AGGRESSION = 0.3
#: It does not while it is this small, which gives a newcomer time to settle too.
_PEACEFUL_PLANETS = 4
_SPYING, _FEINTING = 0.25, 0.1


class Strategy:
    def __init__(self, name: str, chance: Chance) -> None:
        self._name = name
        self._chance = chance
        self._planets: dict[str, PlanetData] = {}
        self._missions: dict[str, MissionData] = {}
        #: The last report on each planet, doubled by each attack that it has outlasted since.
        self._guesses: dict[str, int] = {}

    def forget_the_map(self) -> None:
        self._planets, self._missions = {}, {}

    def see(self, planets: Mapping[str, PlanetData], missions: Mapping[str, MissionData]) -> None:
        self._missions.update(missions)
        for planet in planets.values():
            self._planets[planet["Name"]] = planet
            if planet["ShipCount"] >= 0:
                self._guesses.pop(planet["Name"], None)
            if planet.get("IsSpied"):
                self._guesses[planet["Name"]] = planet["ShipCount"]

    def next_order(self, now_ms: float) -> Order | None:
        self._missions = {
            key: mission
            for key, mission in self._missions.items()
            if mission["StartTime"] + mission["TravelTime"] > now_ms
        }
        own = [planet for planet in self._planets.values() if planet["Owner"] == self._name]
        if not own:
            return None
        bound_for = {
            m["Target"]["Name"] for m in self._missions.values() if m["Player"] == self._name
        }
        return self._defend(own, bound_for) or self._advance(own, bound_for)

    def _defend(self, own: list[PlanetData], bound_for: set[str]) -> Order | None:
        for mission in self._missions.values():
            if mission["Type"] != "Attack" or mission["Target"]["Name"] in bound_for:
                continue
            target = self._planets.get(mission["Target"]["Name"])
            if target and target["Owner"] == self._name != mission["Player"]:
                lacking = mission["ShipCount"] - target["ShipCount"]
                if lacking >= 0 and (order := _muster("Supply", own, target, lacking + _GUARD)):
                    return order
        return None

    def _advance(self, own: list[PlanetData], bound_for: set[str]) -> Order | None:
        chance = self._chance
        base = chance.choice(own)
        others = [
            planet
            for name, planet in self._planets.items()
            if planet["Owner"] != self._name and name not in bound_for
        ]
        if len(own) > _PEACEFUL_PLANETS and chance.random() < _AGGRESSION:
            others = [planet for planet in others if planet["Owner"] != NOBODY] or others
        if not others:
            return None
        target = chance.choice(_nearest(others, base, _TARGETS_TO_CHOOSE_FROM))
        # What cannot be taken yet is prepared for, on the planet next to it.
        (front,) = _nearest(own, target, 1)
        return self._go_for(target, own) or _muster("Supply", own, front, _usual_garrison(own))

    def _go_for(self, target: PlanetData, own: list[PlanetData]) -> Order | None:
        chance, name = self._chance, target["Name"]
        is_neutral = target["Owner"] == NOBODY
        if not is_neutral and not target.get("IsSpied") and chance.random() < _SPYING:
            bases = _nearest((p for p in own if p["ShipCount"] in _SPY_BASE), target, 1)
            return _muster("Spy", bases, target, _SPIES)
        # A home never falls, so it is worth a raid now and then, and no more.
        if target["IsHome"] and chance.random() > _FEINTING:
            return None
        grown = _usual_garrison(own)
        guess = self._guesses.get(name, NEUTRAL_SHIPS if is_neutral else grown)
        order = _muster("Attack", own, target, guess + guess // 4 + _GUARD)
        if order is None:
            return None
        self._guesses[name] = min(2 * guess + 1, target["MaxShipCount"])
        if chance.random() < _FEINTING:
            x, y = (place + chance.integer(-1500, 1500) for place in _point(target))
            order["Path"] = [{"X": x, "Y": y}]
        return order


def _muster(
    kind: MissionType, own: list[PlanetData], target: PlanetData, ships: int
) -> Order | None:
    """An order for that many ships from the nearest planets, if they can spare them."""
    able = [p for p in own if p is not target and p["ShipCount"] >= _SMALLEST_SOURCE]
    nearest = _nearest(able, target, _PLANETS_IN_AN_ORDER)
    richest = heapq.nlargest(1, able, key=lambda planet: planet["ShipCount"])
    # An empire spreads the cost, so that no planet of it is left open.
    fewest = min(len(nearest), len(own) // 2)
    sources, total = [], 0
    for planet in nearest + richest:
        if planet not in sources:
            sources.append(planet)
            total += planet["ShipCount"]
        if len(sources) >= fewest and ships <= (total - _GUARD * len(sources)) * 2 // 3:
            return {
                "Type": kind,
                "StartPlanets": [PLANET_PREFIX + source["Name"] for source in sources],
                "EndPlanet": PLANET_PREFIX + target["Name"],
                # Each planet rounds its share down.
                "Fleet": math.ceil(100 * (ships + len(sources) - 1) / total),
            }
    return None


def _usual_garrison(own: list[PlanetData]) -> int:
    return max(_FIRST_GUESS, median_low(planet["ShipCount"] for planet in own))


def _nearest(planets: Iterable[PlanetData], to: PlanetData, count: int) -> list[PlanetData]:
    centre = _point(to)
    return heapq.nsmallest(count, planets, key=lambda planet: math.dist(centre, _point(planet)))


def _point(planet: PlanetData) -> tuple[float, float]:
    return planet["Position"]["X"], planet["Position"]["Y"]

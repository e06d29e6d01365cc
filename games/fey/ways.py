"""Finding ways over the map, for the bot."""

import heapq
from collections import deque
from functools import lru_cache

from games.fey.board import Board
from games.fey.hexes import Hex, coordinates, neighbours
from games.fey.maps import GameMap

#: Beyond so many hexes around a goal, the straight line has to do: a bot must think quickly.
_MOST_SURVEYED = 1500
_BARRIERS = frozenset({"impassable", "deep_water"})


@lru_cache(maxsize=4096)
def _axial(place: Hex) -> tuple[int, int]:
    x, y = coordinates(place)
    return x, y - (x + 1) // 2


def distance(one: Hex, other: Hex) -> int:
    (x1, y1), (x2, y2) = _axial(one), _axial(other)
    return (abs(x1 - x2) + abs(y1 - y2) + abs(x1 - x2 + y1 - y2)) // 2


def steps_to(game_map: GameMap, goal: Hex) -> dict[Hex, int]:
    """How far the hexes around a goal are from it, on foot."""
    steps, frontier = {goal: 0}, deque([goal])
    while frontier and len(steps) < _MOST_SURVEYED:
        place = frontier.popleft()
        for near in neighbours(place):
            if near not in steps and _BARRIERS.isdisjoint(game_map.terrain.get(near, _BARRIERS)):
                steps[near] = steps[place] + 1
                frontier.append(near)
    return steps


def routes(board: Board, start: Hex, enemies: list[Hex]) -> list[list[Hex]]:
    """A shortest path to each hex on which the unit at `start` may stop, that one included."""
    units, terrain = board.units.read, board.map.terrain
    entry_cost = lru_cache(board.kind(units[start]).entry_cost)
    watched = {near for enemy in enemies for near in neighbours(enemy)}
    found = []
    # A hex costs the same from every side, so the first way into it is a best one.
    seen, frontier = {start, *enemies}, [(-units[start].move_left, [start])]
    while frontier:
        debt, path = heapq.heappop(frontier)
        if len(path) == 1 or path[-1] not in units:
            found.append(path)
        for step in neighbours(path[-1]) if debt else ():
            if step not in seen and step in terrain:
                seen.add(step)
                if (cost := entry_cost(terrain[step])) is not None and cost <= -debt:
                    heapq.heappush(frontier, (0 if step in watched else debt + cost, [*path, step]))
    return found

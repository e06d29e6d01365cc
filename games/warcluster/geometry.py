"""The map: its square areas, the rectangles that players look at, and the routes of fleets."""

import math
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise, product

from attrs import frozen

MAP_EDGE = 5_000_000
AREA_SIDE = 10_000

type Point = tuple[float, float]
#: An area's column and row.
type Cell = tuple[int, int]


def cell_of(x: float, y: float) -> Cell:
    return int(x // AREA_SIDE), int(y // AREA_SIDE)


@frozen
class Scope:
    """A block of whole areas. All four sides are included."""

    left: int
    bottom: int
    right: int
    top: int

    @property
    def columns(self) -> range:
        return range(self.left, self.right + 1)

    @property
    def rows(self) -> range:
        return range(self.bottom, self.top + 1)

    def __iter__(self) -> Iterator[Cell]:
        return product(self.columns, self.rows)

    def __contains__(self, cell: Cell) -> bool:
        return self.left <= cell[0] <= self.right and self.bottom <= cell[1] <= self.top


@frozen
class Canvas:
    """A player's screen in world units. Its corners lie half an area beyond the screen."""

    x: float
    y: float
    width: int
    height: int

    @property
    def top_left(self) -> Point:
        return self.x - (self.width + AREA_SIDE) / 2, self.y + (self.height + AREA_SIDE) / 2

    @property
    def bottom_right(self) -> Point:
        return self.x + (self.width + AREA_SIDE) / 2, self.y - (self.height + AREA_SIDE) / 2

    @property
    def scope(self) -> Scope:
        (left, top), (right, bottom) = cell_of(*self.top_left), cell_of(*self.bottom_right)
        return Scope(left, bottom, right, top)

    def scaled(self, factor: float) -> Canvas:
        return Canvas(self.x, self.y, int(self.width * factor), int(self.height * factor))


def length_of(route: Sequence[Point]) -> float:
    return sum(map(math.dist, route[:-1], route[1:], strict=True))


def locate(route: Sequence[Point], travel_ms: int, flown_ms: int) -> tuple[Cell, int]:
    """A fleet's area, and the time of its next border or turn.

    This is worked out in whole numbers, so that the answer is exactly the same at every moment
    until then. That lets a restart find each fleet where it was, with no record of it.
    """
    left_ms = 0
    for (start, end), reached_ms in zip(pairwise(route), _turns(route, travel_ms), strict=True):
        if flown_ms < reached_ms:
            leg_ms, on_leg_ms = reached_ms - left_ms, flown_ms - left_ms
            column, column_ms = _along_axis(start[0], end[0], leg_ms, on_leg_ms)
            row, row_ms = _along_axis(start[1], end[1], leg_ms, on_leg_ms)
            return (column, row), left_ms + min(column_ms, row_ms, leg_ms)
        left_ms = reached_ms
    return cell_of(*route[-1]), travel_ms


def _turns(route: Sequence[Point], travel_ms: int) -> list[int]:
    """When each leg ends."""
    if len(route) == 2:
        return [travel_ms]
    *distances, length = accumulate(map(math.dist, route[:-1], route[1:], strict=True))
    return [*(int(travel_ms * distance / (length or 1)) for distance in distances), travel_ms]


def _along_axis(start: float, end: float, leg_ms: int, flown_ms: int) -> tuple[int, int]:
    """The column or row, and the first millisecond in another."""
    origin = math.floor(start)
    span = math.floor(end) - origin
    index = (origin * leg_ms + span * flown_ms) // (AREA_SIDE * leg_ms)
    if span > 0:
        return index, -((origin - (index + 1) * AREA_SIDE) * leg_ms // span)
    if span < 0:
        return index, (index * AREA_SIDE - origin) * leg_ms // span + 1
    return index, leg_ms

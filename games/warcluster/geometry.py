"""The map: its square areas, the rectangles that players look at, and the routes of fleets."""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise, product

from attrs import frozen

MAP_EDGE = 5_000_000
AREA_SIDE = 10_000

Point = tuple[float, float]
#: An area's column and row.
Cell = tuple[int, int]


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

    def scaled(self, factor: float) -> "Canvas":
        return Canvas(self.x, self.y, int(self.width * factor), int(self.height * factor))


class Route:
    """Straight legs from point to point. A place on it is a distance from its start."""

    def __init__(self, points: Sequence[Point]) -> None:
        self._end = points[-1]
        self._legs = [(start, end, math.dist(start, end)) for start, end in pairwise(points)]
        self.length = sum(length for _, _, length in self._legs)

    def cell_at(self, distance: float) -> Cell:
        for (x0, y0), (x1, y1), length in self._legs:
            if distance < length:
                return cell_of(
                    x0 + (x1 - x0) * distance / length, y0 + (y1 - y0) * distance / length
                )
            distance -= length
        return cell_of(*self._end)

    def exit_from(self, cell: Cell, distance: float) -> float | None:
        """Where the route, which is in `cell` at `distance`, next meets that area's border."""
        flown = 0.0
        for start, end, length in self._legs:
            if length and flown + length > distance and cell_of(*end) != cell:
                return flown + min(
                    ((index + (to > since)) * AREA_SIDE - since) * length / (to - since)
                    for index, since, to in zip(cell, start, end, strict=True)
                    if to != since
                )
            flown += length
        return None

"""What lies in each area, already encoded, in an order that does not depend on history."""

import math
from bisect import bisect_left, insort

from attrs import Factory, define

from games.warcluster.geometry import Canvas, Cell, Scope

#: In a view that is too large, a crowded area gives up its oldest fleets before others lose out.
_FLEETS_OF_A_CROWD = 500


@define
class Area:
    #: By name, and in order of it.
    planets: dict[str, bytes] = Factory(dict)
    suns: list[bytes] = Factory(list)
    missions: list[bytes] = Factory(list)
    size: int = 0

    def thinned(self) -> Area:
        if len(self.missions) <= _FLEETS_OF_A_CROWD:
            return self
        left_out = sum(map(len, self.missions[:-_FLEETS_OF_A_CROWD]))
        newest = self.missions[-_FLEETS_OF_A_CROWD:]
        return Area(self.planets, self.suns, newest, self.size - left_out)


class Atlas:
    def __init__(self) -> None:
        self._areas: dict[Cell, Area] = {}

    def planet(self, cell: Cell, name: str) -> bytes:
        return self._areas[cell].planets[name]

    def put_planet(self, cell: Cell, name: str, entry: bytes) -> None:
        area = self._area(cell)
        in_order = name in area.planets or name > next(reversed(area.planets), "")
        area.size += len(entry) - len(area.planets.get(name, b""))
        area.planets[name] = entry
        if not in_order:
            area.planets = dict(sorted(area.planets.items()))

    def add_sun(self, cell: Cell, entry: bytes) -> None:
        area = self._area(cell)
        insort(area.suns, entry)
        area.size += len(entry)

    def add_mission(self, cell: Cell, entry: bytes) -> None:
        area = self._area(cell)
        insort(area.missions, entry)
        area.size += len(entry)

    def remove_mission(self, cell: Cell, entry: bytes) -> None:
        area = self._areas[cell]
        del area.missions[bisect_left(area.missions, entry)]
        area.size -= len(entry)
        if not area.size:
            del self._areas[cell]

    def survey(self, canvas: Canvas, most_bytes: int) -> tuple[Canvas, list[Area]]:
        """The areas under a canvas, which is narrowed around its centre until they fit."""
        areas = self._within(canvas.scope)
        if _size(areas) > most_bytes:
            areas = {cell: area.thinned() for cell, area in areas.items()}
        while (size := _size(areas)) > most_bytes and (canvas.width or canvas.height):
            canvas = canvas.scaled(min(0.95, max(0.5, math.sqrt(most_bytes / size))))
            areas = {cell: areas[cell] for cell in canvas.scope if cell in areas}
        return canvas, list(areas.values())

    def _within(self, scope: Scope) -> dict[Cell, Area]:
        return {cell: self._areas[cell] for cell in scope if cell in self._areas}

    def _area(self, cell: Cell) -> Area:
        if cell not in self._areas:
            self._areas[cell] = Area()
        return self._areas[cell]


def _size(areas: dict[Cell, Area]) -> int:
    return sum(area.size for area in areas.values())

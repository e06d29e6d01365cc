"""The arena's ground, and the ways across it."""

from collections.abc import Container

from games.darsia.messages import Direction

type Cell = tuple[int, int]

SIZE = 10
HEIGHTS: dict[Cell, int] = {
    **{(x, y): 1 for x in range(SIZE) for y in range(SIZE)},
    **{(x, y): 2 for x in (6, 7, 8) for y in (0, 1, 2)},
    (1, 2): 2,
    (9, 2): 2,
    (2, 6): 3,
    (5, 7): 4,
    (9, 1): 5,
    (9, 0): 7,
    (0, 1): 9,
}
SPAWNS: tuple[Cell, ...] = ((7, 1), (5, 7), (6, 9), (7, 7), (3, 3))
#: Each chest of the map, and the turns until it opens.
CHESTS: dict[Cell, int] = {(4, 4): 2, (6, 4): 6, (8, 4): 2}

MOVEMENT_STEPS = 2
JUMP_HEIGHT = 1
DASH_LENGTH = 4
DASH_HEIGHT = 2

#: North, east, south, west: the order that decides between equally short paths.
_COMPASS = ((0, 1), (1, 0), (0, -1), (-1, 0))


def neighbours(cell: Cell) -> list[Cell]:
    x, y = cell
    return [near for dx, dy in _COMPASS if (near := (x + dx, y + dy)) in HEIGHTS]


_STEPS = {
    cell: [near for near in neighbours(cell) if HEIGHTS[near] <= height + JUMP_HEIGHT]
    for cell, height in HEIGHTS.items()
}


def paths(
    start: Cell, blocked: Container[Cell], steps: int = MOVEMENT_STEPS
) -> dict[Cell, list[Cell]]:
    """A shortest path, with both its ends, to each cell in reach."""
    found = {start: [start]}
    queue = [start]
    for cell in queue:
        path = found[cell]
        if len(path) > steps:
            break
        for near in _STEPS[cell]:
            if near not in found and near not in blocked:
                found[near] = [*path, near]
                queue.append(near)
    return found


def dash_range(start: Cell, blocked: Container[Cell]) -> list[Cell]:
    x, y = start
    cells = []
    for dx, dy in _COMPASS:
        for distance in range(1, DASH_LENGTH + 1):
            cell = (x + dx * distance, y + dy * distance)
            if cell not in HEIGHTS or HEIGHTS[cell] > HEIGHTS[start] + DASH_HEIGHT:
                break
            if cell not in blocked:
                cells.append(cell)
    return sorted(cells)


def spin_range(centre: Cell) -> list[Cell]:
    x, y = centre
    square = ((x + dx, y + dy) for dx in (-1, 0, 1) for dy in (-1, 0, 1))
    return [cell for cell in square if cell in HEIGHTS and cell != centre]


def offset(start: Cell, end: Cell) -> Cell:
    return end[0] - start[0], end[1] - start[1]


def direction(start: Cell, end: Cell) -> Direction:
    """Along the longer axis, and north or south on a diagonal."""
    dx, dy = offset(start, end)
    if abs(dx) > abs(dy):
        return "E" if dx > 0 else "W"
    return "N" if dy > 0 else "S"

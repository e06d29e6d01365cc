"""The grid. Even columns sit half a hex lower than odd ones."""

from functools import lru_cache

#: "x,y", which is also a hex's key on the wire.
type Hex = str


def hex_at(x: int, y: int) -> Hex:
    return f"{x},{y}"


def coordinates(place: Hex) -> tuple[int, int]:
    x, y = place.split(",")
    return int(x), int(y)


@lru_cache(maxsize=4096)
def neighbours(place: Hex) -> tuple[Hex, ...]:
    """All six, whether or not they are on the map."""
    x, y = coordinates(place)
    slant = y - 1 if x % 2 else y + 1
    return (
        f"{x},{y - 1}",
        f"{x},{y + 1}",
        f"{x - 1},{y}",
        f"{x + 1},{y}",
        f"{x - 1},{slant}",
        f"{x + 1},{slant}",
    )

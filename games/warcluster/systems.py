"""A newcomer's solar system: its place follows from their number, and all else from their name."""

import hashlib
import math
from collections.abc import Iterator

from games.warcluster.settings import Settings
from games.warcluster.state import NOBODY, Planet

HOME_SHIPS = 400
NEUTRAL_SHIPS = 10

# The steps of the hexagonal lattice: along a row, and across and up to the next row.
_ALONG, _ACROSS, _UP = 9000, 4500, 7794
_DRAWN_NUMBERS = range(100, 999)


def sun_position(number: int) -> tuple[int, int]:
    if number == 0:
        return 0, 0
    # Ring z has 6z places, so 3z(z - 1) + 1 come before it.
    ring = (3 + math.isqrt(12 * number - 3)) // 6
    step, side = divmod(number - 3 * ring * (ring - 1) - 1, 6)
    wide, narrow, high = _ALONG * ring, _ACROSS * ring, _UP * ring
    if step == 0:
        corners = (-narrow, high), (-narrow, -high), (narrow, high), (narrow, -high)
        return ((-wide, 0), (wide, 0), *corners)[side]
    x, y, top_x = wide - _ACROSS * step, _UP * step, _ALONG * step - narrow
    return ((-x, y), (-x, -y), (x, y), (x, -y), (top_x, high), (top_x, -high))[side]


def planets_around(
    sun: str, position: tuple[int, int], username: str, settings: Settings, now_ms: int
) -> Iterator[Planet]:
    digits = _digits(username)
    radius = 300
    for index in range(10):
        distance, angle, texture, size = digits[4 * index : 4 * index + 4]
        radius += 300 + 5 * distance
        is_home = index == digits[41]
        yield Planet(
            f"{sun}{index}",
            math.floor(position[0] + radius * math.cos(40 * angle)),
            math.floor(position[1] + radius * math.sin(40 * angle)),
            texture,
            size + 1,
            is_home,
            username if is_home else NOBODY,
            HOME_SHIPS if is_home else NEUTRAL_SHIPS,
            now_ms,
            *settings.growth(size + 1, is_home),
        )


class SunNames:
    """Three initials and a number, which is raised until the name is free."""

    def __init__(self) -> None:
        self._taken: set[str] = set()
        # Numbers above those that are drawn fill up in order, so they need no search.
        self._next_spare: dict[str, int] = {}

    def add(self, name: str) -> None:
        self._taken.add(name)
        initials, number = name[:3], int(name[3:])
        if number >= self._spare(initials):
            self._next_spare[initials] = number + 1

    def free_name(self, username: str) -> str:
        initials = _initials(username)
        drawn = int("".join(map(str, _digits(username)[:18]))) % len(_DRAWN_NUMBERS)
        names = (f"{initials}{number}" for number in _DRAWN_NUMBERS[drawn:])
        spare = f"{initials}{self._spare(initials)}"
        return next((name for name in names if name not in self._taken), spare)

    def _spare(self, initials: str) -> int:
        return self._next_spare.get(initials, _DRAWN_NUMBERS.stop)


def _digits(username: str) -> list[int]:
    return [byte % 10 for byte in hashlib.sha512(username.encode()).digest()]


def _initials(username: str) -> str:
    letters = "".join(filter(str.isalpha, username))
    padding = next((symbol for symbol in username if not symbol.isalpha()), "X")
    return letters[:3].upper().ljust(3, padding)

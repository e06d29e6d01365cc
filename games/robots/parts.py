"""Checks a robot, since one bad part would break the host's battle for everybody."""

from typing import Annotated, Any

from games.robots.messages import Part
from realtime import Length, Refused, check

INVALID = "Invalid parts"

_Parts = Annotated[list[Part], Length(0, 25)]


def _checked(parts: Any) -> list[Part]:
    robot: list[Part] = check(_Parts, parts, INVALID)
    if len({(part.x, part.y) for part in robot}) < len(robot):
        raise Refused(INVALID, "two parts share a cell")
    return robot


def _relayed(parts: Any, robot: list[Part]) -> list[dict[str, Any]]:
    return [
        sent | {"direction": part.direction, "health": min(max(part.health, 0), 1)}
        for sent, part in zip(parts, robot, strict=True)
    ]


def built_robot(parts: Any) -> list[dict[str, Any]]:
    robot = _checked(parts)
    if sum(part.type == "center" for part in robot) != 1:
        raise Refused(INVALID, "a robot has exactly one center")
    if not all(0 <= part.health <= 1 for part in robot):
        raise Refused(INVALID, "health must be from 0 to 1")
    return _relayed(parts, robot)


def damaged_robot(parts: Any) -> list[dict[str, Any]]:
    """It may have lost its centre, and a dying part's health can be below 0."""
    return _relayed(parts, _checked(parts))

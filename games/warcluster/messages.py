"""What clients send: one object each, whose `Command` picks the rule."""

from typing import Annotated, Any

from attrs import frozen

from games.warcluster.geometry import MAP_EDGE
from realtime import Length, Range, Refused, Secret, keys_by

#: The Socket.IO event that carries these objects, in both directions.
EVENT = "message"
MALFORMED = "Unable to parse request"

_MOST_WAY_POINTS = 16
_MOST_START_PLANETS = 5000

type Coordinate = Annotated[float, Range(-MAP_EDGE, MAP_EDGE)]
type Extent = Annotated[int, Range(0)]
type Key = Annotated[str, Length(high=256)]

_pascal_case = keys_by(lambda name: name.title().replace("_", ""))


@_pascal_case
@frozen
class Place:
    x: Coordinate
    y: Coordinate


@_pascal_case
@frozen
class Login:
    username: Annotated[str, Length(high=1024)]
    twitter_id: Secret


@_pascal_case
@frozen
class SetupParameters:
    race: int | None = None
    #: Another name for `race`.
    fraction: int = 0
    sun_texture_id: int = 0


@_pascal_case
@frozen
class ScopeOfView:
    position: Place
    resolution: tuple[Extent, Extent]


@_pascal_case
@frozen
class StartMission:
    type: Key
    start_planets: Annotated[list[Key], Length(high=_MOST_START_PLANETS)]
    end_planet: Key
    fleet: int = 100
    path: Annotated[list[Place], Length(high=_MOST_WAY_POINTS)] | None = None


_SPELLINGS = {
    name.lower(): name
    for name in (
        *("Command", "Username", "TwitterId", "Race", "Fraction", "SunTextureId", "Position"),
        *("Resolution", "Type", "StartPlanets", "EndPlanet", "Fleet", "Path", "X", "Y"),
    )
}


def read_command(event: str, arguments: list[Any]) -> tuple[str, list[Any]]:
    """The request's command, and its fields as the classes above spell them.

    On Socket.IO, the command may also be the event's name.
    """
    request = _respelled(arguments[0]) if arguments else {}
    if not isinstance(request, dict):
        raise Refused(MALFORMED)
    command = request.get("Command") if event == EVENT else event
    if not isinstance(command, str):
        raise Refused(MALFORMED)
    if "Position" in request:
        request["Position"] = _respelled(request["Position"])
    if isinstance(path := request.get("Path"), list) and len(path) <= _MOST_WAY_POINTS:
        request["Path"] = [_respelled(point) for point in path]
    # The WarCluster bot repeats its start planets without end, so repeats must not count.
    if isinstance(keys := request.get("StartPlanets"), list) and set(map(type, keys)) == {str}:
        request["StartPlanets"] = list(dict.fromkeys(keys))
    return command, [request]


def _respelled(value: Any) -> Any:
    """Names match in any case, and null is the same as leaving a field out."""
    if not isinstance(value, dict):
        return value
    return {
        name: item
        for key, item in value.items()
        if item is not None and (name := _SPELLINGS.get(key.lower()))
    }

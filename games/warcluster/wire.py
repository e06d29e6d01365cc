"""Entities as JSON. Each is encoded once, as an entry `"key":{...}`, and messages join entries."""

from collections.abc import Iterable
from typing import Any

import orjson

from games.warcluster.events import MissionData, PlanetData, Position, RaceData, SunData, Terminus
from games.warcluster.geometry import Point
from games.warcluster.messages import EVENT
from games.warcluster.races import RACES, Color
from games.warcluster.state import NOBODY, Mission, Planet, Player
from games.warcluster.systems import sun_position
from realtime import Context

PLANET_PREFIX = "planet."
RACE_DATA: list[RaceData] = [{"ID": r.id, "Name": r.name, "Color": r.color} for r in RACES]


def message(ctx: Context[Any], command: str, **fields: Any) -> dict[str, Any]:
    return {"Command": command, "Timestamp": ctx.now_ms, **fields}


def answer(ctx: Context[Any], command: str, **fields: Any) -> None:
    """To the connection that asked, and not to its player's others."""
    ctx.send(EVENT, message(ctx, command, **fields), to=ctx.client.id)


def position(point: Point) -> Position:
    return {"X": point[0], "Y": point[1]}


def planet_entry(planet: Planet, color: Color) -> bytes:
    """As strangers see it. `with_count` and `joined_planets` fill in what varies."""
    data: PlanetData = {
        "Name": planet.name,
        "Color": color,
        "Position": position(planet.position),
        "IsHome": planet.is_home,
        "Texture": planet.texture,
        "Size": planet.size,
        "LastShipCountUpdate": planet.anchor_ms // 1000 if planet.owner == NOBODY else 0,
        "ShipCount": -1,
        "MaxShipCount": planet.cap,
        "Owner": planet.owner,
    }
    return _entry(PLANET_PREFIX + planet.name, data)


def with_count(entry: bytes, ships: int, *, spied: bool = False) -> bytes:
    mark = b',"IsSpied":true' if spied else b""
    return entry.replace(b'"ShipCount":-1', b'"ShipCount":%d%b' % (ships, mark))


def sun_entry(player: Player) -> bytes:
    data: SunData = {
        "Username": player.name,
        "Name": player.sun,
        "Position": position(sun_position(player.number)),
        "SunTextureId": player.sun_texture,
    }
    return _entry(f"sun.{player.sun}", data)


def mission_entry(mission: Mission, source: Planet, target: Planet, color: Color) -> bytes:
    data: MissionData = {
        "Color": color,
        "Source": _terminus(source, mission.source_owner),
        "Target": _terminus(target, mission.target_owner),
        "Path": None if mission.path is None else [position(point) for point in mission.path],
        "Type": mission.type,
        "StartTime": mission.start_ms,
        "TravelTime": mission.travel_ms,
        "Player": mission.player,
        "ShipCount": mission.ships,
    }
    return _entry(mission.key, data)


def joined(entries: Iterable[bytes]) -> orjson.Fragment:
    return orjson.Fragment(_object(entries))


def joined_planets(entries: Iterable[bytes], now_ms: int) -> orjson.Fragment:
    """An owned planet's count is as of the time of sending."""
    stamp = b'Update":%d' % (now_ms // 1000)
    return orjson.Fragment(_object(entries).replace(b'Update":0', stamp))


def _terminus(planet: Planet, owner: str) -> Terminus:
    return {"Name": planet.name, "Owner": owner, "Position": position(planet.position)}


def _entry(key: str, data: object) -> bytes:
    return orjson.dumps({key: data})[1:-1]


def _object(entries: Iterable[bytes]) -> bytes:
    return b"{%b}" % b",".join(entries)

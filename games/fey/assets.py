"""The routes under /data/. They answer from the settings, so no name reaches the file system."""

from typing import Any

from games.fey import pictures
from games.fey.roster import UnitType
from games.fey.settings import Settings
from realtime import Request, Response, Site, route, to_wire

_UNIT_PICTURES = "/data/img/units/"
_ATTACK_PICTURES = "/data/img/attacks/"


def _file(request: Request, folder: str, suffix: str = "") -> str:
    name = request.path.removeprefix(folder)
    return name.removesuffix(suffix) if name.endswith(suffix) else ""


def _svg(picture: str) -> Response:
    return Response(body=picture.encode(), content_type="image/svg+xml")


def _without_blanks(record: dict[str, Any]) -> dict[str, Any]:
    """The original client takes any list for a full one, and crashes on an empty `advancesTo`."""
    return {key: value for key, value in record.items() if value is not None and value != []}


def unit_record(type_id: str, kind: UnitType) -> dict[str, Any]:
    attacks = [
        {"icon": f"{_ATTACK_PICTURES}{attack.damage_type}.svg"} | _without_blanks(to_wire(attack))
        for attack in kind.attacks
    ]
    picture = {"img": f"{_UNIT_PICTURES}{type_id}.svg"}
    return picture | _without_blanks(to_wire(kind)) | {"attacks": attacks}


@route("GET", "/data/maps/*")
async def serve_map(request: Request, site: Site) -> Response | None:
    settings: Settings = site.settings
    game_map = settings.maps.get(_file(request, "/data/maps/"))
    return Response.text(game_map.text) if game_map else None


@route("GET", "/data/units/*")
async def serve_unit(request: Request, site: Site) -> Response | None:
    type_id = _file(request, "/data/units/", ".json")
    kind = site.settings.units.get(type_id)
    return Response.json(unit_record(type_id, kind)) if kind else None


@route("GET", "/data/factions/*")
async def serve_faction(request: Request, site: Site) -> Response | None:
    faction = site.settings.factions.get(_file(request, "/data/factions/", ".json"))
    return Response.json(to_wire(faction)) if faction else None


@route("GET", f"{_UNIT_PICTURES}*")
async def serve_unit_picture(request: Request, site: Site) -> Response | None:
    type_id = _file(request, _UNIT_PICTURES, ".svg")
    kind = site.settings.units.get(type_id)
    return _svg(pictures.of_unit(kind)) if kind else None


@route("GET", f"{_ATTACK_PICTURES}*")
async def serve_attack_picture(request: Request, site: Site) -> Response | None:
    damage_type = _file(request, _ATTACK_PICTURES, ".svg")
    return _svg(pictures.of_attack(damage_type)) if damage_type in pictures.EMBLEMS else None


ROUTES = (serve_map, serve_unit, serve_faction, serve_unit_picture, serve_attack_picture)

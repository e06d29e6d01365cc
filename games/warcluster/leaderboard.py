"""The leaderboard and the search for players, over HTTP."""

import re
from typing import Any

from attrs import frozen

from games.warcluster.races import RACES
from games.warcluster.wire import RACE_DATA
from games.warcluster.world import World
from realtime import Request, Response, Site, route

type Rows = list[dict[str, Any]]

_ANY_ORIGIN = (("Access-Control-Allow-Origin", "*"),)
_BAD_REQUEST = Response.text("Bad Request", 400, _ANY_ORIGIN)
_NO_SUCH_PAGE = Response.text("Page Not Found", 404, _ANY_ORIGIN)
_PAGE_NUMBER = re.compile(r"[0-9]{1,9}")
_SHORTEST_SEARCH = 3
_MOST_MATCHES = 100


@frozen
class PlayersPage:
    number: int

    def rows(self, world: World) -> Rows | None:
        names = world.ranking.page(self.number)
        if names is None:
            return None
        return [
            {
                "Username": player.name,
                "RaceId": player.race,
                "HomePlanet": player.home,
                "Planets": len(world.planets_of[player.name]),
            }
            for player in (world.players.read[name] for name in names)
        ]


@frozen
class RaceTotals:
    def rows(self, world: World) -> Rows:
        players, planets = world.ranking.players_of_race, world.ranking.planets_of_race
        return [
            {"Name": r.name, "Id": r.id, "Players": players[r.id], "Planets": planets[r.id]}
            for r in sorted(RACES, key=lambda race: -planets[race.id])
        ]


@frozen
class Search:
    prefix: str

    def rows(self, world: World) -> Rows:
        names = world.ranking.names_from(self.prefix, _MOST_MATCHES)
        return [{"Username": name, "Page": world.ranking.page_of(name)} for name in names]


@route("GET", "/leaderboard/players/")
async def players(request: Request, site: Site) -> Response:
    page = request.query.get("page")
    if page is None:
        return _BAD_REQUEST
    if not _PAGE_NUMBER.fullmatch(page):
        return _NO_SUCH_PAGE
    rows = await site.ask(PlayersPage(int(page)))
    return _NO_SUCH_PAGE if rows is None else _json(rows)


@route("GET", "/leaderboard/races/")
async def races(request: Request, site: Site) -> Response:
    return _json(await site.ask(RaceTotals()))


@route("GET", "/leaderboard/races/info/")
async def race_info(request: Request, site: Site) -> Response:
    return _json(RACE_DATA)


@route("GET", "/search/")
async def search(request: Request, site: Site) -> Response:
    prefix = request.query.get("player", "")
    if len(prefix) < _SHORTEST_SEARCH:
        return _BAD_REQUEST
    return _json(await site.ask(Search(prefix)))


def _json(value: object) -> Response:
    return Response.json(value, headers=_ANY_ORIGIN)


ROUTES = (players, races, race_info, search)

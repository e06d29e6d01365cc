"""A board as one client knows it, rebuilt from `gamedata` and `initdata`."""

from functools import lru_cache
from typing import Any

import orjson

from games.fey.board import Board, Team
from games.fey.events import InitData, UnitView
from games.fey.hexes import hex_at
from games.fey.maps import GameMap
from games.fey.roster import Faction, UnitType
from games.fey.settings import Settings
from games.fey.units import Unit
from realtime import Table, check_data

_MAP = "the match's"


def rules_from(data: dict[str, Any]) -> Settings:
    return _rules(orjson.dumps(data))


@lru_cache(maxsize=8)
def _rules(json: bytes) -> Settings:
    """Bots on the same map share these, as checking them takes longer than many moves."""
    data = orjson.loads(json)
    return Settings(
        maps={_MAP: GameMap(data["map"])},
        units=check_data(dict[str, UnitType], data["units"]),
        factions=check_data(dict[str, Faction], data["factions"]),
    )


def board_from(rules: Settings, view: InitData) -> Board:
    """Only the viewer's own team has a faction and gold."""
    teams = {
        seat["team"]: Team(seat["team"], seat["username"], None, seat["alliance"], "", 0)
        for seat in view["players"]
    }
    if own := view.get("player"):
        teams[own["team"]].faction, teams[own["team"]].gold = own["faction"], own["gold"]
    units = Table({hex_at(unit["x"], unit["y"]): _unit(rules, unit) for unit in view["units"]})
    villages = {place: owner for place, owner in view["villages"].items() if owner}
    return Board(rules, rules.maps[_MAP], teams, units, villages, view["timeOfDay"])


def _unit(rules: Settings, view: UnitView) -> Unit:
    conditions = view.get("conditions", [])
    return Unit(
        view["type"],
        view["team"],
        view.get("level", rules.units[view["type"]].level),
        view["hp"],
        view["xp"],
        view["moveLeft"],
        view["attributes"],
        is_commander=view.get("isCommander", False),
        has_attacked=view.get("hasAttacked", False),
        hidden="hidden" in conditions,
        poisoned="poisoned" in conditions,
        slowed=sum(c["countdown"] for c in conditions if isinstance(c, dict)),
    )

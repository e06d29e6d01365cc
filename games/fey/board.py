"""A match's position together with its data: what every rule of play works on."""

from attrs import define, frozen

from games.fey.hexes import Hex, neighbours
from games.fey.maps import GameMap
from games.fey.roster import UnitType
from games.fey.settings import Settings
from games.fey.units import Figures, Unit, figures_of, new_unit
from realtime import Chance, Table

TIMES_OF_DAY = ("morning", "afternoon", "dusk", "first watch", "second watch", "dawn")


@define
class Team:
    number: int
    username: str
    #: None for a seat that is played by link.
    player: str | None
    alliance: int
    faction: str
    gold: int
    resigned: bool = False
    nickname: str | None = None
    #: For a bot's seat, how many bots have held it. `player` is then the latest.
    bots: int | None = None


@frozen
class Board:
    """Made anew for each input. Its collections are the match's own, not copies."""

    settings: Settings
    map: GameMap
    teams: dict[int, Team]
    units: Table[Unit]
    #: The owners of those that have one.
    villages: dict[Hex, int]
    time_of_day: str

    def place_commanders(self, chance: Chance) -> None:
        for team in self.teams.values():
            type_id = self.settings.factions[team.faction].commander_list[0]
            commander = new_unit(type_id, self.settings.units[type_id], team.number, chance)
            commander.is_commander = True
            commander.move_left = self.figures(commander).move
            self.units[self.map.starts[team.number]] = commander

    def kind(self, unit: Unit) -> UnitType:
        return self.settings.units[unit.type]

    def figures(self, unit: Unit) -> Figures:
        return figures_of(unit, self.settings.units[unit.type])

    def alliance_of(self, unit: Unit) -> int:
        return self.teams[unit.team].alliance

    def shows(self, unit: Unit, alliance: int | None) -> bool:
        """Whether an alliance can see a unit. Observers belong to none."""
        return not unit.hidden or self.alliance_of(unit) == alliance

    def seen_at(self, place: Hex, alliance: int | None) -> Unit | None:
        unit = self.units.read.get(place)
        return unit if unit is not None and self.shows(unit, alliance) else None

    def beside(self, place: Hex) -> dict[Hex, Unit]:
        units = self.units.read
        return {near: units[near] for near in neighbours(place) if near in units}

    def enemies_beside(self, place: Hex, alliance: int, *, hidden: bool) -> list[Hex]:
        return [
            near
            for near, unit in self.beside(place).items()
            if unit.hidden == hidden and self.alliance_of(unit) != alliance
        ]

    def commanders(self) -> dict[int, Hex]:
        return {unit.team: place for place, unit in self.units.read.items() if unit.is_commander}

    def winner(self) -> int | None:
        teams = (self.teams[number] for number in self.commanders())
        standing = {team.alliance for team in teams if not team.resigned}
        return standing.pop() if len(standing) == 1 else None

"""The universe's tables, and the only changes to them that its indexes have to follow."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Collection

from attrs import Factory, define, field

from games.warcluster import wire
from games.warcluster.atlas import Atlas
from games.warcluster.geometry import Cell, cell_of, locate
from games.warcluster.races import NEUTRAL_COLOR, RACES, Color
from games.warcluster.ranking import Ranking
from games.warcluster.state import (
    NOBODY,
    Applicant,
    Mission,
    Planet,
    Player,
    Report,
    Visit,
    Watch,
    report_key,
    route_of,
)
from games.warcluster.systems import SunNames, sun_position
from realtime import Table

#: Fleets change areas together, at multiples of this, since a large universe has thousands
#: of crossings a second. Clients draw a fleet by its start time, so the delay does not show.
_SWEEP_MS = 50


class Index:
    """Names under names. Their order differs after a restart: sort what reaches the wire."""

    def __init__(self) -> None:
        self._members: dict[str, set[str]] = {}

    def __getitem__(self, key: str) -> Collection[str]:
        return self._members.get(key, ())

    def add(self, key: str, member: str) -> None:
        self._members.setdefault(key, set()).add(member)

    def remove(self, key: str, member: str) -> None:
        self._members[key].remove(member)
        if not self._members[key]:
            del self._members[key]


@define
class World:
    players: Table[Player] = Factory(Table)
    planets: Table[Planet] = Factory(Table)
    missions: Table[Mission] = Factory(Table)
    watches: Table[Watch] = Factory(Table)
    reports: Table[Report] = Factory(Table)
    #: These two are by client id.
    applicants: Table[Applicant] = Factory(Table)
    visits: Table[Visit] = Factory(Table)
    #: Each fleet is filed under the area that it was in at this time.
    swept_ms: int = 0

    atlas: Atlas = field(init=False, factory=Atlas, eq=False)
    ranking: Ranking = field(init=False, factory=Ranking, eq=False)
    sun_names: SunNames = field(init=False, factory=SunNames, eq=False)
    planets_of: Index = field(init=False, factory=Index, eq=False)
    clients_of: Index = field(init=False, factory=Index, eq=False)
    spied_by: Index = field(init=False, factory=Index, eq=False)
    spies_on: Index = field(init=False, factory=Index, eq=False)
    #: A heap: when to look at each fleet's area again, and its key.
    crossings: list[tuple[int, str]] = field(init=False, factory=list, eq=False)
    #: Each player's missions and watches.
    fleet_counts: Counter[str] = field(init=False, factory=Counter, eq=False)
    #: By address.
    registrations: Counter[str | None] = field(init=False, factory=Counter, eq=False)

    def __attrs_post_init__(self) -> None:
        for name in self.planets:
            self._index_planet(self.planets.read[name])
        for player in self.players.read.values():
            self._index_player(player)
        for mission in self.missions.read.values():
            self._index_mission(mission)
        for report in self.reports.read.values():
            self._index_report(report)
        for client_id, visit in self.visits.read.items():
            self.clients_of.add(visit.player, client_id)
        self.fleet_counts.update(watch.player for watch in self.watches.read.values())

    # --- Players and planets ---

    def add_player(self, player: Player, planets: list[Planet]) -> None:
        self.players[player.name] = player
        self._index_player(player)
        for planet in planets:
            self.add_planet(planet)

    def add_planet(self, planet: Planet) -> None:
        self.planets[planet.name] = planet
        self._index_planet(planet)
        self._rank(planet.owner)

    def capture(self, name: str, owner: str, ships: int, now_ms: int) -> None:
        planet = self.planets[name]
        loser = planet.owner
        if loser != NOBODY:
            self.planets_of.remove(loser, name)
        planet.owner, planet.ships, planet.anchor_ms = owner, ships, now_ms
        self.add_planet(planet)
        self._rank(loser)

    def redraw(self, planet: Planet) -> None:
        """Call this when anything that strangers see of a planet has changed."""
        entry = wire.planet_entry(planet, self._color_of(planet.owner))
        self.atlas.put_planet(planet.cell, planet.name, entry)

    def _index_player(self, player: Player) -> None:
        self.sun_names.add(player.sun)
        self.registrations[player.registered_at] += 1
        self.atlas.add_sun(cell_of(*sun_position(player.number)), wire.sun_entry(player))
        self._rank(player.name)

    def _index_planet(self, planet: Planet) -> None:
        self.redraw(planet)
        if planet.owner != NOBODY:
            self.planets_of.add(planet.owner, planet.name)

    def _rank(self, name: str) -> None:
        if name != NOBODY:
            self.ranking.place(self.players.read[name], len(self.planets_of[name]))

    def _color_of(self, name: str) -> Color:
        return NEUTRAL_COLOR if name == NOBODY else RACES[self.players.read[name].race].color

    # --- Fleets ---

    def add_mission(self, mission: Mission) -> None:
        self.missions[mission.key] = mission
        self._index_mission(mission)

    def sweep(self, now_ms: int) -> dict[Cell, list[bytes]]:
        """Move the fleets that have crossed a border, and return those that entered each area."""
        self.swept_ms = now_ms
        entered = defaultdict(list)
        while self.crossings and self.crossings[0][0] <= now_ms:
            mission = self.missions.read[heapq.heappop(self.crossings)[1]]
            left = mission.cell
            self.atlas.remove_mission(left, mission.entry)
            self._file_mission(mission)
            if mission.cell != left:
                entered[mission.cell].append(mission.entry)
        return entered

    def remove_mission(self, key: str) -> Mission:
        mission = self.missions.pop(key)
        self.atlas.remove_mission(mission.cell, mission.entry)
        self.fleet_counts[mission.player] -= 1
        return mission

    def _index_mission(self, mission: Mission) -> None:
        source, target = self.planets.read[mission.source], self.planets.read[mission.target]
        mission.entry = wire.mission_entry(mission, source, target, self._color_of(mission.player))
        self._file_mission(mission)
        self.fleet_counts[mission.player] += 1

    def _file_mission(self, mission: Mission) -> None:
        planets, start_ms = self.planets.read, mission.start_ms
        route = route_of(planets[mission.source], mission.path, planets[mission.target])
        mission.cell, until_ms = locate(route, mission.travel_ms, max(0, self.swept_ms - start_ms))
        self.atlas.add_mission(mission.cell, mission.entry)
        until_ms += -(start_ms + until_ms) % _SWEEP_MS
        if until_ms < mission.travel_ms:
            heapq.heappush(self.crossings, (start_ms + until_ms, mission.key))

    # --- Spies ---

    def add_watch(self, key: str, watch: Watch) -> None:
        self.watches[key] = watch
        self.fleet_counts[watch.player] += 1

    def remove_watch(self, key: str) -> None:
        self.fleet_counts[self.watches.pop(key).player] -= 1

    def file_report(self, report: Report) -> None:
        self.reports[report_key(report.player, report.planet)] = report
        self._index_report(report)

    def remove_report(self, report: Report) -> None:
        del self.reports[report_key(report.player, report.planet)]
        self.spied_by.remove(report.player, report.planet)
        self.spies_on.remove(report.planet, report.player)

    def _index_report(self, report: Report) -> None:
        self.spied_by.add(report.player, report.planet)
        self.spies_on.add(report.planet, report.player)

    # --- Connections ---

    def add_visit(self, client_id: str, player: str) -> None:
        self.visits[client_id] = Visit(player)
        self.clients_of.add(player, client_id)

    def remove_visit(self, client_id: str) -> None:
        self.clients_of.remove(self.visits.pop(client_id).player, client_id)

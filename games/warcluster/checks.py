"""What a soak holds the universe to: no ship is made or lost, and no garrison is given away."""

from collections import Counter
from collections.abc import Collection, Iterator
from copy import copy
from typing import Any

from games.warcluster.flights import ARRIVAL
from games.warcluster.landings import SPY_REPORT
from games.warcluster.state import NOBODY, Mission, Planet, report_key
from games.warcluster.systems import HOME_SHIPS, NEUTRAL_SHIPS
from games.warcluster.world import World
from realtime import Context, Soak, Table


class Books:
    """A copy of each row that holds ships, as it was before the present input."""

    def __init__(self, world: World) -> None:
        self.planets = {name: copy(row) for name, row in world.planets.read.items()}
        self.missions = {key: copy(row) for key, row in world.missions.read.items()}
        self.watches = {key: copy(row) for key, row in world.watches.read.items()}


class Checks(Soak):
    days = 30
    #: From the moment that the universe is loaded.
    books: Books | None = None

    def on_load(self, game: World, game_id: str) -> None:
        self.books = Books(game)

    def watch(self, game: World, ctx: Context) -> None:
        """Ships that an input adds in one place must have left another, or be accounted for."""
        books, now_ms = self.books, ctx.now_ms
        assert books is not None
        surplus = 0
        for before, after in _changes(books.missions, game.missions):
            if after is not None:
                assert before is None, "a fleet changed in flight"
                surplus += after.ships
                self.counts["missions"] += 1
            elif before is not None:
                assert now_ms == before.start_ms + before.travel_ms, "a fleet landed off its time"
                surplus += _losses(before, books.planets[before.target], now_ms) - before.ships
        for old, new in _changes(books.watches, game.watches):
            if old is None and new is not None:
                surplus += new.ships
            elif old is not None and new is not None:
                assert new.ships == old.ships - 1 >= 0, "a report did not cost one spy"
        for was, planet in _changes(books.planets, game.planets):
            assert planet is not None, "a planet is gone"
            surplus += planet.ships_at(now_ms) - self._garrison_before(was, planet, now_ms)
        assert surplus <= 0, f"{surplus} ships came from nowhere, or were counted twice"
        assert surplus >= 0, f"{-surplus} ships were lost"

    def _garrison_before(self, was: Planet | None, planet: Planet, now_ms: int) -> int:
        assert planet.ships >= 0, "a garrison is below 0"
        if was is None:
            return HOME_SHIPS if planet.is_home else NEUTRAL_SHIPS
        if planet.owner != was.owner:
            assert not planet.is_home, "a home was lost"
            self.counts["captures"] += 1
        else:
            assert (planet.anchor_ms - was.anchor_ms) % was.period_ms == 0, "growth was held up"
        return was.ships_at(now_ms)

    def check(self, game: World, ctx: Context) -> None:
        books = self.books
        assert books is not None
        assert books.planets == game.planets.read, "a planet changed behind its table's back"
        owned = Counter(planet.owner for planet in game.planets.read.values())
        fleets = Counter(mission.player for mission in game.missions.read.values())
        fleets.update(watch.player for watch in game.watches.read.values())
        assert fleets == game.fleet_counts, "fleets are miscounted"
        for name in game.players:
            assert len(game.planets_of[name]) == owned[name], "planets are miscounted"
        players = game.players.read
        leaders = sorted(players, key=lambda name: (-owned[name], players[name].number))
        page = game.ranking.page(1) or []
        assert page == leaders[: len(page)], "the leaderboard is out of order"
        for key in game.missions:
            assert ctx.time_left(ARRIVAL, key) is not None, "a fleet will never land"
        for key in game.watches:
            assert ctx.time_left(SPY_REPORT, key) is not None, "spies will never report"
        for report in game.reports.read.values():
            assert report.watch in game.watches, "a report outlives its spies"

    def readers(self, game: World, event: str | None, data: Any) -> Collection[str] | None:
        """A message that shows garrisons is for the players who may know all of them."""
        allowed: set[str] | None = None
        for shown in (data.get("Planets") or data.get("Planet", {})).values():
            if shown["ShipCount"] != -1:
                knowing = set(_who_may_know(game, shown))
                allowed = knowing if allowed is None else allowed & knowing
        if allowed is None:
            return None
        return [client for name in allowed for client in game.clients_of[name]]


def _changes[Row](
    book: dict[str, Row], table: Table[Row]
) -> Iterator[tuple[Row | None, Row | None]]:
    """Each row that differs from the book, before and after. The book is brought up to date."""
    for key in table.changed:
        before, after = book.get(key), table.read.get(key)
        if before != after:
            yield before, after
            if after is None:
                del book[key]
            else:
                book[key] = copy(after)


def _losses(mission: Mission, target: Planet, now_ms: int) -> int:
    """How many ships an arrival costs, on both sides together."""
    as_at_launch = target.owner == mission.target_owner
    if target.owner == mission.player or (mission.type == "Supply" and as_at_launch):
        return 0
    if mission.type == "Spy":
        return 1 if as_at_launch else mission.ships
    return 2 * min(mission.ships, target.ships_at(now_ms))


def _who_may_know(world: World, shown: dict[str, Any]) -> Iterator[str]:
    name = shown["Name"]
    if shown.get("IsSpied"):
        for spy in world.spies_on[name]:
            if world.reports.read[report_key(spy, name)].ships == shown["ShipCount"]:
                yield spy
    elif (owner := world.planets.read[name].owner) != NOBODY:
        yield owner

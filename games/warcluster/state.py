"""The rows of the universe's tables."""

from typing import Literal

from attrs import Factory, define, field

from games.warcluster.geometry import Cell, Point, Scope, cell_of
from games.warcluster.settings import Growth

MissionType = Literal["Attack", "Supply", "Spy"]

#: The owner of a neutral planet.
NOBODY = ""


@define
class Planet:
    name: str
    x: int
    y: int
    texture: int
    size: int
    is_home: bool
    owner: str
    #: The garrison as of `anchor_ms`. `ships_at` gives it for any later time.
    ships: int
    anchor_ms: int
    period_ms: int
    cap: int
    deaths: int

    @property
    def position(self) -> Point:
        return self.x, self.y

    @property
    def cell(self) -> Cell:
        return cell_of(self.x, self.y)

    def ships_at(self, time_ms: int) -> int:
        if self.owner == NOBODY:
            return self.ships
        periods = max(0, time_ms - self.anchor_ms) // self.period_ms
        if self.ships <= self.cap:
            return min(self.cap, self.ships + periods)
        return max(self.cap, self.ships - periods * self.deaths)

    def add_ships(self, count: int, now_ms: int) -> None:
        """The period that has begun is kept, so that no traffic can hold up production."""
        self.ships = self.ships_at(now_ms) + count
        if self.owner != NOBODY:
            self.anchor_ms = now_ms - (now_ms - self.anchor_ms) % self.period_ms

    def change_growth(self, growth: Growth, now_ms: int) -> None:
        """What has grown stays, and so does the share of the present period that has passed."""
        self.add_ships(0, now_ms)
        if self.owner != NOBODY:
            self.anchor_ms = now_ms - (now_ms - self.anchor_ms) * growth.period_ms // self.period_ms
        self.period_ms, self.cap, self.deaths = growth


@define
class Credentials:
    #: The fingerprint of the `TwitterId`.
    secret: str
    #: `Client.player`, if the connection brought a token.
    token: str | None


@define
class Player:
    name: str
    credentials: Credentials
    race: int
    #: Counts registrations. It places the sun, and breaks ties on the leaderboard.
    number: int
    sun: str
    sun_texture: int
    home: str
    #: The centre of the last view.
    position: Point
    #: `Client.address` at registration, and at the latest logins with the newest last.
    registered_at: str | None = None
    addresses: list[str] = Factory(list)
    #: By address, in the minute that began with `first_failure_ms`.
    failed_logins: dict[str, int] = Factory(dict)
    first_failure_ms: int = 0


@define
class Applicant:
    """A connection that has given a new name, and has yet to choose a race."""

    name: str
    credentials: Credentials


@define
class Visit:
    """A connection that is logged in."""

    player: str
    scope: Scope | None = None


@define
class Mission:
    type: MissionType
    player: str
    ships: int
    source: str
    target: str
    #: Both as they were at launch.
    source_owner: str
    target_owner: str
    path: list[Point] | None
    start_ms: int
    travel_ms: int
    #: The area that the fleet is in.
    cell: Cell = field(init=False, default=(0, 0), eq=False)
    #: Its JSON, which never changes.
    entry: bytes = field(init=False, default=b"", eq=False, repr=False)

    @property
    def key(self) -> str:
        return f"mission.{self.start_ms}_{self.source}"


def route_of(source: Planet, path: list[Point] | None, target: Planet) -> list[Point]:
    return [source.position, *(path or ()), target.position]


@define
class Watch:
    """Spies who have landed. They keep their mission's key."""

    player: str
    planet: str
    #: Whom they came to spy on.
    owner: str
    ships: int


@define
class Report:
    """The latest figure that one player has for one planet."""

    player: str
    planet: str
    ships: int
    #: The key of the watch that made it.
    watch: str


def report_key(player: str, planet: str) -> str:
    return f"{player}/{planet}"

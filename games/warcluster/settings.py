"""The `[games.warcluster]` table of the settings file."""

from typing import Annotated, NamedTuple

from attrs import frozen

from realtime import Length, Range

type Seconds = Annotated[float, Range(0.001, 86_400)]
type Count = Annotated[int, Range(1)]

SIZES = range(1, 11)
_CAP_PER_SHIP_A_MINUTE = 1000


class Growth(NamedTuple):
    """Each period, a planet gains a ship if it is under its cap, or loses `deaths` if over."""

    period_ms: int
    cap: int
    deaths: int

    @property
    def ships_per_minute(self) -> float:
        return 60_000 / self.period_ms


@frozen
class Settings:
    #: Seconds per ship, for the sizes 1 to 10.
    planet_seconds: Annotated[tuple[Seconds, ...], Length(10, 10)] = (
        60, 60, 50, 50, 50, 40, 40, 40, 30, 30,
    )  # fmt: skip
    home_seconds: Seconds = 20
    #: Caps that are left out follow from the rates.
    planet_caps: Annotated[tuple[Count, ...], Length(10, 10)] | None = None
    home_cap: Count | None = None
    death_modifier: Annotated[int, Range(0)] = 1
    #: In tens of units a second.
    speed: Annotated[float, Range(0.001, 10_000)] = 10
    spy_report_seconds: Seconds = 30
    #: Speeds up growth, flight and spying alike.
    time_scale: Annotated[float, Range(0.01, 1000)] = 1

    max_players: Annotated[int, Range(1, 500_000)] = 20_000
    players_per_address: Count = 100
    connections_per_player: Count = 100
    #: Fleets in flight and spies at work, together.
    fleets_per_player: Count = 10_000
    fleets_per_order: Count = 300
    #: Two such views fit a connection's default outbox.
    view_bytes: Annotated[int, Range(100_000)] = 4_000_000
    login_seconds: Seconds = 120
    setup_seconds: Seconds = 900
    #: Wrong secrets for one account in a minute: from one address, and from all together.
    failed_logins_per_address: Count = 5
    failed_logins_per_account: Count = 20

    def home_growth(self) -> Growth:
        return self._growth(self.home_seconds, self.home_cap)

    def growth(self, size: int, is_home: bool = False) -> Growth:
        if is_home:
            return self.home_growth()
        cap = self.planet_caps[size - 1] if self.planet_caps else None
        return self._growth(self.planet_seconds[size - 1], cap)

    def all_growth(self) -> list[Growth]:
        return [self.home_growth(), *map(self.growth, SIZES)]

    def travel_ms(self, length: float) -> int:
        return int(length / (self.speed * self.time_scale) * 100)

    def _growth(self, seconds: float, cap: int | None) -> Growth:
        return Growth(
            period_ms=max(1, round(seconds * 1000 / self.time_scale)),
            cap=cap or _CAP_PER_SHIP_A_MINUTE * max(1, int(60 / seconds)),
            deaths=self.death_modifier,
        )

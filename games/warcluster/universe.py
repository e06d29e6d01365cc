"""The universe's rules: each command, timer and question, and where it leads."""

from typing import Any

from attrs import define

from games.warcluster import accounts, flights, landings, leaderboard, views, wire
from games.warcluster.bot import Admiral
from games.warcluster.events import Message
from games.warcluster.geometry import Canvas
from games.warcluster.messages import (
    EVENT,
    MALFORMED,
    Login,
    ScopeOfView,
    SetupParameters,
    StartMission,
    read_command,
)
from games.warcluster.settings import Settings
from games.warcluster.world import World
from realtime import Context, Game, Refused, on, receive, timer

ACCRUAL = "accrual"

_LARGEST_RESOLUTION = 500_000
_SHORTEST_ACCRUAL_MS = 1000


@define
class Universe(World, Game):
    name = "warcluster"
    settings_class = Settings
    plain_paths = ("/universe",)
    bot = Admiral
    routes = leaderboard.ROUTES
    emits = {EVENT: Message}
    invalid = unknown_event = MALFORMED

    @staticmethod
    def translate(event: str, arguments: list[Any]) -> tuple[str, list[Any]]:
        return read_command(event, arguments)

    def on_refusal(self, ctx: Context[Settings], refusal: Refused) -> None:
        wire.answer(ctx, "error", Message=refusal.reason)

    def on_settings(self, ctx: Context[Settings], previous: Settings) -> None:
        if ctx.settings.all_growth() != previous.all_growth():
            for planet in self.planets.values():
                planet.change_growth(ctx.settings.growth(planet.size, planet.is_home), ctx.now_ms)
                self.redraw(planet)

    # --- Coming and going ---

    def on_join(self, ctx: Context[Settings]) -> None:
        ctx.start_timer(accounts.DEADLINE, ctx.settings.login_seconds, ctx.client.id)

    @on("login")
    def log_in(self, ctx: Context[Settings], login: Login) -> None:
        """Enter as a known player, or begin to register a new one."""
        if ctx.client.id in self.visits or ctx.client.id in self.applicants:
            raise Refused(MALFORMED)
        accounts.log_in(self, ctx, login)

    @on("setup_parameters")
    def set_up(self, ctx: Context[Settings], setup: SetupParameters) -> None:
        """Choose a race and a sun, and get a solar system."""
        if ctx.client.id not in self.applicants:
            raise Refused(MALFORMED)
        accounts.set_up(self, ctx, setup)

    @timer(accounts.DEADLINE)
    def give_up_waiting(self, ctx: Context[Settings], client_id: str) -> None:
        self.applicants.pop(client_id, None)
        ctx.disconnect(client_id)

    def on_leave(self, ctx: Context[Settings]) -> None:
        client_id = ctx.client.id
        if client_id in self.visits:
            self.remove_visit(client_id)
            ctx.cancel_timer(ACCRUAL, client_id)
        else:
            self.applicants.pop(client_id, None)
            ctx.cancel_timer(accounts.DEADLINE, client_id)

    def _player(self, ctx: Context[Settings]) -> str:
        if ctx.client.id not in self.visits:
            raise Refused(MALFORMED)
        return self.visits.read[ctx.client.id].player

    # --- Looking ---

    @on("scope_of_view")
    def look(self, ctx: Context[Settings], view: ScopeOfView) -> None:
        """Get everything in a part of the map, and its changes from then on."""
        player, centre = self._player(ctx), (view.position.x, view.position.y)
        width, height = (min(extent, _LARGEST_RESOLUTION) for extent in view.resolution)
        visit = self.visits[ctx.client.id]
        if visit.scope is None:
            ctx.start_timer(ACCRUAL, _accrual_ms(ctx.settings) / 1000, ctx.client.id)
        visit.scope = views.show(self, ctx, player, Canvas(*centre, width, height))
        self.players[player].position = centre

    # Not a world timer: counts follow from their anchors, and an outage leaves nobody to tell.
    @timer(ACCRUAL)
    def accrue(self, ctx: Context[Settings], client_id: str) -> None:
        interval_ms = _accrual_ms(ctx.settings)
        views.show_growth(self, ctx, client_id, ctx.now_ms - interval_ms)
        ctx.start_timer(ACCRUAL, interval_ms / 1000, client_id)

    # --- Fleets ---

    @on("start_mission")
    def start_mission(self, ctx: Context[Settings], order: StartMission) -> None:
        """Send a share of the ships on each start planet to attack, supply or spy."""
        flights.carry_out(self, ctx, self._player(ctx), order)

    @timer(flights.BORDERS, world=True)
    def cross_borders(self, ctx: Context[Settings]) -> None:
        flights.cross_borders(self, ctx)

    @timer(flights.ARRIVAL, world=True)
    def arrive(self, ctx: Context[Settings], key: str) -> None:
        landings.land(self, ctx, key)

    @timer(landings.SPY_REPORT, world=True)
    def keep_watch(self, ctx: Context[Settings], key: str) -> None:
        landings.keep_watch(self, ctx, key)

    # --- For the HTTP routes ---

    @receive
    def list_players(self, ctx: Context[Settings], page: leaderboard.PlayersPage) -> None:
        ctx.unchanged()
        ctx.reply(page.rows(self))

    @receive
    def list_races(self, ctx: Context[Settings], totals: leaderboard.RaceTotals) -> None:
        ctx.unchanged()
        ctx.reply(totals.rows(self))

    @receive
    def search(self, ctx: Context[Settings], search: leaderboard.Search) -> None:
        ctx.unchanged()
        ctx.reply(search.rows(self))


def _accrual_ms(settings: Settings) -> int:
    return max(_SHORTEST_ACCRUAL_MS, settings.home_growth().period_ms)

"""What fleets do when they arrive: reinforce, fight or spy."""

from games.warcluster import views
from games.warcluster.flights import launch
from games.warcluster.settings import Settings
from games.warcluster.state import Mission, Planet, Report, Watch, report_key
from games.warcluster.world import World
from realtime import Context

SPY_REPORT = "spy report"


def land(world: World, ctx: Context[Settings], key: str) -> None:
    mission = world.remove_mission(key)
    if mission.type == "Spy" and world.planets.read[mission.target].owner != mission.player:
        _infiltrate(world, ctx, mission)
        return
    target = world.planets[mission.target]
    defender = target.owner
    is_gift = mission.type == "Supply" and defender == mission.target_owner
    returning = []
    if is_gift or defender == mission.player:
        target.add_ships(mission.ships, ctx.now_ms)
    else:
        returning = [survivors.entry for survivors in _fight(world, ctx, mission, target)]
    concerned = (mission.player, target.owner)
    views.announce(world, ctx, target.cell, [target], missions=returning, also_to=concerned)
    if target.owner != defender:
        views.tell_loser(world, ctx, defender, target)


def _fight(world: World, ctx: Context[Settings], mission: Mission, target: Planet) -> list[Mission]:
    """Returns the flight back of those who beat a home's garrison, since a home never falls."""
    fallen = min(mission.ships, target.ships_at(ctx.now_ms))
    survivors = mission.ships - fallen
    target.add_ships(-fallen, ctx.now_ms)
    if target.is_home and survivors:
        origin = world.planets.read[mission.source]
        return [launch(world, ctx, "Attack", mission.player, survivors, target, origin)]
    if not (target.is_home or target.ships):
        world.capture(target.name, mission.player, survivors, ctx.now_ms)
    return []


def _infiltrate(world: World, ctx: Context[Settings], mission: Mission) -> None:
    target = world.planets.read[mission.target]
    if target.owner == mission.target_owner:
        watch = Watch(mission.player, target.name, target.owner, mission.ships)
        world.add_watch(mission.key, watch)
        keep_watch(world, ctx, mission.key)
    else:
        views.tell_spy(world, ctx, mission.player, target)


def keep_watch(world: World, ctx: Context[Settings], key: str) -> None:
    """Spend a spy on a fresh report, or end the watch and let its last report lapse."""
    watch = world.watches[key]
    planet = world.planets.read[watch.planet]
    if watch.ships and planet.owner == watch.owner:
        watch.ships -= 1
        world.file_report(Report(watch.player, planet.name, planet.ships_at(ctx.now_ms), key))
        ctx.start_timer(SPY_REPORT, ctx.settings.spy_report_seconds / ctx.settings.time_scale, key)
    else:
        world.remove_watch(key)
        report = world.reports.read.get(report_key(watch.player, planet.name))
        # Another watch of the same player may have made a later report.
        if report is None or report.watch != key:
            return
        world.remove_report(report)
    views.tell_spy(world, ctx, watch.player, planet)

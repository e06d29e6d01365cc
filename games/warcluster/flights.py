"""Fleets from their launch until they land."""

from typing import get_args

from games.warcluster import views, wire
from games.warcluster.geometry import Point, length_of
from games.warcluster.messages import StartMission
from games.warcluster.settings import Settings
from games.warcluster.state import Mission, MissionType, Planet, route_of
from games.warcluster.world import World
from realtime import Context, Refused

ARRIVAL = "arrival"
BORDERS = "borders"

_TYPES: dict[str, MissionType] = {name: name for name in get_args(MissionType)}


def carry_out(world: World, ctx: Context[Settings], player: str, order: StartMission) -> None:
    target = _planet(world, order.end_planet)
    if target is None:
        raise Refused("End planet does not exist")
    if order.type not in _TYPES:
        raise Refused("Invalid mission type!")
    percent = order.fleet if 0 < order.fleet <= 100 else 100
    launched: list[Mission] = []
    failed: dict[str, str] = {}
    for key in order.start_planets:
        source = _planet(world, key)
        if source is None or source.owner != player:
            failed[key] = "The mission owner does not own the start planet."
        elif source is target:
            failed[key] = "Start and end planet are the same."
        elif not (ships := source.ships_at(ctx.now_ms) * percent // 100):
            failed[key] = "Not enough pilots on source planet!"
        elif world.fleet_counts[player] >= ctx.settings.fleets_per_player:
            failed[key] = "Too many fleets in flight."
        elif len(launched) >= ctx.settings.fleets_per_order:
            failed[key] = "Too many fleets in one order."
        else:
            world.planets[source.name].add_ships(-ships, ctx.now_ms)
            path = None if order.path is None else [(point.x, point.y) for point in order.path]
            kind = _TYPES[order.type]
            launched.append(launch(world, ctx, kind, player, ships, source, target, path))

    outcome: dict[str, object] = {}
    if launched:
        outcome["Missions"] = wire.joined(mission.entry for mission in launched)
    else:
        ctx.unchanged()
    if failed:
        outcome["FailedMissions"] = failed
    wire.answer(ctx, "send_missions", **outcome)
    for mission in launched:
        source = world.planets.read[mission.source]
        views.announce(world, ctx, source.cell, [source], missions=[mission.entry])


def launch(
    world: World,
    ctx: Context[Settings],
    kind: MissionType,
    player: str,
    ships: int,
    source: Planet,
    target: Planet,
    path: list[Point] | None = None,
) -> Mission:
    mission = Mission(
        type=kind,
        player=player,
        ships=ships,
        source=source.name,
        target=target.name,
        source_owner=source.owner,
        target_owner=target.owner,
        path=path,
        start_ms=ctx.now_ms,
        travel_ms=ctx.settings.travel_ms(length_of(route_of(source, path, target))),
    )
    while mission.key in world.missions or mission.key in world.watches:
        mission.start_ms += 1
    world.add_mission(mission)
    arrival_ms = mission.start_ms + mission.travel_ms
    ctx.start_timer(ARRIVAL, (arrival_ms - ctx.now_ms) / 1000, mission.key)
    if world.crossings and world.crossings[0][1] == mission.key:
        _await_crossing(world, ctx)
    return mission


def cross_borders(world: World, ctx: Context[Settings]) -> None:
    for cell, entries in world.sweep(ctx.now_ms).items():
        views.announce(world, ctx, cell, missions=entries)
    if world.crossings:
        _await_crossing(world, ctx)


def _await_crossing(world: World, ctx: Context[Settings]) -> None:
    ctx.start_timer(BORDERS, (world.crossings[0][0] - ctx.now_ms) / 1000)


def _planet(world: World, key: str) -> Planet | None:
    name = key.removeprefix(wire.PLANET_PREFIX)
    return None if name == key else world.planets.read.get(name)

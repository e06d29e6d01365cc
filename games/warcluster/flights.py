"""Fleets from their launch until they land."""

import math
from typing import get_args

from games.warcluster import views, wire
from games.warcluster.geometry import Point, Route
from games.warcluster.messages import StartMission
from games.warcluster.settings import Settings
from games.warcluster.state import Mission, MissionType, Planet
from games.warcluster.world import World
from realtime import Context, Refused

ARRIVAL = "arrival"
BORDER = "border"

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
        views.announce(world, ctx, mission.cell, [source], missions=[mission.entry])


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
    route = _route(source, path, target)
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
        travel_ms=ctx.settings.travel_ms(route.length),
        cell=source.cell,
    )
    while mission.key in world.missions or mission.key in world.watches:
        mission.start_ms += 1
    world.add_mission(mission)
    # Started now and never again, so that fleets that are due together land in launch order.
    _start_timer(ctx, ARRIVAL, mission, mission.travel_ms)
    _await_border(ctx, mission, route, 0)
    return mission


def cross_border(world: World, ctx: Context[Settings], key: str) -> None:
    mission, planets = world.missions.read[key], world.planets.read
    route = _route(planets[mission.source], mission.path, planets[mission.target])
    flown_ms = ctx.now_ms - mission.start_ms
    cell = route.cell_at(route.length * flown_ms / mission.travel_ms)
    if cell != mission.cell:
        world.move_mission(key, cell)
        views.announce(world, ctx, cell, missions=[mission.entry])
    _await_border(ctx, mission, route, flown_ms)


def _await_border(ctx: Context[Settings], mission: Mission, route: Route, flown_ms: int) -> None:
    if not mission.travel_ms:
        return
    border = route.exit_from(mission.cell, route.length * flown_ms / mission.travel_ms)
    if border is not None:
        # A fleet that is right on the border may still be in the old area.
        due_ms = max(flown_ms + 1, math.ceil(border * mission.travel_ms / route.length))
        if due_ms < mission.travel_ms:
            _start_timer(ctx, BORDER, mission, due_ms)


def _start_timer(ctx: Context[Settings], name: str, mission: Mission, flown_ms: int) -> None:
    ctx.start_timer(name, (mission.start_ms + flown_ms - ctx.now_ms) / 1000, mission.key)


def _route(source: Planet, path: list[Point] | None, target: Planet) -> Route:
    return Route([source.position, *(path or ()), target.position])


def _planet(world: World, key: str) -> Planet | None:
    name = key.removeprefix(wire.PLANET_PREFIX)
    return None if name == key else world.planets.read.get(name)

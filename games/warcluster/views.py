"""Who sees what. `seen_by` is the only way by which a garrison reaches the wire."""

from collections.abc import Collection, Sequence
from itertools import chain
from typing import Any

from games.warcluster import wire
from games.warcluster.geometry import Canvas, Cell, Scope
from games.warcluster.messages import EVENT
from games.warcluster.settings import Settings
from games.warcluster.state import Planet, report_key
from games.warcluster.world import World
from realtime import Context, group


def seen_by(world: World, player: str, planet: Planet, now_ms: int) -> bytes:
    entry = world.atlas.planet(planet.cell, planet.name)
    if planet.owner == player:
        return wire.with_count(entry, planet.ships_at(now_ms))
    if report := world.reports.read.get(report_key(player, planet.name)):
        return wire.with_count(entry, report.ships, spied=True)
    return entry


def show(world: World, ctx: Context[Settings], player: str, wanted: Canvas) -> Scope:
    """Answer with everything under the canvas, and with its changes from now on."""
    canvas, areas = world.atlas.survey(wanted, ctx.settings.view_bytes)
    planets: dict[str, bytes] = {}
    for area in areas:
        planets |= area.planets
    for name in chain(world.planets_of[player], world.spied_by[player]):
        if name in planets:
            planets[name] = seen_by(world, player, world.planets.read[name], ctx.now_ms)
    scope = canvas.scope
    ctx.listen(ctx.client.id, [*map(_column, scope.columns), *map(_row, scope.rows)])
    wire.answer(
        ctx,
        "scope_of_view_result",
        Planets=wire.joined_planets(planets.values(), ctx.now_ms),
        Suns=wire.joined(chain.from_iterable(area.suns for area in areas)),
        Missions=wire.joined(chain.from_iterable(area.missions for area in areas)),
        CanvasPoints={
            "TopLeft": wire.position(canvas.top_left),
            "BottomRight": wire.position(canvas.bottom_right),
        },
    )
    return scope


def show_growth(world: World, ctx: Context[Settings], client_id: str, since_ms: int) -> None:
    """Send a connection those of its player's planets in view that have grown or decayed."""
    visit, now_ms = world.visits.read[client_id], ctx.now_ms
    owned = (world.planets.read[name] for name in sorted(world.planets_of[visit.player]))
    entries = [
        seen_by(world, visit.player, planet, now_ms)
        for planet in owned
        if _looks_at(world, client_id, planet.cell)
        and planet.ships_at(now_ms) != planet.ships_at(since_ms)
    ]
    if entries:
        ctx.send(EVENT, _state_change(ctx, entries), to=client_id)


def announce(
    world: World,
    ctx: Context[Settings],
    cell: Cell,
    planets: Sequence[Planet] = (),
    *,
    suns: Sequence[bytes] = (),
    missions: Sequence[bytes] = (),
    also_to: Collection[str] = (),
) -> None:
    """Tell the viewers of one area, and the players in `also_to` wherever they look."""
    insiders = set(also_to)
    for planet in planets:
        insiders.update((planet.owner,), world.spies_on[planet.name])
    told: list[str] = []
    for player in sorted(insiders):
        clients = [
            client_id
            for client_id in world.clients_of[player]
            if player in also_to or _looks_at(world, client_id, cell)
        ]
        if clients:
            entries = [seen_by(world, player, planet, ctx.now_ms) for planet in planets]
            ctx.send(EVENT, _state_change(ctx, entries, suns, missions), to=clients)
            told += clients
    entries = [world.atlas.planet(cell, planet.name) for planet in planets]
    change = _state_change(ctx, entries, suns, missions)
    ctx.send(EVENT, change, to=_column(cell[0]), within=_row(cell[1]), skip=told)


def tell_spy(world: World, ctx: Context[Settings], player: str, planet: Planet) -> None:
    if clients := world.clients_of[player]:
        entry = seen_by(world, player, planet, ctx.now_ms)
        ctx.send(EVENT, _state_change(ctx, [entry]), to=clients)


def tell_loser(world: World, ctx: Context[Settings], player: str, planet: Planet) -> None:
    if clients := world.clients_of[player]:
        lost = wire.joined_planets([seen_by(world, player, planet, ctx.now_ms)], ctx.now_ms)
        ctx.send(EVENT, wire.message(ctx, "owner_change", Planet=lost), to=clients)


def _state_change(
    ctx: Context[Settings],
    planets: Sequence[bytes],
    suns: Sequence[bytes] = (),
    missions: Sequence[bytes] = (),
) -> dict[str, Any]:
    change = wire.message(ctx, "state_change")
    if planets:
        change["Planets"] = wire.joined_planets(planets, ctx.now_ms)
    if suns:
        change["Suns"] = wire.joined(suns)
    if missions:
        change["Missions"] = wire.joined(missions)
    return change


def _looks_at(world: World, client_id: str, cell: Cell) -> bool:
    scope = world.visits.read[client_id].scope
    return scope is not None and cell in scope


# A view listens to its columns and rows, and an area's viewers are those who hear both of its own.
# The widest view so joins about a hundred groups, where one for each area would make thousands.
def _column(index: int) -> str:
    return group(f"column {index}")


def _row(index: int) -> str:
    return group(f"row {index}")

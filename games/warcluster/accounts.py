"""Logging in, and a new player's arrival in the universe."""

import re
from collections import defaultdict

from games.warcluster import views, wire
from games.warcluster.geometry import Cell, cell_of
from games.warcluster.messages import Login, SetupParameters
from games.warcluster.races import RACES
from games.warcluster.settings import SIZES, Settings
from games.warcluster.state import Applicant, Credentials, Planet, Player
from games.warcluster.systems import planets_around, sun_position
from games.warcluster.world import World
from realtime import Context, fingerprint

#: The timer that closes a connection which has not got as far as `login_success`.
DEADLINE = "deadline"

_USERNAME = re.compile(r"[A-Za-z0-9_]{1,32}")
_NO_SECRET = fingerprint("")
_SUN_TEXTURES = range(6)
_MINUTE_MS = 60_000
_KNOWN_ADDRESSES = 4


def log_in(world: World, ctx: Context[Settings], login: Login) -> None:
    name, client = login.username, ctx.client
    credentials = Credentials(login.twitter_id, client.player if client.has_token else None)
    if not _USERNAME.fullmatch(name) or credentials.secret == _NO_SECRET:
        _turn_away(ctx, name)
    elif name in world.players and _authenticate(world, ctx, name, credentials):
        _send_server_params(ctx)
        _admit(world, ctx, name)
    elif name not in world.players and _has_room(world, ctx):
        world.applicants[client.id] = Applicant(name, credentials)
        ctx.start_timer(DEADLINE, ctx.settings.setup_seconds, client.id)
        _send_server_params(ctx)
        wire.answer(ctx, "request_setup_params")
    else:
        _turn_away(ctx, name)


def set_up(world: World, ctx: Context[Settings], setup: SetupParameters) -> None:
    applicant = world.applicants.pop(ctx.client.id)
    name = applicant.name
    race = setup.fraction if setup.race is None else setup.race
    is_valid = race in range(len(RACES)) and setup.sun_texture_id in _SUN_TEXTURES
    # Another connection may have finished with this name first.
    is_taken = name in world.players
    if is_valid and is_taken and _authenticate(world, ctx, name, applicant.credentials):
        _admit(world, ctx, name)
    elif is_valid and not is_taken and _has_room(world, ctx):
        _register(world, ctx, applicant, race, setup.sun_texture_id)
        _admit(world, ctx, name)
    else:
        _turn_away(ctx, name)


def _has_room(world: World, ctx: Context[Settings]) -> bool:
    address, settings = ctx.client.address, ctx.settings
    if address is not None and world.registrations[address] >= settings.players_per_address:
        return False
    return len(world.players) < settings.max_players


def _authenticate(world: World, ctx: Context[Settings], name: str, offered: Credentials) -> bool:
    player, address = world.players[name], _address_of(ctx)
    # A wrong token does not count as a guess, so strangers cannot lock out a player who has one.
    if player.credentials.token not in (None, offered.token):
        return False
    failures = player.failed_logins
    if ctx.now_ms - player.first_failure_ms >= _MINUTE_MS:
        failures.clear()
    if not _may_try(player, address, ctx.settings):
        return False
    if offered.secret != player.credentials.secret:
        if not failures:
            player.first_failure_ms = ctx.now_ms
        failures[address] = failures.get(address, 0) + 1
        return False
    return len(world.clients_of[name]) < ctx.settings.connections_per_player


def _may_try(player: Player, address: str, settings: Settings) -> bool:
    """A guesser shuts out only itself, and a crowd of them only addresses new to the account."""
    failures = player.failed_logins
    return failures.get(address, 0) < settings.failed_logins_per_address and (
        address in player.addresses or sum(failures.values()) < settings.failed_logins_per_account
    )


def _address_of(ctx: Context[Settings]) -> str:
    return ctx.client.address or "this machine"


def _register(
    world: World, ctx: Context[Settings], applicant: Applicant, race: int, sun_texture: int
) -> None:
    name, number = applicant.name, len(world.players)
    sun, position = world.sun_names.free_name(name), sun_position(number)
    planets = list(planets_around(sun, position, name, ctx.settings, ctx.now_ms))
    home = next(planet for planet in planets if planet.is_home)
    player = Player(
        name, applicant.credentials, race, number, sun, sun_texture, home.name, home.position
    )
    player.registered_at = ctx.client.address
    world.add_player(player, planets)

    sun_cell = cell_of(*position)
    by_area: defaultdict[Cell, list[Planet]] = defaultdict(list, {sun_cell: []})
    for planet in planets:
        by_area[planet.cell].append(planet)
    for cell, new_planets in by_area.items():
        suns = [wire.sun_entry(player)] if cell == sun_cell else []
        views.announce(world, ctx, cell, new_planets, suns=suns)


def _admit(world: World, ctx: Context[Settings], name: str) -> None:
    player, address = world.players[name], _address_of(ctx)
    others = [known for known in player.addresses if known != address]
    player.addresses = [*others, address][-_KNOWN_ADDRESSES:]
    race, home = RACES[player.race], world.planets.read[player.home]
    world.add_visit(ctx.client.id, name)
    ctx.cancel_timer(DEADLINE, ctx.client.id)
    wire.answer(
        ctx,
        "login_success",
        Username=name,
        RaceID=race.id,
        Fraction={"Id": race.id, "Color": race.byte_color, "Name": race.name},
        Position=wire.position(player.position),
        HomePlanet={"Name": home.name, "Position": wire.position(home.position)},
    )


def _turn_away(ctx: Context[Settings], name: str) -> None:
    wire.answer(ctx, "login_fail", Username=name)
    ctx.cancel_timer(DEADLINE, ctx.client.id)
    ctx.disconnect(ctx.client.id)


def _send_server_params(ctx: Context[Settings]) -> None:
    settings = ctx.settings
    wire.answer(
        ctx,
        "server_params",
        HomeSPM=settings.home_growth().ships_per_minute,
        PlanetsSPM={str(size): settings.growth(size).ships_per_minute for size in SIZES},
        ShipsDeathModifier=settings.death_modifier,
        Races={race["Name"]: race for race in wire.RACE_DATA},
    )

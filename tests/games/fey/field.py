"""A match in a chosen position, with three unit types whose figures the tests can rely on."""

from copy import deepcopy
from pathlib import Path

from attrs import evolve

from games.fey import Lobby
from games.fey.board import TIMES_OF_DAY
from games.fey.maps import GameMap
from games.fey.roster import Faction, UnitType
from games.fey.units import Unit, figures_of
from realtime import check_data

OK = {"message": "ok"}
BUNDLED = Lobby.load_settings({}, Path())
SMALL_MAP = "2p_Thistle_Ford.map"
F, G, W = "elvish_fighter", "orcish_grunt", "wose"
HOMES = {1: "11,0", 2: "11,11", 3: "0,11", 4: "11,5"}


def token(number):
    return f"the secret of player {number}"


def attack(reach, damage_type, damage, number, *properties):
    figures = {"damage": damage, "number": number, "properties": list(properties)}
    return {"name": "weapon", "type": reach, "damageType": damage_type, **figures}


def _type(figures, alignment, attacks, footings, resistances, **more):
    grounds = ("flat", "forest", "hills", "castle", "village", "shallow_water")
    terrain = {g: {"move": m, "cover": c} for g, (m, c) in zip(grounds, footings, strict=True)}
    none = dict.fromkeys(("blade", "pierce", "impact", "fire", "cold", "arcane"), 0)
    return {
        **dict(zip(("cost", "maxHp", "move", "maxXp"), figures, strict=True)),
        "name": "Unit",
        "level": 1,
        "alignment": alignment,
        "attacks": attacks,
        "terrain": terrain | {"mountains": {"move": 1, "cover": 0.6}},
        "resistances": none | resistances,
        **more,
    }


TYPES = {
    F: _type(
        (14, 33, 5, 40),
        "neutral",
        [attack("melee", "blade", 5, 4), attack("ranged", "pierce", 3, 3)],
        [(1, 0.4), (1, 0.6), (2, 0.5), (1, 0.6), (1, 0.6), (3, 0.2)],
        {"arcane": -0.1},
        advancesTo=["elvish_captain", "elvish_hero"],
    ),
    G: _type(
        (12, 38, 5, 42),
        "chaotic",
        [attack("melee", "blade", 9, 2)],
        [(1, 0.4), (2, 0.5), (1, 0.5), (1, 0.6), (1, 0.6), (3, 0.2)],
        {},
        advancesTo=["orcish_warrior"],
    ),
    W: _type(
        (20, 52, 4, 40),
        "lawful",
        [attack("melee", "impact", 13, 2)],
        [(1, 0.2), (1, 0.4), (2, 0.3), (1, 0.2), (1, 0.2), (2, 0.2)],
        {"pierce": 0.6, "impact": 0.4, "cold": 0.1, "fire": -0.5, "arcane": -0.3},
        fixedAttributes=["ambush", "regenerates"],
        attributeCount=0,
    ),
}


def like(type_id, **changes):
    return deepcopy(TYPES[type_id]) | changes


_SECOND = {"level": 2, "advancesTo": []}
_HERO_ATTACKS = [attack("melee", "blade", 8, 4), attack("ranged", "pierce", 6, 3)]
TYPES |= {
    "elvish_captain": like(F, **_SECOND, maxHp=47, maxXp=90, fixedAttributes=["leadership"]),
    "elvish_hero": like(F, **_SECOND, maxHp=51, maxXp=90, attacks=_HERO_ATTACKS),
    "orcish_warrior": like(
        G, **_SECOND, maxHp=58, maxXp=60, attacks=[attack("melee", "blade", 10, 3)]
    ),
}
_CHECKED = {name: check_data(UnitType, data) for name, data in TYPES.items()}
_FACTIONS = {"elves": Faction("Elves", [F, W], [F]), "orcs": Faction("Orcs", [G], [G])}


def point(place):
    x, y = map(int, place.split(","))
    return {"x": x, "y": y}


def path(places):
    return [point(place) for place in places.split()]


def names(events):
    return [event.name for event in events]


async def fill_room(players, map_name, *, factions=(), alliances=(), **options):
    """The first player opens a room, and all sit down, enter it and get ready."""
    owner = players[0]
    await owner.emit("create room", {"name": "Test", "map": map_name, **options})
    room = owner.latest("created room")["id"]
    for player in players:
        await player.emit("join room", {"id": room})
        await player.emit("enter room", room)
        await player.emit("ready", {"id": room, "ready": True})
    for slot, faction in enumerate(factions):
        await owner.emit("set faction", {"id": room, "slot": slot, "faction": faction})
    for slot, alliance in enumerate(alliances):
        await owner.emit("set alliance", {"id": room, "slot": slot, "alliance": str(alliance)})
    for player in players:
        player.take()
    return room


async def launch(players, map_name=SMALL_MAP, **options):
    await players[0].emit("launch room", await fill_room(players, map_name, **options))
    return players[0].latest("launched room")


def field_settings(terrain=None, types=None, **options):
    """Twelve by twelve hexes of grass, with the commanders far from the top left corner."""
    cells = {place: f"{team} Gg" for team, place in HOMES.items()} | (terrain or {})
    text = "\n".join(",".join(cells.get(f"{x},{y}", "Gg") for x in range(12)) for y in range(12))
    units = _CHECKED | {name: check_data(UnitType, data) for name, data in (types or {}).items()}
    maps = {"field.map": GameMap(text)}
    return evolve(BUNDLED, maps=maps, units=units, factions=_FACTIONS, **options)


class Field:
    """Team 1 is to move, at dusk. Odd teams are elves, and even ones orcs."""

    @classmethod
    async def open(cls, rumpus, terrain=None, *, types=None, **options):
        settings = field_settings(terrain, types)
        return await cls.on(await rumpus(Lobby, settings=settings), settings, **options)

    @classmethod
    async def on(cls, server, settings, *, alliances=(1, 2), time="dusk", **room):
        self = cls()
        self.server, self.settings = server, settings
        self.players = [await server.connect(token(n + 1)) for n in range(len(alliances))]
        factions = ["Elves", "Orcs", "Elves", "Orcs"][: len(alliances)]
        self.id = await launch(
            self.players, "field.map", factions=factions, alliances=alliances, **room
        )
        self.one, self.two = self.players[:2]
        self.observer = await server.connect()
        self.everyone = [*self.players, self.observer]
        for client in self.everyone:
            await client.emit("join game", self.id)
        with self.arrange() as match:
            match.round = TIMES_OF_DAY.index(time)
        self.heard()
        return self

    def arrange(self):
        return self.server.arrange(self.id)

    @property
    def match(self):
        return self.server.game(self.id)

    def unit(self, place):
        return self.match.units.read[place]

    def put(self, type_id, team, place, *traits, **state):
        kind = self.settings.units[type_id]
        unit = Unit(type_id, team, kind.level, attributes=[*kind.fixed_attributes, *traits])
        figures = figures_of(unit, kind)
        with self.arrange() as match:
            match.units[place] = evolve(
                unit, **({"hp": figures.max_hp, "move_left": figures.move} | state)
            )

    def move_commander(self, team, place):
        with self.arrange() as match:
            match.units[place] = match.units.pop(HOMES[team])

    def heard(self):
        return [client.take() for client in self.everyone]

    async def ask(self, client, event, **payload):
        """Forget all earlier events, send a request and return its acknowledgement."""
        self.heard()
        return await client.call(event, {"gameId": self.id, **payload})

    async def move(self, places, attack=None, dice="", *, by=None):
        """`dice` holds H for a hit and M for a miss. Returns the mover's `moved`."""
        mover = by or self.players[self.match.active - 1]
        self.server.script(*({"H": 0.0, "M": 0.999}[die] for die in dice.split()))
        extra = {} if attack is None else {"attackIndex": attack}
        assert await self.ask(mover, "move", path=path(places), **extra) == OK
        assert self.server.unused_script == []
        return next(event.data for event in mover.events if event.name == "moved")

    async def end_turn(self):
        """Returns the new team's `newTurn`."""
        assert await self.ask(self.players[self.match.active - 1], "endTurn") == OK
        events = self.players[self.match.active - 1].events
        return next(event.data for event in events if event.name == "newTurn")

    async def refused(self, client, event, **payload):
        """Check that a request changes nothing and reaches nobody else, and return the reason."""
        before = repr(self.match)
        answer = await self.ask(client, event, **payload)
        expected = {"move": [("moved", {})], "create": [("created", {})]}.get(event, [])
        assert client.take() == expected
        assert not any(self.heard())
        assert repr(self.match) == before
        return answer["error"]

    async def refused_move(self, places, attack=None, *, by=None):
        return await self.refused(by or self.one, "move", path=path(places), attackIndex=attack)

    async def view(self, client):
        await client.emit("alldata", {"gameId": self.id})
        return client.latest("initdata")

    async def units_seen(self, client):
        return {f"{unit['x']},{unit['y']}": unit for unit in (await self.view(client))["units"]}

"""Clients that speak WarCluster, and positions for them to play in."""

import orjson

from games.warcluster import Universe
from games.warcluster.settings import Settings
from games.warcluster.state import Planet

MALFORMED = "Unable to parse request"
NOT_OWNER = "The mission owner does not own the start planet."
HERE = "127.0.0.1"
SCREEN = [800, 600]
#: Far from every solar system of a test, so that views hold only what the test put there.
FAR = 1_000_000


class Commander:
    def __init__(self, client):
        self.client = client

    async def send(self, command, **fields):
        """Returns all that has arrived since the last look, and so the answer last."""
        await self.client.emit("message", {"Command": command, **fields})
        return self.heard()

    def heard(self, command=None):
        messages = [event.data for event in self.client.take()]
        return [message for message in messages if command in (None, message["Command"])]

    async def ask(self, command, answer, **fields):
        (reply,) = [m for m in await self.send(command, **fields) if m["Command"] == answer]
        return reply

    async def log_in(self, name, secret=None):
        secret = f"id of {name}" if secret is None else secret
        return await self.send("login", Username=name, TwitterId=secret)

    async def view(self, x=FAR, y=FAR, resolution=SCREEN):
        fields = {"Position": {"x": x, "y": y}, "Resolution": resolution}
        return await self.ask("scope_of_view", "scope_of_view_result", **fields)

    async def count(self, planet, x=FAR, y=FAR):
        return (await self.view(x, y))["Planets"][key(planet)]["ShipCount"]

    async def order(self, sources, target, fleet=100, kind="Attack", **fields):
        starts = [key(name) for name in ([sources] if isinstance(sources, str) else sources)]
        fields |= {"Type": kind, "StartPlanets": starts, "EndPlanet": key(target), "Fleet": fleet}
        return await self.ask("start_mission", "send_missions", **fields)

    async def launch(self, *arguments, **fields):
        (mission,) = (await self.order(*arguments, **fields))["Missions"].values()
        return mission


class Galaxy:
    def __init__(self, server):
        self.server = server
        self.settings = Settings()

    @classmethod
    async def open(cls, rumpus, checks=True, **settings):
        galaxy = cls(await rumpus(Universe, settings=settings, checks=checks))
        galaxy.settings = Universe.load_settings(settings, None)
        return galaxy

    @property
    def world(self):
        return self.server.game()

    async def connect(self, token=None, path="/universe", address=HERE):
        return Commander(await self.server.connect(token, path=path, address=address))

    async def enter(self, name, race=0, **options):
        """Log in, and register if need be."""
        commander = await self.connect(**options)
        messages = await commander.log_in(name)
        if commands(messages)[-1] == "request_setup_params":
            messages = await commander.send("setup_parameters", Race=race)
        assert commands(messages)[-1] == "login_success"
        commander.home = messages[-1]["HomePlanet"]["Name"]
        return commander

    async def enter_all(self, *names):
        return [await self.enter(name, race % 6) for race, name in enumerate(names)]

    def place(self, name, owner="", ships=10, at=(0, 0), *, origin=FAR, size=1, home=False):
        """A planet whose growth starts now. 100 units are a second's flight."""
        x, y = origin + at[0], origin + at[1]
        growth = self.settings.growth(size, home)
        with self.server.arrange() as world:
            now = self.server.now_ms
            world.add_planet(Planet(name, x, y, 0, size, home, owner, ships, now, *growth))

    def holding(self, name):
        planet = self.world.planets.read[name]
        return planet.owner, planet.ships_at(self.server.now_ms)

    async def get(self, url):
        response = await self.server.http("GET", url)
        assert ("Access-Control-Allow-Origin", "*") in response.headers
        body = orjson.loads(response.body) if response.status == 200 else response.body.decode()
        return response.status, body


def key(name):
    return f"planet.{name}"


def commands(messages):
    return [message["Command"] for message in messages]


def errors(messages):
    return [message["Message"] for message in messages]


def point(position):
    return position["X"], position["Y"]


def sightings(messages, planet):
    """Each count of a planet that the messages show, with whether it is a spy's."""
    shown = (m.get("Planets", m.get("Planet", {})).get(key(planet)) for m in messages)
    return [(data["ShipCount"], data.get("IsSpied", False)) for data in shown if data]

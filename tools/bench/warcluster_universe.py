"""What the WarCluster benchmarks share: a large universe, built offline, and its players."""

import gc
import math
import random
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import orjson
import trio
from attrs import frozen

from games.warcluster import Universe
from games.warcluster.settings import Settings
from games.warcluster.state import Planet
from realtime import LOBBY, Client
from realtime.engine.instance import Instance
from realtime.engine.keys import Keys
from realtime.engine.service import Service
from realtime.engine.snapshots import take_snapshot
from realtime.store.interface import Batch
from realtime.store.sqlite import open_store
from tools.bench.harness import Crowd, WebSocket, served
from tools.served import Served

#: More than ten, so that ten a player are still in flight when a benchmark ends.
FLEETS_PER_PLAYER = 11
SCREEN = (1920, 1080)
#: In areas, each way. Such flights last up to a quarter of an hour.
_REACH = 6


@frozen
class Account:
    name: str
    home: Planet
    #: The planet that is nearest to the home.
    neighbour: Planet

    @property
    def login(self) -> dict[str, str]:
        return _login(self.name)


def _login(name: str) -> dict[str, str]:
    return {"Username": name, "TwitterId": f"id of {name}"}


def now_ms() -> float:
    return time.time() * 1000


@contextmanager
def served_universe(players: int, *, fleet_speed: float) -> Iterator[tuple[Served, list[Account]]]:
    """`fleet_speed` is that of the fleets that are already in flight."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        # In a process of its own, so that the clients do not carry a universe around.
        with ProcessPoolExecutor(1, initializer=gc.disable) as builder:
            settings = Settings(speed=fleet_speed)
            accounts = builder.submit(trio.run, _build, folder / "data", players, settings).result()
        # A pause of the clients would count as the server's lateness.
        gc.disable()
        with served("--game", "warcluster", folder=folder) as server:
            yield server, accounts


async def _build(data: Path, players: int, settings: Settings) -> list[Account]:
    service = Service(Universe, settings, Keys(b"used for nothing"))
    world = Universe()
    instance = Instance(
        service,
        service.lobby,
        LOBBY,
        world,
        seed="benchmark",
        time_ms=0,
        downtime=0,
        settings_digest=service.settings_digest,
    )

    def request(name: str, command: str, fields: dict[str, Any]) -> None:
        client = Client(f"c:{name}", f"p:{name}")
        rule = service.lobby.requests[command]
        assert not instance.request(rule, client, [fields], 0, int(now_ms())).refusal

    names = [f"player{number}" for number in range(players)]
    for name in names:
        request(name, "login", _login(name))
        request(name, "setup_parameters", {"Race": len(world.players) % 6})
    planets, dice = list(world.planets.read.values()), random.Random(1)
    by_area = {planet.cell: planet for planet in dice.sample(planets, len(planets))}
    accounts = []
    for number, name in enumerate(names):
        home = world.planets.read[world.players.read[name].home]
        while world.fleet_counts[name] < FLEETS_PER_PLAYER:
            column, row = (index + dice.randint(-_REACH, _REACH) for index in home.cell)
            if target := by_area.get((column, row)):
                request(name, "start_mission", order(home, target))
        world.remove_visit(f"c:{name}")
        system = planets[10 * number : 10 * number + 10]
        system.sort(key=lambda planet: math.dist(home.position, planet.position))
        accounts.append(Account(name, home, system[1]))

    # To the store, the game begins here.
    instance.sequence = 0
    batch = Batch(
        snapshots=[take_snapshot(instance, "live", whole=True)],
        settings={service.settings_digest: service.settings_json},
        alive_ms=int(now_ms()),
    )
    async with open_store(data, history_entries=1) as store:
        await store.commit(batch)
    return accounts


def order(source: Planet, target: Planet) -> dict[str, Any]:
    starts, end = [f"planet.{source.name}"], f"planet.{target.name}"
    return {"Type": "Attack", "StartPlanets": starts, "EndPlanet": end, "Fleet": 1}


class Commander(WebSocket):
    """Logs in, looks at its home, and notes how late each of its fleets is reported to land."""

    def __init__(self, crowd: Crowd, account: Account) -> None:
        super().__init__(crowd, "/universe")
        self.account = account
        self.views = 0
        self.view_bytes = 0
        self.launches = 0
        self.due: list[int] = []
        self.late_ms: list[float] = []

    def command(self, name: str, **fields: Any) -> None:
        self.send(orjson.dumps({"Command": name, **fields}))

    def look(self, resolution: tuple[int, int] = SCREEN) -> None:
        home = self.account.home
        self.command("scope_of_view", Position={"x": home.x, "y": home.y}, Resolution=resolution)

    def launch(self, **fields: Any) -> None:
        self.command("start_mission", **order(self.account.home, self.account.neighbour), **fields)

    def stop_reading(self) -> None:
        self.crowd.selector.unregister(self._socket)

    def on_open(self) -> None:
        self.command("login", **self.account.login)
        self.look()

    def on_text(self, text: bytes) -> None:
        _, _, _, command, _, _, stamp, _ = text[:80].split(b'"', 7)
        if command == b"scope_of_view_result":
            self.views += 1
            self.view_bytes = len(text)
        elif command == b"send_missions":
            (mission,) = orjson.loads(text)["Missions"].values()
            self.due.append(mission["StartTime"] + mission["TravelTime"])
            self.launches += 1
        elif command == b"state_change" and (time_ms := int(stamp[1:-1])) in self.due:
            self.due.remove(time_ms)
            self.late_ms.append(now_ms() - time_ms)
        elif command in (b"error", b"login_fail"):
            raise ConnectionError(text.decode())


def log_in(crowd: Crowd, accounts: list[Account]) -> list[Commander]:
    commanders = [Commander(crowd, account) for account in accounts]
    assert crowd.run(until=lambda: all(commander.views for commander in commanders))
    return commanders

"""A real engine, and nodes of the installed command on it."""

import re
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager

from realtime.cluster.roster import SHARDS, Roster, shard_of
from tests.realtime.console.operating import TOKEN, Operated
from tests.serving import require
from tools.engine import PROGRAM, EngineServer

KEYS = {"RUMPUS_SECRET_KEY": "the key of all the nodes", "RUMPUS_ADMIN_TOKEN": TOKEN}
#: For tests in which no lease is to lapse, however busy the machine is.
PATIENT = "limits.lease_seconds = 60"


def engine_in(folder, *settings):
    require(PROGRAM, "needs valkey-server or redis-server, from your package manager")
    return EngineServer(folder / "engine", *settings)


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never came to that"
        time.sleep(0.02)
    return result


@contextmanager
def paused(server):
    server.process.send_signal(signal.SIGSTOP)
    try:
        yield
    finally:
        server.process.send_signal(signal.SIGCONT)


class Cluster:
    def __init__(self, engine, nodes):
        self.engine = engine
        self.nodes = nodes

    @property
    def roster(self):
        packed = self.engine.command("GET rumpus:roster").partition(b"\r\n")[2][:-2]
        return Roster.from_notice(b"r" + packed)

    def name_of(self, node):
        return re.findall(r"node (\w+) is one of", node.log)[-1]

    def owner_of(self, address):
        def find():
            name = self.roster.owners[shard_of(address)]
            return next((node for node in self.nodes if self.name_of(node) == name), None)

        return wait_until(find)

    def kill(self, node):
        """Returns once the others have been given its shards."""
        node.kill()
        name = self.name_of(node)
        wait_until(lambda: name not in self.roster.nodes)

    def is_balanced(self):
        roster = self.roster
        shares = [len(roster.shards_of(name)) for name in roster.nodes]
        return len(shares) == len(self.nodes) and max(shares) <= -(-SHARDS // len(shares))

    def ids_on(self, node, service):
        """Ids of games that this node would own."""
        owners, name = self.roster.owners, self.name_of(node)
        ids = (f"game{number}" for number in range(10_000))
        return (each for each in ids if owners[shard_of(f"{service}/{each}")] == name)

    @property
    def log(self):
        return "".join(node.log for node in self.nodes)


def node_in(folder, url, *arguments, config=""):
    folder.mkdir(exist_ok=True)
    return Operated(folder, "--store", url, *map(str, arguments), config=config, env=KEYS)


@contextmanager
def open_cluster(folder, *arguments, count=3, config=""):
    with engine_in(folder) as engine, ExitStack() as stack:
        nodes = [
            node_in(folder / f"node{number}", engine.url, *arguments, config=config)
            for number in range(count)
        ]
        with ThreadPoolExecutor() as pool:
            list(pool.map(stack.enter_context, nodes))
        cluster = Cluster(engine, nodes)
        wait_until(cluster.is_balanced)
        yield cluster

"""A cluster on this machine: `python -m tools.bench.cluster moves|failover [--games N]`.

`moves` gives the CPU of a stored move whose game is on the player's node, and on another.
`failover` kills a node, and times the gap until each of its games has taken a move again.
"""

import argparse
import itertools
import re
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from realtime.cluster.roster import SHARDS, Roster, shard_of
from realtime.net import raise_open_file_limit
from tools.bench.harness import Crowd, Player, cpu_seconds
from tools.engine import EngineServer
from tools.served import Served

_GAME = str(Path(__file__).with_name("duel.py"))
_KEY = {"RUMPUS_SECRET_KEY": "the key of this benchmark"}


class Duellist(Player):
    """Takes a seat, and then moves as fast as it is answered, if it `keeps_moving`."""

    moves = 0
    keeps_moving = False

    def __init__(self, crowd: Crowd, node: Served, game_id: str, *, is_new: bool) -> None:
        crowd.port = node.port
        super().__init__(crowd, f"token=the-player-of-the-game-{game_id}")
        self.game_id = game_id
        self.has_moved = False
        self._is_new = is_new

    def on_connect(self) -> None:
        self.emit("sit", self.game_id, self._is_new, then=self.move)

    def move(self, _: object = None) -> None:
        self.emit("move", 7, then=self._on_moved)

    def _on_moved(self, answer: object) -> None:
        if not isinstance(answer, int):
            raise SystemExit(f"a move was refused: {answer}")
        self.has_moved = True
        Duellist.moves += 1
        if Duellist.keeps_moving:
            self.move()

    def on_json(self, json: bytes) -> None:
        pass


@contextmanager
def _cluster(count: int) -> Iterator[tuple[EngineServer, list[Served]]]:
    with tempfile.TemporaryDirectory() as scratch, ExitStack() as stack:
        engine = stack.enter_context(EngineServer(Path(scratch)))
        nodes = []
        for number in range(count):
            (folder := Path(scratch, str(number))).mkdir()
            node = Served(folder, "--game", _GAME, "--store", engine.url, env=_KEY)
            nodes.append(stack.enter_context(node))
        while max(len(_roster(engine).shards_of(_name(n))) for n in nodes) > -(-SHARDS // count):
            time.sleep(0.1)
        yield engine, nodes


def _roster(engine: EngineServer) -> Roster:
    return Roster.from_notice(b"r" + engine.command("GET rumpus:roster").partition(b"\r\n")[2][:-2])


def _name(node: Served) -> str:
    name: str = re.findall(r"node (\w+) is one of", node.log)[-1]
    return name


def _ids_on(engine: EngineServer, node: Served, prefix: str) -> Iterator[str]:
    owners, name = _roster(engine).owners, _name(node)
    ids = (f"{prefix}{number}" for number in itertools.count())
    return (each for each in ids if owners[shard_of(f"duel/{each}")] == name)


def _seat(crowd: Crowd, node: Served, ids: list[str], *, is_new: bool) -> list[Duellist]:
    players = [Duellist(crowd, node, game_id, is_new=is_new) for game_id in ids]
    if not crowd.run(until=lambda: all(player.has_moved for player in players)):
        raise SystemExit("some players were not seated")
    return players


def _cost(engine: EngineServer, nodes: list[Served], games: int, hops: int) -> tuple[float, float]:
    """Microseconds for each move: in all nodes together, and in the engine."""
    crowd, players = Crowd(0), []
    for number, owner in enumerate(nodes):
        ids = list(itertools.islice(_ids_on(engine, owner, f"h{hops}-"), games))
        for is_new in (True, False):
            players += _seat(crowd, nodes[(number + hops) % len(nodes)], ids, is_new=is_new)
    Duellist.keeps_moving = True
    for player in players:
        player.move()
    crowd.run(seconds=1)
    before = Duellist.moves, sum(map(cpu_seconds, nodes)), cpu_seconds(engine)
    crowd.run(seconds=5)
    moves = (Duellist.moves - before[0]) / 1e6
    costs = (
        (sum(map(cpu_seconds, nodes)) - before[1]) / moves,
        (cpu_seconds(engine) - before[2]) / moves,
    )
    Duellist.keeps_moving = False
    for player in players:
        player.close()
    crowd.run(seconds=1)
    return costs


def moves(games: int) -> None:
    for count in (2, 8):
        with _cluster(count) as (engine, nodes):
            near, far = (_cost(engine, nodes, games, hops) for hops in (0, 1))
        print(
            f"{count} nodes, {games} games on each: a local move takes {near[0]:.0f} µs and "
            f"{near[1]:.0f} in the engine; a far one {far[0]:.0f} and {far[1]:.0f}: "
            f"{sum(far) / sum(near):.2f} times as much"
        )


def failover(games: int) -> None:
    with _cluster(3) as (engine, nodes):
        crowd, (doomed, survivor, _) = Crowd(0), nodes
        ids = list(itertools.islice(_ids_on(engine, doomed, "g"), games))
        players = _seat(crowd, survivor, ids, is_new=True)
        began = time.monotonic()
        doomed.kill()
        crowd.run(until=lambda: not any(player.open for player in players))
        noticed = time.monotonic() - began
        _seat(crowd, survivor, ids, is_new=False)
        print(
            f"{games:,} games: their players are told to reconnect {noticed:.1f} s after the kill, "
            f"and all have moved again after {time.monotonic() - began:.1f} s"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["moves", "failover"])
    parser.add_argument("--games", type=int, default=100, help="on each node")
    options = parser.parse_args()
    raise_open_file_limit()
    (moves if options.what == "moves" else failover)(options.games)


if __name__ == "__main__":
    main()

"""Each game's own bots play over real sockets, while their nodes are killed and restarted."""

import itertools
import random
from functools import partial
from unittest.mock import patch

import trio

from realtime.api.chance import Chance
from realtime.bots import load
from realtime.bots.protocol import PLAIN
from realtime.bots.soak import bot_of
from realtime.cli.config import read_config
from realtime.cli.loading import load_games
from realtime.cluster.tools import ClusterReader
from tests.realtime.cluster.nodes import open_cluster, wait_until

GAMES = "robots", "utl", "darsia", "fey", "warcluster"
#: Between two failures. More might bring a game to its natural end.
MOVES = 2


class Player(load._TimedDriver):
    """A move is a request that its bot thought about first, and that was not refused."""

    thinking = False

    def _act(self, action, key):
        if self.venue.moves_wanted <= 0:
            self.plan(1, action, key)
            return
        self.thinking = True
        super()._act(action, key)
        self.thinking = False

    def emit(self, line, event, arguments, then):
        def count(*answer):
            if not (answer and isinstance(answer[0], dict) and "error" in answer[0]):
                self.venue.moves_wanted -= 1
            if then is not None:
                then(*answer)

        is_plain = line.target.revision == PLAIN
        super().emit(line, event, arguments, count if self.thinking and not is_plain else then)

    def on_message(self, line, message):
        super().on_message(line, message)
        if '"send_missions"' in str(message):
            self.venue.moves_wanted -= 1

    def on_lost(self):
        load.Driver.on_lost(self, self.venue.call_after(0.2, self.connect))


class Party(load.LoadTest):
    """One party of one game. Each connection goes to the next node."""

    def __init__(self, name, nodes):
        [lobby] = load_games([name])
        plan = bot_of(lobby).soak(lobby, read_config(None, [lobby]).games[0].settings)
        chance = Chance(random.Random(1).random)
        bots = max((plan.party(chance) for _ in range(5)), key=len)
        if name == "utl":
            # Its host would deal without those who are slow to connect, and they would leave.
            bots[0].options["minPlayersCount"] = len(bots)
        if name == "robots":
            # Its host would leave after one battle, which is short if robots were late for it.
            bots[0].show_results = partial(bots[0].set_state, "lobby")
        plan.party = lambda _: bots
        super().__init__(plan, "", bots=len(bots), seconds=3600, speed=20)
        self.moves_wanted = float("inf")
        self._nodes = itertools.cycle(nodes)

    async def _carry(self, line):
        self._url = f"ws://127.0.0.1:{next(self._nodes).port}"
        await super()._carry(line)

    def on_gone(self, driver):
        self.errors[f"a {type(driver.bot).__name__} left its game"] += 1


def stored_games(cluster):
    return {game.address: game.status for game in ClusterReader(cluster.engine.url).summaries()}


def fail_in_every_way(cluster, parties):
    def wait_for_play():
        for party in parties:
            party.moves_wanted = MOVES
        wait_until(lambda: all(party.moves_wanted <= 0 or party.errors for party in parties))
        assert not any(party.errors for party in parties), [party.errors for party in parties]

    def have_begun():
        games = stored_games(cluster)
        for party in parties:
            name = party.lobby.name
            if sum(game.startswith(f"{name}/") for game in games) > (name != "warcluster"):
                party.moves_wanted = 0
        return not any(party.moves_wanted for party in parties)

    wait_until(have_begun)
    wait_for_play()
    games = stored_games(cluster)

    owners = [cluster.owner_of(address) for address in games if not address.endswith("/lobby")]
    cluster.kill(owner := max(owners, key=owners.count))
    wait_for_play()
    owner.start()
    for node in cluster.nodes:
        assert node.stop() == 0
        node.start()
        wait_for_play()
    now = stored_games(cluster)
    assert {address: now[address] for address in games} == dict.fromkeys(games, "live")
    assert "aside" not in now.values()


async def test_five_games_go_on_through_a_kill_and_a_rolling_restart(tmp_path):
    arguments = [word for game in GAMES for word in ("--game", game)]
    with open_cluster(tmp_path, *arguments) as cluster, patch.object(load, "_TimedDriver", Player):
        parties = [Party(name, cluster.nodes) for name in GAMES]
        async with trio.open_nursery() as nursery:
            for party in parties:
                nursery.start_soon(party.run, lambda share: None)
            await trio.to_thread.run_sync(partial(fail_in_every_way, cluster, parties))
            nursery.cancel_scope.cancel()
    assert "Traceback" not in cluster.log

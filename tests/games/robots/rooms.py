"""Nine real clients in one room."""

import threading
from concurrent.futures import ThreadPoolExecutor

import socketio

from tests.serving import CLIENTS, run_node

COUNT = 60
TEXT = "é🎉\x1e:"
WAYS = {"polling": ["polling"], "websocket": ["websocket"], "upgrade": ["polling", "websocket"]}


class PythonPlayer:
    def __init__(self, url, way):
        self.name = f"python-{way}"
        self.heard = []
        self.arrival = threading.Condition()
        self.client = socketio.Client(reconnection=False, handle_sigint=False)
        # By default each message gets a thread of its own, which loses their order.
        self.client.eio.start_background_task = self.in_order(self.client.eio.start_background_task)
        self.client.on("game-message", self.hear)
        self.client.connect(url, transports=WAYS[way])
        assert self.client.transport() == WAYS[way][-1]

    @staticmethod
    def in_order(start):
        return lambda task, *args: task(*args) if args else start(task)

    def hear(self, message):
        with self.arrival:
            self.heard.append(message)
            self.arrival.notify_all()

    def wait_for(self, how_many, **fields):
        def enough():
            return sum(fields.items() <= message.items() for message in self.heard) == how_many

        with self.arrival:
            assert self.arrival.wait_for(enough, 30)


def play_in_a_mixed_room(url):
    run_node("-e", "")
    with ThreadPoolExecutor() as pool:
        players = [PythonPlayer(url, way) for way in WAYS]
        host = players[0]
        game_id = host.client.call("newgame")["gameID"]
        for player in players[1:]:
            player.client.call("joingame", {"gameID": game_id, "username": player.name})
        node = pool.submit(run_node, CLIENTS / "mixed_room.cjs", url, game_id, 3, COUNT)
        host.wait_for(6, n=0)
        for n in range(COUNT):
            for player in players:
                player.client.emit("game-message", {"action": "count", "n": n, "text": TEXT})
        host.wait_for(9, n=COUNT - 1)
        host.client.call("updateGameState", {"gameState": "results"})
        for player in players:
            assert player.client.call("game-message", {"action": "done"}) == {"message": "ok"}
        assert len(node.result().split()) == 6
        for player in players:
            player.wait_for(9, action="done")
            counts = [message for message in player.heard if message["action"] == "count"]
            for name in {message["username"] for message in counts}:
                assert [m["n"] for m in counts if m["username"] == name] == list(range(COUNT))
            assert len(counts) == 9 * COUNT and {message["text"] for message in counts} == {TEXT}
        list(pool.map(lambda player: player.client.disconnect(), players))

"""The installed command with the tavern in it, its operator, and its guests."""

import http.client
import json
from contextlib import ExitStack, contextmanager
from pathlib import Path
from urllib.parse import urlencode

from websockets.sync.client import connect

from tests.serving import Served

TOKEN = "the-operators-own-token"
BEARER = {"Authorization": f"Bearer {TOKEN}"}
TAVERN = Path(__file__).with_name("tavern.py")


class Guest:
    def __init__(self, socket):
        self.socket = socket
        socket.recv(10)
        socket.send("40")
        socket.recv(10)

    def call(self, *values):
        self.socket.send("420" + json.dumps(values))
        while not (text := self.socket.recv(10)).startswith("430"):
            pass
        return json.loads(text[3:])[0]


class Operated(Served):
    def request(self, path, headers=BEARER):
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=30)
        connection.request("GET", path, headers=headers)
        with connection.getresponse() as response:
            return response.status, response.read().decode()

    def ask(self, name, **query):
        return json.loads(self.request(f"/console/api/{name}?{urlencode(query)}")[1])

    def seat(self, booth, name):
        url = f"ws://127.0.0.1:{self.port}/socket.io/?EIO=4&transport=websocket"
        socket = connect(url, proxy=None, max_queue=None, close_timeout=0)
        guest = Guest(self.sockets.enter_context(socket))
        guest.call("sit", booth, name)
        return guest


@contextmanager
def open_tavern(folder, *, game=TAVERN, token=TOKEN, config=""):
    env = {"RUMPUS_ADMIN_TOKEN": token} if token else {}
    served = Operated(folder, "--game", str(game), env=env, config=config)
    with served, ExitStack() as served.sockets:
        yield served

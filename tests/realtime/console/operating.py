"""An operator of the test kit's server, and of the installed command with the tavern in it."""

import http.client
import json
from contextlib import ExitStack, contextmanager
from pathlib import Path
from urllib.parse import urlencode

from prometheus_client.parser import text_string_to_metric_families
from websockets.sync.client import connect

from realtime.console import Console
from realtime.console.survey import LoneSurvey
from realtime.net import Request
from tests.serving import Served

TOKEN = "the-operators-own-token"
BEARER = {"Authorization": f"Bearer {TOKEN}"}
TAVERN = Path(__file__).with_name("tavern.py")


class Operator:
    def __init__(self, server):
        self.server = server
        self.console = Console(TOKEN, None, server.hub, server.gateway, LoneSurvey(server.hub))

    async def send(self, path, method="GET", headers=None, **query):
        headers = {"authorization": f"Bearer {TOKEN}"} if headers is None else headers
        response = await self.console(
            Request(method=method, path=path, query=query, headers=headers)
        )
        await self.server.settle()
        return response

    async def ask(self, name, method="GET", **query):
        return json.loads((await self.send(f"/console/api/{name}", method, **query)).body)

    async def metrics(self):
        families = text_string_to_metric_families((await self.send("/metrics")).body.decode())
        samples = (sample for family in families for sample in family.samples)
        return {" ".join([s.name, *s.labels.values()]): s.value for s in samples}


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
    def request(self, path, headers=BEARER, body=None):
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=30)
        connection.request("GET" if body is None else "POST", path, body, headers)
        with connection.getresponse() as response:
            return response.status, response.read().decode()

    def post(self, path, value, headers=BEARER):
        headers = headers | {"Content-Type": "application/json"}
        status, text = self.request(path, headers, json.dumps(value))
        return status, json.loads(text)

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

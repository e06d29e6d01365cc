"""A small blocking Socket.IO client."""

import itertools
from contextlib import contextmanager

import orjson
from websockets.sync.client import connect


class Client:
    def __init__(self, socket, token, events, namespace):
        self.events = events
        self._socket = socket
        self._to = f"{namespace}," if namespace else ""
        self._ack_ids = itertools.count()
        self._read_until("0")
        socket.send(f"40{self._to}" + orjson.dumps({"token": token} if token else {}).decode())
        self._read_until("40")

    def emit(self, *values):
        self._socket.send(f"42{self._to}{orjson.dumps(values).decode()}")

    def call(self, *values):
        ack_id = next(self._ack_ids)
        self._socket.send(f"42{self._to}{ack_id}{orjson.dumps(values).decode()}")
        return orjson.loads("[" + self._read_until(f"43{self._to}{ack_id}["))[0]

    def _read_until(self, prefix):
        while not (text := self._socket.recv(timeout=30)).startswith(prefix):
            if text == "2":
                self._socket.send("3")
            elif text == "1":
                self._socket.close()
            elif text.startswith("42"):
                self.events.append(orjson.loads(text[2 + len(self._to) :]))
            else:
                raise AssertionError(f"expected {prefix}, but got {text}")
        return text.removeprefix(prefix)


@contextmanager
def connected(served, token=None, events=None, namespace=""):
    url = f"ws://127.0.0.1:{served.port}/socket.io/?EIO=4&transport=websocket"
    with connect(url, proxy=None, ping_interval=None, max_queue=None) as socket:
        yield Client(socket, token, [] if events is None else events, namespace)

"""What the benchmarks share: a server on a core of its own, light clients, and figures.

The clients are as cheap as Python allows, so that the server is what gets measured.
"""

import itertools
import os
import selectors
import socket
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import orjson

from realtime.net import raise_open_file_limit
from tools.engine import EngineServer
from tools.served import Served

_UPGRADE = (
    "GET {target} HTTP/1.1\r\nHost: 127.0.0.1\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
    "Sec-WebSocket-Key: cnVtcHVzIGJlbmNobWFyaw==\r\nSec-WebSocket-Version: 13\r\n\r\n"
)
_TEXT, _PING, _PONG = 1, 9, 10
_CORES = sorted(os.sched_getaffinity(0))


@contextmanager
def served(*arguments: str, config: str = "", folder: Path | None = None) -> Iterator[Served]:
    """The server gets the first core, and this process the last."""
    raise_open_file_limit()
    with (
        tempfile.TemporaryDirectory() as scratch,
        Served(folder or Path(scratch), *arguments, config=config, core=_CORES[0]) as server,
    ):
        os.sched_setaffinity(0, {_CORES[-1]})
        yield server


def cpu_seconds(server: Served | EngineServer) -> float:
    fields = Path(f"/proc/{server.process.pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def memory_mib(server: Served) -> float:
    pages = Path(f"/proc/{server.process.pid}/statm").read_text().split()[1]
    return int(pages) * os.sysconf("SC_PAGE_SIZE") / 2**20


def percentile(values: Sequence[float], share: float) -> float:
    return sorted(values)[min(len(values) - 1, int(len(values) * share))]


class Crowd:
    """Drives any number of clients from one thread."""

    def __init__(self, port: int) -> None:
        self.port = port
        self.selector = selectors.DefaultSelector()

    def run(self, *, until: Callable[[], object] = lambda: False, seconds: float = 60) -> bool:
        """Read until the condition holds, or the time is up. Returns whether it held."""
        deadline = time.monotonic() + seconds
        while not until():
            left = deadline - time.monotonic()
            if left <= 0:
                return False
            for key, _ in self.selector.select(min(left, 0.05)):
                key.data.read()
        return True


class WebSocket:
    """A bare WebSocket. Set or override `on_text`."""

    def __init__(self, crowd: Crowd, target: str) -> None:
        self.crowd = crowd
        self.open = False
        self._buffer = bytearray()
        self._socket = socket.create_connection(("127.0.0.1", crowd.port))
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._socket.sendall(_UPGRADE.format(target=target).encode())
        crowd.selector.register(self._socket, selectors.EVENT_READ, self)

    def on_open(self) -> None:
        pass

    def on_text(self, text: bytes) -> None:
        pass

    def send(self, payload: bytes, kind: int = _TEXT) -> None:
        size = len(payload)
        if size < 126:
            header = bytes((0x80 | kind, 0x80 | size))
        elif size < 2**16:
            header = bytes((0x80 | kind, 0xFE)) + size.to_bytes(2)
        else:
            header = bytes((0x80 | kind, 0xFF)) + size.to_bytes(8)
        self._socket.sendall(header + b"\0\0\0\0" + payload)

    def close(self) -> None:
        self.open = False
        if self._socket.fileno() >= 0:
            self.crowd.selector.unregister(self._socket)
            self._socket.close()

    def read(self) -> None:
        try:
            data = self._socket.recv(2**18)
        except OSError:
            data = b""
        if not data:
            self.close()
            return
        buffer = self._buffer
        buffer += data
        if not self.open:
            if (end := buffer.find(b"\r\n\r\n")) < 0:
                return
            if not buffer.startswith(b"HTTP/1.1 101"):
                raise ConnectionError(buffer.decode())
            del buffer[: end + 4]
            self.open = True
            self.on_open()
        while len(buffer) >= 2 and self.open:
            start = {126: 4, 127: 10}.get(buffer[1], 2)
            end = start + (int.from_bytes(buffer[2:start]) if start > 2 else buffer[1])
            if len(buffer) < end:
                return
            kind, payload = buffer[0] & 15, bytes(buffer[start:end])
            del buffer[:end]
            if kind == _TEXT:
                self.on_text(payload)
            elif kind == _PING:
                self.send(payload, _PONG)


class Player(WebSocket):
    """A Socket.IO client on `/`. Override `on_connect`, and `on_event` or the cheaper `on_json`."""

    def __init__(self, crowd: Crowd, query: str = "") -> None:
        super().__init__(crowd, f"/socket.io/?EIO=4&transport=websocket&{query}")
        self.connected = False
        self._ack_ids = itertools.count()
        self._waiting: dict[int, Callable[[Any], object]] = {}

    def on_connect(self) -> None:
        pass

    def on_event(self, name: str, *arguments: Any) -> None:
        pass

    def on_json(self, json: bytes) -> None:
        self.on_event(*orjson.loads(json))

    def emit(self, *values: Any, then: Callable[[Any], object] | None = None) -> None:
        """`then` gets the acknowledgement."""
        ack = b""
        if then is not None:
            ack_id = next(self._ack_ids)
            self._waiting[ack_id] = then
            ack = b"%d" % ack_id
        self.send(b"42" + ack + orjson.dumps(values))

    def on_text(self, text: bytes) -> None:
        if text.startswith(b"42"):
            self.on_json(text[2:])
        elif text.startswith(b"43"):
            start = text.index(b"[")
            self._waiting.pop(int(text[2:start]))(orjson.loads(text[start:])[0])
        elif text == b"2":
            self.send(b"3")
        elif text.startswith(b"0"):
            self.send(b"40")
        elif text.startswith(b"40"):
            self.connected = True
            self.on_connect()
        elif text.startswith(b"44"):
            raise ConnectionError(text.decode())

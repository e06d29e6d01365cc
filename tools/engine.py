"""Runs a Valkey or Redis server, for tests and benchmarks."""

import shutil
import socket
import subprocess
import time
from pathlib import Path
from typing import Self

PROGRAM = shutil.which("valkey-server") or shutil.which("redis-server")
SAFE = (
    *("--appendonly", "yes", "--appendfsync", "always"),
    *("--client-output-buffer-limit", "pubsub", "0", "0", "0"),
)
_START_SECONDS = 20


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port: int = probe.getsockname()[1]
        return port


class EngineServer:
    """On a free port, with its files in `folder`. After a kill it starts with what it had."""

    def __init__(self, folder: Path, *settings: str) -> None:
        self.port = free_port()
        self.url = f"redis://127.0.0.1:{self.port}"
        self._folder = folder
        self._settings = "--save", "", *SAFE, *settings

    def __enter__(self) -> Self:
        self._folder.mkdir(parents=True, exist_ok=True)
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()

    def start(self) -> None:
        command = [str(PROGRAM), "--bind", "127.0.0.1", "--port", str(self.port), *self._settings]
        with (self._folder / "engine.log").open("a") as log:
            self.process = subprocess.Popen(command, cwd=self._folder, stdout=log)
        deadline = time.monotonic() + _START_SECONDS
        while not self._is_ready():
            if time.monotonic() > deadline or self.process.poll() is not None:
                raise RuntimeError((self._folder / "engine.log").read_text())
            time.sleep(0.02)

    def _is_ready(self) -> bool:
        try:
            return not self.command("PING").startswith(b"-LOADING")
        except OSError:
            return False

    def command(self, line: str) -> bytes:
        """The beginning of the answer, as it comes."""
        with socket.create_connection(("127.0.0.1", self.port), _START_SECONDS) as connection:
            connection.sendall(line.encode() + b"\r\n")
            return connection.recv(65536)

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()

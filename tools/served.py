"""Runs the installed command, for tests and benchmarks."""

import os
import select
import signal
import subprocess
import sys
from pathlib import Path
from typing import Self
from urllib.parse import urlsplit

RUMPUS = str(Path(sys.executable).with_name("rumpus"))


class Served:
    """`rumpus serve` on a free port, with its data, settings file and log in `folder`."""

    def __init__(
        self,
        folder: Path,
        *arguments: str,
        config: str = "",
        env: dict[str, str] | None = None,
        core: int | None = None,
    ) -> None:
        self.data = folder / "data"
        self.log_path = folder / "server.log"
        self.port = 0
        self.url = ""
        self._arguments = [*arguments, "--data", str(self.data)]
        self._env = os.environ | (env or {})
        self._core = core
        if config:
            (folder / "rumpus.toml").write_text(config)
            self._arguments += ["--config", str(folder / "rumpus.toml")]

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()

    @property
    def log(self) -> str:
        return self.log_path.read_text()

    def start(self, timeout: float = 120) -> None:
        """Returns once it is serving. After a stop it starts on the same port."""
        command = [RUMPUS, "serve", "--port", str(self.port), *self._arguments]
        if self._core is not None:
            command = ["taskset", "-c", str(self._core), *command]
        with self.log_path.open("a") as log:
            self.process = subprocess.Popen(
                command, stdout=subprocess.PIPE, stderr=log, env=self._env, start_new_session=True
            )
        self.wait_until_serving(timeout)

    def wait_until_serving(self, timeout: float = 120) -> None:
        output = self.process.stdout
        assert output is not None
        line = output.readline() if select.select([output], [], [], timeout)[0] else b""
        if b"http://" not in line:
            self.kill()
            raise RuntimeError(f"the server did not start: {self.log}")
        address = urlsplit(line.split()[-1].decode())
        self.port = address.port or 0
        self.url = f"http://{address.netloc}"

    def stop(self, how: signal.Signals = signal.SIGTERM) -> int:
        """An orderly stop. Returns the exit status."""
        self.process.send_signal(how)
        status = self.process.wait(60)
        self.kill()
        return status

    def kill(self) -> None:
        if self.process.poll() is None:
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()
        assert self.process.stdout is not None
        self.process.stdout.close()

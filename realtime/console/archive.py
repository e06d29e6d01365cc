"""Questions about the store, which a child process answers.

Loading a large world for a replay takes seconds. A thread would share Python's lock with the
event loop for all that time, and a process shares nothing.
"""

import logging
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import attrs
import orjson
import trio

from realtime.api.errors import Refused

if TYPE_CHECKING:
    from realtime.cli.place import Place

log = logging.getLogger("rumpus")

#: The child's exit status when what it printed is the reason for a refusal.
REFUSED = 3


@attrs.frozen
class Archive:
    """The server's `--data`, `--store`, `--game` and `--config`."""

    place: Place
    specs: Sequence[str] = ()
    config: Path | None = None
    _one_at_a_time: trio.Lock = attrs.field(factory=trio.Lock, init=False)

    async def ask(self, question: str, query: Mapping[str, str]) -> orjson.Fragment:
        job = {"place": attrs.astuple(self.place), "specs": self.specs, "config": self.config}
        async with self._one_at_a_time:
            child = await trio.run_process(
                [sys.executable, "-P", "-m", "realtime.console.archivist"],
                stdin=orjson.dumps(job | {"question": question, "query": query}, default=str),
                capture_stdout=True,
                capture_stderr=True,
                check=False,
            )
        if child.returncode == REFUSED:
            raise Refused(child.stdout.decode())
        if child.returncode:
            log.error("the console could not read the store: %s", child.stderr.decode()[-2000:])
            raise Refused("The store could not be read. The server's log says why")
        return orjson.Fragment(child.stdout)

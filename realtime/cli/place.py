"""Where games are stored, as `--data` and `--store` say."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import attrs
import typer

from realtime.cli.failures import Failure
from realtime.store.interface import Shelves

DEFAULT_DATA = Path("rumpus-data")
MEMORY = "memory"
STORE_VARIABLE = "RUMPUS_STORE"

Data = Annotated[Path, typer.Option(help="Where games and the server's key are stored.")]
StoreUrl = Annotated[
    str | None, typer.Option(envvar=STORE_VARIABLE, help="A cluster's redis://HOST:PORT.")
]
AcceptLoss = Annotated[
    bool,
    typer.Option("--accept-data-loss", help="Use a --store that can lose confirmed moves."),
]


def checked_url(url: str) -> str:
    if not url.startswith(("redis://", "rediss://")):
        raise Failure("--store takes an address that begins with redis://, or rediss:// for TLS")
    if not (find_spec("coredis") and find_spec("msgpack")):
        raise Failure("--store needs an extra: in Rumpus's folder, run pip install '.[cluster]'")
    return url


@attrs.frozen
class Place:
    #: With a `url`, the folder has only the server's key.
    data: Path = attrs.field(converter=Path)
    url: str | None = attrs.field(
        default=None, converter=attrs.converters.optional(checked_url), repr=False
    )

    @contextmanager
    def reading(self) -> Iterator[Shelves]:
        if self.url is None:
            from realtime.store.reader import open_reader

            with open_reader(self.data) as reader:
                yield reader
        else:
            from realtime.cluster.tools import ClusterReader

            yield ClusterReader(self.url)

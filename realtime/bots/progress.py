"""Progress on standard error: a bar on a terminal, and otherwise a line now and then."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn

_SECONDS_PER_LINE = 5


@contextmanager
def progress_bar() -> Iterator[Callable[[float, str], None]]:
    """Gives a function that takes the share that is done, and a few words."""
    console = Console(stderr=True)
    columns = BarColumn(), TaskProgressColumn(), TextColumn("{task.description}", markup=False)
    bar = Progress(*columns, console=console, transient=True, disable=not console.is_terminal)
    task = bar.add_task("", total=1)
    next_line = time.monotonic() + _SECONDS_PER_LINE

    def show(share: float, words: str) -> None:
        nonlocal next_line
        bar.update(task, completed=share, description=words)
        if bar.disable and time.monotonic() >= next_line:
            next_line = time.monotonic() + _SECONDS_PER_LINE
            print(f"{min(share, 1):4.0%} {words}", file=sys.stderr, flush=True)

    with bar:
        yield show

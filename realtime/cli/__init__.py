"""The `rumpus` command."""

from realtime.cli.app import main

__all__ = ["main"]

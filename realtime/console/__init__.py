"""What an operator sees: `/console/` and `/metrics`, behind one token."""

from realtime.console.access import TOKEN_VARIABLE, chosen_token
from realtime.console.archive import Archive
from realtime.console.routes import Console

__all__ = ["TOKEN_VARIABLE", "Archive", "Console", "chosen_token"]

"""Lords of the Fey: turn-based strategy on a hex map, for two to four teams."""

from games.fey.lobby import Lobby

__all__ = ["Lobby"]

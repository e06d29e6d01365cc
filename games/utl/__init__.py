"""Under The Limits: a party game in which one player judges how the others fill in a blank."""

from games.utl.lobby import Lobby

__all__ = ["Lobby"]

"""Darsia: a turn-based tactics arena for two to five players."""

from games.darsia.lobby import Lobby

__all__ = ["Lobby"]

"""WarCluster: one persistent universe, where planets breed ships and fleets fly in real time."""

from games.warcluster.universe import Universe

#: The universe is the whole game, and so its own lobby.
Lobby = Universe

__all__ = ["Lobby", "Universe"]

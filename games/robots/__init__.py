"""The robot-battle relay: phones build robots, and a host screen runs the battle."""

from games.robots.lobby import Lobby

__all__ = ["Lobby"]

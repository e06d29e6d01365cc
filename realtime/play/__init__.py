"""`/play/`: the list of games, each one's page, and the files that the pages share."""

from realtime.play.site import Play

__all__ = ["Play"]

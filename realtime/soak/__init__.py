"""The soak: bots play on the real server and on virtual time, while things go wrong."""

from realtime.soak.report import Report
from realtime.soak.running import SoakFailed, soak

__all__ = ["Report", "SoakFailed", "soak"]

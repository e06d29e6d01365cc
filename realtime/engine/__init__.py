"""Applies inputs to games. It has no clock, no tasks and no I/O, so a replay is the same code."""

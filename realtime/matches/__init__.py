"""Seats, matchmaking, turns and views, for games that are played in matches.

`BaseMatch` and `BaseMatchmaker` have no events, and suit a game with a protocol of its own.
`Match` and `Matchmaker` add a ready-made one. All four use only the authors' API.
"""

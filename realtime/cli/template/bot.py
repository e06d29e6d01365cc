"""A player that wins when it can, blocks when it must, and otherwise guesses."""

from typing import Any

from realtime import Context, Match, MatchBot, MatchSoak

LINES = [(0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6)]


class Checks(MatchSoak):
    """What `rumpus soak` checks after each change, besides its own checks."""

    def check(self, game: Any, ctx: Context) -> None:
        if isinstance(game, Match):
            board = game.view(None)
            assert board.count("X") - board.count("O") in (0, 1), "a player moved twice"


class Player(MatchBot):
    soak = Checks

    def play(self, view: list[str], seat: int) -> None:
        wins, blocks = last_cells(view, "XO"[seat]), last_cells(view, "OX"[seat])
        empty = [cell for cell, sign in enumerate(view) if not sign]
        self.send("mark", self.chance.choice(wins or blocks or empty))


def last_cells(board: list[str], sign: str) -> list[int]:
    """The empty cells that would complete a line for this sign."""
    lines = [line for line in LINES if [board[cell] for cell in line].count(sign) == 2]
    return [cell for line in lines for cell in line if not board[cell]]

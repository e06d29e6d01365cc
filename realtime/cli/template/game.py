"""Tic-tac-toe. Seat 0 plays X and goes first."""

from typing import Annotated

from attrs import Factory, define

from realtime import Context, Match, Range, Refused, on

ROWS = [(0, 1, 2), (3, 4, 5), (6, 7, 8)]
COLUMNS = [(0, 3, 6), (1, 4, 7), (2, 5, 8)]
LINES = [*ROWS, *COLUMNS, (0, 4, 8), (2, 4, 6)]


@define
class TicTacToe(Match):
    name = "tictactoe"
    turn_seconds = 30
    bot = "bot.py:Player"

    board: list[str] = Factory(lambda: [""] * 9)

    @on("mark")
    def mark(self, ctx: Context, cell: Annotated[int, Range(0, 8)]) -> None:
        """Put your sign in an empty cell."""
        seat = self.require_turn(ctx)
        if self.board[cell]:
            raise Refused("That cell is taken")
        sign = self.board[cell] = "XO"[seat]
        if any(all(self.board[place] == sign for place in line) for line in LINES):
            self.finish(ctx, winner=seat)
        elif all(self.board):
            self.finish(ctx, winner=None)
        else:
            self.next_turn(ctx)

    def on_timeout(self, ctx: Context, seat: int) -> None:
        self.finish(ctx, winner=1 - seat, reason="timeout")

    def view(self, seat: int | None) -> list[str]:
        return self.board

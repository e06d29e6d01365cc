"""The least game that stores a move and tells two players, under an id of the client's choice."""

from attrs import define, frozen

from realtime import Context, Game, on, receive


@frozen
class Seat:
    pass


@define
class Duel(Game):
    moves: int = 0

    @receive
    def seat(self, ctx: Context, seat: Seat) -> None:
        pass

    @on("move")
    def move(self, ctx: Context, square: int) -> int:
        self.moves += 1
        ctx.send("moved", {"square": square, "moves": self.moves})
        return self.moves


@define
class Duels(Game):
    name = "duel"
    creates = (Duel,)

    @on("sit")
    def sit(self, ctx: Context, game_id: str, is_new: bool) -> None:
        ctx.hand_over(ctx.create(Duel(), game_id) if is_new else game_id, Seat())

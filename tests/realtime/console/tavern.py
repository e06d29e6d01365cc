"""A game with a secret for each player, a table of any size, and players' text in its state."""

from attrs import Factory, define, frozen

from realtime import Game, Table, group, on, receive, timer


@frozen
class Sit:
    name: str


@frozen
class Order:
    drink: str
    glasses: int
    ice: bool = False
    toppings: list[str] = Factory(list)


@define
class Booth(Game):
    cards: dict[str, int] = Factory(dict)
    rounds: int = 0
    barrels: Table[int] = Factory(Table)

    @receive
    def sit(self, ctx, sit: Sit):
        self.cards[sit.name] = 100 + len(self.cards)
        ctx.listen(ctx.client.id, [group("seated")])
        ctx.send("card", self.cards[sit.name], to=ctx.client.id)
        ctx.send("seated", sit.name)
        ctx.start_timer("closing", 600, sit.name)

    @on("round")
    def round(self, ctx):
        self.rounds += 1
        ctx.send("cheers", self.rounds, to=group("seated"))
        return self.rounds

    @on("order")
    def order(self, ctx, order: Order):
        """Ask for a `drink`."""
        ctx.unchanged()
        return f"{order.glasses} {order.drink} {order.ice} {'+'.join(order.toppings)}"

    @on("stock")
    def stock(self, ctx, barrels: int):
        self.barrels.update({f"{number:06}": number for number in range(barrels)})

    @on("tap")
    def tap(self, ctx, barrel: str):
        print("a game may print")
        self.barrels[barrel] = -1

    @on("sing")
    def sing(self, ctx, length: int):
        ctx.send("song", "a" * length)

    @timer("closing")
    def closing(self, ctx, name: str):
        ctx.send("closing")


@define
class Tavern(Game):
    name = "tavern"
    creates = (Booth,)
    booths: list[str] = Factory(list)

    @on("sit")
    def sit(self, ctx, booth: str, name: str):
        if booth not in self.booths:
            self.booths.append(ctx.create(Booth(), booth))
        ctx.hand_over(booth, Sit(name))

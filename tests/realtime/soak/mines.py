"""A world that never ends, on a plain WebSocket."""

from typing import Any

from attrs import Factory, define

from realtime import Bot, Context, Game, Refused, Soak, Table, hears, on, timer


class Checks(Soak):
    days = 1

    def watch(self, game, ctx):
        self.counts[ctx.event] += ctx.event == "dug"

    def readers(self, game, event, data):
        return [game.owners.read[data["name"]]] if "gold" in data else None


class Miner(Bot):
    soak = Checks
    path = "/mine"

    def on_connect(self):
        self.think(lambda: self.send("message", {"name": self.name}))
        self.after(900, lambda: self.go_offline(3600), "rest")

    @hears("message")
    def on_message(self, message):
        self.think(lambda: self.send("message", {"name": self.name}))


@define
class Mines(Game):
    name = "mines"
    bot = Miner
    plain_paths = ("/mine",)

    owners: Table[str] = Factory(Table)
    gold: Table[int] = Factory(Table)

    @on("message")
    def dig(self, ctx: Context, order: dict[str, Any]) -> None:
        name = order.get("name")
        if type(name) is not str or self.owners.read.get(name) not in (None, ctx.client.player):
            raise Refused("Not your mine")
        self.owners[name] = ctx.client.player
        ctx.start_timer("dug", 200, name)

    @timer("dug", world=True)
    def strike(self, ctx: Context, name: str) -> None:
        self.gold[name] = self.gold.read.get(name, 0) + ctx.chance.integer(1, 9)
        ctx.send("message", {"name": name, "gold": self.gold[name]}, to=self.audience(name))

    def audience(self, name):
        return self.owners.read[name]


@define
class LoudMines(Mines):
    def audience(self, name):
        return "*"


@define
class ExhaustedMines(Mines):
    def audience(self, name):
        return super().audience(name) if self.gold.read[name] < 600 else "*"

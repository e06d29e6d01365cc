"""A game for trying the shared client."""

from typing import Any

from attrs import define

from realtime import Context, Game, on


@define
class Echo(Game):
    name = "echo"
    emits = {"counted": int}

    count: int = 0

    @on("echo")
    def echo(self, ctx: Context, value: Any) -> Any:
        ctx.unchanged()
        return value

    @on("count")
    def add_one(self, ctx: Context) -> int:
        self.count += 1
        ctx.send("counted", self.count)
        return self.count

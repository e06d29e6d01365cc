"""Games that are hard on a cluster."""

import time
from enum import Enum

from attrs import Factory, define

from realtime import Game, Refused, Table, on


class Reason(Enum):
    SHUT = "shut"


@define
class Quirky(Game):
    """Hands the server values that MessagePack does not have."""

    name = "quirky"

    @staticmethod
    def translate(event, arguments):
        if event == "early refusal":
            raise Refused(Reason.SHUT)
        if event == "number":
            return "take", [int(arguments[0])]
        if event == "numbered":
            return "take", [dict(enumerate(arguments))]
        return event, arguments

    @on("take")
    def take(self, ctx, number: int):
        ctx.unchanged()
        return number

    @on("refusal")
    def refusal(self, ctx):
        raise Refused(Reason.SHUT)


@define
class Vast(Game):
    """A large world that holds the event loop for longer than a lease as it catches up."""

    name = "vast"

    rows: Table[int] = Factory(Table)

    @on("grow")
    def grow(self, ctx):
        self.rows.update((str(len(self.rows)), 0) for _ in range(500))
        return len(self.rows)

    def on_leave(self, ctx):
        time.sleep(3)

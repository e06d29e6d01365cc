"""The relay without its limit on a message's size, for payloads that no robot needs."""

from typing import Any

from attrs import define

from realtime import Context, Game, on


@define
class Roomy(Game):
    """It has one room, which is all that such payloads leave time for."""

    name = "roomy"

    @on("newgame")
    @on("joingame")
    def enter(self, ctx: Context, request: dict[str, Any] | None = None) -> dict[str, str]:
        ctx.unchanged()
        return {"gameID": "ONLY"}

    @on("game-message", max_bytes=1_000_000)
    def relay(self, ctx: Context, message: dict[str, Any]) -> None:
        ctx.unchanged()
        ctx.send("game-message", message | {"username": "someone"})

"""A player that finds its match, and carries out its tactics one step at a time."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

from games.darsia.checks import Checks
from games.darsia.messages import NOBODY, Goto, MatchInfo, StartTurn
from games.darsia.tactics import Step, Tactics
from realtime import Bot, hears

NAMES = ("Aldric", "Brenna", "Corvin", "Dagny", "Edda", "Fenn", "Garrick", "Hilde", "Ivo", "Jorun")


class Fighter(Bot):
    """Its invitation may name a match by `code`, and a weapon by `item`."""

    soak = Checks
    think_seconds = (0.3, 0.8)
    #: Whether it opens a private match, and invites its party.
    hosts = False

    def __init__(self) -> None:
        self.id = NOBODY
        self.has_played = False
        self.steps: list[Step] = []

    @cached_property
    def item(self) -> int:
        wanted = self.invitation.get("item")
        return int(wanted) if wanted in (1, 2, "1", "2") else self.chance.choice((1, 1, 2))

    @cached_property
    def nickname(self) -> str:
        return f"Bot {self.chance.choice(NAMES)}"

    @property
    def picks_a_match(self) -> bool:
        return self.hosts or "code" in self.invitation

    def query(self) -> Mapping[str, str]:
        if self.picks_a_match or self.has_played:
            return {"wait": "1"}
        return {"name": self.nickname, "item": str(self.item)}

    def on_connect(self) -> None:
        if self.picks_a_match and not self.has_played:
            code = self.invitation.get("code", "")
            entry = {"name": self.nickname, "item": self.item, "code": code, "private": self.hosts}
            self.send("enter_match", entry, then=self.on_entry)
        else:
            self.look()

    def on_entry(self, answer: dict[str, Any]) -> None:
        if self.hosts and "code" in answer:
            self.invite({"code": answer["code"]})
        self.look()

    @hears("match_ready")
    def look(self, *_: object) -> None:
        self.send("request_match_info", then=self.leave_if_refused)

    def leave_if_refused(self, answer: dict[str, Any]) -> None:
        if "error" in answer:
            self.leave()

    @hears("goto")
    def on_goto(self, goto: Goto) -> None:
        if goto["where"] == "menu":
            self.leave()

    @hears("start_turn")
    def on_turn(self, start: StartTurn) -> None:
        self.has_played = True
        self.carry_out([])
        if start["turn"]["characterInTurn"] == self.id:
            self.look()

    @hears("end_match")
    def on_end(self, _: object) -> None:
        self.carry_out([])

    @hears("match_info")
    def on_match_info(self, match: MatchInfo) -> None:
        self.id = match["clientCharacterId"]
        if match["state"] == "ready":
            self.carry_out([("match_ready_confirm", {})])
        elif match["turn"]["characterInTurn"] == self.id:
            self.carry_out(Tactics(match, self.chance).plan())

    def carry_out(self, steps: list[Step]) -> None:
        self.steps = steps
        self.cancel()
        self.go_on()

    def go_on(self, *_: object) -> None:
        """A refused step costs nothing, and the last one passes, so answers need no reading."""
        if self.steps:
            self.think(lambda: self.send(*self.steps.pop(0), then=self.go_on))

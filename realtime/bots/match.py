"""A bot for the ready-made protocol of `Match`."""

from collections.abc import Sequence
from typing import Any, cast

from realtime.api.chance import Chance
from realtime.bots.bot import Bot, hears
from realtime.bots.soak import Soak
from realtime.matches.match import BaseMatch

_PRIVATE_SHARE = 0.3


class MatchSoak(Soak):
    def party(self, chance: Chance) -> Sequence[Bot]:
        """A bot for each seat. Most look for a public match, and some meet by a code."""
        seats = cast(type[BaseMatch], self.lobby.creates[0]).seats_for(self.game_settings)
        bots = [cast(MatchBot, self.bot_class()) for _ in range(seats)]
        if chance.random() < _PRIVATE_SHARE:
            bots[0].hosts = True
            for guest in bots[1:]:
                guest.needs_invitation = True
        return bots


class MatchBot(Bot):
    """Finds a match, or joins the one whose `code` is in its invitation. Override `play`."""

    soak = MatchSoak
    hosts = False
    _state: dict[str, Any]

    def play(self, view: Any, seat: int) -> None:
        """It is this seat's turn, or in a match without turns its pause is over: `send` a move."""
        raise NotImplementedError(f"{type(self).__name__} needs a method `play`")

    def on_connect(self) -> None:
        request = {"name": self.name}
        if "code" in self.invitation:
            self.send("match:join", request | {"code": self.invitation["code"]}, then=self._placed)
        else:
            self.send("match:host" if self.hosts else "match:find", request, then=self._placed)

    def _placed(self, answer: dict[str, Any]) -> None:
        # A bot that comes back is in its seat before it asks, and may be refused for that.
        if answer.get("error") not in (None, "Already in a match"):
            self.leave()

    @hears("match:state")
    def on_state(self, state: dict[str, Any]) -> None:
        self._state = state
        if state["phase"] == "finished":
            self.leave()
        elif state["phase"] == "waiting" and self.hosts:
            self.invite({"code": state["code"]})
        elif state["phase"] != "playing" or state["turn"] not in (None, state["you"]):
            self.cancel()
        elif not self.has_plan():
            # It does not begin again at each change, or a ticking game would never let it act.
            self.think(lambda: self.play(self._state["view"], self._state["you"]))

    @hears("match:left")
    def on_dismissal(self, dismissal: dict[str, Any]) -> None:
        self.leave()

"""A rival who settles its own system, then spies on its neighbours and fights them."""

from collections.abc import Sequence
from typing import Any

from games.warcluster.checks import Checks
from games.warcluster.events import Position
from games.warcluster.messages import EVENT
from games.warcluster.races import RACES
from games.warcluster.strategy import Strategy
from realtime import Bot, Chance, hears

#: The six neighbouring systems are always in view. A lonely bot looks further.
_FIRST_VIEW, _WIDEST_VIEW = 16_000, 128_000
_LOGIN_ATTEMPTS = 5
_MOVES_IN_A_VISIT = 18
_SECONDS_AWAY = (5 * 3600, 15 * 3600)


class _Players(Checks):
    def party(self, chance: Chance) -> Sequence[Bot]:
        bot = chance.choice((Admiral, PlainAdmiral))()
        # A soak skips the hours between visits. A load test, which has no books, would sit idle.
        bot.takes_breaks = self.books is not None
        return [bot]


class Admiral(Bot):
    soak = _Players
    think_seconds = (3, 8)
    #: Long enough to be there still when its person comes back from a break.
    lonely_seconds = 900
    takes_breaks = False

    def __init__(self) -> None:
        self._strategy: Strategy | None = None
        self._home: Position | None = None
        self._view = _FIRST_VIEW
        self._failed_logins = 0
        self._moves = 0

    def on_connect(self) -> None:
        self._home = None
        self._command("login", Username=self.name, TwitterId=self.token)

    @hears(EVENT)
    def read(self, message: dict[str, Any]) -> None:
        strategy = self._strategy = self._strategy or Strategy(self.name, self.chance)
        match message["Command"]:
            case "state_change" | "send_missions" | "owner_change":
                planets = message.get("Planets") or message.get("Planet", {})
                strategy.see(planets, message.get("Missions", {}))
            case "scope_of_view_result":
                strategy.forget_the_map()
                strategy.see(message["Planets"], message["Missions"])
                self._consider_view(suns=len(message["Suns"]))
            case "request_setup_params":
                self.after(0.25, self._set_up)
            case "login_success":
                self._home, self._failed_logins = message["HomePlanet"]["Position"], 0
                self._look()
                self.after(1, lambda: self._move(strategy))
            case "login_fail":
                self._failed_logins += 1
                if self._failed_logins >= _LOGIN_ATTEMPTS:
                    self.leave()
            # It cannot tell how far its login has come, so it starts again.
            case "error" if self._home is None:
                self.go_offline(1)

    def _set_up(self) -> None:
        races = [race.id for race in RACES if race.id != self.invitation.get("rivalOf")]
        race, sun = self.chance.choice(races), self.chance.integer(0, 5)
        self._command("setup_parameters", Race=race, SunTextureId=sun)

    def _look(self) -> None:
        self._command("scope_of_view", Position=self._home, Resolution=[self._view] * 2)

    def _consider_view(self, suns: int) -> None:
        if suns == 1 and self._view < _WIDEST_VIEW:
            self._view *= 2
            self.think(self._look, "look")

    def _move(self, strategy: Strategy) -> None:
        if order := strategy.next_order(self.now * 1000):
            self._command("start_mission", **order)
        self._moves += 1
        if self.takes_breaks and self._moves % _MOVES_IN_A_VISIT == 0:
            self.go_offline(self.chance.integer(*_SECONDS_AWAY))
        else:
            self.think(lambda: self._move(strategy))

    def _command(self, command: str, **fields: Any) -> None:
        self.send(EVENT, {"Command": command, **fields})


class PlainAdmiral(Admiral):
    path = "/universe"

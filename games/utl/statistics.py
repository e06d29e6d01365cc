"""What each name has achieved, and the leaderboard."""

import heapq

from attrs import Factory, define

from games.utl.events import Standing
from games.utl.mail import Tally
from games.utl.requests import name_key
from games.utl.settings import Ctx
from realtime import Game, Table

LEADERS = 5


@define
class Statistics(Game):
    """Keyed by `name_key`. A name gets its row with its first game."""

    standings: Table[Standing] = Factory(Table)
    leaders: list[str] = Factory(list)

    def standing(self, name: str) -> Standing:
        newcomer: Standing = {"username": name, "points": 0, "cumulative": 0, "played": 0}
        return self.standings.read.get(name_key(name), newcomer) | {"username": name}

    def leaderboard(self) -> list[Standing]:
        return [self.standings.read[key] for key in self.leaders]

    def add_up(self, ctx: Ctx, tally: Tally) -> None:
        for name in tally.names:
            self.standings[name_key(name)] = standing = self.standing(name)
            standing["points"] += tally.points
            standing["cumulative"] += tally.cumulative
            standing["played"] += tally.played
        # Points only grow, so nobody else can have entered the top.
        rows = self.standings.read
        contenders = {*self.leaders, *map(name_key, tally.names)}
        self.leaders = sorted(contenders, key=lambda key: (-rows[key]["points"], key))[:LEADERS]
        if len(rows) > ctx.settings.max_statistics:
            self.forget_the_least(keep=ctx.settings.max_statistics * 99 // 100)

    def forget_the_least(self, keep: int) -> None:
        """Many at once, because it takes a look at every row."""
        rows = self.standings.read
        merits = (
            (row["points"], row["played"], key)
            for key, row in rows.items()
            if key not in self.leaders
        )
        for *_, key in heapq.nsmallest(len(rows) - keep, merits):
            del self.standings[key]

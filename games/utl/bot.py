"""A player that answers, judges and makes remarks, and a host that opens a channel for others."""

import zlib
from collections.abc import Callable, Sequence
from typing import Any

from games.utl import taste
from games.utl.checks import Checks
from games.utl.events import Dialect, Entry, Status
from realtime import Bot, Chance, hears

NICKNAMES = (
    *("Biscuit", "Bumble", "Doodle", "Fidget", "Gherkin", "Gizmo", "Kazoo", "Muffin", "Noodle"),
    *("Pebble", "Pickle", "Pudding", "Sprout", "Toffee", "Turnip", "Waffle", "Widget", "Wobble"),
    *("Acorn", "Crumpet", "Elbow", "Hiccup", "Inky", "Jelly", "Lentil", "Mitten", "Nugget"),
    *("Oboe", "Quibble", "Radish", "Rhubarb", "Socks", "Teapot", "Violet", "Yodel", "Zigzag"),
)
BOASTS = (
    "I was saving that one.",
    "Comedy is just arithmetic.",
    "Based on a true story.",
    "I would like to thank my power supply.",
    "I don't get it, but I'll take the point.",
)
PRAISE = (
    "I laughed so hard that I dropped a packet.",
    "Well played, {}.",
    "Mine was funnier in binary.",
    "{}, I wish I had thought of that.",
    "I demand a recount.",
)
#: For each classic request, the document's event and the key that wraps its value.
DOCUMENT = {
    "createPlayer": ("init/createPlayer", "player"),
    "createChannel": ("channel/create", "channel"),
    "gotoChannel": ("channel/join", "channelId"),
    "nextRound": ("utl/nextRound", ""),
    "selectedAnswers": ("utl/selectedAnswers", "answers"),
    "selectedJudgment": ("utl/selectedJudgment", "judgment"),
}

_GATHER_SECONDS = 8
_READ_SECONDS = 3
_SECONDS_PER_ANSWER = 1.5
_RETRY_SECONDS = 5
_GIVE_UP_SECONDS = 120

type Answer = dict[str, str]


class Parties(Checks):
    def party(self, chance: Chance) -> Sequence[Bot]:
        if chance.random() < 0.25:
            size, options = chance.integer(4, 6), {"gameType": "utlplus", "maxPoints": 7}
        else:
            size, options = chance.integer(2, 5), {"maxPoints": chance.integer(1, 5)}
        options["isPrivate"] = chance.random() < 0.5
        first, *others = (chance.choice(list(Dialect)) for _ in range(size))
        return [Host(first, options), *map(Player, others)]


class Player(Bot):
    """Sits in the `channel` of its invitation. With `once` in it, only for one game."""

    soak = Parties
    needs_invitation = True
    think_seconds = (1, 3)
    #: People may take their time over gathering friends.
    patience = 30 * 60

    def __init__(self, dialect: Dialect = Dialect.CLASSIC) -> None:
        self.dialect = dialect
        self.nickname = ""
        self.id = 0
        self.view: dict[str, Any] = {}
        self.has_played = False
        #: The first card of each answer that has its place in this round.
        self.ranked: set[int] = set()

    def ask(self, event: str, *values: Any, then: Callable[[Answer], None] | None = None) -> None:
        if self.dialect is Dialect.DOCUMENT:
            event, key = DOCUMENT[event]
            values = tuple({key: value} for value in values)
        self.send(event, *values, then=then)

    # --- Taking a seat ---

    def on_connect(self) -> None:
        # Not by chance: after a restart, it must ask for the name that holds its seat.
        pet = NICKNAMES[zlib.crc32(self.name.encode()) % len(NICKNAMES)]
        self.nickname = self.nickname or f"{pet}Bot{self.name.removeprefix('Bot')[-2:]}"
        self.ask("createPlayer", self.nickname, then=self.on_named)

    def on_named(self, answer: Answer) -> None:
        error = answer.get("error")
        if error is None:
            self.sit_down()
        elif error == "Name already in use" and self.nickname != self.name:
            self.nickname = self.name
            self.on_connect()
        elif error == "Lobby is full":
            self.after(_RETRY_SECONDS, self.on_connect)
        else:
            self.leave()

    @hears("playerCreated", "init/playerCreated")
    def on_created(self, created: dict[str, Any]) -> None:
        self.id = created["player"]["id"]

    def sit_down(self) -> None:
        self.ask("gotoChannel", self.invitation.get("channel"), then=self.on_seated)

    def on_seated(self, answer: Answer) -> None:
        error = answer.get("error")
        if error == "Server is full":
            self.after(_RETRY_SECONDS, self.sit_down)
        elif error not in (None, "Already in a channel"):
            self.leave()

    # --- Playing ---

    @property
    def entry(self) -> Entry:
        entries: list[Entry] = self.view["players"]
        return next(entry for entry in entries if entry["id"] == self.id)

    @property
    def question(self) -> str:
        question = self.view["deckQuestion"]
        return str(question["text"] if self.dialect is Dialect.CLASSIC else question)

    @hears("updateChannel", "channel/update")
    def on_update(self, update: dict[str, Any]) -> None:
        if "players" not in update["channel"]:
            return
        before, self.view = self.view.get("currentStatus"), update["channel"]
        status = self.view["currentStatus"]
        if status != before:
            self.cancel()
            self.cancel("give up")
            self.ranked.clear()
            if (before, status) == (Status.JUDGING_CARD, Status.WAITING_GAME):
                self.remark()
        if status == Status.IDLE:
            self.between_games()
        else:
            self.has_played = True
            self.plan_move()

    def between_games(self) -> None:
        entries = self.view["players"]
        if self.invitation.get("once"):
            if self.has_played or any(entry["score"] for entry in entries):
                self.leave()
                return
            self.after(_GIVE_UP_SECONDS, self.leave, "give up")
        enough = sum(e["connected"] for e in entries) >= self.view["opts"]["minPlayersCount"]
        if enough and self.view["admin"]["id"] == self.id:
            self.after(_GATHER_SECONDS, self.deal)

    def plan_move(self) -> None:
        status, entry = self.view["currentStatus"], self.entry
        if status == Status.PLAYING_CARD and entry["answers"]:
            self.cancel()
        elif self.has_plan():
            return
        elif status == Status.PLAYING_CARD and not entry["isGameMaster"]:
            self.think(self.answer)
        elif status == Status.JUDGING_CARD and entry["isGameMaster"]:
            # People want to read all the answers before they hear which one won.
            reading = 0 if self.ranked else _SECONDS_PER_ANSWER * (len(self.view["players"]) - 1)
            self.after(_READ_SECONDS + reading, self.judge)
        elif status == Status.WAITING_GAME and self.view["admin"]["id"] == self.id:
            self.after(_READ_SECONDS, self.deal)

    def deal(self) -> None:
        self.ask("nextRound")

    def answer(self) -> None:
        places = taste.choose_answers(self.question, self.entry["hand"], self.chance)
        self.ask("selectedAnswers", places)
        if self.chance.random() < 0.02:
            judge = next(entry for entry in self.view["players"] if entry["isGameMaster"])
            self.send("chat/message", f"/mp {judge['name']} Mine is the funny one.")

    def judge(self) -> None:
        carriers = [entry for entry in self.view["players"] if not entry["isGameMaster"]]
        unranked = [entry for entry in carriers if entry["hand"][0]["id"] not in self.ranked]
        best = max(
            unranked or carriers, key=lambda e: taste.rate(self.question, e["hand"], self.chance)
        )

        def on_answer(answer: Answer) -> None:
            if self.view["currentStatus"] == Status.JUDGING_CARD:
                self.ranked.add(best["hand"][0]["id"])
                self.plan_move()

        self.ask("selectedJudgment", best["id"], then=on_answer)

    def remark(self) -> None:
        winner = next(entry for entry in self.view["players"] if entry["isGameMaster"])
        won = winner["id"] == self.id
        if winner["hand"] and self.chance.random() < (0.4 if won else 0.1):
            line = self.chance.choice(BOASTS if won else PRAISE).format(winner["name"])
            self.think(lambda: self.send("chat/message", line), "remark")


class Host(Player):
    """Opens a channel with these options, and invites its party to one game."""

    needs_invitation = False

    def __init__(self, dialect: Dialect, options: dict[str, Any]) -> None:
        super().__init__(dialect)
        self.options = options

    def sit_down(self) -> None:
        if self.invitation:
            super().sit_down()
        else:
            options = {"channelName": f"Table of {self.name}", **self.options}
            self.ask("createChannel", {"opts": options}, then=self.on_seated)

    def between_games(self) -> None:
        if self.invitation.get("channel") != self.view["id"]:
            self.invitation = {"channel": self.view["id"], "once": True}
            self.invite(self.invitation)
        super().between_games()

"""A host screen that fights a simple battle, and phones that build robots for it."""

from collections.abc import Sequence
from typing import Any

from games.robots.messages import HOST_PREFIX
from games.robots.room import Room
from realtime import Bot, Chance, Context, Soak, hears

SIZE = 5
CENTER = 2, 2
STEPS = {"north": (0, -1), "east": (1, 0), "south": (0, 1), "west": (-1, 0)}
BOOSTS = 3
#: Parts besides the centre: as many as the page gives a person.
BUDGET = 10

_GATHER_SECONDS = 8
_BUILD_SECONDS = 15


def build_robot(chance: Chance) -> list[dict[str, Any]]:
    """A body of blocks around the centre, with shields behind it and spikes everywhere else."""
    parts = {CENTER: ("center", "north")}
    blocks = chance.integer(3, 5)
    while len(parts) <= BUDGET:
        mounts = [
            (cell, direction)
            for (x, y), (kind, _) in parts.items()
            for direction, (dx, dy) in STEPS.items()
            if kind in ("center", "block") and (cell := (x + dx, y + dy)) not in parts
            if all(0 <= place < SIZE for place in cell)
        ]
        cell, direction = chance.choice(mounts)
        outside = "shield" if direction == "south" else "spike"
        parts[cell] = "block" if len(parts) <= blocks or len(mounts) == 1 else outside, direction
    return [
        {"type": kind, "x": x, "y": y, "direction": direction, "health": 1}
        for (x, y), (kind, direction) in parts.items()
    ]


class RelaySoak(Soak):
    def party(self, chance: Chance) -> Sequence[Bot]:
        return [Screen(), *(Phone() for _ in range(chance.integer(2, 6)))]

    def is_finished(self, game: Any) -> bool:
        return isinstance(game, Room) and game.state == "results"

    def check(self, game: Any, ctx: Context) -> None:
        if isinstance(game, Room):
            assert len(set(game.names.values())) == len(game.names), "a username is used twice"
            hosts = [client for client, name in game.names.items() if name.startswith(HOST_PREFIX)]
            assert hosts in ([], [game.host]), "someone other than the host has its name"
        else:
            for player, game_id in game.hosted.read.items():
                assert game.hosts.read[game_id].player == player, "a host is listed for no game"


class Phone(Bot):
    """Joins the game whose `gameID` is in its invitation."""

    soak = RelaySoak
    needs_invitation = True

    def __init__(self) -> None:
        self.boosts = 0

    def on_connect(self) -> None:
        request = {"gameID": self.invitation.get("gameID"), "username": self.name}
        self.send("beep")
        self.send("joingame", request, then=self.on_answer)

    def on_answer(self, answer: dict[str, Any]) -> None:
        if answer.get("error") == "Username taken":
            # By its own last connection, which the server will soon find dead.
            self.after(5, self.on_connect)
        elif "error" in answer:
            self.leave()
        else:
            self.on_state(answer)

    @hears("gameStateChanged")
    def on_state(self, update: dict[str, Any]) -> None:
        self.cancel()
        if update["gameState"] == "build":
            self.think(lambda: self.tell("submitrobot", parts=build_robot(self.chance)))
        elif update["gameState"] == "battle":
            self.boosts = BOOSTS
            self.think(self.steer)

    def steer(self) -> None:
        if self.boosts and self.chance.random() < 0.3:
            self.tell("useBoost")
        else:
            self.tell(
                "changeBehaviour", behaviour=self.chance.choice(("attack", "defend", "stand"))
            )

    @hears("game-message")
    def on_message(self, message: dict[str, Any]) -> None:
        if message.get("name") != self.name:
            return
        if message["action"] == "currentBoosts":
            self.boosts = message["boosts"]
        elif message["action"] == "currentParts" and message["parts"]:
            self.think(self.steer)

    @hears("playerDisconnect")
    def on_departure(self, member: dict[str, str]) -> None:
        if member["username"].startswith(HOST_PREFIX):
            self.leave()

    def tell(self, action: str, **fields: Any) -> None:
        self.send("game-message", {"action": action, **fields})


class Screen(Phone):
    """Hosts one round. It needs no physics: each second, one robot hits another."""

    needs_invitation = False

    def __init__(self) -> None:
        self.game_id = ""
        self.robots: dict[str, list[dict[str, Any]]] = {}
        self.hits: dict[str, int] = {}
        self.fallen: list[str] = []

    def on_connect(self) -> None:
        self.send("newgame", then=self.on_answer)

    def on_answer(self, answer: dict[str, Any]) -> None:
        if self.game_id not in ("", answer["gameID"]):
            self.leave()
        else:
            self.game_id = answer["gameID"]
            self.invite(answer)

    def on_state(self, update: dict[str, Any]) -> None:
        state = update["gameState"]
        if state == "lobby":
            self.after(_GATHER_SECONDS, lambda: self.set_state("build"))
        elif state == "build":
            self.after(_BUILD_SECONDS, lambda: self.set_state("battle"))
        elif state == "battle":
            self.after(1, self.fight)
        elif state == "results":
            self.after(1, self.leave)
        else:
            self.think(lambda: self.set_state("lobby"))

    def set_state(self, state: str) -> None:
        self.send("updateGameState", {"gameState": state})

    def on_message(self, message: dict[str, Any]) -> None:
        name = message["username"]
        if message["action"] == "submitrobot" and name not in self.hits:
            self.robots[name], self.hits[name] = message["parts"], 0
        elif message["action"] == "useBoost":
            self.tell("currentBoosts", name=name, boosts=self.chance.integer(0, BOOSTS - 1))

    def on_departure(self, member: dict[str, str]) -> None:
        """A robot fights on without its phone."""

    def fight(self) -> None:
        if len(self.robots) < 2:
            self.show_results()
            return
        attacker, victim = self.chance.sample(list(self.robots), 2)
        self.hits[attacker] += 1
        parts = self.robots[victim]
        del parts[-self.chance.integer(1, 5) :]
        if not parts:
            del self.robots[victim]
            self.fallen.append(victim)
        self.tell("currentParts", name=victim, parts=parts)
        self.after(1, self.fight)

    def show_results(self) -> None:
        order = [*self.robots, *reversed(self.fallen)]
        results = {
            "topKills": [],
            "topDamage": [{"name": name, "damage": hits} for name, hits in self.hits.items()],
            "topPlacements": [{"name": name, "place": n} for n, name in enumerate(order, 1)],
        }
        self.tell("gameStats", results=results)
        self.set_state("results")

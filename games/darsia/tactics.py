"""How the bot plans a turn, from one `match_info` and the map that every client knows."""

from typing import Any

from games.darsia import board, views
from games.darsia.board import Cell
from games.darsia.messages import CharacterInfo, MatchInfo, Point, Skill
from games.darsia.pieces import HAND_SIZE, WEAPONS
from realtime import Chance

#: An event and its payload.
type Step = tuple[str, dict[str, Any]]

#: A foe this near can strike in its next turn.
_THREAT_DISTANCE = 3
_ACROSS_THE_BOARD = 3 * board.SIZE


def _cell(point: Point) -> Cell:
    return point["x"], point["y"]


def _health(character: CharacterInfo) -> float:
    return character["pawn"]["currentStats"]["health"]


class Tactics:
    """Keeps track of where its steps will have taken the character, and what they have spent."""

    def __init__(self, match: MatchInfo, chance: Chance) -> None:
        characters = {character["id"]: character for character in match["characters"]}
        pawn = characters.pop(match["clientCharacterId"])["pawn"]
        self.chance = chance
        self.cell = _cell(pawn["location"])
        self.reach = WEAPONS[pawn["equipedItems"][0]].reach
        self.keeps_away = pawn["equipedItems"] == ["bow"]
        self.hand = pawn["carriedSkills"] if match["turn"]["canUseSkill"] else []
        self.room = HAND_SIZE - len(pawn["carriedSkills"])
        self.can_move, self.can_attack = match["turn"]["canMove"], match["turn"]["canAttack"]
        #: Their ids by cell, the weakest first.
        self.foes = {
            _cell(foe["pawn"]["location"]): foe["id"]
            for foe in sorted(characters.values(), key=_health)
        }
        chests = {_cell(chest["location"]): chest["turnsToOpen"] for chest in match["chests"]}
        self.unlocked = [cell for cell, turns in chests.items() if not turns]
        self.blocked = {*self.foes, *chests}
        self.steps: list[Step] = []

    def plan(self) -> list[Step]:
        self.loot()
        if self.can_move and self.target_from(self.cell) is None:
            self.approach()
        self.fight()
        if self.can_move:
            self.sidestep()
        return [*self.steps, ("try_pass", {})]

    def target_from(self, cell: Cell) -> int | None:
        in_reach = (id for at, id in self.foes.items() if board.offset(cell, at) in self.reach)
        return next(in_reach, None)

    def distance_to_foes(self, cell: Cell) -> int:
        return min(abs(x - cell[0]) + abs(y - cell[1]) for x, y in self.foes)

    def chests_beside(self, cell: Cell) -> list[Cell]:
        near = board.neighbours(cell)
        return [chest for chest in self.unlocked if chest in near][: self.room]

    def loot(self) -> None:
        for chest in self.chests_beside(self.cell):
            self.steps.append(("try_open_chest", {"chestLocation": views.point(chest)}))
            self.unlocked.remove(chest)
            self.room -= 1

    def approach(self) -> None:
        """Go to where it can strike now. Failing that, towards the nearest such cell or chest."""
        paths = board.paths(self.cell, self.blocked, _ACROSS_THE_BOARD)
        posts = [cell for cell in paths if self.target_from(cell) is not None]
        walks = [cell for cell in posts if len(paths[cell]) <= board.MOVEMENT_STEPS + 1]
        dashes = [cell for cell in board.dash_range(self.cell, self.blocked) if cell in posts]
        if walks:
            self.go("try_move", max(self.chance.shuffled(walks), key=self.distance_to_foes))
        elif dashes and self.cast("dash"):
            self.go("confirm_use_dash", max(dashes, key=self.distance_to_foes))
        elif goal := next((at for at in paths if at in posts or self.chests_beside(at)), None):
            self.go("try_move", paths[goal][: board.MOVEMENT_STEPS + 1][-1])

    def fight(self) -> None:
        target = self.target_from(self.cell) if self.can_attack else None
        if target is not None:
            self.cast("augmentedAttack")
            self.steps.append(("try_attack", {"targetId": target}))
        if self.foes.keys() & board.spin_range(self.cell) and self.cast("spinAttack"):
            self.steps.append(("confirm_use_spin_attack", {}))
        if self.distance_to_foes(self.cell) <= _THREAT_DISTANCE:
            self.cast("dodge")

    def sidestep(self) -> None:
        """A move that the attack did not need fetches a chest, or takes an archer away."""
        cells = self.chance.shuffled(list(board.paths(self.cell, self.blocked)))
        if beside_chests := [cell for cell in cells if self.chests_beside(cell)]:
            self.go("try_move", beside_chests[0])
        elif self.keeps_away:
            self.go("try_move", max(cells, key=self.distance_to_foes))

    def go(self, event: str, cell: Cell) -> None:
        if cell != self.cell:
            self.steps.append((event, {"targetLocation": views.point(cell)}))
            self.cell, self.can_move = cell, False
            self.loot()

    def cast(self, skill: Skill) -> bool:
        if skill not in self.hand:
            return False
        self.steps.append(("try_use_skill", {"skillName": skill}))
        self.hand = []
        return True

"""How the bot plays: one unit at a time, each to the hex and the fight that score best."""

from collections.abc import Iterator
from functools import lru_cache, partial

from attrs import frozen

from games.fey.board import Board, Team
from games.fey.combat import swing_order
from games.fey.hexes import Hex, neighbours
from games.fey.maps import GameMap
from games.fey.movement import Strike
from games.fey.ways import distance, routes, steps_to
from realtime import Chance

#: From this turn on it minds its losses less and less, so that two bots do not dig in for good.
_IMPATIENT_TURN = 12
_RECKLESS_TURN = 30


@frozen
class March:
    #: With an attack, it ends on the enemy.
    path: list[Hex]
    attack_index: int | None = None


@frozen
class Purchase:
    type: str
    place: Hex


class General:
    """One team's player. The boards that it is given hold only what that team can see."""

    def __init__(self, game_map: GameMap, chance: Chance) -> None:
        self.turns = 0
        self._chance = chance
        self._steps_to = lru_cache(maxsize=32)(partial(steps_to, game_map))
        #: The hexes of the units that have had their orders in this turn.
        self._settled: set[Hex] = set()
        #: Saving up for this keeps the cheapest type from being bought most.
        self._wish: str | None = None

    def begin_turn(self) -> None:
        self.turns += 1
        self.reconsider()

    def reconsider(self) -> None:
        self._settled.clear()

    def next_order(self, board: Board, team: Team) -> March | Purchase | None:
        """None ends the turn."""
        units = board.units.read
        enemies = [p for p in board.units if board.alliance_of(units[p]) != team.alliance]
        waiting = [
            p for p in board.units if units[p].team == team.number and p not in self._settled
        ]
        home = board.commanders().get(team.number)
        front = _nearest(home or next(iter(waiting), "0,0"), enemies)
        if front is None:
            return None
        # The front line goes first, which makes way for the rest and for recruits.
        for start in sorted(waiting, key=lambda place: (place == home, distance(place, front))):
            if start == home and (purchase := self._purchase(board, team, home, front)):
                return purchase
            march = max(self._options(board, start, enemies), key=lambda option: option[0])[1]
            self._settled |= {start, march.path[-1 if march.attack_index is None else -2]}
            if len(march.path) > 1:
                return march
        return None

    def _purchase(self, board: Board, team: Team, home: Hex, front: Hex) -> Purchase | None:
        if "keep" not in board.map.terrain[home]:
            return None
        recruits = board.settings.factions[team.faction].recruit_list
        wish = self._wish = self._wish or self._chance.choice(recruits)
        castles, kind = board.map.castles, board.settings.units[wish]
        if kind.cost > team.gold:
            return None
        free = [p for p in castles if castles[p] == castles[home] and p not in board.units]
        place = _nearest(front, [p for p in free if "impassable" not in board.map.terrain[p]])
        if place is None:
            return None
        self._wish = None
        self._settled.discard(place)
        return Purchase(wish, place)

    @property
    def _caution(self) -> float:
        return min(1, max(0, (_RECKLESS_TURN - self.turns) / (_RECKLESS_TURN - _IMPATIENT_TURN)))

    def _options(
        self, board: Board, start: Hex, enemies: list[Hex]
    ) -> Iterator[tuple[float, March]]:
        unit, caution = board.units.read[start], self._caution
        kind, alliance = board.kind(unit), board.alliance_of(unit)
        cover = lru_cache(kind.cover)
        hurt = unit.poisoned or unit.hp * 2 < board.figures(unit).max_hp
        wanted = [
            village
            for village in board.map.villages
            if village not in board.villages
            or board.teams[board.villages[village]].alliance != alliance
        ]
        goal = self._goal(board, start, enemies, wanted, hurt)
        steps = self._steps_to(goal)
        for path in routes(board, start, enemies):
            stand = path[-1]
            terrain = board.map.terrain[stand]
            targets = [near for near in neighbours(stand) if near in enemies]
            worth = self._chance.random() + 8 * cover(terrain) * (0.3 + 0.7 * caution)
            worth -= 1.5 * (steps[stand] if stand in steps else len(steps) + distance(stand, goal))
            worth += 10 * (stand in wanted) + 10 * caution * (hurt and "village" in terrain)
            if unit.is_commander:
                worth += 14 * caution * ("keep" in terrain)
            if hurt:
                worth -= 3 * caution * len(targets)
            yield worth, March(path)
            for target in () if unit.has_attacked else targets:
                for index in range(len(kind.attacks)):
                    gain = _worth_of_attack(board, start, stand, Strike(target, index), caution)
                    yield worth + gain, March([*path, target], index)

    def _goal(
        self, board: Board, start: Hex, enemies: list[Hex], wanted: list[Hex], hurt: bool
    ) -> Hex:
        units, caution = board.units.read, self._caution
        if units[start].is_commander and caution:
            keeps = [place for place in board.map.castles if "keep" in board.map.terrain[place]]
            return _nearest(start, keeps) or start
        villages = board.map.villages if hurt and caution else wanted
        free = [village for village in villages if village not in units or village == start]
        commanders = [enemy for enemy in enemies if units[enemy].is_commander]
        goals = free + enemies if caution else commanders
        return _nearest(start, free if hurt and caution and free else goals) or start


def _nearest(start: Hex, places: list[Hex]) -> Hex | None:
    return min(places, key=partial(distance, start), default=None)


def _worth_of_attack(board: Board, start: Hex, stand: Hex, strike: Strike, caution: float) -> float:
    attacker = board.units[stand] = board.units.pop(start)
    sides = swing_order(board, stand, strike)
    board.units[start] = board.units.pop(stand)
    target = board.units.read[strike.target]
    dealt = sum(side.damage * side.hit_chance for side in sides if side.offense)
    taken = sum(side.damage * side.hit_chance for side in sides if not side.offense)
    properties = board.kind(attacker).attacks[strike.attack_index].properties
    worth = 4 + min(dealt, target.hp) + 10 * min(1, dealt / target.hp) ** 2
    if target.is_commander:
        worth += 4 + 40 * (dealt >= target.hp)
    worth += 6 * ("poison" in properties and not target.poisoned)
    worth += 2 * ("slows" in properties and not target.slowed)
    fear = 0.6 if attacker.hp > 2 * taken else 6 if attacker.is_commander else 2
    return worth - taken * fear * max(caution, 0.2)

"""A greedy player that treats both factions alike, to measure their balance.

`python -m tests.games.fey.sparring GAMES` prints the score on each map for two.
"""

import heapq
import random
import sys
from collections import Counter
from functools import cache

from games.fey import combat, movement, recruiting, turns
from games.fey.board import TIMES_OF_DAY, Board, Team
from games.fey.hexes import coordinates, neighbours
from games.fey.units import gain_levels
from realtime import Chance, Refused, Table
from tests.games.fey.field import BUNDLED

MOST_ROUNDS = 40


@cache
def distance(one, other):
    (x1, y1), (x2, y2) = coordinates(one), coordinates(other)
    across, down = x1 - x2, (y1 - (x1 + 1) // 2) - (y2 - (x2 + 1) // 2)
    return max(abs(across), abs(down), abs(across + down))


def routes(board, start):
    """A best path to each hex on which the unit at `start` may stop."""
    unit = board.units.read[start]
    found, frontier = {}, [(-unit.move_left, [start])]
    while frontier:
        spent, path = heapq.heappop(frontier)
        if path[-1] not in found:
            found[path[-1]] = path
            for step in neighbours(path[-1]):
                if spent < 0 and step in board.map.terrain and step not in found:
                    try:
                        left = movement.moves_after(board, unit, step, -spent)
                    except Refused:
                        continue
                    heapq.heappush(frontier, (-left, [*path, step]))
    alliance = board.alliance_of(unit)
    return [path for end, path in found.items() if end == start or not board.seen_at(end, alliance)]


def worth_of_attack(board, start, stand, strike):
    attacker = board.units[stand] = board.units.pop(start)
    sides = combat.swing_order(board, stand, strike)
    board.units[start] = board.units.pop(stand)
    target = board.units.read[strike.target]
    dealt, taken = (
        sum(side.damage * side.hit_chance for side in sides if side.offense == offense)
        for offense in (True, False)
    )
    properties = board.kind(attacker).attacks[strike.attack_index].properties
    worth = min(dealt, target.hp) + 10 * (dealt >= target.hp) + 4 * target.is_commander
    worth += 6 * ("poison" in properties and not target.poisoned)
    return 4 + worth - taken * (0.6 if attacker.hp > 2 * taken else 2)


def best_order(board, team, start, chance):
    unit = board.units.read[start]
    seen = [place for place in board.units if board.seen_at(place, team.alliance)]
    enemies = [place for place in seen if board.units.read[place].team != team.number]
    wanted = [village for village in board.map.villages if board.villages.get(village) != unit.team]
    hurt = unit.poisoned or unit.hp * 2 < board.figures(unit).max_hp
    options = []
    for path in routes(board, start):
        stand, terrain = path[-1], board.map.terrain[path[-1]]
        if unit.is_commander and stand != start:
            continue
        worth = 8 * board.kind(unit).cover(terrain) + chance.random()
        worth += 10 * (stand in wanted) + 10 * (hurt and "village" in terrain)
        worth -= min(distance(stand, goal) for goal in enemies + wanted) * 1.5
        options.append((worth, path, None))
        for target in board.enemies_beside(stand, team.alliance, hidden=False):
            for index in range(len(board.kind(unit).attacks)):
                gain = worth_of_attack(board, start, stand, movement.Strike(target, index))
                options.append((worth + gain, [*path, target], index))
    return max(options, key=lambda option: option[0])[1:]


def play_turn(board, team, chance, wishes):
    for start in [place for place in board.units if board.units.read[place].team == team.number]:
        path, attack_index = best_order(board, team, start, chance)
        if len(path) > 1:
            walk = movement.walk(board, movement.judge(board, team, path, attack_index))
            if walk.strike and combat.fight(board, walk.path[-1], walk.strike, chance).owes_choice:
                gain_levels(board.units[walk.path[-1]], BUNDLED.units, may_choose=False)
            if board.winner():
                return
    home = board.map.castles[board.map.starts[team.number]]
    for place, castle in board.map.castles.items():
        # Saving up for the next wish keeps the cheapest type from being bought most.
        if (
            castle == home
            and place not in board.units
            and BUNDLED.units[wishes[-1]].cost <= team.gold
        ):
            recruiting.recruit(board, team, wishes.pop(), place, chance)


def play(map_name, factions, seed):
    """The winning faction, or None for a draw, and the number of rounds."""
    chance = Chance(random.Random(seed).random)
    teams = {n: Team(n, "", None, n, faction, 100) for n, faction in enumerate(factions, 1)}
    wishes = {
        number: [chance.choice(BUNDLED.factions[team.faction].recruit_list) for _ in range(200)]
        for number, team in teams.items()
    }
    units, villages = Table(), {}
    for number in range(MOST_ROUNDS):
        time = TIMES_OF_DAY[number % len(TIMES_OF_DAY)]
        board = Board(BUNDLED, BUNDLED.maps[map_name], teams, units, villages, time)
        for team in teams.values():
            if units:
                turns.start_turn(board, team)
            else:
                board.place_commanders(chance)
            play_turn(board, team, chance, wishes[team.number])
            if winner := board.winner():
                return teams[winner].faction, number + 1
    return None, MOST_ROUNDS


def score(map_name, games):
    orders = [("elves", "orcs"), ("orcs", "elves")]
    results = [play(map_name, orders[seed % 2], seed) for seed in range(games)]
    return Counter(winner for winner, _ in results), sum(rounds for _, rounds in results) / games


if __name__ == "__main__":
    for name, game_map in BUNDLED.maps.items():
        if len(game_map.starts) == 2:
            wins, rounds = score(name, int(sys.argv[1]))
            counts = f"elves {wins['elves']}, orcs {wins['orcs']}, undecided {wins[None]}"
            print(f"{name}: {counts}; {rounds:.0f} rounds on average", flush=True)

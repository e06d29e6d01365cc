"""Lords of the Fey: the bot's tactics play elves against orcs, each side starting half the games.

`python -m tools.bench.fey_balance [GAMES]` prints the score on each map for two.
"""

import random
import sys
from collections import Counter
from pathlib import Path

from attrs import evolve

from games.fey import Lobby, combat, movement, recruiting, turns
from games.fey.board import TIMES_OF_DAY, Board, Team
from games.fey.settings import Settings
from games.fey.tactics import General, March
from games.fey.units import advance, gain_levels
from realtime import Chance, Table

MOST_ROUNDS = 60


def play_turn(board: Board, team: Team, general: General, chance: Chance) -> None:
    general.begin_turn()
    types = board.settings.units
    while board.winner() is None:
        seen = {p: unit for p, unit in board.units.read.items() if board.shows(unit, team.alliance)}
        order = general.next_order(evolve(board, units=Table(seen)), team)
        if order is None:
            return
        if not isinstance(order, March):
            recruiting.recruit(board, team, order.type, order.place, chance)
            continue
        walk = movement.walk(board, movement.judge(board, team, order.path, order.attack_index))
        if walk.strike and combat.fight(board, walk.path[-1], walk.strike, chance).owes_choice:
            unit = board.units[walk.path[-1]]
            advance(unit, types, chance.integer(0, len(types[unit.type].advances_to) - 1))
            gain_levels(unit, types, may_choose=False)


def play(settings: Settings, map_name: str, seed: int) -> tuple[str, int]:
    """The faction that won, and after how many rounds."""
    chance, game_map = Chance(random.Random(seed).random), settings.maps[map_name]
    factions = ("orcs", "elves") if seed % 2 else ("elves", "orcs")
    gold = settings.starting_gold
    teams = {n: Team(n, "", None, n, faction, gold) for n, faction in enumerate(factions, 1)}
    generals = {number: General(game_map, chance) for number in teams}
    board = Board(settings, game_map, teams, Table(), {}, TIMES_OF_DAY[0])
    board.place_commanders(chance)
    for number in range(MOST_ROUNDS):
        board = evolve(board, time_of_day=TIMES_OF_DAY[number % len(TIMES_OF_DAY)])
        for team in teams.values():
            if (number, team.number) != (0, 1):
                turns.start_turn(board, team)
            play_turn(board, team, generals[team.number], chance)
            if winner := board.winner():
                return teams[winner].faction, number + 1
    return "undecided", MOST_ROUNDS


def score(settings: Settings, map_name: str, games: int) -> tuple[Counter[str], float]:
    results = [play(settings, map_name, seed) for seed in range(games)]
    return Counter(winner for winner, _ in results), sum(rounds for _, rounds in results) / games


def main(games: str = "200") -> None:
    settings = Lobby.load_settings({}, Path())
    for name, game_map in settings.maps.items():
        if len(game_map.starts) == 2:
            wins, rounds = score(settings, name, int(games))
            counts = ", ".join(f"{side} {wins[side]}" for side in ("elves", "orcs", "undecided"))
            print(f"{name}: {counts}; {rounds:.0f} rounds on average", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])

"""What a soak holds every match to."""

from collections import Counter
from collections.abc import Collection
from typing import Any

from games.darsia import board
from games.darsia.arena import Arena
from games.darsia.course import LAST_TURN
from games.darsia.messages import MatchInfo
from games.darsia.pieces import FULL_CHARGE, HAND_SIZE
from realtime import Context, MatchSoak

_FOR_THE_PLAYER_IN_TURN = ("private_open_chest", "use_dash_info", "use_spin_attack_info")


class Checks(MatchSoak):
    def check(self, game: Any, ctx: Context) -> None:
        if isinstance(game, Arena) and game.seats:
            _check_pieces(game, ctx)
            _check_course(game, ctx)

    def readers(self, game: Any, event: str | None, data: Any) -> Collection[str] | None:
        if event in _FOR_THE_PLAYER_IN_TURN:
            return [game.seats[game.turn].client]
        if event == "match_info":
            return _readers_of(data, game)
        return None


def _check_pieces(match: Arena, ctx: Context) -> None:
    living = match.living()
    taken = [who.cell for who in living] + [chest.cell for chest in match.chests]
    assert len(set(taken)) == len(taken), "two pieces share a cell"
    assert all(cell in board.HEIGHTS for cell in taken), "a piece is off the board"
    assert all(chest.turns_to_open >= 0 for chest in match.chests), "a chest counts below 0"
    for who in living:
        assert who.health <= ctx.settings.health, "a character was healed"
        assert 0 <= who.charge <= FULL_CHARGE, "a charge is outside its bar"
        assert len(who.hand) <= HAND_SIZE, "a hand is too full"
        assert all(skill in who.hand for skill in who.shown), "others see a spent skill"
        assert len(set(who.effects)) == len(who.effects), "a skill is active twice"


def _check_course(match: Arena, ctx: Context) -> None:
    living = [who.seat for who in match.living()]
    playing = match.phase == "playing"
    assert match.characters.keys() == match.seats.keys(), "characters and seats differ"
    assert (match.turn in living) == playing, "the turn is not with a living character in play"
    assert len(living) > 1 or not playing, "the last character plays on"
    assert match.turn_number <= LAST_TURN, "the match outlasts its last turn"
    assert (match.turn_time_left(ctx) is not None) == playing, "the turn clock is wrong"
    assert (ctx.time_left("ready") is not None) == bool(match.unconfirmed), "a stray ready clock"


def _readers_of(info: MatchInfo, match: Arena) -> list[str]:
    """The asker, unless it shows more of another's hand than the unspent initial skills."""
    characters = {who.id: who for who in match.characters.values()}
    asker = characters[info["clientCharacterId"]]
    for sent in info["characters"]:
        who = characters[sent["id"]]
        if who is not asker and Counter(sent["pawn"]["carriedSkills"]) - Counter(who.shown):
            return []
    return [match.seats[asker.seat].client]

"""What a game declares about its soak: who plays, and what must hold."""

import inspect
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from realtime.api.chance import Chance
from realtime.api.context import Context
from realtime.api.errors import GameError
from realtime.api.game import Game
from realtime.matches.match import BaseMatch

if TYPE_CHECKING:
    from realtime.bots.bot import Bot


class Soak:
    """Subclass this, and name the subclass in `Bot.soak`.

    Its checks get the state of the lobby and of every other game. They only look, and they report
    a fault by raising, as `assert` does. Their `ctx` is that of the input that has just run.
    """

    #: The game's table in a settings file, and the table `[limits]`.
    settings: ClassVar[Mapping[str, Any]] = {}
    limits: ClassVar[Mapping[str, Any]] = {}
    #: Parties that play at the same time.
    at_once: ClassVar[int] = 20
    #: Set for a world that never ends: how long it is played, unless `--days` says otherwise.
    days: ClassVar[float | None] = None
    #: A bot that is still playing after this long shows a game that does not end.
    longest_seconds: ClassVar[float] = 12 * 3600
    #: How long timers may go on after the last bot has left.
    wind_down_seconds: ClassVar[float] = 2 * 3600
    #: The share of a bot's actions that meet with some trouble.
    trouble: ClassVar[float] = 0.04

    def __init__(self, lobby: type[Game], settings: Any) -> None:
        self.lobby = lobby
        self.bot_class = bot_of(lobby)
        #: As the game's rules get them.
        self.game_settings = settings
        #: Whatever the checks count here is shown in the summary.
        self.counts: Counter[str] = Counter()

    def party(self, chance: Chance) -> Sequence[Bot]:
        """The bots of one game. In a world that never ends, one player's."""
        return [self.bot_class() for _ in range(2 if self.days is None else 1)]

    # --- Progress ---

    def is_finished(self, game: Any) -> bool:
        """Whether a game has been played to its end. Each game is counted once."""
        return isinstance(game, BaseMatch) and game.phase == "finished"

    def may_wait(self, game: Any) -> bool:
        """Whether it is right that this game has no timer, and nobody in it who can act."""
        return isinstance(game, BaseMatch) and game.phase == "waiting"

    # --- Invariants ---

    def check(self, game: Any, ctx: Context[Any]) -> None:
        """Runs after each change of a small game, and after a sample of a large one's."""

    def watch(self, game: Any, ctx: Context[Any]) -> None:
        """Runs after each change of any game, before `check`. For books kept over time."""

    def on_load(self, game: Any, game_id: str) -> None:
        """A game is new, or comes from the store. A crash may have undone its last inputs."""

    # --- Secrets. Those who may know are named by the ids of clients or players. ---

    def secrets(self, game: Any, ctx: Context[Any]) -> Iterable[tuple[str, Collection[str]]]:
        """Each text that is secret now, and who may find it in what this input sends."""
        return ()

    def readers(self, game: Any, event: str | None, data: Any) -> Collection[str] | None:
        """Who may be sent this event, or with None this answer. None allows everybody."""
        return None


def bot_of(lobby: type[Game]) -> type[Bot]:
    """`Game.bot` is a class, or `file.py:Class` from the folder of the game's own file."""
    # Imported here, since a game that is merely loaded has no need of the command line.
    from realtime.cli.loading import load_object

    if lobby.bot is None:
        raise GameError(f"{lobby.name} has no bot: set `bot` on its class to a subclass of Bot")
    bot: type[Bot] = lobby.bot
    if isinstance(lobby.bot, str):
        bot = load_object(lobby.bot, Path(inspect.getfile(lobby)).parent)
    if not (isinstance(bot, type) and hasattr(bot, "soak")):
        raise GameError(f"the bot of {lobby.name} is not a subclass of realtime.Bot")
    return bot

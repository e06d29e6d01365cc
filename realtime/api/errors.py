"""The two ways in which a rule can go wrong: the player's doing, and the author's."""

from collections.abc import Sequence
from typing import Any


class Refused(Exception):
    """Raise this from a rule, before changing anything, to turn a request down.

    `reason` reaches the sender. `detail` says which field was wrong, when checking found it.
    """

    def __init__(self, reason: str, detail: str = "") -> None:
        super().__init__(f"{reason}: {detail}" if detail else reason)
        self.reason = reason
        self.detail = detail
        #: The request's arguments as they arrived, for `Game.on_refusal`.
        self.arguments: Sequence[Any] = ()


class GameError(Exception):
    """A mistake in a game's code. The message names the place."""

"""Requests as a faulty client might send them."""

from collections.abc import Sequence
from random import Random
from typing import Any

_VALUES: list[Any] = [
    None,
    True,
    -1,
    0.5,
    2**63 - 1,
    -1e308,
    "",
    "\x00<b>\U0001f3b2",
    "x" * 3000,
    [],
    [[None]],
    [0] * 500,
    {},
    {"": {}},
]

#: Messages that are no request at all. Most of them cost the sender its connection.
FRAMES: list[str | bytes] = ["", "9", "4", "42", "42{", '42["', "42[]", "451-[]", "43", b"\x00"]


def malformed(arguments: Sequence[Any], dice: Random) -> list[Any]:
    """The arguments with one value, at any depth, missing or replaced."""
    return _spoil([*arguments], dice) if arguments else [dice.choice(_VALUES)]


def _spoil(container: Any, dice: Random) -> Any:
    copy = dict(container) if isinstance(container, dict) else list(container)
    key: Any = dice.choice(list(copy) if isinstance(copy, dict) else range(len(copy)))
    value = copy[key]
    if value and isinstance(value, dict | list | tuple) and dice.random() < 0.85:
        copy[key] = _spoil(value, dice)
    elif dice.random() < 0.2:
        del copy[key]
    else:
        # Junk of the right type gets past the check of arguments, to the rule's own refusals.
        alike = [junk for junk in _VALUES if type(junk) is type(value)]
        copy[key] = dice.choice(alike if alike and dice.random() < 0.5 else _VALUES)
    return copy

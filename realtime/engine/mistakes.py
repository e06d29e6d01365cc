"""Mistakes in a game's class that Python accepts, and that would otherwise fail in silence."""

import difflib
import inspect
import re
from collections.abc import Callable
from typing import Any

import attrs

from realtime.api.errors import GameError
from realtime.api.game import Game
from realtime.api.hints import place_of, signature
from realtime.api.rules import triggers_of
from realtime.engine.rule import require_synchronous

_OUR_PACKAGES = ("realtime.api.", "realtime.matches.")
#: High enough to spare a method of the author's own, such as `on_hit` beside `on_sit`.
_LIKENESS_OF_A_TYPO = 0.85


def require_name(lobby: type[Game]) -> None:
    name = getattr(lobby, "name", None)
    if not (isinstance(name, str) and re.fullmatch(r"[A-Za-z][\w-]*", name, re.ASCII)):
        raise GameError(
            f"{lobby.__name__} needs a `name` of letters, digits and dashes, with no annotation"
        )


def check_class(cls: type[Game]) -> None:
    """Compare what the author wrote with the base classes that Rumpus supplies."""
    ours = [base for base in cls.__mro__ if base.__module__.startswith(_OUR_PACKAGES)]
    owners = {name: base for base in reversed(ours) for name in vars(base)}
    hooks = [name for name in owners if name.startswith("on_")]
    unused = [name for name in hooks if getattr(cls, name) is getattr(owners[name], name)]
    for written in cls.__mro__[:-1]:
        if written in ours:
            continue
        for field in vars(written).get("__attrs_attrs__", ()):
            if not field.inherited:
                _check_field(f"{written.__name__}.{field.name}", field, owners.get(field.name))
        for name, member in vars(written).items():
            if not inspect.isfunction(member) or name.startswith("__"):
                continue
            if name in owners:
                _check_override(member, owners[name], name)
            elif name.startswith("on_") and not triggers_of(member):
                _check_spelling(member, name, unused)


def _check_field(place: str, field: attrs.Attribute[Any], owner: type | None) -> None:
    if owner is not None:
        raise GameError(
            f"{place} is a field, but {owner.__name__} uses that name. "
            "Rename it, or leave out the annotation to set a class attribute"
        )
    if type(field.default).__hash__ is None:
        raise GameError(
            f"all games would share the default of {place}: write `Factory(lambda: ...)`"
        )


def _check_override(method: Callable[..., Any], owner: type, name: str) -> None:
    original = vars(owner)[name]
    if not inspect.isfunction(original):
        return
    require_synchronous(method)
    if triggers_of(method) and not triggers_of(original) and not name.startswith("on_"):
        raise GameError(f"{place_of(method)} hides a method of {owner.__name__}: rename it")
    # The parameters of `on_join` are the author's to choose.
    if name != "on_join":
        _check_parameters(method, original)


def _check_parameters(method: Callable[..., Any], original: Callable[..., Any]) -> None:
    passed = [
        parameter.name
        for parameter in signature(original).parameters.values()
        if parameter.kind is parameter.POSITIONAL_OR_KEYWORD
        and parameter.default is parameter.empty
    ]
    try:
        signature(method).bind(*passed)
    except TypeError:
        raise GameError(f"{place_of(method)} must take {', '.join(passed)}") from None


def _check_spelling(method: Callable[..., Any], name: str, hooks: list[str]) -> None:
    if meant := difflib.get_close_matches(name, hooks, 1, _LIKENESS_OF_A_TYPO):
        raise GameError(f"{place_of(method)} is no hook. If it is not `{meant[0]}`, rename it")

"""Reading annotations, which may be deferred, or name an alias made by `type`."""

import inspect
from annotationlib import Format
from collections.abc import Callable
from types import NoneType
from typing import (
    Any,
    NotRequired,
    ReadOnly,
    Required,
    TypeAliasType,
    TypeVar,
    get_args,
    get_origin,
    get_type_hints,
)

from realtime.api.errors import GameError

#: They describe a TypedDict's key, not its value.
_QUALIFIERS = Required, NotRequired, ReadOnly


def signature(function: Callable[..., Any]) -> inspect.Signature:
    """Unlike `inspect.signature`, it does not fail on an annotation that is unknown."""
    return inspect.signature(function, annotation_format=Format.FORWARDREF)


def place_of(function: Callable[..., Any]) -> str:
    code = function.__code__
    return f"{function.__qualname__} ({code.co_filename}:{code.co_firstlineno})"


def hints_of(owner: Any, *, extras: bool = True) -> dict[str, Any]:
    """The annotations of a class or function. `extras` keeps `Annotated` and qualifiers."""
    try:
        return get_type_hints(owner, include_extras=extras)
    except NameError as error:
        place = place_of(owner) if inspect.isfunction(owner) else owner.__name__
        raise _unknown(place, error) from None


def _unknown(place: str, error: NameError) -> GameError:
    return GameError(
        f"{place} has an unknown annotation: {error}. "
        "Rumpus reads annotations as it runs, so an import under TYPE_CHECKING is not enough"
    )


def is_alias(hint: Any) -> bool:
    """Whether it only stands for another type. So does `ReadOnly[int]`."""
    origin = get_origin(hint) or hint
    return isinstance(origin, TypeAliasType) or origin in _QUALIFIERS


def unaliased(hint: Any) -> Any:
    """What an alias stands for. Aliases inside that stay as they are."""
    seen = []
    while is_alias(hint):
        if hint in seen:
            raise GameError(f"the alias {hint} stands for itself")
        seen.append(hint)
        alias = get_origin(hint) or hint
        hint = get_args(hint)[0] if alias in _QUALIFIERS else _expanded(alias, get_args(hint))
    return hint


def contains_itself(hint: Any, around: tuple[Any, ...] = ()) -> bool:
    """Whether expanding the aliases in it would never end. Classes are not looked into."""
    inner = [(member, around) for member in get_args(hint)]
    if isinstance(alias := get_origin(hint) or hint, TypeAliasType):
        if alias in around:
            return True
        inner.append((_value(alias), (*around, alias)))
    return any(contains_itself(*each) for each in inner)


def _value(alias: TypeAliasType) -> Any:
    try:
        return alias.__value__
    except NameError as error:
        raise _unknown(f"the alias {alias.__module__}.{alias}", error) from None


def _expanded(alias: TypeAliasType, arguments: tuple[Any, ...]) -> Any:
    given: dict[Any, Any] = {}
    for index, parameter in enumerate(alias.__type_params__):
        if not isinstance(parameter, TypeVar):
            raise GameError(f"the alias {alias} cannot have a parameter with a star")
        default = parameter.__default__ if parameter.has_default() else Any
        given[parameter] = arguments[index] if index < len(arguments) else _filled(default, given)
    return _filled(_value(alias), given)


def _filled(hint: Any, given: dict[Any, Any]) -> Any:
    if isinstance(hint, TypeVar):
        hint = given.get(hint, Any)
    elif get_origin(hint) and (wanted := getattr(hint, "__parameters__", ())):
        hint = hint[tuple(given.get(parameter, Any) for parameter in wanted)]
    return NoneType if hint is None else hint

"""Turning state, settings and messages into JSON data and back, without loss."""

import base64
import enum
import math
from collections.abc import Callable
from types import NoneType
from typing import Annotated, Any, Literal, TypeVar, Union, get_args, get_origin

import attrs
import cattrs
from cattrs.fns import identity
from cattrs.strategies import configure_union_passthrough

from realtime.api.checking import alias_hook
from realtime.api.errors import GameError
from realtime.api.hints import hints_of, is_alias, unaliased
from realtime.api.messages import is_record

_PLAIN = (str, int, bool, NoneType, Any, object)


def _bare(hint: Any) -> Any:
    if get_origin(hint := unaliased(hint)) is Annotated:
        return _bare(get_args(hint)[0])
    return _bare(hint.__supertype__) if hasattr(hint, "__supertype__") else hint


def _is_plain(hint: Any) -> bool:
    """Whether values of this type are their own JSON data."""
    hint = _bare(hint)
    origin, members = get_origin(hint) or hint, get_args(hint)
    if origin is Literal:
        return all(type(member) in _PLAIN for member in members)
    if origin is dict and members:
        return _bare(members[0]) is str and _is_plain(members[1])
    if origin in (list, dict, Union):
        return all(map(_is_plain, members))
    return hint in _PLAIN


def _finite(number: float) -> float:
    if not math.isfinite(number):
        raise TypeError(f"{number} cannot be stored as JSON")
    return number


def _has_integer_keys(hint: Any) -> bool:
    return get_origin(hint) is dict and _bare(get_args(hint)[0]) is int


def _with_integer_keys(hint: Any, converter: Any) -> Callable[[Any, Any], Any]:
    member = get_args(hint)[1]
    restore = converter.get_structure_hook(member)
    return lambda rows, _: {int(key): restore(value, member) for key, value in rows.items()}


_storers: dict[Any, Callable[[Any], Any]] = {}


def _storer(cls: Any, converter: Any) -> Callable[[Any], Any]:
    if cls not in _storers:
        # For a class that contains itself. cattrs would go by each value's own type there,
        # and a bare list counts as plain.
        _storers[cls] = lambda value: _storers[cls](value)
        _storers[cls] = (
            converter.gen_unstructure_attrs_fromdict(cls)
            if attrs.has(cls)
            else converter.gen_unstructure_typeddict(cls)
        )
    return _storers[cls]


def _make_converter() -> cattrs.Converter:
    converter = cattrs.Converter(detailed_validation=False, forbid_extra_keys=True)
    configure_union_passthrough(str | int | float | bool | None, converter)
    converter.register_structure_hook_factory(
        _has_integer_keys,
        _with_integer_keys,
    )
    converter.register_unstructure_hook_factory(is_record, _storer)
    converter.register_structure_hook_factory(is_alias, alias_hook)
    converter.register_unstructure_hook_factory(
        is_alias, lambda hint: converter.get_unstructure_hook(unaliased(hint))
    )
    converter.register_unstructure_hook(float, _finite)
    converter.register_unstructure_hook(bytes, lambda data: base64.b64encode(data).decode())
    converter.register_structure_hook(bytes, lambda text, _: base64.b64decode(text))
    # The defaults would call int(1.5) or str(None): what was stored must come back as it was.
    for kind in (str, int, float):
        converter.register_structure_hook(kind, _as_stored)
    converter.register_structure_hook_func(_is_plain, _as_stored)
    converter.register_unstructure_hook_func(_is_plain, identity)
    return converter


def _as_stored(value: Any, kind: Any) -> Any:
    return kind(value) if isinstance(kind, enum.EnumType) else value


_converter = _make_converter()


class Codec:
    """Stores and restores values of one type. `place` names it if that is impossible."""

    __slots__ = ("_hint", "_restore", "store")

    def __init__(self, hint: Any, place: str) -> None:
        require_storable(hint, place)
        self._hint = hint
        try:
            self.store: Callable[[Any], Any] = _converter.get_unstructure_hook(hint)
            self._restore = _converter.get_structure_hook(hint)
        except (TypeError, cattrs.StructureHandlerNotFoundError) as error:
            raise GameError(f"{place} cannot be stored: {error}") from None

    def restore(self, data: Any) -> Any:
        return self._restore(data, self._hint)


def require_storable(hint: Any, place: str, seen: frozenset[Any] = frozenset()) -> None:
    if is_alias(hint):
        if hint in seen:
            raise GameError(f"{place} cannot be stored: {hint} contains itself. Use Any or a class")
        require_storable(unaliased(hint), place, seen | {hint})
        return
    if get_origin(hint) is Annotated:
        require_storable(get_args(hint)[0], place, seen)
        return
    hint = _bare(hint)
    origin, members = get_origin(hint) or hint, get_args(hint)
    if hint in (*_PLAIN, float, bytes, ...) or origin is Literal or hint in seen:
        return
    if isinstance(hint, enum.EnumType):
        return
    if is_record(hint):
        for name, member in stored_fields(origin).items():
            classes = frozenset(each for each in (*seen, hint) if not is_alias(each))
            require_storable(member, f"{origin.__name__}.{name}", classes)
    elif origin in (list, tuple, dict, Union):
        if origin is dict and members and not _is_key(members[0]):
            raise GameError(f"{place} cannot be stored: a dict's keys must be str or int")
        for member in members:
            require_storable(member, place, seen)
    elif isinstance(hint, TypeVar):
        raise GameError(f"{place} cannot be stored: {hint} is a type parameter. Name the type")
    elif origin in (set, frozenset):
        raise GameError(
            f"{place} cannot be stored: a set's order differs after a restart. Use a list or dict"
        )
    else:
        raise GameError(
            f"{place} cannot be stored: {getattr(origin, '__name__', hint)} is not JSON data, "
            "an enum or an attrs class"
        )


def _is_key(hint: Any) -> bool:
    hint = _bare(hint)
    if get_origin(hint) is Literal:
        return all(type(option) is str for option in get_args(hint))
    return hint in (str, int) or (isinstance(hint, enum.EnumType) and issubclass(hint, str))


def stored_fields(cls: type) -> dict[str, Any]:
    """A class's fields and their types. Those with `init=False` are derived, and not stored."""
    hints = hints_of(cls, extras=False)
    if not attrs.has(cls):
        return hints
    attrs.resolve_types(cls)
    return {
        field.name: unaliased(hints.get(field.name, Any))
        for field in attrs.fields(cls)
        if field.init
    }

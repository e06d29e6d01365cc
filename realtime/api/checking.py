"""Checking outside data into typed values. Nothing is coerced: `"3"` and `true` are not 3."""

import enum
import math
from collections.abc import Callable
from functools import cache
from types import NoneType
from typing import Annotated, Any, Literal, Union, get_args, get_origin, overload

import attrs
import cattrs
from cattrs.gen import make_dict_structure_fn, make_dict_unstructure_fn, override
from cattrs.gen import typeddicts as typed_dicts
from typing_extensions import is_typeddict

from realtime.api.clients import fingerprint
from realtime.api.errors import GameError, Refused
from realtime.api.hints import contains_itself, hints_of, is_alias, unaliased
from realtime.api.messages import Length, Pattern, Range, Secret, is_record, wire_fields

type Hook = Callable[[Any, Any], Any]

_LARGEST_EXACT_INTEGER = 2**53


class Invalid(ValueError):
    """Data does not fit its type. The text names the place, as in `parts[2].x: must be ...`."""

    def __init__(self, problem: str, path: str = "") -> None:
        super().__init__(f"{path.lstrip('.')}: {problem}" if path else problem)
        self.problem = problem
        self.path = path

    def under(self, step: str) -> Invalid:
        return Invalid(self.problem, step + self.path)


def _exactly(kind: type, description: str) -> Hook:
    def hook(value: Any, _: Any) -> Any:
        if type(value) is not kind:
            raise Invalid(f"must be {description}")
        return value

    return hook


_text = _exactly(str, "a string")
_list = _exactly(list, "a list")
_object = _exactly(dict, "an object")


def _integer(value: Any, _: Any) -> int:
    # JavaScript has one number type, and some clients write every number with a point.
    whole = type(value) is int or (type(value) is float and value.is_integer())
    if not whole or abs(value) > _LARGEST_EXACT_INTEGER:
        raise Invalid("must be a whole number")
    return int(value)


def _number(value: Any, _: Any) -> Any:
    if type(value) not in (int, float) or not math.isfinite(value):
        raise Invalid("must be a number")
    return value


def _one_of(options: dict[Any, Any]) -> Hook:
    def hook(value: Any, _: Any) -> Any:
        for option, result in options.items():
            if value == option and isinstance(value, bool) == isinstance(option, bool):
                return result
        raise Invalid(f"must be one of {', '.join(map(repr, options))}")

    return hook


def _member(value: Any, kind: Any) -> Any:
    return _one_of({member.value: member for member in kind})(value, kind)


def _annotated(hint: Any, converter: cattrs.Converter) -> Hook:
    inner, *notes = get_args(hint)
    structure = converter.get_structure_hook(inner)
    limits = [note for note in notes if isinstance(note, Range | Length | Pattern)]

    def hook(value: Any, _: Any) -> Any:
        # An overlong list is refused before its items cost anything, and a secret is
        # measured before it is hashed.
        sized = type(value) in (str, list, dict)
        result = None if sized else structure(value, inner)
        for limit in limits:
            if _applies(limit, value) and (problem := limit.problem(value)):
                raise Invalid(problem)
        return structure(value, inner) if sized else result

    return hook


def alias_hook(hint: Any, converter: cattrs.Converter) -> Hook:
    if contains_itself(hint):
        raise GameError(f"{hint} cannot be checked: an alias contains itself. Use Any or a class")
    meant = unaliased(hint)
    structure = converter.get_structure_hook(meant)
    return lambda value, _: structure(value, meant)


def _applies(limit: Range | Length | Pattern, value: Any) -> bool:
    if isinstance(limit, Range):
        return type(value) in (int, float)
    return type(value) is str or (isinstance(limit, Length) and type(value) in (list, dict, bytes))


def _union(hint: Any, converter: cattrs.Converter) -> Hook:
    members = [unaliased(member) for member in get_args(hint)]
    options = [(m, converter.get_structure_hook(m)) for m in members if m is not NoneType]

    def hook(value: Any, _: Any) -> Any:
        if value is None and NoneType in members:
            return None
        problems = []
        for member, structure in options:
            try:
                return structure(value, member)
            except Invalid as problem:
                problems.append(problem)
        raise max(problems, key=lambda problem: len(problem.path))

    return hook


def _sequence(hint: Any, converter: cattrs.Converter) -> Hook:
    kind, members = get_origin(hint) or hint, get_args(hint) or (Any, ...)
    repeats = kind is list or members[-1] is ...
    hooks = [(m, converter.get_structure_hook(m)) for m in (members[:1] if repeats else members)]

    def hook(value: Any, _: Any) -> Any:
        _list(value, None)
        if not repeats and len(value) != len(hooks):
            raise Invalid(f"must have {len(hooks)} items")
        items = []
        for index, item in enumerate(value):
            member, structure = hooks[0 if repeats else index]
            try:
                items.append(structure(item, member))
            except Invalid as problem:
                raise problem.under(f"[{index}]") from None
        return items if kind is list else tuple(items)

    return hook


def _mapping(hint: Any, converter: cattrs.Converter) -> Hook:
    key_type, member = map(unaliased, get_args(hint) or (str, Any))
    if key_type is str and member is Any:
        return _object
    structure_key = converter.get_structure_hook(key_type)
    structure = converter.get_structure_hook(member)

    def hook(value: Any, _: Any) -> Any:
        result = {}
        for key, item in _object(value, None).items():
            numeric = key_type is int and key.removeprefix("-").isdecimal() and len(key) < 18
            try:
                result[structure_key(int(key) if numeric else key, key_type)] = structure(
                    item, member
                )
            except Invalid as problem:
                raise problem.under(f".{key[:40]}") from None
        return result

    return hook


def _record(cls: Any, converter: cattrs.Converter) -> Hook:
    origin = get_origin(cls) or cls
    if is_typeddict(origin):
        # cattrs would drop the limits of `Annotated[NotRequired[int], Range(0, 8)]`.
        whole: dict[str, Any] = {
            key: override(struct_hook=_late(hint, converter))
            for key, hint in hints_of(origin).items()
            if get_origin(hint) is Annotated and is_alias(get_args(hint)[0])
        }
        structure: Hook = typed_dicts.make_dict_structure_fn(cls, converter, **whole)
        keys = {}
    else:
        keys = {field.name: field.key for field in wire_fields(cls)}
        attrs.resolve_types(origin)
        renames: dict[str, Any] = {name: override(rename=key) for name, key in keys.items()}
        structure = make_dict_structure_fn(cls, converter, **renames)

    def hook(value: Any, _: Any) -> Any:
        try:
            return structure(_object(value, None), cls)
        except cattrs.ClassValidationError as errors:
            raise _first_problem(errors, keys) from None

    return hook


def _late(hint: Any, converter: cattrs.Converter) -> Hook:
    """Finds its hook only when called, since `hint` may contain the class being read."""
    return lambda value, _: converter.structure(value, hint)


def _first_problem(errors: cattrs.ClassValidationError, keys: dict[str, str]) -> Exception:
    in_fields, in_whole = errors.group_exceptions()
    for error in in_whole:
        if isinstance(error, cattrs.ForbiddenExtraKeysError):
            return Invalid("is not a known name", f".{min(error.extra_fields)}")
    if not in_fields:
        error = in_whole[0]
        return error if isinstance(error, Invalid) else Invalid(str(error.args[0]))
    error, note = in_fields[0]
    if not isinstance(error, Invalid):
        error = Invalid("is missing" if isinstance(error, KeyError) else str(error))
    return error.under(f".{keys.get(note.name, note.name)}")


def _renamed_output(cls: Any, converter: cattrs.Converter) -> Callable[[Any], Any]:
    renames: dict[str, Any] = {f.name: override(rename=f.key) for f in wire_fields(cls)}
    return make_dict_unstructure_fn(cls, converter, **renames)


def _is(*kinds: Any) -> Callable[[Any], bool]:
    return lambda hint: (get_origin(hint) or hint) in kinds


@cache
def _converter(unknown_keys_allowed: bool) -> cattrs.Converter:
    converter = cattrs.Converter(forbid_extra_keys=not unknown_keys_allowed)
    plain: dict[Any, Hook] = {
        str: _text,
        int: _integer,
        float: _number,
        bool: _exactly(bool, "true or false"),
        bytes: _exactly(bytes, "binary data"),
        NoneType: _exactly(NoneType, "null"),
        object: lambda value, _: value,
        Secret: lambda value, _: fingerprint(_text(value, None)),
    }
    for kind, hook in plain.items():
        if kind in (object, Secret):
            converter.register_structure_hook_func(_is(kind), hook)
        else:
            converter.register_structure_hook(kind, hook)
    for kind in (enum.Enum, enum.StrEnum, enum.IntEnum):
        converter.register_structure_hook(kind, _member)
    factories: list[tuple[Callable[[Any], bool], Callable[[Any, Any], Hook]]] = [
        (is_record, _record),
        (_is(list, tuple), _sequence),
        (_is(dict), _mapping),
        (_is(Union), _union),
        (_is(Literal), lambda hint, _: _one_of({option: option for option in get_args(hint)})),
        (_is(Annotated), _annotated),
        (is_alias, alias_hook),
    ]
    for applies, factory in factories:
        converter.register_structure_hook_factory(applies, factory)
    converter.register_unstructure_hook_factory(attrs.has, _renamed_output)
    return converter


def checker(hint: Any, *, unknown_keys_allowed: bool = True) -> Hook:
    """A function of a value and `hint` that returns the checked value, or raises `Invalid`."""
    try:
        return _converter(unknown_keys_allowed).get_structure_hook(hint)
    except cattrs.StructureHandlerNotFoundError as error:
        raise GameError(f"{hint} cannot be checked: it holds {error.type_!r}") from None


@overload
def check[T](hint: type[T], value: object, reason: str = ...) -> T: ...
@overload
def check(hint: Any, value: object, reason: str = ...) -> Any: ...
def check(hint: Any, value: object, reason: str = "Invalid request") -> Any:
    """Check part of a request inside a rule, and refuse the request if it does not fit."""
    try:
        return checker(hint)(value, hint)
    except Invalid as problem:
        raise Refused(reason, str(problem)) from None


def check_data[T](cls: type[T], value: object) -> T:
    """Check settings or a data file. A key that `cls` lacks is `Invalid` too: it may be a typo."""
    result: T = checker(cls, unknown_keys_allowed=False)(value, cls)
    return result


def to_wire(value: Any) -> Any:
    """An attrs instance as plain data, under its keys on the wire."""
    if not attrs.has(type(value)):
        raise TypeError(f"a {type(value).__name__} is not JSON")
    return _converter(True).unstructure(value)

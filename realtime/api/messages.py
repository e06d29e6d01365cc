"""Declaring what a message, a setting or a data file may hold."""

import re
from collections.abc import Callable
from typing import Annotated, Any, NewType, get_args, get_origin

import attrs
from typing_extensions import is_typeddict

from realtime.api.hints import hints_of, unaliased

#: A string that is hashed on arrival: rules, journal and logs see only its `fingerprint`.
Secret = NewType("Secret", str)


@attrs.frozen
class Range:
    """`Annotated[int, Range(0, 8)]`: both ends are allowed, and either may be left out."""

    low: float | None = None
    high: float | None = None

    def problem(self, value: float) -> str | None:
        return _outside(value, self.low, self.high, "must be")


@attrs.frozen
class Length:
    """`Annotated[str, Length(1, 32)]`: characters of a string, or items of a list or dict."""

    low: int | None = None
    high: int | None = None

    def problem(self, value: Any) -> str | None:
        return _outside(len(value), self.low, self.high, "length must be")


@attrs.frozen
class Pattern:
    """`Annotated[str, Pattern("[a-z]+")]`: the whole string must match."""

    regex: str

    def problem(self, value: str) -> str | None:
        return None if re.fullmatch(self.regex, value) else f"must match {self.regex}"


@attrs.frozen
class Named:
    """`Annotated[str, Named("gameID")]`: the field's key on the wire."""

    key: str


@attrs.frozen
class CheckedAs:
    """`Annotated[Any, CheckedAs(Type)]`: for the schema, when the rule calls `check` itself."""

    hint: Any


def _outside(value: float, low: float | None, high: float | None, verb: str) -> str | None:
    if low is not None and not value >= low:
        return f"{verb} at least {low}"
    if high is not None and not value <= high:
        return f"{verb} at most {high}"
    return None


def keys_by[C: type](rename: Callable[[str], str]) -> Callable[[C], C]:
    """Class decorator: derive each field's key on the wire from its name."""

    def decorate(cls: C) -> C:
        setattr(cls, "__wire_key__", staticmethod(rename))  # noqa: B010
        return cls

    return decorate


#: Class decorator: the field `max_points` is `maxPoints` on the wire.
camel_case = keys_by(lambda name: re.sub("_(.)", lambda match: match[1].upper(), name))


@attrs.frozen
class WireField:
    name: str
    key: str
    type: Any
    default: Any

    @property
    def required(self) -> bool:
        return self.default is attrs.NOTHING


def is_record(hint: Any) -> bool:
    origin = get_origin(hint) or hint
    return attrs.has(origin) or is_typeddict(origin)


def wire_fields(cls: type) -> list[WireField]:
    """The fields of an attrs class, as they appear on the wire."""
    cls = get_origin(cls) or cls
    hints = hints_of(cls)
    rename = getattr(cls, "__wire_key__", str)
    fields = []
    for field in attrs.fields(cls):
        if field.init:
            hint = unaliased(hints.get(field.name, Any))
            notes = get_args(hint)[1:] if get_origin(hint) is Annotated else ()
            key = next((n.key for n in notes if isinstance(n, Named)), rename(field.name))
            fields.append(WireField(field.name, key, hint, field.default))
    return fields

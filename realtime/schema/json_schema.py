"""From a game's annotations to JSON Schema. The other formats are made from this one."""

import enum
import inspect
from collections.abc import Sequence
from types import NoneType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from typing_extensions import is_typeddict

from realtime.api.game import Game
from realtime.api.hints import contains_itself, hints_of, is_alias, unaliased
from realtime.api.messages import CheckedAs, Length, Pattern, Range, is_record, wire_fields
from realtime.engine.rule import REQUIRED, Rule
from realtime.engine.rulebook import Rulebook

type Schema = dict[str, Any]

_SIMPLE = {str: "string", int: "integer", float: "number", bool: "boolean", NoneType: "null"}


def describe(lobby: type[Game]) -> Schema:
    """Each event is described as the array of its arguments."""
    types = _Types()
    requests: Schema = {}
    events: Schema = {}
    # A lobby's rule for another game's event only answers clients that are in no such game.
    for cls in (lobby, *lobby.creates):
        for name, rule in Rulebook(cls, lobby).requests.items():
            requests[name] = types.request(rule)
        for name, declared in cls.emits.items():
            hints = declared if type(declared) is tuple else () if declared is None else (declared,)
            events[name] = types.arguments(hints, len(hints))
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": lobby.name,
        "type": "object",
        "properties": {
            "clientToServer": {"type": "object", "properties": requests},
            "serverToClient": {"type": "object", "properties": events},
        },
        "$defs": types.definitions,
    }


class _Types:
    def __init__(self) -> None:
        self.definitions: Schema = {}
        self._names: dict[type, str] = {}

    def request(self, rule: Rule) -> Schema:
        required = sum(default is REQUIRED for _, default in rule.parameters)
        schema = self.arguments([hint for hint, _ in rule.parameters], required)
        if text := inspect.getdoc(rule.function):
            schema["description"] = " ".join(text.partition("\n\n")[0].split())
        answer = hints_of(rule.function).get("return", NoneType)
        if answer is not NoneType:
            schema["x-answer"] = self.of(answer)
        return schema

    def arguments(self, hints: Sequence[Any], required: int) -> Schema:
        items = {"prefixItems": [self.of(hint) for hint in hints]} if hints else {}
        return {"type": "array", **items, "minItems": required}

    def of(self, hint: Any) -> Schema:
        if is_alias(hint) and contains_itself(hint):
            return {}
        hint = unaliased(hint)
        origin, members = get_origin(hint) or hint, get_args(hint)
        if origin is Annotated:
            inner = next((note.hint for note in members if isinstance(note, CheckedAs)), members[0])
            return _limited(self.of(inner), members[1:])
        if hasattr(hint, "__supertype__"):
            return self.of(hint.__supertype__)
        if hint in _SIMPLE:
            return {"type": _SIMPLE[hint]}
        if hint is bytes:
            return {"type": "string", "format": "binary"}
        if origin is Literal:
            return {"enum": list(members)}
        if isinstance(hint, enum.EnumType):
            return {"enum": [member.value for member in hint.__members__.values()]}  # type: ignore[var-annotated]
        if origin is Union:
            return {"anyOf": [self.of(member) for member in members]}
        if origin is tuple and members and members[-1] is not ...:
            return self.arguments(members, len(members)) | {"maxItems": len(members)}
        if origin in (list, tuple):
            return {"type": "array", "items": self.of(members[0] if members else Any)}
        if origin is dict:
            values = self.of(members[1] if members else Any)
            return {"type": "object", "additionalProperties": values}
        if is_record(hint):
            return {"$ref": f"#/$defs/{self._define(origin)}"}
        return {}

    def _define(self, cls: Any) -> str:
        if cls in self._names:
            return self._names[cls]
        name: str = cls.__name__
        while name in self.definitions:
            name += "_"
        self._names[cls] = name
        definition = self.definitions[name] = {"type": "object"}
        if is_typeddict(cls):
            hints = hints_of(cls)
            fields = [(key, hint, key in cls.__required_keys__) for key, hint in hints.items()]
        else:
            fields = [(field.key, field.type, field.required) for field in wire_fields(cls)]
        self.definitions[name] = definition | {
            "properties": {key: self.of(hint) for key, hint, _ in fields},
            "required": [key for key, _, required in fields if required],
        }
        return name


def _limited(schema: Schema, notes: Sequence[Any]) -> Schema:
    unit = {"array": "Items", "object": "Properties"}.get(schema.get("type", ""), "Length")
    limits: Schema = {}
    for note in notes:
        if isinstance(note, Range):
            limits |= {"minimum": note.low, "maximum": note.high}
        elif isinstance(note, Length):
            limits |= {f"min{unit}": note.low, f"max{unit}": note.high}
        elif isinstance(note, Pattern):
            limits["pattern"] = f"^(?:{note.regex})$".replace("\\Z", "$")
    return schema | {key: value for key, value in limits.items() if value is not None}

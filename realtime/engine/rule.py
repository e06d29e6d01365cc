"""One kind of input: the function that takes it, and how its values are checked and stored."""

import base64
import inspect
from collections.abc import Callable, Sequence
from typing import Any, get_origin

import attrs

from protocol import jsontext
from protocol.socketio import decode_arguments, encode_arguments
from realtime.api.checking import Invalid, checker
from realtime.api.context import Context
from realtime.api.errors import GameError, Refused
from realtime.api.hints import hints_of, place_of, signature, unaliased
from realtime.api.rules import Guard
from realtime.engine.storing import Codec

REQUEST = "request"
TIMER = "timer"
MESSAGE = "message"
TICKET = "ticket"
MISSING = "missing"
#: What the server itself does to a game. These names start with `$`.
SYSTEM = "system"

REQUIRED = inspect.Parameter.empty


def require_synchronous(function: Callable[..., Any]) -> None:
    kinds = inspect.iscoroutinefunction, inspect.isasyncgenfunction, inspect.isgeneratorfunction
    if any(is_kind(function) for is_kind in kinds):
        raise GameError(
            f"{place_of(function)} must be a plain function: a rule cannot await or yield. "
            "To act later, start a timer"
        )


def parameters_of(function: Callable[..., Any]) -> list[tuple[Any, Any]]:
    """The type and default of each parameter after `self` and `ctx`."""
    require_synchronous(function)
    parameters = list(signature(function).parameters.values())
    if len(parameters) < 2:
        raise GameError(f"{place_of(function)} must take self and ctx")
    hints = hints_of(function)
    second = parameters[1].name
    context = unaliased(hints.get(second, Any))
    if second != "ctx" and (get_origin(context) or context) not in (Context, Any):
        raise GameError(f"{place_of(function)} must take ctx before {second}")
    named = [p for p in parameters[2:] if p.kind in (p.POSITIONAL_ONLY, p.POSITIONAL_OR_KEYWORD)]
    return [(unaliased(hints.get(p.name, Any)), p.default) for p in named]


class Rule:
    __slots__ = (
        "_checks",
        "_codecs",
        "function",
        "guard",
        "invalid",
        "kind",
        "max_bytes",
        "name",
        "parameters",
        "place",
    )

    def __init__(
        self,
        kind: str,
        name: str,
        function: Callable[..., Any],
        parameters: Sequence[tuple[Any, Any]] | None = None,
        *,
        invalid: str = "",
        guard: Guard | None = None,
        max_bytes: int | None = None,
    ) -> None:
        self.kind = kind
        self.name = name
        self.function = function
        self.place = place_of(function)
        self.parameters = parameters_of(function) if parameters is None else parameters
        self.guard = guard
        self.max_bytes = max_bytes
        #: The reason for values that do not fit. Only rules that clients can reach have one.
        self.invalid = invalid
        self._codecs = [Codec(hint, f"A parameter of {self.place}") for hint, _ in self.parameters]
        self._checks = [(checker(h), h, default) for h, default in self.parameters if invalid]

    def check(self, arguments: Sequence[Any], size: int = 0) -> list[Any]:
        """A client's arguments as the function's values. Spare arguments are ignored."""
        if self.max_bytes is not None and size > self.max_bytes:
            json, attachments = encode_arguments(list(arguments))
            if len(json) - len("[]") + sum(map(len, attachments)) > self.max_bytes:
                raise Refused(self.invalid, f"must be at most {self.max_bytes} bytes")
        values: list[Any] = []
        try:
            for structure, hint, default in self._checks:
                if len(values) < len(arguments):
                    values.append(structure(arguments[len(values)], hint))
                elif default is not REQUIRED:
                    values.append(default)
                else:
                    values.append(structure({} if attrs.has(hint) else None, hint))
        except Invalid as problem:
            raise Refused(self.invalid, str(problem)) from None
        return values

    def encode(self, values: Sequence[Any]) -> bytes:
        """The values as JSON: a list, or an object if untyped data holds bytes."""
        codecs = self._codecs
        if len(codecs) == 1:
            data = [codecs[0].store(values[0])]
        else:
            data = [codec.store(value) for codec, value in zip(codecs, values, strict=True)]
        json, attachments = encode_arguments(data)
        if not attachments:
            return json
        texts = [base64.b64encode(attachment).decode() for attachment in attachments]
        return jsontext.dumps({"json": json.decode(), "attachments": texts})

    def decode(self, data: Any) -> list[Any]:
        if type(data) is dict:
            attachments = [base64.b64decode(text) for text in data["attachments"]]
            data = decode_arguments(data["json"].encode(), attachments)
        return [codec.restore(value) for codec, value in zip(self._codecs, data, strict=True)]

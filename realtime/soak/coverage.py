"""Which of a game's requests, events, refusals and timers a soak has reached."""

import ast
import inspect
import sys
from collections.abc import Iterator
from types import ModuleType

from realtime.engine.context import RuleContext
from realtime.engine.effects import Send
from realtime.engine.rule import TIMER
from realtime.engine.service import Service


class Coverage:
    def __init__(self) -> None:
        self._inputs: set[str] = set()
        self._events: set[bytes] = set()
        self._refusals: set[str] = set()

    def note(self, ctx: RuleContext) -> bool:
        """Returns whether it sent an event that had not been seen."""
        if ctx.refusal is None:
            self._inputs.add(ctx.event)
        else:
            self._refusals.add(ctx.refusal.reason)
        known = len(self._events)
        for effect in ctx.effects:
            if type(effect) is Send:
                self._events.add(effect.json[2 : effect.json.index(b'"', 2)])
        return len(self._events) > known

    def unreached(self, service: Service) -> dict[str, list[str]]:
        books = service.rulebooks.values()
        timers = {name for book in books for kind, name in book.rules if kind == TIMER}
        missing = {
            "requests": {name for book in books for name in book.requests} - self._inputs,
            "events": {e for b in books for e in b.cls.emits if e.encode() not in self._events},
            "refusals": _reasons(service) - self._refusals,
            "timers": {name for name in timers if name[0] != "$"} - self._inputs,
        }
        return {kind: sorted(names) for kind, names in missing.items()}


def _reasons(service: Service) -> set[str]:
    reasons = {service.lobby.cls.unknown_event}
    for book in service.rulebooks.values():
        reasons.update(rule.invalid for rule in book.requests.values() if rule.parameters)
    reasons.update(book.cls.outside for book in service.owners.values())
    for module in _modules(service):
        reasons.update(_raised_in(module))
    return reasons


def _modules(service: Service) -> list[ModuleType]:
    """Those of the game's classes and their bases, and the others in its lobby's package."""
    names = {base.__module__ for book in service.rulebooks.values() for base in book.cls.__mro__}
    package = service.lobby.cls.__module__.rpartition(".")[0]
    if package:
        names.update(name for name in sys.modules if name.startswith(f"{package}."))
    names -= {"builtins", "realtime.api.game"}
    return [sys.modules[name] for name in names if name in sys.modules]


def _raised_in(module: ModuleType) -> Iterator[str]:
    """The reason in each `Refused(...)` that is a literal or a constant."""
    try:
        tree = ast.parse(inspect.getsource(module))
    except OSError, TypeError:
        return
    for node in ast.walk(tree):
        match node:
            case ast.Call(func=ast.Name(id="Refused"), args=[first, *_]):
                if isinstance(reason := _value(first, module), str):
                    yield str(reason)


def _value(node: ast.expr, module: ModuleType) -> object:
    match node:
        case ast.Constant(value=value):
            return value
        case ast.Name(id=name):
            return getattr(module, name, None)
        case ast.Attribute(value=owner, attr=name):
            return getattr(_value(owner, module), name, None)
    return None

"""Reads a game class once, and reports its author's mistakes before anyone plays."""

import inspect
from collections.abc import Callable, Sequence
from typing import Any, get_args, get_origin

import attrs

from protocol.socketio import RESERVED_EVENTS
from realtime.api.errors import GameError, Refused
from realtime.api.game import Game
from realtime.api.hints import place_of, signature
from realtime.api.rules import OnEvent, OnTimer, Trigger, triggers_of
from realtime.api.table import Table
from realtime.engine import system
from realtime.engine.mistakes import check_class
from realtime.engine.rule import (
    MESSAGE,
    REQUEST,
    SYSTEM,
    TICKET,
    TIMER,
    Rule,
    parameters_of,
)
from realtime.engine.storing import Codec, stored_fields

_MEMBER_HOOKS = ("on_join", "on_drop", "on_return", "on_leave", "keeps_seat")


def overrides(cls: type[Game], name: str) -> bool:
    return inspect.getattr_static(cls, name) is not inspect.getattr_static(Game, name)


class Rulebook:
    def __init__(self, cls: type[Game], lobby: type[Game]) -> None:
        if "__attrs_attrs__" not in vars(cls):
            raise GameError(f"{cls.__name__} must be decorated with @attrs.define")
        check_class(cls)
        self.cls = cls
        self.kind = cls.__name__
        self.is_lobby = cls is lobby
        #: A lobby without these hooks need not journal each connection's coming and going.
        self.tracks_members = not self.is_lobby or any(overrides(cls, h) for h in _MEMBER_HOOKS)
        self.watches_changes = overrides(cls, "on_change")
        self.joins_silently = not (self.watches_changes or overrides(cls, "on_join"))
        self.rules: dict[tuple[str, str], Rule] = {}
        self.requests: dict[str, Rule] = {}
        self.world_timers: set[str] = set()
        self.fields: dict[str, Codec] = {}
        self.tables: dict[str, Codec] = {}
        self._invalid = cls.invalid if overrides(cls, "invalid") else lobby.invalid
        self._read_fields()
        self._read_rules()

    def add(self, rule: Rule) -> None:
        if other := self.rules.get((rule.kind, rule.name)):
            raise GameError(f"{rule.place} and {other.place} both take {rule.kind} {rule.name!r}")
        self.rules[rule.kind, rule.name] = rule

    def system(self, name: str) -> Rule:
        return self.rules[SYSTEM, name]

    def refusal_from_outside(self, event: str, arguments: Sequence[Any]) -> Refused:
        """Shape is checked before membership, unless the rule has reasons of its own."""
        rule = self.requests[event]
        try:
            if rule.guard is None and rule.invalid == self._invalid:
                rule.check(arguments)
        except Refused as refusal:
            return refusal
        return Refused(self.cls.outside)

    def _read_fields(self) -> None:
        parameters = signature(self.cls).parameters.values()
        if self.is_lobby and any(parameter.default is parameter.empty for parameter in parameters):
            raise GameError(f"each field of {self.kind} needs a default")
        for name, hint in stored_fields(self.cls).items():
            place = f"{self.kind}.{name}"
            if get_origin(hint) is Table:
                self.tables[name] = Codec(get_args(hint)[0], place)
            else:
                self.fields[name] = Codec(hint, place)

    def _read_rules(self) -> None:
        cls = self.cls
        for event in cls.emits:
            require_free_name(event, f"{self.kind}.emits")
        for name in dict.fromkeys(name for base in reversed(cls.__mro__) for name in vars(base)):
            # An override without a decorator keeps the triggers of the method that it replaces.
            versions = (vars(base).get(name) for base in cls.__mro__)
            for trigger in next(filter(None, map(triggers_of, versions)), ()):
                self._add_rule(trigger, getattr(cls, name))
        self.add(
            Rule(SYSTEM, "$join", system.join, parameters_of(cls.on_join), invalid=self._invalid)
        )
        self.system("$join").place = place_of(cls.on_join)
        for kind, name, function in system.RULES:
            self.add(Rule(kind, name, function))

    def _add_rule(self, trigger: Trigger, function: Callable[..., Any]) -> None:
        if isinstance(trigger, OnEvent):
            for event in trigger.events:
                require_free_name(event, place_of(function))
                self.requests[event] = Rule(
                    REQUEST,
                    event,
                    function,
                    invalid=trigger.invalid or self._invalid,
                    guard=trigger.guard,
                    max_bytes=trigger.max_bytes,
                )
                self.add(self.requests[event])
        elif isinstance(trigger, OnTimer):
            self._add_timer(trigger, function)
        else:
            parameters = parameters_of(function)
            if len(parameters) != 1 or not attrs.has(parameters[0][0]):
                raise GameError(f"{place_of(function)} must take one message, of an attrs class")
            name = parameters[0][0].__name__
            self.add(Rule(MESSAGE, name, function))
            self.add(Rule(TICKET, name, system.admitting(function), parameters))
            self.rules[TICKET, name].place = place_of(function)

    def _add_timer(self, trigger: OnTimer, function: Callable[..., Any]) -> None:
        if ":" in trigger.name or not trigger.name[:1].isalnum():
            raise GameError(
                f"{place_of(function)}: a timer's name starts with a letter and has no colon"
            )
        if [hint for hint, _ in parameters_of(function)] not in ([], [str], [Any]):
            raise GameError(f"{place_of(function)} can take only the timer's key, a str")
        self.add(Rule(TIMER, trigger.name, system.firing(function), [(str, "")]))
        self.rules[TIMER, trigger.name].place = place_of(function)
        if trigger.world:
            self.world_timers.add(trigger.name)


def require_free_name(event: str, place: str) -> None:
    if event in RESERVED_EVENTS:
        raise GameError(f"{place}: Socket.IO keeps the event name {event!r} for itself")

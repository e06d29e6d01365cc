"""Decorators that make a game's methods its rules."""

from collections.abc import Callable
from typing import Any

from attrs import frozen

from realtime.api.errors import GameError

#: Takes the game, the context and the request's first argument, still unchecked.
type Guard = Callable[[Any, Any, Any], object]


@frozen
class OnEvent:
    events: tuple[str, ...]
    invalid: str | None
    guard: Guard | None
    max_bytes: int | None


@frozen
class OnTimer:
    name: str
    world: bool


@frozen
class OnMessage:
    pass


type Trigger = OnEvent | OnTimer | OnMessage


def _marking[F: Callable[..., Any]](trigger: Trigger) -> Callable[[F], F]:
    def decorate(function: F) -> F:
        vars(function)["triggers"] = (*triggers_of(function), trigger)
        return function

    return decorate


def _require_name(name: object, decorator: str) -> None:
    if not isinstance(name, str):
        rule = getattr(name, "__qualname__", "a rule")
        raise GameError(f'@{decorator} on {rule} needs a name, as in @{decorator}("move")')


def triggers_of(function: object) -> tuple[Trigger, ...]:
    found: tuple[Trigger, ...] = getattr(function, "triggers", ())
    return found


def on[F: Callable[..., Any]](
    event: str,
    *aliases: str,
    invalid: str | None = None,
    guard: Guard | None = None,
    max_bytes: int | None = None,
) -> Callable[[F], F]:
    """A rule for a client's event: `def rule(self, ctx, argument: Type, ...)`.

    Arguments are checked against their annotations, and one that does not fit, or that exceeds
    `max_bytes`, is refused with the reason `invalid`. `guard` runs before that, and may refuse
    first. What the rule returns is the acknowledgement.
    """
    _require_name(event, "on")
    return _marking(OnEvent((event, *aliases), invalid, guard, max_bytes))


def timer[F: Callable[..., Any]](name: str, *, world: bool = False) -> Callable[[F], F]:
    """A rule for a timer: `def rule(self, ctx)`, or `(self, ctx, key: str)` for keyed ones.

    A timer is a player's clock, which stands still while the server is down, unless it is a
    `world` timer.
    """
    _require_name(name, "timer")
    return _marking(OnTimer(name, world))


def receive[F: Callable[..., Any]](function: F) -> F:
    """A rule for an attrs message from another game or a route: `(self, ctx, message: Type)`.

    If the message came by `Context.hand_over`, its client enters the game unless the rule
    refuses, and the rule answers that client's request.
    """
    return _marking(OnMessage())(function)

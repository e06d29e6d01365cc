"""The inputs that come from the server: joins, drops, the grace, restarts.

They are rules like any other, so they are journalled and replayed in the same way.
"""

from collections.abc import Callable
from typing import Any

from realtime.api.game import Game
from realtime.engine.context import GRACE, RuleContext
from realtime.engine.effects import Attach
from realtime.engine.rule import SYSTEM, TIMER, parameters_of
from realtime.engine.timers import timer_id


def admitting(function: Callable[..., Any]) -> Callable[..., Any]:
    """Let the client in before `function` runs. A refusal takes it out again."""

    def admit(game: Game, ctx: RuleContext, *values: Any) -> Any:
        members, client = ctx.instance.members, ctx.client
        ctx.effects.append(Attach(client))
        if client.id in members:
            return function(game, ctx, *values)
        members[client.id] = client
        try:
            answer = function(game, ctx, *values)
        except BaseException:
            members.pop(client.id, None)
            raise
        ctx.touched = True
        return answer

    return admit


def firing(function: Callable[..., Any]) -> Callable[..., Any]:
    takes_key = bool(parameters_of(function))

    def fire(game: Game, ctx: RuleContext, key: str) -> None:
        ctx.cancel_timer(ctx.event, key)
        function(game, ctx, *((key,) if takes_key else ()))

    return fire


@admitting
def join(game: Game, ctx: RuleContext, *query: Any) -> None:
    game.on_join(ctx, *query)
    ctx.noticeable = not ctx.instance.rulebook.joins_silently


def _drop(game: Game, ctx: RuleContext, recovery_seconds: float) -> None:
    client = ctx.client
    wait = max(game.grace if game.keeps_seat(client) else 0, recovery_seconds)
    if not wait:
        _leave(game, ctx)
        return
    was_connected = ctx.is_connected(client.id)
    ctx.start_timer(GRACE, wait, client.id)
    if was_connected:
        game.on_drop(ctx)


def _return(game: Game, ctx: RuleContext) -> None:
    ctx.cancel_timer(GRACE, ctx.client.id)
    game.on_return(ctx)


def _leave(game: Game, ctx: RuleContext) -> None:
    ctx.remove(ctx.client.id)
    game.on_leave(ctx)


def _grace_over(game: Game, ctx: RuleContext, client_id: str) -> None:
    ctx.sender = ctx.instance.members.read[client_id]
    _leave(game, ctx)


def _create(game: Game, ctx: RuleContext) -> None:
    game.on_create(ctx)


def _ended(game: Game, ctx: RuleContext, game_id: str) -> None:
    game.on_game_end(ctx, game_id)


def _resume(game: Game, ctx: RuleContext, downtime_ms: int) -> None:
    instance = ctx.instance
    world_timers = instance.rulebook.world_timers
    instance.timers.postpone(lambda name: name not in world_timers, downtime_ms - instance.downtime)
    instance.downtime = downtime_ms
    # A restart may have brought the fix that a parked timer needs.
    for identity in instance.parked:
        if identity not in instance.timers.table:
            instance.timers.start(identity, ctx.now_ms)
    instance.parked.clear()
    ctx.quiet = True


def _close(game: Game, ctx: RuleContext) -> None:
    """The operator's doing. The protocol has no word for it, so the players are disconnected."""
    for client_id in list(ctx.instance.members):
        ctx.disconnect(client_id)
    ctx.end()


def _park(game: Game, ctx: RuleContext, name: str, key: str) -> None:
    ctx.instance.timers.cancel(timer_id(name, key))
    ctx.instance.parked.append(timer_id(name, key))
    ctx.quiet = True


def _settings(game: Game, ctx: RuleContext, digest: str) -> None:
    previous = ctx.settings
    ctx.instance.use_settings(digest)
    game.on_settings(ctx, previous)


def missing(game: Game, ctx: RuleContext, game_id: str, ticket: Any) -> Any:
    return game.on_missing(ctx, game_id, ticket)


RULES: list[tuple[str, str, Callable[..., Any]]] = [
    (SYSTEM, "$drop", _drop),
    (SYSTEM, "$return", _return),
    (SYSTEM, "$leave", _leave),
    (SYSTEM, "$create", _create),
    (SYSTEM, "$ended", _ended),
    (SYSTEM, "$resume", _resume),
    (SYSTEM, "$close", _close),
    (SYSTEM, "$park", _park),
    (SYSTEM, "$settings", _settings),
    (TIMER, GRACE, _grace_over),
]

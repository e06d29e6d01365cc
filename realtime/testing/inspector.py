"""Checks after every input what a server can only trust: the promises that rules make."""

import orjson

from protocol.socketio import decode_arguments
from realtime.api.checking import Invalid, checker
from realtime.api.errors import GameError
from realtime.engine.context import RuleContext
from realtime.engine.effects import Send
from realtime.engine.instance import Instance
from realtime.engine.snapshots import Diverged, replay, restore, stored_form
from realtime.store.interface import StoredGame

_REPLAY_CAUSES = (
    "A rule may use only its state, its input and ctx: no real clock, no `random`, no set's "
    "order, no attribute that lacks a field's annotation, and no object that is held in two "
    "places of the state"
)


class Inspector:
    def __init__(self, *, checks: bool) -> None:
        self.faults: list[tuple[str, Exception]] = []
        self._checks = checks
        self._before: dict[str, StoredGame] = {}

    def on_fault(self, description: str, error: Exception) -> None:
        self.faults.append((description, error))

    def on_load(self, instance: Instance) -> None:
        if self._checks:
            self._before[instance.address] = stored_form(instance)

    def after_input(self, ctx: RuleContext) -> None:
        if self._checks:
            address = ctx.instance.address
            self._before[address] = check_input(ctx, self._before[address])


def rule_of(ctx: RuleContext) -> str:
    return f"{ctx.instance.rulebook.kind}'s rule for {ctx.event!r}"


def check_input(ctx: RuleContext, before: StoredGame) -> StoredGame:
    """Takes the game as it was before the input, and returns it as it is now."""
    instance, place = ctx.instance, rule_of(ctx)
    after = stored_form(instance)
    if not ctx.changed and ctx.drew_chance:
        raise GameError(f"{place} drew chance, but called ctx.unchanged()")
    if ctx.entry is None and after != before:
        promise = "refused" if ctx.refusal else "called ctx.unchanged()"
        raise GameError(f"{place} changed {difference(before, after)}, but {promise}")
    check_events(ctx)
    if ctx.entry is not None:
        _check_tables(instance, before, after, place)
        _check_replay(instance, before, after, ctx.entry, place)
    return after


def difference(one: StoredGame, other: StoredGame) -> str:
    states = [orjson.loads(game.head)["state"] | game.rows for game in (one, other)]
    names = [name for name in states[0] | states[1] if states[0].get(name) != states[1].get(name)]
    return ", ".join(names) or "the state"


def check_events(ctx: RuleContext) -> None:
    rulebooks = (ctx.instance.rulebook, *ctx.instance.service.rulebooks.values())
    if not any(rulebook.cls.emits for rulebook in rulebooks):
        return
    for effect in ctx.effects:
        if type(effect) is not Send:
            continue
        event, *arguments = decode_arguments(effect.json, effect.attachments)
        emits = next((r.cls.emits for r in rulebooks if event in r.cls.emits), None)
        if emits is None:
            raise GameError(f"the event {event!r} is not in {ctx.instance.rulebook.kind}.emits")
        declared = emits[event]
        hints = declared if type(declared) is tuple else () if declared is None else (declared,)
        try:
            if len(hints) != len(arguments):
                raise Invalid(f"it has {len(arguments)} arguments, not {len(hints)}")
            for hint, argument in zip(hints, arguments, strict=True):
                checker(hint)(argument, hint)
        except Invalid as problem:
            raise GameError(f"the event {event!r} is not as `emits` says: {problem}") from None


def _check_tables(instance: Instance, before: StoredGame, after: StoredGame, place: str) -> None:
    for name in instance.rulebook.tables:
        old = before.rows.get(name, {})
        noted = getattr(instance.game, name).changed
        for key, row in after.rows.get(name, {}).items():
            if old.get(key) != row and key not in noted:
                raise GameError(f"{place} changed {name}[{key!r}], which it got only to read")


def _check_replay(
    instance: Instance, before: StoredGame, after: StoredGame, entry: bytes, place: str
) -> None:
    twin = restore(instance.service, instance.game_id, before)
    try:
        replay(twin, entry)
    except Diverged:
        raise GameError(f"{place} sends something else when replayed. {_REPLAY_CAUSES}") from None
    if (replayed := stored_form(twin)) != after:
        changed = difference(after, replayed)
        raise GameError(f"{place} leaves {changed} different when replayed. {_REPLAY_CAUSES}")

"""Sees every input of every game, and keeps the first fault."""

import hashlib
from collections import Counter
from collections.abc import Container, Iterable
from typing import TYPE_CHECKING

from attrs import define, frozen

from realtime.api.errors import GameError
from realtime.bots.soak import Soak
from realtime.engine.context import RuleContext
from realtime.engine.instance import Instance
from realtime.engine.snapshots import stored_form
from realtime.soak.coverage import Coverage
from realtime.soak.evidence import Evidence
from realtime.soak.leaks import TOKEN_MARK, Leaks
from realtime.soak.purity import check_purity
from realtime.store.interface import StoredGame
from realtime.testing.inspector import check_events, check_input, difference

if TYPE_CHECKING:
    from realtime.actors.actor import Actor

# Comparing a game with its replay costs in proportion to its state. So each input earns a number
# of bytes, each comparison spends the size of its game, and inputs are compared while any are left.
_FIRST_BYTES = 2_000_000
_BYTES_PER_INPUT = 150
_BYTES_PER_COMPARISON = 1000
#: How far a request that is likely to be refused may overdraw.
_OVERDRAFT_BYTES = 100_000
_CLOSE_LOOKS = 3
_SMALL_GAME_BYTES = 16_000
_PURITY_CHECKS_PER_RULE = 10
_TOKEN = TOKEN_MARK.encode()


@frozen
class Fault:
    description: str
    #: The game that shows it.
    address: str | None = None
    error: Exception | None = None


@define
class _Case:
    """What is known of one game that has not ended."""

    instance: Instance
    size: int
    #: Its state now, if its next input is to be compared.
    before: StoredGame | None
    #: Its last input that anybody could notice. A crash may lose those that came after it.
    noticed: int
    close_looks: int = 0
    last_input: RuleContext | None = None


class Auditor:
    def __init__(self, plan: Soak, *, thorough: bool) -> None:
        self.fault: Fault | None = None
        self.inputs = 0
        self.compared = 0
        self.finished = 0
        self.abandoned = 0
        self.digest = hashlib.sha256()
        self.coverage = Coverage()
        self.evidence = Evidence()
        self.leaks = Leaks(plan)
        self._plan = plan
        self._credit: float = float("inf") if thorough else _FIRST_BYTES
        self._cases: dict[str, _Case] = {}
        self._rule_checks: Counter[tuple[str, str]] = Counter()
        #: The sequence at which each live game was first seen to be finished, or to have ended.
        self._finished_at: dict[str, int] = {}
        self._ended: dict[str, None] = {}
        #: For each game with inputs that may not be on disk yet, its `noticed` before them.
        self._uncommitted: dict[str, int] = {}
        self._at_stop: dict[str, tuple[int, StoredGame]] = {}

    def fail(self, text: str, address: str | None = None, error: Exception | None = None) -> None:
        self.fault = self.fault or Fault(text, address, error)

    def has_finished(self, address: str) -> bool:
        return address in self._finished_at

    # --- As the hub's observer ---

    def on_fault(self, description: str, error: Exception) -> None:
        address = description.partition(" ")[0]
        self.fail(f"{description}: {type(error).__name__}: {error}", address, error)

    def on_load(self, instance: Instance) -> None:
        if self.fault:
            return
        address = instance.address
        try:
            stored = stored_form(instance)
            self._plan.on_load(instance.game, instance.game_id)
        except Exception as error:
            self.on_fault(f"{address} failed when it was loaded", error)
            return
        if (known := self._cases.get(address)) and not known.instance.ended:
            seen = self._uncommitted.get(address, known.noticed)
            if instance.sequence < seen:
                self.fail(f"{address} lost inputs whose output had been sent", address)
        self._uncommitted[address] = instance.sequence
        self._cases[address] = _Case(instance, _size(stored), stored, instance.sequence)
        self._ended.pop(address, None)
        self.evidence.on_load(instance, stored)
        if self._finished_at.get(address, -1) > instance.sequence:
            del self._finished_at[address]
            self.finished -= 1
        sequence, lost = self._at_stop.pop(address, (None, stored))
        if sequence == instance.sequence and lost != stored:
            self.fail(f"{address} came back with {difference(lost, stored)} changed", address)

    def after_input(self, ctx: RuleContext) -> None:
        if self.fault:
            return
        instance = ctx.instance
        case = self._cases[instance.address]
        self.inputs += 1
        self._credit += _BYTES_PER_INPUT
        if ctx.entry is not None:
            self._uncommitted.setdefault(instance.address, case.noticed)
            if ctx.noticeable:
                case.noticed = instance.sequence
            self.digest.update(ctx.entry)
            self.evidence.add(instance, ctx.entry)
            if _TOKEN in ctx.entry:
                raise GameError("a token is in the journal: make its field a `Secret`")
        if self.coverage.note(ctx):
            check_events(ctx)
        compared = self._compare(case, ctx)
        self.leaks.note(ctx)
        if ctx.entry is not None:
            case.last_input = ctx
            self._plan.watch(instance.game, ctx)
            if compared or case.size < _SMALL_GAME_BYTES:
                self._plan.check(instance.game, ctx)
            self._note_progress(instance)

    def _compare(self, case: _Case, ctx: RuleContext) -> bool:
        before, after = case.before, None
        if before is not None:
            rule = ctx.instance.rulebook.kind, ctx.event
            if ctx.entry is not None and self._rule_checks[rule] < _PURITY_CHECKS_PER_RULE:
                self._rule_checks[rule] += 1
                check_purity(ctx, before, ctx.entry)
            after = check_input(ctx, before)
            self.compared += 1
            case.size = _size(after)
        case.before = None
        case.close_looks -= case.close_looks > 0
        if self._credit > (-_OVERDRAFT_BYTES if case.close_looks else 0):
            self._prepare(case, after or stored_form(ctx.instance))
        return before is not None

    def _prepare(self, case: _Case, state: StoredGame) -> None:
        case.before = state
        self._credit -= _size(state) + _BYTES_PER_COMPARISON

    def look_closely(self, actors: Iterable[Actor]) -> None:
        """These games are about to get a request that they may well refuse."""
        for actor in actors:
            case = self._cases.get(actor.address)
            if case and actor.instance and self._credit > -_OVERDRAFT_BYTES:
                case.close_looks = _CLOSE_LOOKS
                if case.before is None:
                    self._prepare(case, stored_form(actor.instance))

    def _note_progress(self, instance: Instance) -> None:
        address = instance.address
        if address not in self._finished_at and self._plan.is_finished(instance.game):
            self._finished_at[address] = instance.sequence
            self.finished += 1
        if instance.ended:
            self._ended[address] = None

    # --- Between inputs ---

    def all_committed(self) -> None:
        """Whatever has happened is now on disk, and has been sent."""
        self.leaks.all_arrived()
        self._uncommitted.clear()
        while self._ended and not self.fault:
            address, _ = self._ended.popitem()
            self.abandoned += self._finished_at.pop(address, None) is None
            self._forget(address)

    def _forget(self, address: str) -> None:
        self.evidence.forget(address)
        del self._cases[address]

    def after_start(self, in_memory: Container[str]) -> None:
        """A crash may have undone a game's creation, or its waking."""
        for address in self._uncommitted:
            if address not in in_memory and address not in self._ended:
                self._forget(address)

    def forget_sleepers(self, in_memory: Container[str]) -> None:
        for address, case in list(self._cases.items()):
            if not (address in in_memory or case.instance.timers.table or self.fault):
                self._check_finally(address, case)
                if not self.fault:
                    self._forget(address)

    def before_stop(self, instances: Iterable[Instance]) -> None:
        self._at_stop = {game.address: (game.sequence, stored_form(game)) for game in instances}

    def timers_left(self, *, of_world: bool) -> list[tuple[str, str]]:
        """The address and name of each timer of a live game, in memory or not."""
        return [
            (address, timer)
            for address, case in self._cases.items()
            for timer in case.instance.timers.table
            if of_world or timer.partition(":")[0] not in case.instance.rulebook.world_timers
        ]

    def check_at_end(self) -> None:
        for address, case in self._cases.items():
            self._check_finally(address, case)

    def _check_finally(self, address: str, case: _Case) -> None:
        try:
            if case.last_input is not None:
                self._plan.check(case.instance.game, case.last_input)
        except Exception as error:
            self.on_fault(f"{address} failed in the last check", error)


def _size(game: StoredGame) -> int:
    return len(game.head) + sum(sum(map(len, rows.values())) for rows in game.rows.values())

"""What becomes of an input once its rule has run: first the journal, then the players."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING

from realtime.actors.audiences import Audiences
from realtime.actors.births import birth_of
from realtime.actors.calls import Call
from realtime.actors.mail import Mail
from realtime.api.errors import GameError
from realtime.engine.context import RuleContext
from realtime.engine.effects import Attach, Create, Detach, Effect, Listen, Post, Reply, Send
from realtime.engine.instance import Instance
from realtime.engine.snapshots import take_snapshot
from realtime.store.interface import Status

if TYPE_CHECKING:
    from realtime.actors.actor import Actor


class Output:
    """Keeps one game's output in order, and behind the commit of whatever came before it."""

    __slots__ = (
        "_actor",
        "_head_bytes",
        "_hub",
        "_last_commit",
        "_tail",
        "_tail_bytes",
        "audiences",
        "held",
    )

    def __init__(self, actor: Actor) -> None:
        self._actor = actor
        self._hub = actor.hub
        self.audiences = Audiences()
        #: Inputs whose output is waiting for a commit.
        self.held = 0
        self._last_commit: list[Callable[[], object]] = []
        self._tail = 0
        self._tail_bytes = 0
        self._head_bytes = 0

    def settle(self, ctx: RuleContext, call: Call | None, mail: Mail | None = None) -> None:
        """If this raises, it has stored and sent nothing."""
        hub = self._hub
        if hub.observer is not None:
            hub.observer.after_input(ctx)
        if (
            ctx.entry is None
            and not (self.held or ctx.reaches_out or ctx.bulky or mail)
            and (call is None or call.receipt is None)
        ):
            self._carry_out(ctx.effects, call)
            return
        letters = self._reach_out(ctx, call) if ctx.reaches_out else ()
        stored = self._store(ctx, call, mail)
        waiting: list[Callable[[], None]] = [mail.cause.release] if mail and mail.cause else []
        if call is not None and (ctx.bulky or self.held >= hub.limits.uncommitted_inputs):
            call.hold()
            waiting.append(call.release_once_read)
        self.in_order(partial(self._release, ctx.effects, call, letters, waiting), stored=stored)

    def in_order(self, action: Callable[[], object], *, stored: bool = False) -> None:
        if stored:
            self._last_commit = self._hub.journal.after_commit(partial(self._committed, action))
        elif self.held:
            self._last_commit.append(partial(self._committed, action))
        else:
            action()
            return
        self.held += 1

    def close(self) -> None:
        """After the last effect. Without this cycle, a game's memory is freed at once."""
        del self._actor

    def _committed(self, action: Callable[[], object]) -> None:
        self.held -= 1
        action()

    def _reach_out(self, ctx: RuleContext, call: Call | None) -> list[Mail]:
        hub, instance = self._hub, ctx.instance
        children = [effect.instance for effect in ctx.effects if type(effect) is Create]
        births = [birth_of(child) for child in children if not hub.holds(child.address)]
        hub.adopt([child for child in children if hub.holds(child.address)])
        stored = ctx.entry is not None
        return [
            hub.post_office.accept(instance.service, instance.game_id, post, call, stored=stored)
            for post in (*births, *ctx.effects)
            if type(post) is Post
        ]

    def _store(self, ctx: RuleContext, call: Call | None, mail: Mail | None) -> bool:
        hub, instance = self._hub, ctx.instance
        stored = False
        if mail is not None and mail.number is not None:
            hub.post_office.consume(mail)
            stored = True
        if call is not None and call.receipt is not None:
            for effect in ctx.effects:
                if type(effect) is Reply:
                    hub.receipts.record(call.receipt, effect)
                    stored = True
        if ctx.entry is None:
            return stored
        entry = self._actor.address, instance.sequence, ctx.entry
        hub.journal.batch(urgent=ctx.noticeable).entries.append(entry)
        self.count_entry(ctx.entry)
        if instance.ended:
            self.snapshot(instance, "finished")
        elif self._tail >= hub.limits.snapshot_every and self._tail_bytes * 4 >= self._head_bytes:
            # The second condition keeps a large state from costing more than its changes do.
            self.snapshot(instance, "live")
        return stored or ctx.noticeable

    def count_entry(self, entry: bytes) -> None:
        self._tail += 1
        self._tail_bytes += len(entry)

    def snapshot(self, instance: Instance, status: Status, *, whole: bool = False) -> bool:
        """If the state cannot be stored, the journal still has everything."""
        self._tail = self._tail_bytes = 0
        try:
            snapshot = take_snapshot(instance, status, whole=whole)
        except GameError as error:
            self._hub.report_fault(self._actor.address, "its snapshot", error)
            return False
        self._head_bytes = len(snapshot.head)
        self._hub.journal.batch().snapshots.append(snapshot)
        return True

    def _release(
        self,
        effects: Sequence[Effect],
        call: Call | None,
        letters: Sequence[Mail],
        waiting: Sequence[Callable[[], None]],
    ) -> None:
        self._carry_out(effects, call)
        for letter in letters:
            self._hub.post_office.deliver(letter)
        for release in waiting:
            release()

    def _carry_out(self, effects: Sequence[Effect], call: Call | None) -> None:
        session = None if call is None else call.session
        for effect in effects:
            if type(effect) is Send:
                self._hub.meters.events += self.audiences.send(effect, session)
            elif type(effect) is Reply:
                if effect.refusal is not None:
                    self._hub.meters.refusals += 1
                if call is not None:
                    call.answer(effect)
            elif type(effect) is Listen:
                self.audiences.listen(effect.client_id, effect.groups)
            elif type(effect) is Attach:
                if session is None:
                    self._actor.lose(effect.client)
                else:
                    session.enter(self._actor)
            elif type(effect) is Detach:
                self._detach(effect)

    def _detach(self, detach: Detach) -> None:
        actor = self._actor
        if session := self._hub.session_of(actor.service, detach.client_id):
            session.forget(actor)
            if detach.disconnect or actor.rulebook.is_lobby:
                session.disconnect()

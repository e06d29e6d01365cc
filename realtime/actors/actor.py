"""One live game: a task that reads one channel, inside a nursery that runs the game's timers."""

import math
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import partial
from time import perf_counter
from typing import TYPE_CHECKING, Any

import orjson
import trio

from realtime.actors.calls import Call, Caller
from realtime.actors.clock import Alarm
from realtime.actors.mail import Mail
from realtime.actors.mailbox import Job, Mailbox
from realtime.actors.meters import TIMED_ONE_IN
from realtime.actors.output import Output
from realtime.api.clients import Client
from realtime.api.errors import Refused
from realtime.engine.context import RuleContext
from realtime.engine.instance import Instance, refusal_reply
from realtime.engine.rule import SYSTEM, TIMER, Rule
from realtime.engine.rulebook import Rulebook
from realtime.engine.service import Service
from realtime.engine.snapshots import replay, restore
from realtime.engine.timers import name_and_key
from realtime.store.interface import Status

if TYPE_CHECKING:
    from realtime.actors.hub import Hub

_INPUTS_PER_TURN = 32
_ROWS_ON_THE_LOOP = 5000
_REBUILD_INTERVAL = 0.2
_INTERNAL_ERROR = refusal_reply("Internal error")


class Actor:
    def __init__(self, hub: Hub, service: Service, rulebook: Rulebook, game_id: str) -> None:
        self.hub = hub
        self.service = service
        self.rulebook = rulebook
        self.requests: Mapping[str, Rule] = rulebook.requests
        self.game_id = game_id
        self.address = service.address(game_id)
        self.output = Output(self)
        #: None until it is loaded, after a rule has failed, and once the game is gone.
        self.instance: Instance | None = None
        self.gone = False
        self._now_ms = hub.clock.now_ms
        self._mailbox = Mailbox(hub.limits.mailbox_size)
        self._alarm: Alarm | None = None
        self._scope: trio.CancelScope | None = None
        self._idle_at = math.inf
        self._inputs = 0
        self._failed_timer: tuple[str, str] | None = None
        self._next_rebuild = -math.inf

    # --- What others ask of it ---

    def request(self, call: Call, rule: Rule) -> None:
        """A request that would be next anyway runs at once, sparing a switch of tasks."""
        instance, now = self.instance, self._now_ms()
        if instance is None or self._mailbox.size or instance.timers.next_due <= now:
            self._queue_for(call, partial(self._request, call, rule))
        else:
            self._request(call, rule, now)

    def refuse(self, call: Call, refusal: Refused) -> None:
        if self.instance is None or self._mailbox.size:
            self._queue_for(call, partial(self._refuse, call, refusal))
        else:
            self._refuse(call, refusal, self._now_ms())

    def deliver(self, mail: Mail) -> None:
        self.queue(partial(self._take_mail, mail))

    def lose(self, client: Client, recovery_seconds: float = 0) -> None:
        self.notify("$drop", client, recovery_seconds)

    def notify(self, name: str, client: Client, *values: Any) -> None:
        if self.rulebook.tracks_members:
            self.queue(partial(self._about_member, name, client, values))

    def add_listener(self, session: Caller) -> None:
        self.output.audiences.add(session)

    def remove_listener(self, client_id: str) -> None:
        self.output.audiences.remove(client_id)

    async def has_players_besides(self, players: Collection[str]) -> bool:
        """In a lobby, those who are connected count. In any other game, a held seat does too."""
        if self.rulebook.is_lobby or self.instance is None:
            clients = [session.client for session in self.output.audiences.sessions.values()]
        else:
            clients = list(self.instance.members.read.values())
        return any(client.player not in players for client in clients)

    def close(self) -> None:
        """End the game on the operator's word."""
        self.queue(partial(self._system, "$close", None, []))

    @property
    def queued(self) -> int:
        return self._mailbox.size

    def queue(self, job: Job) -> None:
        if self.gone:
            job(self._now_ms())
        else:
            self._mailbox.put(job)

    def wake(self) -> None:
        """Have it look at its timers, and at whether anyone is left."""
        self.queue(_nothing)

    def freeze(self) -> None:
        """Take a last snapshot, and no more inputs."""
        if self.instance is not None:
            self.output.snapshot(self.instance, _resting_status(self.instance))
        self.instance = None
        if self._scope is not None:
            self._scope.cancel()

    def _queue_for(self, call: Call, job: Job) -> None:
        def run(now: int) -> None:
            job(now)
            call.release()

        call.hold()
        self.queue(run)

    # --- The task ---

    async def run(self, on_step: Callable[[], object] = lambda: None) -> None:
        """A game from the store calls `on_step` when it has loaded, and when it has caught up."""
        async with trio.open_nursery() as nursery:
            self._scope = nursery.cancel_scope
            self._alarm = Alarm(self.hub.clock, nursery, self.wake)
            if self.hub.frozen:
                return
            self._mailbox.size += 1
            if self.instance is None:
                await self._load()
                on_step()
                await self.hub.loaded.wait()
                await self._take_turn()
                await self._catch_up()
                on_step()
            self._mailbox.size -= 1
            while not self.gone or self._mailbox.size:
                if not self._mailbox.size:
                    self._rest()
                if not self.gone or self._mailbox.size:
                    await self._work(await self._mailbox.take())
                    self._mailbox.size -= 1
            nursery.cancel_scope.cancel()
            self._alarm = self._scope = None

    async def _work(self, job: Job) -> None:
        """Timers that are due come first, so that no request can overtake its deadline."""
        await self._take_turn()
        now = self._now_ms()
        while not self.gone:
            self._inputs += 1
            if self._inputs % _INPUTS_PER_TURN == 0:
                await trio.lowlevel.checkpoint()
                await self._take_turn()
            if self.hub.frozen:
                await trio.sleep_forever()
            if self.instance is None:
                await self._rebuild()
            elif self.instance.timers.next_due <= now:
                self._fire(self.instance)
            else:
                break
        job(now)

    async def _take_turn(self) -> None:
        if self.hub.take_turn is not None:
            await self.hub.take_turn(self.address)

    async def _load(self) -> None:
        stored = await self.hub.journal.load(self.address)
        try:
            if stored is None:
                raise LookupError("it is not in the store")
            if sum(map(len, stored.rows.values())) > _ROWS_ON_THE_LOOP:
                instance = await self.hub.run_slow(restore, self.service, self.game_id, stored)
            else:
                instance = restore(self.service, self.game_id, stored)
            for count, entry in enumerate(stored.entries, 1):
                replay(instance, entry)
                self.output.count_entry(entry)
                if count % _INPUTS_PER_TURN == 0:
                    await trio.lowlevel.checkpoint()
            await self._take_turn()
        except Exception as error:
            self.hub.put_aside(self.address, error)
            self._leave()
            return
        self.instance = instance
        if self.hub.observer is not None:
            self.hub.observer.on_load(instance)
        if instance.ended:
            self.output.snapshot(instance, "finished")
            self._leave()

    async def _catch_up(self) -> None:
        """Tell a game that comes from the store what has happened since."""
        if (instance := self.instance) is None:
            return
        downtime = self.hub.downtime[self.service.name]
        if instance.downtime != downtime or instance.migrated:
            self._system("$resume", None, [downtime], instance.time_ms)
        if instance.migrated:
            self.output.snapshot(instance, "live", whole=True)
        # Only a game without members is ever idle, so these were lost with the last server.
        lost = instance.members.read.values()
        jobs: list[Job] = [partial(self._about_member, "$drop", client, [0]) for client in lost]
        settings = self.service.settings_digest
        if self.rulebook.is_lobby and instance.settings_digest != settings:
            jobs.append(partial(self._system, "$settings", None, [settings]))
        for job in jobs or [_nothing]:
            await self._work(job)

    async def _rebuild(self) -> None:
        await trio.sleep_until(self._next_rebuild)
        self._next_rebuild = trio.current_time() + _REBUILD_INTERVAL
        await self._load()
        failed, self._failed_timer = self._failed_timer, None
        if failed and self.instance is not None:
            self._system("$park", None, failed, self.instance.time_ms)

    def _rest(self) -> None:
        """Set the alarm, or leave memory if nobody will need this game soon."""
        instance, now = self.instance, self._now_ms()
        if instance is None or self._alarm is None:
            return
        patience = self.hub.limits.idle_seconds * 1000
        if instance.members or self.rulebook.is_lobby:
            self._idle_at = math.inf
        elif self._idle_at == math.inf:
            self._idle_at = now + patience
        elif self._idle_at <= now:
            self._idle_at = now + patience
            restful = not self.output.held and instance.timers.next_due > now + patience
            if restful and self.output.snapshot(instance, _resting_status(instance)):
                self._leave()
                self.hub.let_sleep(self.address, self.rulebook, instance.timers.next_due)
                return
        self._alarm.no_later_than(min(instance.timers.next_due, self._idle_at))

    def _leave(self) -> None:
        """The game has ended, or is idle or set aside. What is in its channel goes elsewhere."""
        self.wake()
        self.gone = True
        self.instance = None
        self.hub.forget(self)
        self.output.in_order(self._dismiss_clients)

    def _dismiss_clients(self) -> None:
        for session in list(self.output.audiences.sessions.values()):
            session.forget(self)
            if self.rulebook.is_lobby:
                session.disconnect()
        self.output.close()

    # --- Inputs ---

    def _request(self, call: Call, rule: Rule, now: int) -> None:
        instance, session = self.instance, call.session
        assert session is not None
        client = session.client
        if instance is None or not (
            client.id in instance.members.read
            or rule.kind == SYSTEM
            or not self.rulebook.tracks_members
        ):
            call.hold()
            self.output.in_order(partial(self._turn_away, call, session, rule))
            return
        meters = self.hub.meters
        meters.requests += 1
        try:
            if meters.requests % TIMED_ONE_IN:
                ctx = instance.request(rule, client, call.arguments, call.size, now)
            else:
                began = perf_counter()
                ctx = instance.request(rule, client, call.arguments, call.size, now)
                meters.rule_seconds.observe(perf_counter() - began)
            self.output.settle(ctx, call)
        except Exception as error:
            self._fail(error, rule, _checked(rule, call.arguments), call)
        else:
            if ctx.bulky:
                self._inputs = -1  # other tasks get a turn before the next input
            if ctx.entry is not None:
                self._follow_up(instance)

    def _turn_away(self, call: Call, session: Caller, rule: Rule) -> None:
        session.forget(self)
        if self.rulebook.is_lobby or rule.kind == SYSTEM:
            call.answer(refusal_reply("Game is unavailable"))
        else:
            session.route(call)
        call.release()

    def _refuse(self, call: Call, refusal: Refused, now: int) -> None:
        self.hub.meters.requests += 1
        client = call.session.client if call.session else None
        if self.instance is None:
            call.answer(refusal_reply(refusal.reason))
            return
        refuse = partial(self.instance.refuse, refusal, call.event, client, call.arguments, now)
        self._attempt(refuse, f"on_refusal of {call.event!r}", refusal.reason, call)

    def _take_mail(self, mail: Mail, now: int) -> None:
        instance, post, call = self.instance, mail.post, mail.call
        if instance is None:
            self.hub.post_office.bounce(mail)
            return

        def apply() -> RuleContext:
            rule = self.rulebook.rules.get((post.kind, post.name))
            if rule is None:
                raise LookupError(f"{self.rulebook.kind} has no @receive rule for {post.name}")
            request = (call.arguments, call.event) if call else ()
            values = rule.decode(orjson.loads(post.payload))
            return instance.apply(rule, post.client, values, now, *request)

        self._attempt(apply, f"{post.kind} {post.name}", post.payload, call, mail)

    def _about_member(self, name: str, client: Client, values: Sequence[Any], now: int) -> None:
        if self.instance is not None and client.id in self.instance.members:
            self._system(name, client, values, now)

    def _system(self, name: str, client: Client | None, values: Sequence[Any], now: int) -> None:
        if self.instance is not None:
            apply = partial(self.instance.apply, self.rulebook.system(name), client, values, now)
            self._attempt(apply, name, values)

    def _fire(self, instance: Instance) -> None:
        name, key = timer = name_and_key(instance.timers.first())
        due = int(instance.timers.next_due)
        if due >= self.hub.started_ms:
            self.hub.meters.timer_lateness.observe((self._now_ms() - due) / 1000)

        def apply() -> RuleContext:
            return instance.apply(self.rulebook.rules[TIMER, name], None, [key], due)

        if not self._attempt(apply, f"timer {name!r}, which is parked until a restart", key):
            self._failed_timer = timer

    def _attempt(
        self,
        apply: Callable[[], RuleContext],
        rule: str,
        values: object,
        call: Call | None = None,
        mail: Mail | None = None,
    ) -> bool:
        try:
            ctx = apply()
            self.output.settle(ctx, call, mail)
        except Exception as error:
            self._fail(error, rule, values, call, mail)
            return False
        self._follow_up(ctx.instance)
        return True

    def _follow_up(self, instance: Instance) -> None:
        if instance.ended:
            self._leave()
        elif self._alarm is not None:
            self._alarm.no_later_than(instance.timers.next_due)
            if not (instance.members.read or self._mailbox.size or self.rulebook.is_lobby):
                self.wake()

    def _fail(
        self,
        error: Exception,
        rule: Rule | str,
        values: object,
        call: Call | None,
        mail: Mail | None = None,
    ) -> None:
        """The rule may have stopped halfway, so the game is rebuilt from the store."""
        place = rule if isinstance(rule, str) else f"{rule.name!r} in {rule.place}"
        self.hub.report_fault(self.address, f"{place}, with the input {values!r:.300}", error)
        self.instance = None
        self.wake()
        if mail is not None:
            self.hub.post_office.consume(mail)
            if mail.cause is not None:
                self.output.in_order(mail.cause.release)
        if call is not None:
            self.hub.pause(call)
            self.output.in_order(partial(call.answer, _INTERNAL_ERROR))


def _resting_status(instance: Instance) -> Status:
    return "live" if instance.members or instance.parked else "idle"


def _nothing(now: int) -> None:
    pass


def _checked(rule: Rule, arguments: Sequence[Any]) -> object:
    """For the log: a request as its rule sees it, which is without secrets."""
    try:
        return rule.check(arguments)
    except Exception:
        return "(not readable)"

"""One soak: sends in the parties, carries their messages, and stops the server under them."""

import itertools
import random
from collections import Counter, deque
from collections.abc import Callable
from functools import partial

from realtime.api.chance import Chance
from realtime.api.clients import CLIENT_PREFIX
from realtime.bots.driver import Driver, Line, start_party
from realtime.bots.protocol import PLAIN
from realtime.bots.soak import Soak
from realtime.net.deadlines import Timer
from realtime.soak.agenda import Agenda
from realtime.soak.auditor import Auditor
from realtime.soak.leaks import CLIENT_MARK, exposed_by
from realtime.soak.leftovers import count_tasks, find_leftover
from realtime.soak.report import duration
from realtime.soak.stage import Stage
from realtime.soak.troubles import TroubledDriver

#: Inputs before the first restart, and the most that the gap grows to.
_FIRST_RESTART, _WIDEST_RESTART = 300, 20_000
_PARTIES_PER_GAME, _SPARE_PARTIES = 5, 20
_ROUNDS_PER_INSTANT = 10_000
_PROGRESS_INPUTS = 500
_SWEEP_INPUTS = 20_000


class Run:
    """It is the bots' `Venue`."""

    def __init__(
        self, stage: Stage, plan: Soak, auditor: Auditor, seed: int, games: int, days: float | None
    ) -> None:
        self.stage = stage
        self.plan = plan
        self.lobby = plan.lobby
        self.auditor = auditor
        self.seed = seed
        self.dice = random.Random(f"troubles/{seed}")
        self.agenda = Agenda(stage.now_ms)
        self.troubles: Counter[str] = Counter()
        #: Lines on which messages of earlier instants are about to arrive.
        self.catching_up: set[Line] = set()
        self._games = games
        self._began_ms = stage.now_ms
        self._end_ms = None if days is None else self._began_ms + round(days * 86_400_000)
        self._stayed = 0
        self._parties = 0
        self._parties_playing = 0
        self._numbers = itertools.count(1)
        self._connections = itertools.count(1)
        self._drivers: dict[Driver, Timer | None] = {}
        self._dialling: deque[Line] = deque()
        self._inbox: list[Callable[[], None]] = []
        self._restart_gap = _FIRST_RESTART
        self._restart_at = _FIRST_RESTART

    @property
    def finished(self) -> int:
        # A bot that loses its seat may go on to finish a game more than was asked for.
        return min(self.auditor.finished, self._games) if self._end_ms is None else self._stayed

    @property
    def seconds(self) -> float:
        return (self.agenda.now_ms - self._began_ms) / 1000

    @property
    def share_done(self) -> float:
        if self._end_ms is None:
            return self.finished / self._games
        return self.seconds * 1000 / (self._end_ms - self._began_ms)

    async def play(self, on_progress: Callable[[Run], None]) -> None:
        auditor = self.auditor
        await self.stage.start()
        tasks = count_tasks(self.stage)
        if self._end_ms is not None:
            self.agenda.call_at(self._end_ms, self._send_everyone_home)
        report_at, sweep_at = 0, _SWEEP_INPUTS
        while not auditor.fault and self._fill_up():
            await self._play_an_instant()
            if auditor.inputs >= report_at:
                report_at = auditor.inputs + _PROGRESS_INPUTS
                on_progress(self)
            if auditor.inputs >= sweep_at:
                sweep_at = auditor.inputs + _SWEEP_INPUTS
                self.stage.hub.journal.sweep(self.agenda.now_ms)
                await self.stage.settle()
                auditor.forget_sleepers(self.stage.hub.actors)
        await self._wind_down(tasks)

    # --- Parties ---

    def _fill_up(self) -> bool:
        """Returns whether anybody is playing."""
        while self._needs_party():
            self._parties += 1
            self._parties_playing += 1
            bots = self.plan.party(Chance(self.dice.random))
            drivers = [TroubledDriver(self, bot, next(self._numbers)) for bot in bots]
            for driver in drivers:
                self._drivers[driver] = None
                if self._end_ms is None:
                    overdue = partial(self._report_endless, driver)
                    self._drivers[driver] = self.call_after(self.plan.longest_seconds, overdue)
            start_party(drivers)
        return bool(self._drivers)

    def _needs_party(self) -> bool:
        if self._end_ms is not None:
            return self._parties < self._games
        if self._parties_playing >= min(self.plan.at_once, self._games - self.finished):
            return False
        if self._parties >= _PARTIES_PER_GAME * self.finished + self.plan.at_once + _SPARE_PARTIES:
            self.auditor.fail(
                f"{self._parties} parties have finished only {self.finished} games: the bots "
                "leave too early, or `Soak.is_finished` does not know a finished game"
            )
            return False
        return True

    def _send_everyone_home(self) -> None:
        self._stayed = self._parties_playing
        for driver in list(self._drivers):
            driver.leave()

    def _report_endless(self, driver: TroubledDriver) -> None:
        how_long = duration(self.plan.longest_seconds)
        address = next((actor.address for actor in driver.games), None)
        self.auditor.fail(f"{driver.bot.name} is still playing after {how_long}", address)

    def examine_silence(self, driver: TroubledDriver) -> None:
        """A bot has run out of patience."""
        name, line = driver.bot.name, driver.line
        silence = f"{name} has had nothing to do for {duration(driver.bot.patience)}"
        if line is None or not line.accepted:
            if driver.refusal is not None:
                self.auditor.fail(f"{name} is never let in: {driver.refusal}")
        elif line.awaited:
            self.auditor.fail(f"{silence}, and a request of it was never acknowledged")
        elif self._end_ms is not None:
            self.auditor.fail(f"{silence}, in a world that never ends")
        elif (actor := next(iter(driver.games), None)) and (instance := actor.instance):
            is_only_lobby = actor.rulebook.is_lobby and self.lobby.creates
            if is_only_lobby or instance.timers.table or self.auditor.has_finished(actor.address):
                return
            # Whoever is thinking, or is away and will be back, may yet act.
            members = [d for d in self._drivers if _may_act(d, driver, actor)]
            if not (members or self.plan.may_wait(instance.game)):
                stuck = f"{actor.address} is stuck: it has no timer, and no player who can act"
                self.auditor.fail(f"{stuck} ({silence})", actor.address)

    # --- As the venue ---

    def now(self) -> float:
        return self.agenda.now_ms / 1000

    def call_after(self, seconds: float, callback: Callable[[], None]) -> Timer:
        return self.agenda.call_after(seconds, callback)

    def cancel(self, timer: Timer | None) -> None:
        if timer is not None:
            timer.callback = None

    def dial(self, line: Line) -> None:
        self._dialling.append(line)

    def on_gone(self, driver: Driver) -> None:
        self.cancel(self._drivers.pop(driver))
        self._parties_playing -= not any(other in self._drivers for other in driver.party)

    def on_error(self, driver: Driver, error: Exception) -> None:
        assert isinstance(driver, TroubledDriver)
        address = next((actor.address for actor in driver.games), None)
        cause = f"{type(error).__name__}: {error}"
        self.auditor.fail(f"the bot {driver.bot.name} failed: {cause}", address, error)

    # --- Messages ---

    def _connect(self, line: Line) -> None:
        driver = line.driver
        assert isinstance(driver, TroubledDriver)
        self.stage.next_id = f"{CLIENT_MARK}{next(self._connections)}"
        driver.client_id = f"{CLIENT_PREFIX}{self.stage.next_id}.1"
        on_message = partial(self._on_message, line, (driver.client_id, driver.player))
        on_close = partial(self._post, line.on_close)
        if peer := line.connect_in_memory(self.stage.gateway, on_message, on_close):
            line.on_open(peer)

    def _on_message(self, line: Line, ids: tuple[str, str], message: str | bytes) -> None:
        if line.protocol.is_housekeeping(message):
            line.on_message(message)
            return
        self._post(partial(line.on_message, message))
        plain, auditor, bot = line.target.revision == PLAIN, self.auditor, line.driver.bot
        if isinstance(message, bytes):
            auditor.digest.update(message)
            return
        # An acceptance holds a random session id.
        if plain or message[1] != "0":
            auditor.digest.update(f"{bot.name}{message}".encode())
        if what := exposed_by(message, bot.token):
            session = self.stage.hub.sessions.get(ids[0])
            address = session.games[0].address if session and session.games else None
            auditor.fail(f"{bot.name} was sent {what}: {message:.300}", address)
        elif line not in self.catching_up and (
            rule := auditor.leaks.broken_by(message, plain, ids)
        ):
            leak = f"{rule.rule} sent {bot.name} {rule.what}: {message:.300}"
            auditor.fail(f"{rule.address} leaks: {leak}", rule.address)

    def _post(self, delivery: Callable[[], None]) -> None:
        """Bots hear of things only when the server is still, so that they never race with it."""
        self._inbox.append(delivery)
        self.stage.stir()

    # --- Time ---

    async def _play_an_instant(self, no_later_ms: float = float("inf")) -> None:
        stage, agenda = self.stage, self.agenda
        due = min(agenda.next_ms, no_later_ms)
        await stage.rest(stage.hub.clock.deadline(due))
        agenda.now_ms = stage.now_ms
        for _ in range(_ROUNDS_PER_INSTANT):
            agenda.run_due()
            await self._settle()
            while self._dialling and not self.auditor.fault:
                if not (line := self._dialling.popleft()).over:
                    self._connect(line)
                    await self._settle()
            inbox, self._inbox = self._inbox, []
            for delivery in inbox:
                delivery()
            if self.auditor.fault or not (inbox or agenda.next_ms <= agenda.now_ms):
                return
        self.auditor.fail("bots and games answer each other for ever, with no pause")

    async def _settle(self) -> None:
        await self.stage.settle(self._is_restart_due)
        if self._is_restart_due() and not self.auditor.fault:
            await self._restart()
        self.catching_up.clear()
        self.auditor.all_committed()

    def _is_restart_due(self) -> bool:
        return self.auditor.inputs >= self._restart_at and bool(self._drivers)

    async def _restart(self) -> None:
        stage, dice = self.stage, self.dice
        # By count and not by chance, so that a short soak meets both kinds.
        crash = self.troubles["server crash"] < 3 * self.troubles["server stop"] + 2
        self.troubles["server crash" if crash else "server stop"] += 1
        if not crash or dice.random() < 0.3:
            await stage.settle()
        self.auditor.before_stop(a.instance for a in stage.hub.actors.values() if a.instance)
        if not crash:
            await stage.stop()
        await stage.kill()
        inbox, self._inbox = self._inbox, []
        for delivery in inbox:
            delivery()
        await stage.stay_down(dice.choice((0, 1, 30, 120)))
        await stage.start()
        self.auditor.after_start(stage.hub.actors)
        self.agenda.now_ms = stage.now_ms
        for driver in list(self._drivers):
            if driver.line is not None:
                driver.on_lost()
            driver.renew_patience()
        self._restart_gap = min(2 * self._restart_gap, _WIDEST_RESTART)
        self._restart_at = self.auditor.inputs + dice.randrange(self._restart_gap)

    async def _wind_down(self, tasks: int) -> None:
        auditor, endless = self.auditor, self._end_ms is not None
        # Long enough for lost connections to time out, and for idle games to leave memory.
        quiet_ms = round((sum(self.lobby.heartbeat) + 3 * self.stage.hub.limits.idle_seconds) * 1e3)
        last_ms = self.agenda.now_ms + round(self.plan.wind_down_seconds * 1000)
        await self._settle()
        while not auditor.fault:
            had_timers = auditor.timers_left(of_world=not endless)
            until_ms = self.agenda.now_ms + quiet_ms
            while self.agenda.now_ms < until_ms and not auditor.fault:
                await self._play_an_instant(until_ms)
            timers = auditor.timers_left(of_world=not endless)
            if not (had_timers or timers):
                break
            if timers and self.agenda.now_ms >= last_ms:
                (address, name), ago = timers[0], duration(self.plan.wind_down_seconds)
                text = f"{address} still has the timer {name!r}, {ago} after the last bot left"
                auditor.fail(text, address)
        if not auditor.fault:
            auditor.check_at_end()
            if leftover := await find_leftover(self.stage, tasks):
                auditor.fail(f"at the end, {leftover}")


def _may_act(other: Driver, impatient: Driver, actor: object) -> bool:
    assert isinstance(other, TroubledDriver)
    if other.line is None:
        return other.started and other in impatient.party
    return bool(other.plans) and actor in other.games

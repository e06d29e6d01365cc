"""Runs one bot: keeps it connected, hands it events, and carries out its plans."""

import itertools
import random
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, Protocol

from realtime.actors.calls import INTERRUPTED
from realtime.api.chance import Chance
from realtime.api.game import Game
from realtime.bots.bot import Action, Bot
from realtime.bots.protocol import PLAIN, ClientProtocol, Target, target_for
from realtime.net import Gateway, HandshakeRefused, MemoryPeer, Request
from realtime.net.deadlines import Timer

type Answer = Callable[..., object]

_RECONNECT_SECONDS = (1, 4)


class Peer(Protocol):
    def send(self, message: str | bytes) -> None: ...
    def close(self) -> None: ...


class Venue(Protocol):
    """Where bots play: its time, and its way to the server."""

    lobby: type[Game]

    def now(self) -> float: ...
    def call_after(self, seconds: float, callback: Callable[[], None]) -> Timer: ...
    def cancel(self, timer: Timer | None) -> None: ...

    def dial(self, line: Line) -> None:
        """Later, call `line.on_open` and then `on_message`, or at any time `on_close`."""

    def on_gone(self, driver: Driver) -> None:
        """A bot has left for good."""

    def on_error(self, driver: Driver, error: Exception) -> None:
        """A bot's own code failed. It is about to leave."""


class Line:
    """One connection of one bot. Once it is over, the bot hears nothing more of it."""

    def __init__(self, driver: Driver, target: Target) -> None:
        self.driver = driver
        self.target = target
        self.peer: Peer | None = None
        self.protocol = ClientProtocol(target, self.write, self)
        self.accepted = False
        self.over = False
        #: Who is to get each acknowledgement that has been asked for.
        self.awaited: dict[int, Answer] = {}
        self._ack_ids = itertools.count()

    def write(self, message: str | bytes) -> None:
        if self.peer is not None:
            self.peer.send(message)

    def emit(self, event: str, arguments: Sequence[Any], then: Answer | None) -> None:
        ack_id = None
        if then is not None and self.target.revision != PLAIN:
            ack_id = next(self._ack_ids)
            self.awaited[ack_id] = then
        self.protocol.emit(event, arguments, ack_id)

    def hang_up(self) -> None:
        self.over = True
        if self.peer is not None:
            self.peer.close()

    def connect_in_memory(
        self,
        gateway: Gateway,
        on_message: Callable[[str | bytes], None],
        on_close: Callable[[], None],
    ) -> MemoryPeer | None:
        """None if the handshake is refused, which the bot is then told."""
        request = Request(
            path=self.target.path, query=self.target.query, address=self.driver.address
        )
        try:
            return gateway.connect_in_memory(request, on_message, on_close)
        except HandshakeRefused as refusal:
            self.on_refused(str(refusal))
            return None

    # --- From the transport ---

    def on_open(self, peer: Peer) -> None:
        self.peer = peer
        if self.over:
            peer.close()
        elif self.target.revision == PLAIN:
            self.on_accepted({})

    def on_message(self, message: str | bytes) -> None:
        if not self.over:
            self.protocol.receive(message)

    def on_close(self) -> None:
        if not self.over:
            self.driver.on_lost()

    # --- From the protocol ---

    def on_ping_interval(self, seconds: float) -> None:
        if not self.over:
            self.protocol.ping()
            self.driver.venue.call_after(seconds, partial(self.on_ping_interval, seconds))

    def on_accepted(self, fields: dict[str, Any]) -> None:
        self.accepted = True
        self.driver.on_connected()

    def on_refused(self, reason: str) -> None:
        self.driver.refusal = reason
        self.on_close()

    def on_put_out(self) -> None:
        self.on_close()

    def on_event(self, event: str, arguments: list[Any]) -> None:
        self.driver.hear(self.driver.bot.on_event, event, *arguments)

    def on_answer(self, ack_id: int, arguments: list[Any]) -> None:
        if arguments == [{"error": INTERRUPTED.refusal}]:
            # No rule refused it, and a bot knows how to go on after a reconnect.
            self.on_close()
        elif then := self.awaited.pop(ack_id, None):
            self.driver.hear(then, *arguments)


class Driver:
    def __init__(self, venue: Venue, bot: Bot, name: str, token: str, seed: str) -> None:
        self.venue = venue
        self.bot = bot
        bot.name, bot.token, bot.invitation = name, token, {}
        bot.chance = Chance(random.Random(seed).random)
        bot._driver = self
        #: The bots that it plays with, itself included.
        self.party: Sequence[Driver] = (self,)
        self.plans: dict[str, Timer] = {}
        self.line: Line | None = None
        #: Why the server turned its last connection away, if it did.
        self.refusal: str | None = None
        #: What limits per address count its connections in memory under.
        self.address = "127.0.0.1"
        self.started = False
        self.gone = False
        self._active_at = 0.0
        self._return: Timer | None = None
        self._vigil: Timer | None = None

    def start(self, seconds: float = 0) -> None:
        self.started = True
        self.go_offline(seconds)
        self._keep_vigil()

    # --- What the bot asks for ---

    def send(self, event: str, arguments: Sequence[Any], then: Answer | None) -> None:
        if self.line is not None and self.line.accepted:
            self.renew_patience()
            self.emit(self.line, event, arguments, then)

    def emit(self, line: Line, event: str, arguments: Sequence[Any], then: Answer | None) -> None:
        line.emit(event, arguments, then)

    def plan(self, seconds: float, action: Action, key: str) -> None:
        self.cancel(key)
        if self.line is not None:
            self.plans[key] = self.schedule(seconds, partial(self._act, action, key))

    def schedule(self, seconds: float, callback: Callable[[], None]) -> Timer:
        return self.venue.call_after(seconds, callback)

    def _act(self, action: Action, key: str) -> None:
        del self.plans[key]
        self.hear(action)

    def cancel(self, key: str) -> None:
        self.venue.cancel(self.plans.pop(key, None))

    def invite(self, invitation: Mapping[str, Any]) -> None:
        for other in self.party:
            if other is not self and not other.gone:
                other.bot.invitation = dict(invitation)
                if not other.started:
                    other.start(other.bot.chance.random() * other.bot.think_seconds[1])

    def go_offline(self, seconds: float) -> None:
        if not self.gone:
            self._active_at = self.venue.now() + seconds
            self.return_at(self.venue.call_after(seconds, self.connect))

    def return_at(self, timer: Timer | None) -> None:
        """Hang up, and forget all plans but this one to `connect`."""
        line, self.line = self.line, None
        if line is not None:
            line.hang_up()
        for key in list(self.plans):
            self.cancel(key)
        self.venue.cancel(self._return)
        self._return = timer

    def leave(self) -> None:
        if self.gone:
            return
        self.gone = True
        self.return_at(None)
        self.venue.cancel(self._vigil)
        self.venue.on_gone(self)
        # Nobody is left to invite those who still wait.
        if all(other.gone or not other.started for other in self.party):
            for other in self.party:
                other.leave()

    # --- What happens to it ---

    def connect(self) -> None:
        self.guarded(self._dial)

    def _dial(self) -> None:
        bot = self.bot
        target = target_for([self.venue.lobby], bot.path, bot.revision, bot.token, bot.query(), {})
        self.line = Line(self, target)
        self.venue.dial(self.line)

    def on_connected(self) -> None:
        self.refusal = None
        self.hear(self.bot.on_connect)

    def on_lost(self, timer: Timer | None = None) -> None:
        """It returns in a moment, or when `timer` connects it."""
        was_connected = self.line is not None and self.line.accepted
        pause = self.bot.chance.integer(*_RECONNECT_SECONDS)
        self.return_at(timer or self.venue.call_after(pause, self.connect))
        if was_connected:
            self.hear(self.bot.on_disconnect)

    def hear(self, hook: Callable[..., object], *arguments: Any) -> None:
        self.renew_patience()
        self.guarded(hook, *arguments)

    def guarded(self, hook: Callable[..., object], *arguments: Any) -> None:
        try:
            hook(*arguments)
        except Exception as error:
            self.venue.on_error(self, error)
            self.leave()

    def renew_patience(self) -> None:
        self._active_at = max(self._active_at, self.venue.now())

    def _keep_vigil(self) -> None:
        patience = self.bot.patience
        left = self._active_at + patience - self.venue.now()
        if left <= 0 and not self.plans:
            self.lose_patience()
        else:
            self._vigil = self.venue.call_after(
                left + 1 if left > 0 else patience, self._keep_vigil
            )

    def lose_patience(self) -> None:
        self.leave()


def start_party(drivers: Sequence[Driver]) -> None:
    if all(driver.bot.needs_invitation for driver in drivers):
        raise ValueError("a party needs a bot that starts without an invitation")
    for driver in drivers:
        driver.party = drivers
        if not driver.bot.needs_invitation:
            driver.start(driver.bot.chance.random())

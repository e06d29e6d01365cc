"""Bots in the seats of a running server, beside the people who asked for them."""

import logging
import secrets
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import attrs
import orjson
import trio

from realtime.actors.front import Front
from realtime.actors.hub import Hub
from realtime.actors.identity import player_of_token
from realtime.actors.session import Session
from realtime.api.clients import fingerprint
from realtime.api.errors import Refused
from realtime.api.game import Game
from realtime.bots.driver import Driver, Line
from realtime.bots.soak import bot_of
from realtime.net import Gateway
from realtime.net.deadlines import Deadlines, Timer

log = logging.getLogger("rumpus")

_LONGEST_INVITATION = 1024
_ROUND_SECONDS = 5
_ARRIVAL_SECONDS = 0.3


@attrs.frozen
class Booking:
    """All that the store keeps of a bot. With the server's key, its id gives its token."""

    game: str
    name: str
    invitation: dict[str, Any]
    #: A fingerprint of the address that asked for it, unless that is this machine.
    asker: str | None
    until_ms: int


@attrs.define
class _Seat:
    id: str
    booking: Booking
    player: str
    #: When a person was last seen in its game.
    company_ms: int


class LiveBots:
    """A bot is stored from `add` until it leaves, so it comes back to its seat after a restart."""

    def __init__(
        self, gateway: Gateway, lobbies: Sequence[type[Game]], hub: Hub, front: Front
    ) -> None:
        """`hub` has the lobbies and stores the bots. `front` has their sessions."""
        self._nursery = hub.nursery
        self._front = front
        self._hub = hub
        self._deadlines = Deadlines()
        self._running = False
        self._making_rounds = False
        self._seats: dict[Driver, _Seat] = {}
        self._venues = {
            lobby.name: _Venue(lobby, gateway, hub, self._deadlines, self._vacate)
            for lobby in lobbies
            if lobby.bot is not None
        }
        for seat_id, text in hub.stored_bots.items():
            booking = Booking(*orjson.loads(text))
            if booking.until_ms <= hub.clock.now_ms():
                self._store(seat_id, None)
            elif booking.game in self._venues:
                try:
                    self._seat(seat_id, booking)
                except Refused:
                    self._store(seat_id, None)

    def __len__(self) -> int:
        return len(self._seats)

    async def add(self, game_name: str, invitation: dict[str, Any], limit_key: str | None) -> None:
        """Send a bot into a game, or raise `Refused`."""
        limits = self._hub.limits
        bookings = [seat.booking for seat in self._seats.values()]
        asker = limit_key and fingerprint(limit_key)
        if game_name not in self._venues:
            raise Refused("This game has no bot")
        if len(orjson.dumps(invitation)) > _LONGEST_INVITATION:
            raise Refused("The invitation is too long")
        if len(bookings) >= limits.bots or self._hub.frozen:
            raise Refused("The server has no bot to spare")
        if asker and sum(b.asker == asker for b in bookings) >= limits.bots_per_address:
            raise Refused("You have as many bots as one address may have")
        names = {booking.name for booking in bookings}
        while (name := f"Bot{secrets.randbelow(10**6):06}") in names:
            pass
        until_ms = self._hub.clock.now_ms() + round(limits.bot_seconds * 1000)
        seat_id = secrets.token_hex(12)
        booking = Booking(game_name, name, invitation, asker, until_ms)
        self._seat(seat_id, booking)
        self._store(seat_id, booking)

    def _seat(self, seat_id: str, booking: Booking) -> None:
        venue = self._venues[booking.game]
        try:
            bot = bot_of(venue.lobby)()
        except Exception:
            log.exception("the bot of %s could not be made", booking.game)
            raise Refused("This game's bot is out of order") from None
        # A token of the server's own making does not go through the operator's token hook.
        token = self._hub.services[booking.game].keys.issue(f"bot/{seat_id}")
        driver = Driver(venue, bot, booking.name, token, secrets.token_hex())
        bot.invitation = dict(booking.invitation)
        # Or asking for bots would be a way around a game's limits per address.
        driver.address = booking.asker or driver.address
        now_ms = self._hub.clock.now_ms()
        self._seats[driver] = _Seat(seat_id, booking, player_of_token(token), now_ms)
        if not self._running:
            self._running = True
            self._nursery.start_soon(self._deadlines.run)
        if not self._making_rounds:
            self._making_rounds = True
            self._nursery.start_soon(self._make_rounds)
        driver.start(_ARRIVAL_SECONDS)

    def _vacate(self, driver: Driver) -> None:
        self._store(self._seats.pop(driver).id, None)

    def _store(self, seat_id: str, booking: Booking | None) -> None:
        if not self._hub.frozen:
            text = orjson.dumps(attrs.astuple(booking, recurse=False)) if booking else None
            self._hub.journal.batch().bots[seat_id] = text

    async def _make_rounds(self) -> None:
        """Send away each bot whose time is up, or that has only bots for company."""
        while self._seats:
            await trio.sleep(_ROUND_SECONDS)
            now_ms = self._hub.clock.now_ms()
            bots = {seat.player for seat in self._seats.values()}
            everyone = self._front.sessions.values()
            sessions = {s.client.player: s for s in everyone if s.client.player in bots}
            for driver, seat in list(self._seats.items()):
                if await self._has_company(seat, sessions.get(seat.player), bots):
                    seat.company_ms = now_ms
                lonely_ms = seat.company_ms + driver.bot.lonely_seconds * 1000
                if now_ms >= min(seat.booking.until_ms, lonely_ms) and driver in self._seats:
                    driver.leave()
        self._making_rounds = False

    async def _has_company(self, seat: _Seat, session: Session | None, bots: set[str]) -> bool:
        """While it is in no game, anybody in the lobby counts."""
        games = [game for game in session.games if not game.rulebook.is_lobby] if session else []
        if not games and (lobby := self._front.lobby_of(self._front.services[seat.booking.game])):
            games = [lobby]
        return any([await game.has_players_besides(bots) for game in games])


class _Venue:
    def __init__(
        self,
        lobby: type[Game],
        gateway: Gateway,
        hub: Hub,
        deadlines: Deadlines,
        on_gone: Callable[[Driver], None],
    ) -> None:
        self.lobby = lobby
        self._gateway = gateway
        self._clock = hub.clock
        self._deadlines = deadlines
        self._on_gone = on_gone

    def now(self) -> float:
        return self._clock.now_ms() / 1000

    def call_after(self, seconds: float, callback: Callable[[], None]) -> Timer:
        # A plan for the same instant would otherwise run before any other task could.
        return self._deadlines.call_after(max(seconds, 0.001), callback)

    def cancel(self, timer: Timer | None) -> None:
        self._deadlines.cancel(timer)

    def dial(self, line: Line) -> None:
        # These run in the gateway's task, which an exception would end.
        on_message = partial(line.driver.guarded, line.on_message)
        if peer := line.connect_in_memory(self._gateway, on_message, line.on_close):
            line.on_open(peer)

    def on_gone(self, driver: Driver) -> None:
        self._on_gone(driver)

    def on_error(self, driver: Driver, error: Exception) -> None:
        log.error("a bot of %s failed, and leaves", self.lobby.name, exc_info=error)

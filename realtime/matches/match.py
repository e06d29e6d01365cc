"""One match: its seats, its turns and its end, without any events."""

from typing import Any, ClassVar, TypedDict

from attrs import Factory, define, frozen

from realtime.api.clients import LOBBY, Client
from realtime.api.context import Context
from realtime.api.errors import Refused
from realtime.api.game import Game
from realtime.api.rules import receive, timer
from realtime.matches.letters import MatchReport, MatchTicket, Phase, RollCall, Wish

_TURN = "match-turn"
_CLOSE = "match-close"
_FIRST_ARRIVAL_SECONDS = 60


@define
class Seat:
    client: str
    player: str
    name: str
    #: Counts from 1 in each match, and is never used twice.
    arrival: int


@frozen
class Result:
    #: A seat's number, or None for a draw.
    winner: int | None
    reason: str


class Admission(TypedDict):
    code: str
    #: None for a spectator.
    seat: int | None


@define(kw_only=True)
class BaseMatch(Game):
    """A match that sends nothing by itself. Its hooks say it in the game's own protocol."""

    outside = "Not in a match"

    seat_count: ClassVar[int] = 2
    #: False if all play at once. Then `turn` stays None, unless a rule gives it.
    takes_turns: ClassVar[bool] = True
    #: None turns the clock off.
    turn_seconds: ClassVar[float | None] = 60
    #: How long a finished match stays, to show its result.
    linger_seconds: ClassVar[float] = 60
    max_spectators: ClassVar[int] = 200

    capacity: int = 2
    private: bool = False
    phase: Phase = "waiting"
    #: The taken seats by number, from 0, in the order of arrival.
    seats: dict[int, Seat] = Factory(dict)
    arrivals: int = 0
    spectators: list[str] = Factory(list)
    #: The seat whose turn it is.
    turn: int | None = None
    turn_number: int = 0
    result: Result | None = None

    # --- Hooks ---

    @classmethod
    def seats_for(cls, settings: Any) -> int:
        """The size of a new match. Override this to let the operator choose it."""
        return cls.seat_count

    @classmethod
    def most_per_address(cls, settings: Any) -> int:
        """How many matches one network address may have opened at a time."""
        return 1000

    def on_sit(self, ctx: Context[Any], seat: int, options: dict[str, str]) -> None:
        """A player took a seat."""

    def on_rejoin(self, ctx: Context[Any], seat: int) -> None:
        """A player came back to a seat, on a new connection."""

    def on_full(self, ctx: Context[Any]) -> None:
        """Every seat has a connected player. Override this for a ready check."""
        self.start(ctx)

    def on_start(self, ctx: Context[Any]) -> None:
        """Play begins. The lowest seat has the first turn, unless this gives it to another."""

    def on_timeout(self, ctx: Context[Any], seat: int) -> None:
        """The turn's clock ran out."""
        self.next_turn(ctx)

    def on_vacate(self, ctx: Context[Any], seat: int, reason: str) -> None:
        """A seat was given up, in any phase. By default, the last player left in play wins."""
        if self.phase != "playing":
            return
        if len(self.seats) <= 1:
            self.finish(ctx, next(iter(self.seats), None), "forfeit")
        elif self.turn == seat:
            self.next_turn(ctx)

    def on_dismiss(self, ctx: Context[Any], client_id: str, reason: str) -> None:
        """The last chance to send to a player or spectator who is being taken out."""

    # --- For rules ---

    def seat_of(self, client_id: str) -> int | None:
        for number, seat in self.seats.items():
            if seat.client == client_id:
                return number
        return None

    def require_seat(self, ctx: Context[Any]) -> int:
        """The sender's seat. A spectator is refused."""
        seat = self.seat_of(ctx.client.id)
        if seat is None:
            raise Refused("You are only watching")
        return seat

    def require_playing(self, ctx: Context[Any]) -> int:
        """The sender's seat, if the match is being played."""
        seat = self.require_seat(ctx)
        if self.phase == "waiting":
            raise Refused("The match has not started")
        if self.phase == "finished":
            raise Refused("The match is over")
        return seat

    def require_turn(self, ctx: Context[Any]) -> int:
        """The sender's seat, if it is that seat's turn."""
        seat = self.require_playing(ctx)
        if seat != self.turn:
            raise Refused("Not your turn")
        return seat

    def start(self, ctx: Context[Any]) -> None:
        """Begin play with those who are seated. Nobody else gets a seat after this."""
        self.phase = "playing"
        self._report(ctx)
        self.on_start(ctx)
        if self.takes_turns and self.phase == "playing" and self.turn is None:
            self.next_turn(ctx)

    def give_turn(self, ctx: Context[Any], seat: int, seconds: float | None = None) -> None:
        """`seconds` replaces `turn_seconds` for this turn."""
        self.turn = seat
        self.turn_number += 1
        if (seconds := self.turn_seconds if seconds is None else seconds) is None:
            ctx.cancel_timer(_TURN)
        else:
            ctx.start_timer(_TURN, seconds)

    def next_turn(self, ctx: Context[Any]) -> None:
        """Give the turn to the next taken seat, going round by number."""
        later = [seat for seat in self.seats if self.turn is not None and seat > self.turn]
        self.give_turn(ctx, min(later or self.seats))

    def turn_time_left(self, ctx: Context[Any]) -> float | None:
        return ctx.time_left(_TURN)

    def finish(self, ctx: Context[Any], winner: int | None, reason: str = "played") -> None:
        """End play. The match closes `linger_seconds` later, or once its players have gone."""
        self.phase, self.turn, self.result = "finished", None, Result(winner, reason)
        ctx.cancel_timer(_TURN)
        ctx.start_timer(_CLOSE, self.linger_seconds)
        self._report(ctx)

    def unseat(self, ctx: Context[Any], seat: int, reason: str = "left") -> None:
        """Take a player out of the match. The connection stays, in the lobby."""
        leaver = self.seats.pop(seat)
        self._dismiss(ctx, leaver.client, reason)
        self.on_vacate(ctx, seat, reason)
        if self.seats:
            self._report(ctx, gone=leaver.player)
        else:
            self._close(ctx)

    def send_away(self, ctx: Context[Any], client_id: str, reason: str = "left") -> None:
        """Take a client out of the match, be it a player or a spectator."""
        if (seat := self.seat_of(client_id)) is not None:
            self.unseat(ctx, seat, reason)
        elif client_id in self.spectators:
            self.spectators.remove(client_id)
            self._dismiss(ctx, client_id, reason)

    # --- Arriving ---

    def on_create(self, ctx: Context[Any]) -> None:
        # The first ticket is already on its way. This is in case its rule fails.
        ctx.start_timer(_CLOSE, _FIRST_ARRIVAL_SECONDS)

    @receive
    def _admit(self, ctx: Context[Any], ticket: MatchTicket) -> Admission | None:
        client = ctx.client
        seat = next((n for n, held in self.seats.items() if held.player == client.player), None)
        if seat is None and ticket.role == "watch":
            self._watch(client.id)
            return {"code": ctx.game_id, "seat": None}
        if client.id in self.spectators:
            self.spectators.remove(client.id)
        if seat is not None:
            self._rejoin(ctx, seat)
        elif ticket.role == "sit" and self._has_room:
            seat = self._sit(ctx, ticket.wish)
        else:
            ctx.remove(client.id)
            self._report(ctx, gone=client.player)
            ctx.hand_over(LOBBY, ticket.wish)
            return None
        return {"code": ctx.game_id, "seat": seat}

    @property
    def _has_room(self) -> bool:
        return self.phase == "waiting" and len(self.seats) < self.capacity

    def _watch(self, client_id: str) -> None:
        if client_id not in self.spectators:
            if len(self.spectators) >= self.max_spectators:
                raise Refused("Too many spectators")
            self.spectators.append(client_id)

    def _sit(self, ctx: Context[Any], wish: Wish) -> int:
        seat = next(number for number in range(self.capacity) if number not in self.seats)
        self.arrivals += 1
        name = wish.name or f"Player {self.arrivals}"
        self.seats[seat] = Seat(ctx.client.id, ctx.client.player, name, self.arrivals)
        ctx.cancel_timer(_CLOSE)
        self.on_sit(ctx, seat, wish.options)
        self._call_roll(ctx)
        return seat

    def _rejoin(self, ctx: Context[Any], seat: int) -> None:
        held = self.seats[seat]
        if held.client == ctx.client.id:
            return
        was_away = not ctx.is_connected(held.client)
        self._dismiss(ctx, held.client, "replaced")
        held.client = ctx.client.id
        self.on_rejoin(ctx, seat)
        if was_away:
            self._call_roll(ctx)

    def _call_roll(self, ctx: Context[Any]) -> None:
        if self.phase == "waiting" and not self._has_room:
            ctx.tell(ctx.game_id, RollCall(self.arrivals))

    @receive
    def _count_heads(self, ctx: Context[Any], call: RollCall) -> None:
        present = sum(ctx.is_connected(seat.client) for seat in self.seats.values())
        if self.phase == "waiting" and call.arrivals == self.arrivals and present == self.capacity:
            self.on_full(ctx)
        else:
            ctx.unchanged()

    # --- Dropping and leaving ---

    def keeps_seat(self, client: Client) -> bool:
        # Strangers should not wait for someone who is gone, but a host may be off sending the code.
        worth_holding = self.phase != "waiting" or self.private
        return worth_holding and client.has_token and self.seat_of(client.id) is not None

    def on_drop(self, ctx: Context[Any]) -> None:
        # Connection state recovery waits for everyone, whatever `keeps_seat` says.
        if self.phase == "waiting" and not self.private:
            self.send_away(ctx, ctx.client.id, "lost")

    def on_return(self, ctx: Context[Any]) -> None:
        if self.seat_of(ctx.client.id) is not None:
            self._call_roll(ctx)

    def on_leave(self, ctx: Context[Any]) -> None:
        self.send_away(ctx, ctx.client.id, "lost")

    def _dismiss(self, ctx: Context[Any], client_id: str, reason: str) -> None:
        self.on_dismiss(ctx, client_id, reason)
        ctx.remove(client_id)

    def _report(self, ctx: Context[Any], gone: str | None = None) -> None:
        ctx.tell(LOBBY, MatchReport(ctx.game_id, self.phase, self._has_room, gone))

    # --- Clocks ---

    @timer(_TURN)
    def _time_out(self, ctx: Context[Any]) -> None:
        assert self.turn is not None
        self.on_timeout(ctx, self.turn)

    @timer(_CLOSE)
    def _close(self, ctx: Context[Any]) -> None:
        for client_id in (*(seat.client for seat in self.seats.values()), *self.spectators):
            self.on_dismiss(ctx, client_id, "closed")
        ctx.end()

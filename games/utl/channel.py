"""A channel: who sits in it, who is in charge, and when it closes."""

from attrs import define

from games.utl import chat, events, views
from games.utl.events import Dialect, Status
from games.utl.mail import Chatted, Guest, Seated, Sit, Unseated, Vacate
from games.utl.pieces import Seat
from games.utl.rounds import Rounds
from games.utl.settings import Ctx
from realtime import LOBBY, Client, Refused, on, receive, timer

IDLE_MARKS_TO_KICK = 4


@define
class Channel(Rounds):
    outside = "Not in a channel"
    emits = {
        "updateChannel": events.ClassicChannelUpdate,
        "channel/update": events.DocumentChannelUpdate,
        "success": str,
    }

    def on_refusal(self, ctx: Ctx, refusal: Refused) -> None:
        events.report(ctx, refusal)

    def connected(self, ctx: Ctx) -> list[Seat]:
        return [seat for seat in self.seats if ctx.is_connected(seat.guest.client)]

    @on("nextRound", "utl/nextRound")
    def next_round(self, ctx: Ctx) -> None:
        """As the admin, start a game or its next round."""
        if self.asker(ctx, Status.IDLE, Status.WAITING_GAME).id != self.admin:
            raise Refused("Not allowed")
        if self.status is Status.IDLE:
            if len(present := self.connected(ctx)) < self.terms.min_players:
                raise Refused("Not enough players")
            self.start_game(ctx, judge=ctx.chance.choice(present))
        for idler in [seat for seat in self.seats if seat.idle_marks >= IDLE_MARKS_TO_KICK]:
            ctx.disconnect(idler.guest.client)
            self.unseat(ctx, idler, "was removed for not playing")
        # The game is over if too few are left.
        if self.judge is not None:
            self.deal(ctx)
        self.stay_open(ctx)
        views.show(ctx, self)

    # --- Arriving ---

    @receive
    def sit(self, ctx: Ctx, ticket: Sit) -> None:
        guest = ticket.guest
        seat = next((seat for seat in self.seats if seat.id == guest.id), None)
        if seat is None:
            self.add_seat(ctx, guest)
        elif seat.guest == guest:
            views.show(ctx, self, only=seat)
        else:
            self.return_to(ctx, seat, guest)
        self.stay_open(ctx)

    def add_seat(self, ctx: Ctx, guest: Guest) -> None:
        if self.status is not Status.IDLE:
            raise Refused("Game in progress")
        if len(self.seats) >= self.terms.max_players:
            raise Refused("Channel is full")
        self.seats.append(Seat(guest))
        self.admin = self.admin or guest.id
        self.welcome(ctx, guest)
        chat.announce(ctx, f"{guest.name} joins the channel", skip=guest.client)

    def return_to(self, ctx: Ctx, seat: Seat, guest: Guest) -> None:
        ctx.remove(seat.guest.client)
        seat.guest = guest
        if guest.dialect is Dialect.CLASSIC and self.status is not Status.IDLE:
            # That client allows only one pick until it has seen the question change.
            views.show(ctx, self, only=seat, hide_question=True)
        self.welcome(ctx, guest)
        if self.status is Status.JUDGING_CARD and seat.id == self.judge:
            self.prompt_judge(ctx)

    def welcome(self, ctx: Ctx, guest: Guest) -> None:
        ctx.listen(guest.client, [guest.dialect.listeners])
        ctx.tell(LOBBY, Seated(ctx.game_id, guest, len(self.seats)))
        views.show(ctx, self)

    @receive
    def chatted(self, ctx: Ctx, ticket: Chatted) -> None:
        self.asker(ctx, *Status)
        self.stay_open(ctx)

    # --- Leaving ---

    def keeps_seat(self, client: Client) -> bool:
        return True

    def on_drop(self, ctx: Ctx) -> None:
        views.show(ctx, self)

    def on_return(self, ctx: Ctx) -> None:
        views.show(ctx, self)

    def on_leave(self, ctx: Ctx) -> None:
        self.vacate(ctx, Vacate(ctx.client.id))

    @receive
    def vacate(self, ctx: Ctx, message: Vacate) -> None:
        if seat := self.seat_of(message.client):
            ctx.remove(message.client)
            self.unseat(ctx, seat, "leaves the channel")
            views.show(ctx, self)

    @timer("quiet")
    def close(self, ctx: Ctx) -> None:
        chat.announce(ctx, "The channel closes because nobody is playing")
        for seat in self.seats:
            ctx.disconnect(seat.guest.client)
        while self.seats:
            self.unseat(ctx, self.seats[-1], "leaves the channel")

    def unseat(self, ctx: Ctx, seat: Seat, farewell: str) -> None:
        place = self.seats.index(seat)
        del self.seats[place]
        ctx.tell(LOBBY, Unseated(ctx.game_id, seat.guest, len(self.seats)))
        if not self.seats:
            ctx.end()
            return
        chat.announce(ctx, f"{seat.guest.name} {farewell}")
        if seat.id == self.admin:
            self.admin = (self.connected(ctx) or self.seats)[0].id
        if self.status is not Status.IDLE:
            self.play_on_without(ctx, seat, successor=self.seats[place % len(self.seats)])

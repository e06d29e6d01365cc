"""A game that writes down all that happens to it, so that a test can check it afterwards.

Players add lines to the books of a few desks, and so do two timers. Each line goes to the
lobby and back as a message. A full book ends its desk, whose id the next one takes.
"""

from typing import Any

from attrs import Factory, define, frozen

from realtime import LOBBY, Client, Context, Game, Refused, Secret, Table, on, receive, timer

LINES_PER_BOOK = 150
TICK_SECONDS = 0.04
A_LONG_TIME = 10**6


@frozen
class Seat:
    password: Secret


@frozen
class Written:
    book: int
    index: int


@frozen
class Copied:
    index: int


@frozen
class Close:
    pass


@frozen
class Closed:
    book: int
    record: dict[str, Any]


@define
class Desk(Game):
    book: int
    lines: list[list[Any]] = Factory(list)
    copied: list[int] = Factory(list)
    #: The player in each seat. A guest's seat is given up with its connection.
    seats: list[str | None] = Factory(list)
    passwords: list[str] = Factory(list)
    closing: bool = False

    def on_create(self, ctx: Context) -> None:
        self.tick(ctx)
        self.nudge(ctx)

    def keeps_seat(self, client: Client) -> bool:
        return client.has_token

    def on_leave(self, ctx: Context) -> None:
        if not ctx.client.has_token:
            self.seats[self.seats.index(ctx.client.player)] = None

    @receive
    def sit(self, ctx: Context, seat: Seat) -> dict[str, Any]:
        if ctx.client.player not in self.seats:
            self.seats.append(ctx.client.player)
            self.passwords.append(seat.password)
        number = self.seats.index(ctx.client.player)
        return {"book": self.book, "seat": number, "pass": ctx.derive_secret(f"seat {number}")}

    @on("write")
    def write(self, ctx: Context, note: str) -> dict[str, Any]:
        if self.closing:
            raise Refused("Closed")
        self.add(ctx, "note", note)
        return {"book": self.book, "index": len(self.lines) - 1}

    @timer("tick", world=True)
    def tick(self, ctx: Context) -> None:
        if not self.closing:
            self.add(ctx, "tick", ctx.now_ms)
            ctx.start_timer("tick", TICK_SECONDS)

    @timer("nudge")
    def nudge(self, ctx: Context) -> None:
        if not self.closing:
            self.add(ctx, "nudge", ctx.now_ms)
            ctx.start_timer("nudge", TICK_SECONDS)

    def add(self, ctx: Context, kind: str, value: object) -> None:
        line = [kind, value, ctx.chance.code(6)]
        ctx.send("line", self.book, len(self.lines), line)
        ctx.tell(LOBBY, Written(self.book, len(self.lines)))
        self.lines.append(line)
        self.closing = len(self.lines) >= LINES_PER_BOOK

    @receive
    def note_copy(self, ctx: Context, copied: Copied) -> None:
        self.copied.append(copied.index)
        self.end_if_done(ctx)

    @receive
    def close(self, ctx: Context, close: Close) -> None:
        self.closing = True
        self.end_if_done(ctx)

    def end_if_done(self, ctx: Context) -> None:
        if self.closing and len(self.copied) >= len(self.lines):
            ctx.tell(LOBBY, Closed(self.book, {"lines": self.lines, "copied": self.copied}))
            ctx.end()


@define
class Office(Game):
    name = "ledger"
    creates = (Desk,)

    #: The book at each open desk.
    desks: dict[str, int] = Factory(dict)
    books: Table[dict[str, Any]] = Factory(Table)
    present: list[str] = Factory(list)

    def on_create(self, ctx: Context) -> None:
        ctx.start_timer("world", A_LONG_TIME)
        ctx.start_timer("clock", A_LONG_TIME)

    @timer("world", world=True)
    @timer("clock")
    def never(self, ctx: Context) -> None:
        pass

    def on_join(self, ctx: Context) -> None:
        self.present.append(ctx.client.id)

    def on_leave(self, ctx: Context) -> None:
        self.present.remove(ctx.client.id)

    @on("sit")
    def sit(self, ctx: Context, desk: str, seat: Seat) -> None:
        if desk not in self.desks:
            self.desks[desk] = len(self.books)
            self.books[str(len(self.books))] = {"desk": desk, "written": []}
            ctx.create(Desk(self.desks[desk]), desk)
        ctx.hand_over(desk, seat)

    @receive
    def copy(self, ctx: Context, written: Written) -> None:
        book = self.books[str(written.book)]
        book["written"].append(written.index)
        ctx.tell(book["desk"], Copied(written.index))

    @receive
    def file(self, ctx: Context, closed: Closed) -> None:
        self.books[str(closed.book)].update(closed.record)

    def on_game_end(self, ctx: Context, game_id: str) -> None:
        del self.desks[game_id]

    @on("close")
    def close(self, ctx: Context) -> None:
        for desk in self.desks:
            ctx.tell(desk, Close())

    @on("overview")
    def overview(self, ctx: Context) -> dict[str, Any]:
        ctx.unchanged()
        return {
            "open": len(self.desks),
            "books": len(self.books),
            "present": len(self.present),
            "paused": ctx.time_left("clock") - ctx.time_left("world"),
        }

    @on("book")
    def book(self, ctx: Context, number: int) -> dict[str, Any]:
        ctx.unchanged()
        return self.books.read[str(number)]

"""The card game itself: dealing, answering, judging and winning."""

from attrs import Factory, define

from games.utl import chat, views
from games.utl.deck import BLANK
from games.utl.events import Status
from games.utl.mail import Tally
from games.utl.pieces import HAND_SIZE, Piles, Seat
from games.utl.requests import SelectAnswers, Selection, SelectJudgment
from games.utl.settings import Ctx
from games.utl.terms import Terms
from realtime import LOBBY, Game, Refused, check, on, timer

SECONDS_PER_BLANK = 5


@define
class Rounds(Game):
    """Players appear here by the ids that clients see."""

    terms: Terms
    #: In the order of joining.
    seats: list[Seat] = Factory(list)
    admin: int = 0
    status: Status = Status.IDLE
    piles: Piles = Factory(Piles)
    judge: int | None = None
    question: int | None = None
    blanks: int = 0
    seconds_to_answer: int = 0
    #: While judging: for each entry of the view, the author of the cards that it carries.
    carried: dict[int, int] = Factory(dict)
    #: The authors who have been given a place in this round, the worst place first.
    ranked: list[int] = Factory(list)
    judge_was_idle: bool = False
    winning_cards: list[int] = Factory(list)

    def seat(self, player_id: int | None) -> Seat:
        return next(seat for seat in self.seats if seat.id == player_id)

    def seat_of(self, client_id: str) -> Seat | None:
        return next((seat for seat in self.seats if seat.guest.client == client_id), None)

    @property
    def answering(self) -> list[Seat]:
        return [seat for seat in self.seats if seat.id != self.judge]

    def asker(self, ctx: Ctx, *statuses: Status) -> Seat:
        if (seat := self.seat_of(ctx.client.id)) is None:
            raise Refused(self.outside)
        if self.status not in statuses:
            raise Refused("Not now")
        return seat

    def stay_open(self, ctx: Ctx) -> None:
        ctx.start_timer("quiet", ctx.settings.quiet_seconds)

    # --- Dealing ---

    def start_game(self, ctx: Ctx, judge: Seat) -> None:
        deck = ctx.settings.deck
        self.judge = judge.id
        self.piles = Piles(
            questions=ctx.chance.shuffled(range(len(deck.questions))),
            answers=ctx.chance.shuffled(range(len(deck.answers))),
        )
        self.seats = [Seat(seat.guest) for seat in self.seats]
        ctx.tell(LOBBY, Tally([seat.guest.name for seat in self.seats], played=1))

    def deal(self, ctx: Ctx) -> None:
        self.status = Status.PLAYING_CARD
        self.question = self.piles.next_question()
        self.blanks = ctx.settings.deck.questions[self.question]["text"].count(BLANK)
        self.winning_cards = []
        for seat in self.seats:
            self.piles.refill(seat.hand, ctx.chance)
        self.count_down(ctx, ctx.settings.answer_seconds + SECONDS_PER_BLANK * self.blanks)

    # --- Answering ---

    @on("selectedAnswers")
    def select(self, ctx: Ctx, answers: Selection) -> None:
        """Choose cards by their places in the hand. Each selection replaces the last."""
        seat = self.asker(ctx, Status.PLAYING_CARD)
        if seat.id == self.judge:
            raise Refused("Not allowed")
        if len(answers) > self.blanks:
            raise Refused("Invalid answers")
        places = check(list[int], answers, "Invalid answers")
        if len(set(places).intersection(range(HAND_SIZE))) != len(places):
            raise Refused("Invalid answers")
        seat.selection = places
        self.hurry_if_all_answered(ctx)
        self.stay_open(ctx)
        views.show(ctx, self)

    @on("utl/selectedAnswers")
    def select_wrapped(self, ctx: Ctx, request: SelectAnswers) -> None:
        """The same as `selectedAnswers`."""
        self.select(ctx, request.answers)

    def hurry_if_all_answered(self, ctx: Ctx) -> None:
        all_answered = all(len(seat.selection) == self.blanks for seat in self.answering)
        if all_answered and self.seconds_to_answer > ctx.settings.last_call_seconds:
            self.count_down(ctx, ctx.settings.last_call_seconds)

    def count_down(self, ctx: Ctx, seconds: int) -> None:
        self.seconds_to_answer = seconds
        ctx.start_timer("tick", 1)

    @timer("tick")
    def tick(self, ctx: Ctx) -> None:
        if self.seconds_to_answer > 1:
            self.count_down(ctx, self.seconds_to_answer - 1)
            views.show_tick(ctx, self)
        else:
            self.begin_judging(ctx)
            views.show(ctx, self)

    # --- Judging ---

    def begin_judging(self, ctx: Ctx) -> None:
        self.status = Status.JUDGING_CARD
        for seat in self.answering:
            seat.complete_selection(self.blanks, ctx.chance)
        # Any order at all: were nobody to carry their own cards, two authors would both be known.
        authors = [seat.id for seat in self.answering]
        self.carried = dict(zip(authors, ctx.chance.shuffled(authors), strict=True))
        self.await_pick(ctx)

    def await_pick(self, ctx: Ctx) -> None:
        ctx.start_timer("pick", ctx.settings.pick_seconds)
        self.prompt_judge(ctx)

    def prompt_judge(self, ctx: Ctx) -> None:
        if len(self.terms.awards) > 1:
            place = self.terms.awards[len(self.ranked)].place
            judge = self.seat(self.judge).guest
            chat.announce(ctx, f"Pick the answer in {place} place", to=judge.client)

    @on("selectedJudgment")
    def pick(self, ctx: Ctx, judgment: int) -> None:
        """As the judge, pick an answer by the id of the entry that carries it."""
        seat = self.asker(ctx, Status.JUDGING_CARD)
        if seat.id != self.judge:
            raise Refused("Not allowed")
        if judgment not in self.carried:
            raise Refused("Invalid judgment")
        if self.carried[judgment] in self.ranked:
            raise Refused("Already ranked")
        seat.idle_marks, self.judge_was_idle = 0, False
        self.stay_open(ctx)
        self.award(ctx, self.seat(self.carried[judgment]))

    @on("utl/selectedJudgment")
    def pick_wrapped(self, ctx: Ctx, request: SelectJudgment) -> None:
        """The same as `selectedJudgment`."""
        self.pick(ctx, request.judgment)

    @timer("pick")
    def pick_for_judge(self, ctx: Ctx) -> None:
        if not self.judge_was_idle:
            self.judge_was_idle = True
            self.seat(self.judge).idle_marks += 1
        eligible = [seat for seat in self.answering if seat.id not in self.ranked]
        self.award(ctx, ctx.chance.choice(eligible))

    def award(self, ctx: Ctx, author: Seat) -> None:
        points = self.terms.awards[len(self.ranked)].points
        self.ranked.append(author.id)
        author.score += points
        _celebrate(ctx, f"{author.guest.name} scores {points}")
        ctx.tell(LOBBY, Tally([author.guest.name], cumulative=points))
        if len(self.ranked) < len(self.terms.awards):
            self.await_pick(ctx)
        elif (leader := self.leader()).score >= self.terms.target:
            _celebrate(ctx, f"{leader.guest.name} wins the game")
            ctx.tell(LOBBY, Tally([leader.guest.name], points=1))
            self.end_game(ctx)
        else:
            self.judge, self.winning_cards = author.id, author.submission
            for seat in self.seats:
                self.piles.discard(seat.hand, seat.submission)
            self.end_round(ctx)
        views.show(ctx, self)

    def leader(self) -> Seat:
        """By score, then by the place in this round, then by the order of joining."""
        merit = {author: place for place, author in enumerate(self.ranked, 1)}
        return max(self.seats, key=lambda seat: (seat.score, merit.get(seat.id, 0)))

    # --- Ending ---

    def end_round(self, ctx: Ctx) -> None:
        ctx.cancel_timer("tick")
        ctx.cancel_timer("pick")
        self.status = Status.WAITING_GAME
        self.carried, self.ranked, self.judge_was_idle = {}, [], False
        for seat in self.seats:
            seat.selection = []

    def end_game(self, ctx: Ctx) -> None:
        self.end_round(ctx)
        self.status = Status.IDLE
        self.piles, self.winning_cards = Piles(), []
        self.judge = self.question = None
        for seat in self.seats:
            seat.hand = []

    def play_on_without(self, ctx: Ctx, leaver: Seat, successor: Seat) -> None:
        """`leaver` is already out of `seats`, and `successor` sat next."""
        self.piles.discards += leaver.hand
        if len(self.seats) < self.terms.min_players:
            self.end_game(ctx)
        elif leaver.id == self.judge:
            self.judge = successor.id
            self.end_round(ctx)
        elif self.status is Status.PLAYING_CARD:
            self.hurry_if_all_answered(ctx)
        elif self.status is Status.JUDGING_CARD:
            orphan = self.carried.pop(leaver.id)
            self.carried = {
                carrier: orphan if author == leaver.id else author
                for carrier, author in self.carried.items()
            }


def _celebrate(ctx: Ctx, text: str) -> None:
    ctx.send("success", text)
    chat.announce(ctx, text)

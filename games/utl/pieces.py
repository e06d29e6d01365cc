"""Seats and piles. A card is its place in the deck."""

from attrs import Factory, define

from games.utl.mail import Guest
from realtime import Chance

HAND_SIZE = 10


@define(eq=False)
class Seat:
    guest: Guest
    score: int = 0
    hand: list[int] = Factory(list)
    #: Places in the hand, in the order of the blanks.
    selection: list[int] = Factory(list)
    #: Rounds in a row in which the server had to play for this seat.
    idle_marks: int = 0

    @property
    def id(self) -> int:
        return self.guest.id

    @property
    def submission(self) -> list[int]:
        return [self.hand[place] for place in self.selection]

    def complete_selection(self, blanks: int, chance: Chance) -> None:
        missing = blanks - len(self.selection)
        self.idle_marks = self.idle_marks + 1 if missing else 0
        unchosen = [place for place in range(HAND_SIZE) if place not in self.selection]
        self.selection += chance.sample(unchosen, missing)


@define
class Piles:
    questions: list[int] = Factory(list)
    answers: list[int] = Factory(list)
    discards: list[int] = Factory(list)

    def next_question(self) -> int:
        self.questions.append(self.questions.pop(0))
        return self.questions[-1]

    def refill(self, hand: list[int], chance: Chance) -> None:
        while len(hand) < HAND_SIZE:
            if not self.answers:
                self.answers, self.discards = chance.shuffled(self.discards), []
            hand.append(self.answers.pop())

    def discard(self, hand: list[int], cards: list[int]) -> None:
        self.discards += cards
        hand[:] = [card for card in hand if card not in cards]

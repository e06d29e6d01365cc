"""The cards, and what a deck file must hold."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Annotated, Any, TypedDict

from attrs import frozen

from realtime import Invalid, Length, Range, check_data, read_json

BLANK = "______"
BUNDLED_DECK = Path(__file__).with_name("deck.json")


class Question(TypedDict):
    id: int
    text: str


class Answer(TypedDict):
    id: int
    text: str
    definition: str


@frozen
class Deck:
    """Games refer to a card by its place in these lists."""

    questions: list[Question]
    answers: list[Answer]


@frozen
class _File:
    questions: Annotated[list[Any], Length(10)]
    #: Eleven full hands.
    answers: Annotated[list[Any], Length(110)]


@frozen
class _Card:
    id: Annotated[int, Range(1)]
    text: str

    def __attrs_post_init__(self) -> None:
        if not self.text.strip():
            raise Invalid("has no text")


@frozen
class _DefinedCard(_Card):
    definition: str = ""


def read_deck(path: Path) -> Deck:
    data = read_json(path)
    try:
        file = check_data(_File, data)
        return Deck(
            _read_cards("question", file.questions, _question),
            _read_cards("answer", file.answers, _answer),
        )
    except Invalid as problem:
        raise Invalid(f"{path}: {problem}") from None


def _question(data: object) -> Question:
    card = check_data(_Card, data)
    blanks = re.findall("_+", card.text)
    if any(blank != BLANK for blank in blanks):
        raise Invalid("a blank must be exactly six underscores")
    if not 1 <= len(blanks) <= 3:
        raise Invalid(f"must have 1 to 3 blanks, not {len(blanks)}")
    return {"id": card.id, "text": card.text}


def _answer(data: object) -> Answer:
    card = check_data(_DefinedCard, data)
    # The classic client fills blanks with String.replace, to which both mean something.
    if "_" in card.text or "$" in card.text:
        raise Invalid("must not contain _ or $")
    return {"id": card.id, "text": card.text, "definition": card.definition}


def _read_cards[Card: (Question, Answer)](
    kind: str, rows: Sequence[object], read: Callable[[object], Card]
) -> list[Card]:
    cards = []
    first_with: dict[tuple[str, object], int] = {}
    for number, row in enumerate(rows, 1):
        try:
            card = read(row)
            # The classic client tells the cards of a hand apart by their text.
            unique = {"id": card["id"]} | ({"text": card["text"]} if kind == "answer" else {})
            for field, value in unique.items():
                if (first := first_with.setdefault((field, value), number)) != number:
                    raise Invalid(f"has the same {field} as {kind} number {first}")
        except Invalid as problem:
            raise Invalid(f"{kind} number {number}, {row!r:.200}: {problem}") from None
        cards.append(card)
    return cards

"""A bot's sense of humour: which cards it plays, and which it rewards."""

import re
from collections.abc import Sequence

from games.utl.deck import BLANK, Answer
from realtime import Chance

#: "More competitive napping" reads well, and "more a haunted toaster" does not.
_WANTS_NO_ARTICLE = re.compile(r"\b(more|less|mostly|of) $")
_ARTICLE = re.compile(r"(a|an|the) ")


def _stems(text: str) -> set[str]:
    return {word[:5] for word in re.findall(r"[^\W_]{5,}", text.lower())}


def _appeal(lead_in: str, card: Answer, chance: Chance) -> float:
    """Mostly whim, so that nobody can learn what always wins."""
    on_topic = bool(_stems(lead_in) & _stems(card["text"]))
    clumsy = bool(_WANTS_NO_ARTICLE.search(lead_in) and _ARTICLE.match(card["text"]))
    return chance.random() + 0.5 * on_topic - 0.5 * clumsy


def choose_answers(question: str, hand: Sequence[Answer], chance: Chance) -> list[int]:
    """Places in the hand, one for each blank."""
    chosen: list[int] = []
    for lead_in in question.split(BLANK)[:-1]:
        free = (place for place in range(len(hand)) if place not in chosen)
        chosen.append(max((_appeal(lead_in, hand[place], chance), place) for place in free)[1])
    return chosen


def rate(question: str, cards: Sequence[Answer], chance: Chance) -> float:
    pairs = zip(question.split(BLANK), cards, strict=False)
    return sum(_appeal(lead_in, card, chance) for lead_in, card in pairs)

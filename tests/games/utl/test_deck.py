"""The bundled deck, and an operator's."""

import json

import attrs
import pytest

from games.utl import Lobby
from realtime import Invalid
from tests.games.utl.party import settings
from tests.serving import run_rumpus


def cards():
    return attrs.asdict(settings().deck)


def load(folder, deck, **how):
    (folder / "deck.json").write_text(json.dumps(deck, indent=1, ensure_ascii=False), **how)
    return Lobby.load_settings({"deck": "deck.json"}, folder).deck


def test_the_bundled_deck_is_large_and_varied(tmp_path):
    deck = Lobby.load_settings({}, tmp_path).deck
    assert len({question["text"] for question in deck.questions}) >= 60
    assert len(deck.answers) >= 200
    assert {question["text"].count("______") for question in deck.questions} == {1, 2, 3}


def test_a_deck_saved_on_windows_without_definitions(tmp_path):
    deck = cards()
    deck["answers"][0] = {"id": 1, "text": "crème brûlée"}
    loaded = load(tmp_path, deck, encoding="utf-8-sig", newline="\r\n")
    assert loaded.answers[0] == {"id": 1, "text": "crème brûlée", "definition": ""}


@pytest.mark.parametrize(
    ("kind", "change", "problem"),
    [
        ("question", {"text": "No blank"}, "must have 1 to 3 blanks, not 0"),
        ("question", {"text": "______ " * 4}, "must have 1 to 3 blanks, not 4"),
        ("question", {"text": "Short _____"}, "exactly six underscores"),
        ("question", {"text": "_" * 12}, "exactly six underscores"),
        ("question", {"id": 1}, "has the same id as question number 1"),
        ("question", {"id": 0}, "id: must be at least 1"),
        ("answer", {"id": "3"}, "id: must be a whole number"),
        ("answer", {"text": "<2>"}, "has the same text as answer number 2"),
        ("answer", {"text": "$5"}, "must not contain _ or $"),
        ("answer", {"text": "snake_case"}, "must not contain _ or $"),
        ("answer", {"text": " "}, "has no text"),
        ("answer", {"defintion": "oops"}, "defintion: is not a known name"),
    ],
)
def test_a_bad_card_is_named(tmp_path, kind, change, problem):
    deck = cards()
    card = deck[kind + "s"][2]
    card |= change
    with pytest.raises(Invalid) as refusal:
        load(tmp_path, deck)
    for part in "deck.json", f"{kind} number 3", card["text"], problem:
        assert part in str(refusal.value)


@pytest.mark.parametrize(("pile", "least"), [("questions", 10), ("answers", 110)])
def test_a_deck_can_be_too_small(tmp_path, pile, least):
    deck = cards()
    deck[pile].pop()
    with pytest.raises(Invalid, match=f"{pile}: length must be at least {least}"):
        load(tmp_path, deck)


def test_a_bad_deck_stops_the_start(tmp_path):
    deck = cards()
    deck["answers"][6]["text"] = "a $5 note"
    (tmp_path / "deck.json").write_text(json.dumps(deck))
    config = tmp_path / "rumpus.toml"
    config.write_text('[games.utl]\ndeck = "deck.json"\n')
    result = run_rumpus("serve", "--game", "utl", "--store", "memory", "--config", config)
    assert result.returncode != 0
    assert "a $5 note" in result.stderr and "Traceback" not in result.stderr

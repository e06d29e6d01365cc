import json

import pytest
from hypothesis import given

from protocol.errors import ProtocolError
from protocol.jsontext import dumps, escape_non_ascii, loads
from tests.protocol.strategies import json_values, quickly


@quickly
@given(json_values)
def test_values_survive_a_round_trip_with_or_without_escapes(value):
    escaped = escape_non_ascii(dumps(value))
    assert loads(dumps(value)) == loads(escaped) == json.loads(escaped) == value
    assert escaped.isascii()


def test_output_is_compact_ordered_and_strict():
    value = {"z": float("nan"), 2: float("inf"), "a": [1, "é"]}
    assert dumps(value) == '{"z":null,"2":null,"a":[1,"é"]}'.encode()


@pytest.mark.parametrize("value", [2**64, object(), "\ud83d"], ids=["huge", "object", "surrogate"])
def test_what_json_cannot_hold_fails_at_the_call(value):
    with pytest.raises(TypeError, match="cannot be sent as JSON"):
        dumps([value])


def test_a_huge_integer_from_a_peer_can_be_sent_on():
    assert json.loads(dumps(loads(b"18446744073709551616"))) == 2**64


@pytest.mark.parametrize(
    ("text", "value"),
    [
        (rb'"\ud83d"', "\ufffd"),
        (rb'"\uDE00\uD83D"', "\ufffd\ufffd"),
        (rb'"\ud83d\ud83d\ude00"', "\ufffd😀"),
        (rb'"\\ud83d \ud83d"', "\\ud83d \ufffd"),
    ],
)
def test_half_a_surrogate_pair_is_replaced(text, value):
    assert loads(text) == value


@pytest.mark.parametrize("text", [b"", b"NaN", b"[1,]", b"{'a':1}", b'"\xff"', b"1 2", b"1e999"])
def test_loose_json_is_refused(text):
    with pytest.raises(ProtocolError):
        loads(text)


@pytest.mark.parametrize(("opening", "closing"), [(b"[", b"]"), (b'{"]\\"\\\\":', b"}")])
def test_nesting_stops_at_one_hundred(opening, closing):
    assert loads(opening * 100 + b"1" + closing * 100)
    for depth in (101, 10_000):
        with pytest.raises(ProtocolError):
            loads(opening * depth + b"1" + closing * depth)


def test_brackets_side_by_side_or_in_strings_are_not_nesting():
    for value in ([[]] * 500, "[" * 500, ['\\"[' * 500]):
        assert loads(dumps(value)) == value

import contextlib
import enum
from typing import Annotated, Literal, NotRequired, TypedDict

import pytest
from attrs import Factory, frozen
from hypothesis import given, settings
from hypothesis import strategies as st

from realtime import (
    Chance,
    Invalid,
    Length,
    Named,
    Pattern,
    Range,
    Refused,
    Secret,
    camel_case,
    check,
    check_data,
    fingerprint,
    read_json,
    to_wire,
)


class Side(enum.StrEnum):
    NORTH = "north"


class Note(TypedDict):
    text: str
    weight: NotRequired[float]


@camel_case
@frozen
class Order:
    unit_id: Annotated[int, Range(1, 9), Named("unitID")]
    way_points: Annotated[list[tuple[int, int]], Length(high=2)] = Factory(list)
    label: Annotated[str, Pattern("[a-z]+")] | None = None
    stance: Literal[1, "hold"] = "hold"
    side: Side = Side.NORTH
    loads: dict[int, bool] = Factory(dict)
    note: Note | None = None
    password: Annotated[Secret, Length(4)] | None = None


def test_a_good_message_becomes_its_class_and_goes_out_under_the_same_keys():
    sent = {"unitID": 3.0, "wayPoints": [[1, 2]], "loads": {"7": True}, "spare": 1}
    order = check(Order, sent | {"side": "north", "note": {"text": "go"}})
    assert order == Order(3, [(1, 2)], loads={7: True}, note={"text": "go"})
    assert type(order.unit_id) is int and order.side is Side.NORTH
    assert {"unitID", "wayPoints"} < to_wire(order).keys()


def test_a_secret_is_hashed_on_arrival():
    assert check(Order, {"unitID": 1, "password": "hunter2"}).password == fingerprint("hunter2")


@pytest.mark.parametrize(
    ("fields", "detail"),
    [
        *[({"unitID": bad}, "unitID: must be a whole number") for bad in ("3", True, 1.5, None)],
        ({"unitID": 1e300}, "unitID: must be a whole number"),
        ({"unitID": 10}, "unitID: must be at most 9"),
        ({"wayPoints": "12"}, "wayPoints: must be a list"),
        ({"wayPoints": [[1, 2], [1, "2"]]}, "wayPoints[1][1]: must be a whole number"),
        ({"wayPoints": [[1]]}, "wayPoints[0]: must have 2 items"),
        ({"wayPoints": [None] * 3}, "wayPoints: length must be at most 2"),
        ({"label": 7}, "label: must be a string"),
        ({"label": "go\n"}, "label: must match [a-z]+"),
        ({"stance": True}, "stance: must be one of 1, 'hold'"),
        ({"side": "up"}, "side: must be one of 'north'"),
        ({"loads": {"x": True}}, "loads.x: must be a whole number"),
        ({"loads": {"1": 1}}, "loads.1: must be true or false"),
        ({"note": {}}, "note.text: is missing"),
        ({"password": "abc"}, "password: length must be at least 4"),
    ],
)
def test_nothing_is_coerced_and_the_place_is_named(fields, detail):
    with pytest.raises(Refused) as caught:
        check(Order, {"unitID": 1} | fields, "Bad order")
    assert (caught.value.reason, caught.value.detail) == ("Bad order", detail)


def test_data_may_not_have_unknown_keys():
    with pytest.raises(Invalid, match="lable: is not a known name"):
        check_data(Order, {"unitID": 1, "lable": "go"})


keys = st.sampled_from(
    ["unitID", "wayPoints", "label", "stance", "side", "loads", "note", "1", "²"]
)
json = st.recursive(
    st.none() | st.booleans() | st.integers(-2, 12) | st.floats() | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(keys, inner, max_size=4),
)


@settings(derandomize=True, max_examples=300)
@given(json)
def test_any_json_is_taken_or_refused(value):
    with contextlib.suppress(Refused):
        order = check(Order, {"unitID": 1} | value if isinstance(value, dict) else value)
        assert 1 <= order.unit_id <= 9


@pytest.mark.parametrize("saved", [b'{"a": "\xc3\xa9"}', b'\xef\xbb\xbf{"a":\r\n"\xc3\xa9"}\r\n'])
def test_a_data_file_reads_the_same_however_it_was_saved(tmp_path, saved):
    (tmp_path / "deck.json").write_bytes(saved)
    assert read_json(tmp_path / "deck.json") == {"a": "é"}


@pytest.mark.parametrize(
    ("saved", "cause"),
    [("{}".encode("utf-16"), "not UTF-8"), (b'"\xe9"', "not UTF-8"), (b"{\n,}", "line 2")],
)
def test_an_unreadable_data_file_names_the_cause(tmp_path, saved, cause):
    (tmp_path / "deck.json").write_bytes(saved)
    with pytest.raises(Invalid, match=rf"deck\.json.*{cause}"):
        read_json(tmp_path / "deck.json")


@settings(derandomize=True)
@given(st.lists(st.floats(0, 1, exclude_max=True), min_size=7, max_size=7))
def test_every_draw_stays_among_its_options(numbers):
    chance = Chance(iter(numbers).__next__)
    assert sorted(chance.shuffled("abcde")) == list("abcde")
    assert 3 <= chance.integer(3, 8) <= 8 and chance.choice("xy") in "xy"

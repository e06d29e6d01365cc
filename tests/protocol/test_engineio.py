from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from protocol import engineio
from protocol.errors import ProtocolError
from protocol.frames import BINARY, TEXT
from tests.protocol.strategies import made_of, quickly

# The emoji keeps a text from looking like one that a 1.x client encoded twice.
texts = st.text(st.characters(codec="utf-8", exclude_characters="\x1e"), max_size=12).map(
    lambda text: text if text.isascii() else text + "🎉"
)


def to_packet(message, revision, as_base64):
    if isinstance(message, str):
        return TEXT, b"4" + message.encode()
    return engineio.encode_binary(message, revision, as_base64=as_base64)


def from_packet(kind, data, revision):
    if kind == BINARY:
        return engineio.decode_binary(data, revision)
    return engineio.decode_base64(data, revision) if data[:1] == b"b" else data[1:].decode()


@quickly
@given(st.lists(texts | st.binary(), min_size=1), st.sampled_from([3, 4]), st.booleans())
def test_bodies_survive_a_round_trip(messages, revision, as_base64):
    body = engineio.encode_body([to_packet(m, revision, as_base64) for m in messages], revision)
    packets = engineio.decode_body(*body, revision)
    assert [from_packet(*packet, revision) for packet in packets] == messages


@quickly
@given(
    st.sampled_from([TEXT, BINARY]),
    made_of(b"1:", b"2:", b"4", b"b", b"\x1e", b"\x00\x01\xff", b"\x01\x02\xff", "🎉".encode()),
    st.sampled_from([3, 4]),
)
def test_any_body_gives_valid_packets_or_a_protocol_error(kind, body, revision):
    with suppress(ProtocolError):
        for packet_kind, data in engineio.decode_body(kind, body, revision):
            assert packet_kind == BINARY or data.decode().encode() == data


@pytest.mark.parametrize(
    ("revision", "as_base64", "expected"),
    [
        (4, False, (TEXT, b"4hi\x1ebAQID")),
        (3, True, (TEXT, b"3:4hi6:b4AQID")),
        (3, False, (BINARY, bytes.fromhex("0003ff346869 0104ff04010203"))),
    ],
)
def test_the_three_kinds_of_body(revision, as_base64, expected):
    packets = [to_packet(message, revision, as_base64) for message in ("hi", b"\1\2\3")]
    assert engineio.encode_body(packets, revision) == expected


@pytest.mark.parametrize(
    ("kind", "body", "revision"),
    [
        (TEXT, b"", 4),
        (TEXT, b"4\xff", 4),
        (BINARY, b"4hi", 4),
        (TEXT, b"abc", 3),
        (TEXT, b"9:4hi", 3),
        (TEXT, "2:4🎉".encode(), 3),
        (BINARY, b"\x00\x09\xff4hi", 3),
        (BINARY, b"\x00\x02\xff4\xff", 3),
    ],
)
def test_malformed_bodies(kind, body, revision):
    with pytest.raises(ProtocolError):
        list(engineio.decode_body(kind, body, revision))


def test_only_the_json_of_a_packet_is_escaped():
    packet = TEXT, '42/é,["é"]'.encode()
    assert engineio.with_ascii_json(packet) == (TEXT, '42/é,["\\u00e9"]'.encode())

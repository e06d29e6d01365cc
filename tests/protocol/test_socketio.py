from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from protocol import socketio
from protocol.errors import ProtocolError
from protocol.socketio import ACK, CONNECT, DISCONNECT, EVENT, Decoder
from tests.protocol.strategies import arguments, made_of, quickly

FIRST = b'{"_placeholder":true,"num":0}'


def decode(text, *attachments):
    decoder = Decoder(max_attachments=30, max_attachment_bytes=300)
    packet = decoder.read_text(text)
    for attachment in attachments:
        packet = decoder.read_binary(attachment)
    return packet


@quickly
@given(
    st.sampled_from([EVENT, ACK]),
    st.sampled_from(["/", "/lobby", "/é-1/2"]),
    st.integers(0, 2**53),
    arguments,
)
def test_packets_survive_a_round_trip(packet_type, namespace, ack_id, values):
    json, attachments = socketio.encode_arguments(["name", *values])
    text = socketio.encode_header(packet_type, namespace, ack_id, len(attachments)) + json
    size = len(text) + sum(map(len, attachments))
    expected = socketio.Packet(packet_type, namespace, ack_id, ["name", *values], size)
    assert decode(text, *attachments) == expected


@quickly
@given(
    st.sampled_from([b"", b"0", b"1", b"2", b"3", b"4", b"51-", b"62-"]),
    made_of(b"/a,", b"?x=", b"7", b"[", b"]", b'"a"', b",", b"{}", FIRST, b'["a"]'),
    st.lists(st.binary(max_size=3), max_size=2),
)
def test_any_bytes_give_a_packet_or_a_protocol_error(header, rest, attachments):
    with suppress(ProtocolError):
        packet = decode(header + rest, *attachments)
        assert packet is None or packet.namespace.startswith("/")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (b"0", (CONNECT, "/", None, {})),
        (b"0/lobby", (CONNECT, "/lobby", None, {})),
        (b'0/lobby,{"token":"t"}', (CONNECT, "/lobby", None, {"token": "t"})),
        (b"0/lobby?token=a%20b,", (CONNECT, "/lobby", None, {"token": "a b"})),
        (b"1/lobby,", (DISCONNECT, "/lobby", None, None)),
        (b'20["a"]', (EVENT, "/", 0, ["a"])),
        (b"2[7,8]", (EVENT, "/", None, ["7", 8])),
        (b'50-["a"]', (EVENT, "/", None, ["a"])),
        (b"37[]", (ACK, "/", 7, [])),
    ],
)
def test_examples(text, expected):
    packet = decode(text)
    assert (packet.type, packet.namespace, packet.ack_id, packet.data) == expected


@pytest.mark.parametrize(
    "messages",
    [
        *([text] for text in (b"", b"7", b"2", b"2{}", b"2[]", b"2[true]", b'2abc["a"]', b"3[]")),
        *([text] for text in (b"0[]", b"01", b"1{}", b'5["a"]', b'531-["a"]', b'2["connect"]')),
        [b"0/" + b"n" * 300],
        [b"0/a?" + b"x=1&" * 200],
        [b"2" + b"9" * 5000 + b'["a"]'],
        [b'51-["a",{"_placeholder":true,"num":1}]', b""],
        [b'51-["a",{"_placeholder":true,"num":false}]', b""],
        [b'51-["a",%b,%b]' % (FIRST, FIRST), b"used twice"],
        [b'52-["a"]', bytes(200), bytes(101)],
        [b'2["a"]', b"not owed"],
    ],
    ids=lambda messages: repr(messages[0][:40]),
)
def test_violations(messages):
    with pytest.raises(ProtocolError):
        decode(*messages)


def test_text_may_not_come_between_a_packet_and_its_attachments():
    decoder = Decoder(10, 100)
    assert decoder.read_text(b'51-["a",%b]' % FIRST) is None
    with pytest.raises(ProtocolError):
        decoder.read_text(b'2["a"]')


def test_a_callers_own_types_may_hold_bytes():
    encoded = socketio.encode_arguments([{b"x"}], default=list)
    assert encoded == (b"[[%b]]" % FIRST, [b"x"])
    assert socketio.decode_arguments(*encoded) == [[b"x"]]
    with pytest.raises(TypeError, match="set"):
        socketio.encode_arguments([{1}])

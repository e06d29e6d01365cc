import pytest
from hypothesis import given
from hypothesis import strategies as st
from wsproto.connection import CLIENT, SERVER, Connection
from wsproto.events import CloseConnection, Message

from protocol.frames import BINARY, TEXT, frame, read_frame
from protocol.shortcut import TOO_BIG, FrameSplitter
from tests.protocol.client_frames import client_frame, whole_frames
from tests.protocol.strategies import quickly

cuts = st.lists(st.integers(0, 400), max_size=8).map(sorted)


def heard(pieces):
    """What a server hears, up to the close, if each piece of kind None goes to the library."""
    library, parts, events = Connection(SERVER), [], []
    for kind, data in pieces:
        if kind == TOO_BIG:
            return [*events, 1009]
        if kind in (TEXT, BINARY):
            events.append(data.decode() if kind == TEXT else data)
            continue
        library.receive_data(data)
        for event in library.events():
            if isinstance(event, CloseConnection):
                return [*events, event.code]
            if not isinstance(event, Message):
                events.append(event)
                continue
            parts.append(event.data)
            if event.message_finished:
                events.append(parts[0][:0].join(parts))
                parts = []
    return events


def split(stream, cuts=(), *, short_cut=True, max_bytes=1000):
    splitter = FrameSplitter(max_bytes, 50, short_cut=short_cut)
    for start, end in zip([0, *cuts], [*cuts, len(stream)], strict=True):
        yield from splitter.feed(stream[start:end])


@quickly
@given(whole_frames, cuts)
def test_the_short_cut_agrees_with_the_library_alone(stream, cuts):
    assert heard(split(stream, cuts)) == heard([(None, stream)])


@quickly
@given(whole_frames, st.binary(max_size=30), cuts)
def test_any_bytes_cut_anywhere_read_the_same_with_the_short_cut_off(frames, noise, cuts):
    stream = frames + noise
    assert heard(split(stream, cuts)) == heard(split(stream, short_cut=False))


def test_the_short_cut_takes_ordinary_frames_unless_it_is_off():
    raw = client_frame(0x81, "é".encode())
    assert list(split(raw)) == [(TEXT, "é".encode())]
    assert [data for _, data in split(raw, short_cut=False)] == [raw]


def test_a_large_frame_may_arrive_in_small_pieces():
    stream = client_frame(0x82, bytes(1_000_000))
    pieces = split(stream, range(7, len(stream), 7), max_bytes=1_000_000)
    assert list(pieces) == [(BINARY, bytes(1_000_000))]


@pytest.mark.parametrize(
    "stream",
    [
        client_frame(0x81, "é".encode() * 501)[:4],
        client_frame(0x01, bytes(600)) + client_frame(0x89) + client_frame(0x80, bytes(401)),
        client_frame(0x01) + client_frame(0x00) * 50,
    ],
    ids=["judged by its header, in bytes", "fragments add up", "empty fragments count"],
)
def test_too_big(stream):
    assert heard(split(stream))[-1] == 1009


@pytest.mark.parametrize("length", [0, 125, 126, 65535, 65536])
def test_our_frames_are_read_by_the_library_and_by_us(length):
    written = frame(BINARY, bytes(length))
    client = Connection(CLIENT, trailing_data=written)
    assert [event.data for event in client.events()] == [bytes(length)]
    assert read_frame(b"?" + written, 1) == ((BINARY, bytes(length)), 1 + len(written))

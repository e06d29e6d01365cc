"""WebSocket frames as a client writes them, right or wrong."""

from hypothesis import strategies as st

MASK = b"\x11\x92\x33\xc4"


def client_frame(first, payload=b"", *, masked=True, length_bytes=None):
    if length_bytes is None:
        length_bytes = 0 if len(payload) < 126 else 2 if len(payload) < 65536 else 8
    short = {0: len(payload), 2: 126, 8: 127}[length_bytes]
    header = bytes([first, short | (0x80 if masked else 0)])
    if length_bytes:
        header += len(payload).to_bytes(length_bytes)
    if not masked:
        return header + payload
    key = (MASK * (len(payload) // 4 + 1))[: len(payload)]
    return header + MASK + (int.from_bytes(payload) ^ int.from_bytes(key)).to_bytes(len(payload))


def _fragmented(payload, cut, between):
    return client_frame(0x01, payload[:cut]) + between + client_frame(0x80, payload[cut:])


_texts = st.text(max_size=6).map(str.encode) | st.sampled_from([b"x" * 125, b"x" * 126])
_pings = st.builds(client_frame, st.sampled_from([0x89, 0x8A]), st.binary(max_size=3))
_good = st.one_of(
    st.builds(client_frame, st.sampled_from([0x81, 0x82]), _texts),
    st.builds(_fragmented, _texts, st.integers(0, 6), st.just(b"") | _pings),
    _pings,
)
_doubtful = st.builds(
    client_frame,
    st.sampled_from([0x81, 0x82, 0x01, 0x02, 0x00, 0x80, 0x88, 0x09, 0xC1, 0x83]),
    _texts | st.binary(max_size=4) | st.just(b"\x03\xe8"),
    masked=st.sampled_from([True, True, True, False]),
) | st.builds(client_frame, st.just(0x81), _texts, length_bytes=st.sampled_from([2, 8]))

whole_frames = st.lists(st.tuples(st.lists(_good, max_size=3), _doubtful), max_size=3).map(
    lambda runs: b"".join(b"".join(good) + doubtful for good, doubtful in runs)
)

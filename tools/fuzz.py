"""Coverage-guided fuzzing of the parsers: any bytes may give a value or a ProtocolError only.

After `pip install atheris`, run `python -m tools.fuzz -max_total_time=60`.
"""

import contextlib
import sys

import atheris  # type: ignore[import-not-found,import-untyped,unused-ignore]

with atheris.instrument_imports(include=["protocol"]):
    from protocol import engineio, jsontext, socketio
    from protocol.errors import ProtocolError
    from protocol.frames import BINARY, TEXT
    from protocol.shortcut import TOO_BIG, FrameSplitter


def packets(data: bytes) -> None:
    """What is accepted must also be fit to relay."""
    decoder = socketio.Decoder(10, 1000)
    for message in data.split(b"\n"):
        binary = message.startswith(b"\0")
        packet = decoder.read_binary(message) if binary else decoder.read_text(message)
        if packet is not None and packet.type in (socketio.EVENT, socketio.ACK):
            json, attachments = socketio.encode_arguments(packet.data)
            assert jsontext.loads(jsontext.escape_non_ascii(json)) == jsontext.loads(json)
            assert sum(map(len, attachments)) <= len(data)


def bodies(data: bytes) -> None:
    for kind, revision in ((TEXT, 4), (TEXT, 3), (BINARY, 3)):
        with contextlib.suppress(ProtocolError):
            decoded = engineio.decode_body(kind, data, revision)
            assert sum(len(packet) for _, packet in decoded) <= 2 * len(data)
    for revision in (3, 4):
        with contextlib.suppress(ProtocolError):
            engineio.decode_base64(data, revision)


def frames(data: bytes) -> None:
    """Where the network cuts a stream makes no difference."""
    outcomes = []
    for size in (3, len(data) + 1):
        splitter, pieces = FrameSplitter(300, 4, short_cut=True), []
        for start in range(0, len(data), size):
            pieces += splitter.feed(data[start : start + size])
            if pieces and pieces[-1][0] == TOO_BIG:
                break
        outcomes.append(pieces)
    assert outcomes[0] == outcomes[1]


def try_input(data: bytes) -> None:
    for target in (packets, bodies, frames):
        with contextlib.suppress(ProtocolError):
            target(data)


if __name__ == "__main__":
    atheris.Setup(sys.argv, try_input)
    atheris.Fuzz()

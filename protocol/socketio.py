"""Socket.IO packets, protocols 4 and 5. Each travels as one Engine.IO message.

A packet reads, from left to right: a type digit, `<count>-` if attachments follow,
`/namespace,` unless that is `/`, the digits of an acknowledgement id, and JSON.
"""

import re
from collections.abc import Callable, Sequence
from typing import Any, Final
from urllib.parse import parse_qsl

import attrs

from protocol.errors import ProtocolError
from protocol.jsontext import dumps, loads

CONNECT: Final = 0
DISCONNECT: Final = 1
EVENT: Final = 2
ACK: Final = 3
CONNECT_ERROR: Final = 4
_BINARY_OFFSET: Final = 3  # BINARY_EVENT is 5 and BINARY_ACK is 6

RESERVED_EVENTS = frozenset(
    {"connect", "connect_error", "disconnect", "disconnecting", "newListener", "removeListener"}
)
LEGACY_RESERVED_EVENTS = frozenset(
    {
        "connect_timeout",
        "connecting",
        "error",
        "ping",
        "pong",
        "reconnect",
        "reconnect_attempt",
        "reconnect_error",
        "reconnect_failed",
        "reconnecting",
    }
)
"""The further names that 1.x and 2.x clients keep for themselves."""

MAX_NAMESPACE_LENGTH = 256
_MAX_QUERY_FIELDS = 100
_HEADER = re.compile(rb"(?:[0-4]|[56](\d{1,9})-)(?:(/[^,]*),?)?(\d{1,18})?")


@attrs.define
class Packet:
    """A decoded packet. Binary packets come out as EVENT or ACK, with their bytes in place.

    `data` is a dict for CONNECT, `[name, *arguments]` for EVENT and the arguments for ACK.
    """

    type: int
    namespace: str
    ack_id: int | None
    data: Any
    size: int


def encode_header(
    packet_type: int, namespace: str, ack_id: int | None = None, attachments: int = 0
) -> bytes:
    """Everything in a packet that comes before its JSON."""
    header = f"{packet_type + _BINARY_OFFSET}{attachments}-" if attachments else str(packet_type)
    if namespace != "/":
        header += f"{namespace},"
    if ack_id is not None:
        header += str(ack_id)
    return header.encode()


def encode_acceptance(revision: int, namespace: str, sid: str, pid: str | None) -> bytes:
    """The reply to a CONNECT, for a client of the given Engine.IO revision."""
    header = encode_header(CONNECT, namespace)
    if revision == 3:
        return header
    return header + dumps({"sid": sid} if pid is None else {"sid": sid, "pid": pid})


def encode_refusal(revision: int, namespace: str, message: str) -> bytes:
    reason = message if revision == 3 else {"message": message}
    return encode_header(CONNECT_ERROR, namespace) + dumps(reason)


def encode_arguments(
    values: list[Any], default: Callable[[Any], Any] | None = None
) -> tuple[bytes, Sequence[bytes]]:
    """The JSON array of `values` with a placeholder for each bytes object, and those objects."""
    attachments: list[bytes] = []

    def detach(value: Any) -> Any:
        if isinstance(value, bytes | bytearray | memoryview):
            attachments.append(bytes(value))
            return {"_placeholder": True, "num": len(attachments) - 1}
        if default is None:
            raise TypeError
        return default(value)

    return dumps(values, detach), attachments


def decode_arguments(json: bytes, attachments: Sequence[bytes] = ()) -> list[Any]:
    """The inverse of `encode_arguments`."""
    values = loads(json)
    if type(values) is not list:
        raise ProtocolError("arguments must be an array")
    if attachments:
        _attach(values, dict(enumerate(attachments)))
    return values


def _attach(container: Any, unused: dict[int, bytes]) -> None:
    # An attachment fills one place only: otherwise relaying a packet could multiply its size.
    for key, value in container.items() if type(container) is dict else enumerate(container):
        if type(value) is dict and value.get("_placeholder") is True:
            number = value.get("num")
            if type(number) is not int or number not in unused:
                raise ProtocolError("a placeholder names no attachment of its own")
            container[key] = unused.pop(number)
        elif type(value) in (dict, list):
            _attach(value, unused)


@attrs.define
class _Incomplete:
    packet: Packet
    count: int
    attachments: list[bytes] = attrs.Factory(list)
    attached_bytes: int = 0


@attrs.define
class Decoder:
    """Turns one peer's Engine.IO messages into packets, or raises ProtocolError."""

    max_attachments: int
    max_attachment_bytes: int
    _incomplete: _Incomplete | None = attrs.field(default=None, init=False)

    @property
    def unfinished_bytes(self) -> int:
        """The size so far of a packet whose attachments are still to come."""
        incomplete = self._incomplete
        return 0 if incomplete is None else incomplete.packet.size + incomplete.attached_bytes

    def read_text(self, message: bytes) -> Packet | None:
        """The packet in `message`, or None if its attachments are still to come."""
        if self._incomplete is not None:
            raise ProtocolError("text arrived while attachments were owed")
        header = _HEADER.match(message)
        if header is None:
            raise ProtocolError("malformed Socket.IO packet")
        count, path, digits = header.groups()
        json = message[header.end() :]
        packet_type = message[0] - 48
        namespace = _read_namespace(path) if path else "/"
        ack_id = int(digits) if digits else None
        if packet_type == EVENT:  # nearly every packet, so it takes the shortest way
            return Packet(EVENT, namespace, ack_id, _as_event(loads(json)), len(message))
        if packet_type == CONNECT:
            if ack_id is not None:
                raise ProtocolError("CONNECT has no id")
            return Packet(CONNECT, namespace, None, _read_auth(path or b"", json), len(message))
        packet = Packet(packet_type, namespace, ack_id, json, len(message))
        if count is None:
            return _decode_data(packet, ())
        packet.type -= _BINARY_OFFSET
        if int(count) == 0:
            return _decode_data(packet, ())
        if int(count) > self.max_attachments:
            raise ProtocolError(f"more than {self.max_attachments} attachments")
        self._incomplete = _Incomplete(packet, int(count))
        return None

    def read_binary(self, message: bytes) -> Packet | None:
        """The packet that `message` completes, or None if it has more attachments."""
        incomplete = self._incomplete
        if incomplete is None:
            raise ProtocolError("binary data arrived while no attachment was owed")
        incomplete.attachments.append(message)
        incomplete.attached_bytes += len(message)
        if incomplete.attached_bytes > self.max_attachment_bytes:
            raise ProtocolError(f"attachments of more than {self.max_attachment_bytes} bytes")
        if len(incomplete.attachments) < incomplete.count:
            return None
        self._incomplete = None
        incomplete.packet.size += incomplete.attached_bytes
        return _decode_data(incomplete.packet, incomplete.attachments)


def _read_namespace(path: bytes) -> str:
    # Protocol 4 clients keep the query of their CONNECT on every later packet.
    name = path.partition(b"?")[0]
    if len(name) > MAX_NAMESPACE_LENGTH:
        raise ProtocolError(f"a namespace of more than {MAX_NAMESPACE_LENGTH} bytes")
    return name.decode(errors="replace")


def _read_auth(path: bytes, json: bytes) -> dict[str, Any]:
    auth = loads(json) if json else {}
    if type(auth) is not dict:
        raise ProtocolError("CONNECT carries an object or nothing")
    if query := path.partition(b"?")[2].decode(errors="replace"):
        try:
            fields = parse_qsl(query, keep_blank_values=True, max_num_fields=_MAX_QUERY_FIELDS)
        except ValueError:
            raise ProtocolError(f"a query of more than {_MAX_QUERY_FIELDS} fields") from None
        auth = dict(fields) | auth
    return auth


def _as_event(values: Any) -> list[Any]:
    name = values[0] if type(values) is list and values else None
    if type(name) is not str:
        if type(name) not in (int, float):
            raise ProtocolError("an event is an array that starts with its name")
        values[0] = str(name)
    elif name in RESERVED_EVENTS:
        raise ProtocolError("an event has a reserved name")
    event: list[Any] = values
    return event


def _decode_data(packet: Packet, attachments: Sequence[bytes]) -> Packet:
    """Replaces the JSON in `packet.data` by its value, checked against the packet's type."""
    if packet.type == EVENT:
        packet.data = _as_event(decode_arguments(packet.data, attachments))
    elif packet.type == ACK:
        if packet.ack_id is None:
            raise ProtocolError("an acknowledgement has no id")
        packet.data = decode_arguments(packet.data, attachments)
    elif packet.type == DISCONNECT and (packet.data or packet.ack_id is not None):
        raise ProtocolError("DISCONNECT carries nothing")
    else:
        packet.data = loads(packet.data) if packet.data else None
    return packet

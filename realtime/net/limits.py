"""Every bound that the network puts on a peer."""

import attrs

MEBIBYTE = 1024 * 1024


@attrs.frozen(kw_only=True)
class NetworkLimits:
    """Sizes are in bytes and timeouts in seconds. docs/network.md says what lies past each."""

    connections: int = 50_000
    connections_per_address: int = 500
    tcp_sockets: int = 100_000
    tcp_sockets_per_address: int = 2_000
    namespaces_per_connection: int = 16

    message_bytes: int = 1_000_000
    message_fragments: int = 16_384
    attachments: int = 10
    attachment_bytes: int = 4 * MEBIBYTE
    held_messages: int = 64
    held_bytes: int = MEBIBYTE // 4
    total_input_bytes: int = 256 * MEBIBYTE
    unanswered_asks: int = 256

    outbox_bytes: int = 8 * MEBIBYTE
    total_outbox_bytes: int = 512 * MEBIBYTE
    packets_per_poll: int = 16

    http_header_bytes: int = 16 * 1024
    http_body_bytes: int = 64 * 1024

    http_header_timeout: float = 10.0
    http_body_timeout: float = 30.0
    http_handler_timeout: float = 30.0
    http_idle_timeout: float = 75.0
    connect_timeout: float = 45.0
    upgrade_timeout: float = 10.0
    read_timeout: float = 10.0
    close_timeout: float = 3.0

    frame_short_cut: bool = True

    def __attrs_post_init__(self) -> None:
        for field in attrs.fields(NetworkLimits):
            value = getattr(self, field.name)
            if field.type is not bool and not 0 < value < float("inf"):
                raise ValueError(f"{field.name} must be finite and above 0, not {value!r}")

"""The one exception that a peer's bytes can cause."""


class ProtocolError(Exception):
    """The peer broke the protocol. The message never quotes what the peer sent."""

"""Why a socket closed. The words are those of the official server; they are never sent."""

CLIENT_DISCONNECT = "client namespace disconnect"
SERVER_DISCONNECT = "server namespace disconnect"
PARSE_ERROR = "parse error"
TRANSPORT_CLOSE = "transport close"
TRANSPORT_ERROR = "transport error"
PING_TIMEOUT = "ping timeout"
FORCED_CLOSE = "forced close"
FORCED_SERVER_CLOSE = "forced server close"
SHUTTING_DOWN = "server shutting down"

CHOSEN_BY_SERVER = frozenset({FORCED_CLOSE, FORCED_SERVER_CLOSE, SHUTTING_DOWN})
RECOVERABLE_REASONS = CHOSEN_BY_SERVER | {TRANSPORT_CLOSE, TRANSPORT_ERROR, PING_TIMEOUT}
"""After these a client comes back by itself, and may resume where it was."""

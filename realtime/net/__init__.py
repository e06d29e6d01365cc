"""The network: Socket.IO, plain WebSockets and HTTP on one port. It knows nothing of games.

From the bottom up: a transport (`websocket`, `polling`, `memory`) carries a `session`, which has
the heartbeat and the outbox; a `connection` reads the session's messages as Socket.IO, and has a
socket for each namespace that the client has joined.
"""

from realtime.net.connection import Application, Connection
from realtime.net.gateway import Gateway
from realtime.net.limits import NetworkLimits
from realtime.net.listening import open_listeners, raise_open_file_limit
from realtime.net.memory import MemoryPeer
from realtime.net.messages import HandshakeRefused, Request, Response
from realtime.net.outgoing import Outgoing
from realtime.net.reasons import RECOVERABLE_REASONS
from realtime.net.session import EngineSession
from realtime.net.sockets import Listener, Socket
from realtime.net.static import serve_file
from realtime.net.strays import Siblings, Stray

__all__ = [
    "RECOVERABLE_REASONS",
    "Application",
    "Connection",
    "EngineSession",
    "Gateway",
    "HandshakeRefused",
    "Listener",
    "MemoryPeer",
    "NetworkLimits",
    "Outgoing",
    "Request",
    "Response",
    "Siblings",
    "Socket",
    "Stray",
    "open_listeners",
    "raise_open_file_limit",
    "serve_file",
]

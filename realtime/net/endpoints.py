"""The paths that carry connections, and the checks on a request to one of them."""

from collections.abc import Callable, Mapping

from protocol.engineio import Refusal
from realtime.net.connection import Application, Connection, PlainConnection, SocketIOConnection
from realtime.net.messages import HandshakeRefused, Headers, Request, checked_headers
from realtime.net.origins import Origins
from realtime.net.session import PLAIN, EngineSession, Receiver, Session
from realtime.net.switchboard import Switchboard, log

type OpenReceiver = Callable[[EngineSession], Receiver]

_REVISIONS = {"3": 3, "4": 4}


def _key(path: str) -> str:
    return path.removesuffix("/")


class Endpoints:
    def __init__(
        self,
        board: Switchboard,
        origins: Origins,
        applications: Mapping[str, Application],
        plain_paths: Mapping[str, tuple[Application, str]],
        engine_paths: Mapping[str, OpenReceiver],
    ) -> None:
        self._board = board
        self._origins = origins
        self._applications = {_key(path): each for path, each in applications.items()}
        self._plain = {_key(path): each for path, each in plain_paths.items()}
        self._bare = {_key(path): each for path, each in engine_paths.items()}

    def is_socket_io(self, request: Request) -> bool:
        return _key(request.path) in self._applications

    def is_engine_io(self, request: Request) -> bool:
        return self.is_socket_io(request) or _key(request.path) in self._bare

    def is_plain(self, request: Request) -> bool:
        return _key(request.path) in self._plain

    def find_session(self, request: Request, *, websocket: bool) -> EngineSession | None:
        """The session that an Engine.IO request names, or None for a handshake."""
        transport = request.query.get("transport")
        if transport not in ("polling", "websocket"):
            raise HandshakeRefused(refusal=Refusal.UNKNOWN_TRANSPORT)
        session = None
        if sid := request.query.get("sid"):
            session = self._live_session(sid, request.path)
        elif request.method != "GET":
            raise HandshakeRefused(refusal=Refusal.BAD_HANDSHAKE_METHOD)
        if websocket != (transport == "websocket") or "j" in request.query:
            raise HandshakeRefused(refusal=Refusal.BAD_REQUEST)
        if session is not None:
            self.check_origin(request)
            _revision(request)
        return session

    def check_origin(self, request: Request) -> None:
        origin = request.headers.get("origin", "")
        if not (origin.isascii() and origin.isprintable()):
            raise HandshakeRefused(refusal=Refusal.BAD_REQUEST)
        if not self._origins.allows(request.headers):
            raise HandshakeRefused

    def open_engine_io(self, request: Request) -> tuple[EngineSession, Headers]:
        """A new session, which the caller must start or end, and the application's headers."""
        self.check_origin(request)
        session = EngineSession(self._board, request, _revision(request))
        application = self._applications.get(_key(request.path))
        if application is None:
            session.receiver = self._bare[_key(request.path)](session)
            return session, ()
        return session, _introduce(session, SocketIOConnection(session, application), application)

    def open_plain(self, request: Request) -> tuple[Session, Headers]:
        self.check_origin(request)
        session = Session(self._board, request, PLAIN)
        application, namespace = self._plain[_key(request.path)]
        connection = PlainConnection(session, application, namespace)
        return session, _introduce(session, connection, application)

    def _live_session(self, sid: str, path: str) -> EngineSession:
        session = self._board.sessions.get(sid)
        if isinstance(session, EngineSession) and _key(session.request.path) == _key(path):
            session.check_heartbeat()
            if sid in self._board.sessions:
                return session
        raise HandshakeRefused(refusal=Refusal.UNKNOWN_SESSION)


def _revision(request: Request) -> int:
    revision = _REVISIONS.get(request.query.get("EIO", ""))
    if revision is None:
        raise HandshakeRefused(refusal=Refusal.UNSUPPORTED_VERSION)
    return revision


def _introduce(session: Session, connection: Connection, application: Application) -> Headers:
    session.receiver = connection
    try:
        return checked_headers(application.on_handshake(connection))
    except HandshakeRefused:
        session.forget()
        raise
    except Exception:
        session.forget()
        log.exception("refusing a connection from %s after an error", session.request.address)
        raise HandshakeRefused("The server could not admit you") from None

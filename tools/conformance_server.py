"""The server that the official Engine.IO and Socket.IO test suites expect on localhost:3000."""

import argparse
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import attrs
import trio

from protocol.socketio import encode_arguments
from realtime.net import (
    Connection,
    EngineSession,
    Gateway,
    NetworkLimits,
    Outgoing,
    Request,
    Response,
    Socket,
    open_listeners,
)


@attrs.define
class EngineEcho:
    """Bare Engine.IO: each message goes back to its sender."""

    session: EngineSession

    def on_open(self) -> None:
        if self.session.revision == 3 and not self.session.began_by_polling:
            # One case of the Engine.IO 3 suite starts to listen only after the WebSocket's
            # "open" event, so it misses a packet that arrives together with the 101 response.
            self.session.board.deadlines.call_after(0.05, self.session.send_open_packet)
        else:
            self.session.send_open_packet()

    def on_text(self, message: bytes) -> None:
        self.session.send_text(message)

    def on_binary(self, message: bytes) -> None:
        self.session.send_binary(message)

    def on_end(self, reason: str) -> None:
        """There is nothing to release."""


@attrs.define
class SocketEcho:
    socket: Socket

    def on_event(self, name: str, args: list[Any], ack_id: int | None, size: int) -> None:
        if name == "message":
            self.socket.send(Outgoing(*encode_arguments(["message-back", *args])))
        elif name == "message-with-ack" and ack_id is not None:
            self.socket.ack(ack_id, *encode_arguments(args))

    def on_close(self, reason: str) -> None:
        """There is nothing to release."""


class Fixture:
    def on_handshake(self, connection: Connection) -> Sequence[tuple[str, str]]:
        return ()

    async def connect(self, socket: Socket, auth: dict[str, Any]) -> None:
        if socket.namespace in ("/", "/custom"):
            socket.accept(SocketEcho(socket))
            socket.send(Outgoing(*encode_arguments(["auth", auth])))
        else:
            socket.refuse("Invalid namespace")

    def speaks_revision_3(self, request: Request) -> bool:
        return False


async def not_found(request: Request) -> Response:
    return Response.text("Not Found", 404)


async def serve(port: int, short_cut: bool) -> None:
    gateway = Gateway(
        {"/socket.io": Fixture()},
        engine_paths={"/engine.io": EngineEcho},
        limits=NetworkLimits(connect_timeout=1.0, frame_short_cut=short_cut),
        ping_interval=0.3,
        ping_timeout=0.2,
        http=not_found,
        allowed_origins=["*"],
    )
    listeners = await open_listeners("localhost", port)
    print(f"Listening on http://localhost:{listeners[0].socket.getsockname()[1]}", flush=True)
    await gateway.run(listeners)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--port", type=int, default=3000)
    parser.add_argument(
        "--no-short-cut", action="store_true", help="send every frame through trio-websocket"
    )
    options = parser.parse_args()
    try:
        with suppress(KeyboardInterrupt):
            trio.run(serve, options.port, not options.no_short_cut)
    except OSError as error:
        parser.exit(1, f"cannot listen on port {options.port}: {error.strerror}\n")


if __name__ == "__main__":
    main()

"""Someone who is owed an answer."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, Protocol

from realtime.api.clients import Client
from realtime.engine.effects import Reply
from realtime.engine.instance import refusal_reply
from realtime.net import Outgoing, Socket

if TYPE_CHECKING:
    from realtime.actors.actor import Actor

#: Answers that only a cluster gives. The game is not there, or its node was lost meanwhile.
NO_SUCH_GAME = refusal_reply("Unknown game")
INTERRUPTED = refusal_reply("The server was interrupted: try again")


class Caller(Protocol):
    """A client as a game knows it: its session, or the way to the node that has its socket."""

    client: Client

    @property
    def send(self) -> Callable[[Outgoing], None]: ...

    def enter(self, actor: Actor, /) -> None: ...

    def forget(self, actor: Actor, /) -> None: ...

    def route(self, call: Call) -> None: ...

    def disconnect(self) -> None: ...


class Call:
    """A client's request, on its way through one game or several."""

    #: The player and `$rid`, if the answer is to be kept for retries.
    receipt: str | None = None
    on_answer: Callable[[Reply], object] | None = None
    #: Whether it has already been sent to the game that it names.
    routed = False

    def __init__(
        self,
        session: Caller | None,
        socket: Socket | None,
        event: str,
        arguments: Sequence[Any],
        ack_id: int | None,
        size: int,
    ) -> None:
        self.session = session
        self.socket = socket
        self.event = event
        self.arguments = arguments
        self.ack_id = ack_id
        self.size = size

    @classmethod
    def without_client(cls, on_answer: Callable[[Reply], object] | None = None) -> Call:
        call = cls(None, None, "", (), None, 0)
        call.on_answer = on_answer
        return call

    def answer(self, reply: Reply) -> None:
        if self.ack_id is not None and self.socket is not None:
            self.socket.ack(self.ack_id, reply.json, reply.attachments)
        if self.on_answer is not None:
            self.on_answer(reply)

    def hold(self) -> None:
        """Make the client's later requests wait, in order, until `release`."""
        if self.socket is not None:
            self.socket.connection.hold()

    def release(self) -> None:
        if self.socket is not None:
            self.socket.connection.release()

    def release_once_read(self) -> None:
        if self.socket is not None:
            self.socket.connection.release_once_read()

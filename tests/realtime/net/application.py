"""An application that echoes, and notes all that it is told."""

import trio

from protocol.socketio import encode_arguments
from realtime.net import Outgoing, Response


def event(*values):
    return Outgoing(*encode_arguments(list(values)))


async def until(condition):
    with trio.fail_after(20):
        while not condition():  # noqa: ASYNC110
            await trio.sleep(0.002)


class Member:
    def __init__(self, application, socket, auth):
        self.application = application
        self.socket = socket
        self.auth = auth
        self.events = []
        self.closes = []

    def on_event(self, name, args, ack_id, size):
        assert not self.closes
        self.events.append([name, *args])
        if name == "crash":
            raise RuntimeError("a bug in the listener")
        if name == "hold":
            self.socket.connection.hold()
        elif name == "all":
            self.application.broadcast("all", *args)
        elif ack_id is not None:
            self.socket.ack(ack_id, *encode_arguments(args))
        elif name in ("echo", "message"):
            self.socket.send(event(name, *args))

    def on_close(self, reason):
        self.closes.append(reason)

    async def closed(self):
        await until(lambda: self.closes)
        [reason] = self.closes
        return reason


class EchoApplication:
    def __init__(self):
        self.members = []
        self.requests = []
        self.headers = []
        self.reply_headers = []
        self.before_verdict = None

    def broadcast(self, *values):
        outgoing = event(*values)
        for member in self.members:
            member.socket.send(outgoing)

    def on_handshake(self, connection):
        self.requests.append(connection.request)
        return self.headers

    async def connect(self, socket, auth):
        if self.before_verdict:
            await self.before_verdict(socket)
        if socket.namespace == "/missing":
            socket.refuse("Invalid namespace")
        else:
            self.members.append(Member(self, socket, auth))
            socket.accept(self.members[-1], sid="S")

    def speaks_revision_3(self, request):
        return "old" in request.query

    async def http(self, request):
        self.requests.append(request)
        if request.path == "/crash":
            raise RuntimeError("a bug in the handler")
        if request.path == "/stall":
            await trio.sleep_forever()
        body = request.body or b"hello" * int(request.query.get("times", 1))
        return Response(body=body, headers=self.reply_headers)

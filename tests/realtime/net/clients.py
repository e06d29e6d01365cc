"""Clients that say exactly what a test tells them to: in memory, by HTTP and by WebSocket."""

import json
import math

import attrs
import h11
import trio
from wsproto.connection import CLIENT, Connection
from wsproto.events import CloseConnection, Message

from tests.protocol.client_frames import client_frame

PATIENCE = 30  # seconds; it only keeps a failing test from hanging
WEBSOCKET_HEADERS = {
    "Connection": "keep-alive, Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Key": "cnVtcHVzLXRlc3Qta2V5IQ==",
    "Sec-WebSocket-Version": "13",
}


class MemoryClient:
    def __init__(self, gateway, request):
        self._sender, self._receiver = trio.open_memory_channel(math.inf)
        self.closed = False
        self.peer = gateway.connect_in_memory(request, self._sender.send_nowait, self._on_close)

    def _on_close(self):
        self.closed = True
        self._sender.close()

    async def say(self, *messages):
        """Send, let the server settle, and return all that has arrived."""
        for message in messages:
            self.peer.send(message)
        await trio.testing.wait_all_tasks_blocked()
        waiting = self._receiver.statistics().current_buffer_used
        return [self._receiver.receive_nowait() for _ in range(waiting)]

    async def receive(self):
        with trio.fail_after(PATIENCE):
            return await self._receiver.receive()


@attrs.define
class Reply:
    status: int
    headers: dict
    body: bytes

    @property
    def text(self):
        return self.body.decode()

    @property
    def code(self):
        return self.status, json.loads(self.body)["code"]


class HttpClient:
    def __init__(self, stream):
        self.stream = stream
        self.parser = h11.Connection(h11.CLIENT)

    async def send(self, method, target, body=b"", headers=None, *, finish=True):
        if self.parser.our_state is h11.DONE:
            self.parser.start_next_cycle()
        body = body.encode() if isinstance(body, str) else body
        fields = {"Host": "game.example"} | (headers or {})
        if body and "Transfer-Encoding" not in fields:
            fields.setdefault("Content-Length", str(len(body)))
        data = self.parser.send(
            h11.Request(method=method, target=target, headers=[*fields.items()])
        )
        data += self.parser.send(h11.Data(body)) if body else b""
        await self.stream.send_all(data + (self.parser.send(h11.EndOfMessage()) if finish else b""))
        return self

    async def reply(self):
        head = await self._next_event()
        reply = Reply(head.status_code, {k.decode(): v.decode() for k, v in head.headers}, b"")
        while reply.status >= 200 and isinstance(data := await self._next_event(), h11.Data):
            reply.body += data.data
        return reply

    async def _next_event(self):
        while (event := self.parser.next_event()) is h11.NEED_DATA:
            self.parser.receive_data(await receive_some(self.stream))
        return event


class WebSocketClient:
    def __init__(self, http, reply):
        self.stream = http.stream
        self.reply = reply
        self._parser = Connection(CLIENT, trailing_data=http.parser.trailing_data[0])

    async def send(self, *messages):
        await self.stream.send_all(b"".join(map(as_frame, messages)))

    async def receive(self):
        """A message, a ping or pong, the code of a close frame, or None at the end."""
        parts = []
        while True:
            for event in self._parser.events():
                if isinstance(event, CloseConnection):
                    return event.code
                if not isinstance(event, Message):
                    return event
                parts.append(event.data)
                if event.message_finished:
                    return parts[0][:0].join(parts)
            if not (data := await receive_some(self.stream)):
                return None
            self._parser.receive_data(data)

    async def say(self, *messages):
        await self.send(*messages)
        return await self.receive()

    async def take(self, count):
        return [await self.receive() for _ in range(count)]


class PollingClient:
    def __init__(self, server, query, sid):
        self.server = server
        self.sid = sid
        self.target = f"/socket.io/?transport=polling&{query}&sid={sid}"

    async def get(self):
        return await self.server.fetch("GET", self.target)

    async def post(self, body, headers=None):
        return await self.server.fetch("POST", self.target, body, headers)

    async def hold_get(self):
        http = await (await self.server.http()).send("GET", self.target)
        await settle()
        return http


def as_frame(message):
    if isinstance(message, str):
        return client_frame(0x81, message.encode())
    return client_frame(0x82, message)


async def receive_some(stream):
    with trio.fail_after(PATIENCE):
        return await stream.receive_some()


async def settle():
    """Returns once the server has dealt with all that was sent to it over loopback."""
    await trio.testing.wait_all_tasks_blocked(0.005)


async def pass_time(clock, seconds):
    await settle()
    clock.jump(seconds)
    await settle()

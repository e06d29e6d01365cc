"""A gateway under test."""

import json

import trio
import trio.testing

from realtime.net import Gateway, NetworkLimits, Request, open_listeners
from tests.realtime.net.application import EchoApplication
from tests.realtime.net.clients import (
    WEBSOCKET_HEADERS,
    HttpClient,
    MemoryClient,
    PollingClient,
    WebSocketClient,
)
from tools.conformance_server import EngineEcho


class Server:
    """A running gateway with an EchoApplication, and the ways to reach it."""

    def __init__(self, allowed_origins=(), trusted_proxies=(), **limits):
        self.application = application = EchoApplication()
        self.members = application.members
        self.listeners = []
        self.streams = []
        self.gateway = Gateway(
            {"/socket.io": application, "/api/socket.io/": application},
            plain_paths={"/plain": (application, "/world")},
            engine_paths={"/engine.io": EngineEcho},
            limits=NetworkLimits(**limits),
            http=application.http,
            allowed_origins=allowed_origins,
            trusted_proxies=trusted_proxies,
        )

    async def listen(self, nursery):
        self.listeners = await open_listeners("127.0.0.1", 0)
        await nursery.start(self.gateway.run, self.listeners)

    def close_clients(self):
        for stream in self.streams:
            stream.socket.close()

    def in_memory(self, path="/socket.io/", address="127.0.0.1", **query):
        request = Request(path=path, query={"EIO": "4"} | query, address=address)
        return MemoryClient(self.gateway, request)

    async def joined_in_memory(self):
        client = self.in_memory()
        await client.say("40")
        return client, self.members[-1]

    async def http(self):
        self.streams.append(await trio.testing.open_stream_to_socket_listener(self.listeners[0]))
        return HttpClient(self.streams[-1])

    async def fetch(self, *request):
        return await (await (await self.http()).send(*request)).reply()

    async def websocket(self, target="/socket.io/?EIO=4&transport=websocket", headers=None):
        http = await self.http()
        await http.send("GET", target, headers=WEBSOCKET_HEADERS | (headers or {}))
        return WebSocketClient(http, await http.reply())

    async def joined_by_websocket(self):
        client = await self.websocket()
        await client.say("40")
        assert await client.receive() == '40{"sid":"S"}'
        return client, self.members[-1]

    async def joined_by_polling(self, query="EIO=4"):
        opening = (await self.fetch("GET", f"/socket.io/?transport=polling&{query}")).text
        client = PollingClient(self, query, json.loads(opening[opening.index("{") :])["sid"])
        if "EIO=4" in query:
            await client.post("40")
        assert (await client.get()).text in ('40{"sid":"S"}', "2:40")
        return client, self.members[-1]

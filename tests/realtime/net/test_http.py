"""Plain HTTP, origins, proxies and static files."""

import errno
import os
import resource
import sys

import pytest
import trio

from realtime.net import (
    Request,
    Response,
    open_listeners,
    raise_open_file_limit,
    serve_file,
)
from tests.realtime.net.clients import pass_time, receive_some, settle

HANDSHAKE = "/socket.io/?EIO=4&transport=polling"


async def test_requests_share_a_socket_and_reach_the_handler_decoded(server):
    http = await server.http()
    cookies = {"Cookie": 'a=1; b="2"; a=3; junk'}
    await http.send("POST", "/a%20b?x=%C3%A9&empty=", "name=A+B", cookies)
    assert (await http.reply()).text == "name=A+B"
    [request] = server.application.requests
    assert (request.path, request.query) == ("/a b", {"x": "é", "empty": ""})
    assert (request.cookies, request.form) == ({"a": "1", "b": "2"}, {"name": "A B"})
    head = await (await http.send("HEAD", "/")).reply()
    assert (head.body, head.headers["content-length"]) == (b"", "5")
    assert (await (await http.send("GET", "/?times=100000")).reply()).text == "hello" * 100_000


async def test_a_client_may_ask_before_it_sends_a_body(server):
    http = await server.http()
    headers = {"Expect": "100-continue", "Content-Length": "2"}
    assert (await (await http.send("POST", "/", b"", headers, finish=False)).reply()).status == 100
    await http.stream.send_all(b"hi")
    assert (await http.reply()).text == "hi"


@pytest.mark.parametrize("path", ["/crash", "/stall"])
async def test_a_failing_handler_gives_500_and_logs_no_query(server, clock, caplog, path):
    http = await (await server.http()).send("GET", f"{path}?token=SECRET")
    await pass_time(clock, 30)
    assert (await http.reply()).status == 500
    assert path in caplog.text and "SECRET" not in caplog.text
    caplog.clear()


def post(*headers):
    return b"\r\n".join([b"POST / HTTP/1.1", b"Host: h", *headers, b"", b""])


@pytest.mark.parametrize(
    ("data", "status"),
    [
        (b"\x16\x03\x01 not HTTP\r\n\r\n", 400),
        (b"CONNECT game.example:1 HTTP/1.1\r\nHost: h\r\n\r\n", 405),
        (post(b"Content-Length: " + b"9" * 5000), 400),
        (post(b"Content-Length: 1", b"Transfer-Encoding: chunked"), 400),
        (post(b"Content-Length: 70000"), 413),
        (post(b"Cookie: " + b"x" * 30_000), 431),
        (b"GET / HTTP/1.1\r\nHos", 408),
        (post(b"Content-Length: 5") + b"hal", 408),
    ],
    ids=lambda value: str(value)[-30:],
)
async def test_a_bad_or_half_sent_request_gets_an_error_and_the_end(server, clock, data, status):
    stream = (await server.http()).stream
    await stream.send_all(data)
    assert (await server.fetch("GET", "/")).status == 200
    await pass_time(clock, 30)
    assert (await receive_some(stream)).startswith(b"HTTP/1.1 %d" % status)
    assert await receive_some(stream) == b""


@pytest.mark.parametrize(
    ("data", "headers"),
    [
        (b"GET / HTTP/1.0\r\n\r\n", ()),
        (b"GET / HTTP/1.1\r\nHost: h\r\nConnection: Close\r\n\r\n", ()),
        (post(), [("Connection", "close")]),
        (post(), [("connection", "TE, Close")]),
    ],
)
async def test_either_side_can_make_a_request_the_last(server, data, headers):
    server.application.reply_headers = headers
    stream = (await server.http()).stream
    await stream.send_all(data * 2)
    reply = b""
    while more := await receive_some(stream):
        reply += more
    assert (reply.count(b"hello"), reply.lower().count(b"close\r\n")) == (1, 1)


@pytest.mark.parametrize("status", [42, 100, 1000])
def test_a_response_needs_a_final_status(status):
    with pytest.raises(ValueError, match="status"):
        Response(status)


async def test_an_idle_socket_does_not_keep_the_last_body(server):
    http = await server.http()
    assert (await (await http.send("POST", "/", "body")).reply()).text == "body"
    await settle()
    served, unused = server.application.requests.pop(), Request()
    assert sys.getrefcount(served) == sys.getrefcount(unused)


async def test_idle_sockets_are_closed(server, clock):
    silent, used = await server.http(), await server.http()
    await (await used.send("GET", "/")).reply()
    await pass_time(clock, 10)
    assert await receive_some(silent.stream) == b"" and not used.stream.socket.is_readable()
    await pass_time(clock, 65)
    assert await receive_some(used.stream) == b""


async def test_sockets_beyond_the_limit_are_closed_at_once(start_server):
    server = await start_server(tcp_sockets=1)
    first, second = await server.http(), await server.http()
    assert await receive_some(second.stream) == b""
    await first.stream.aclose()
    await settle()
    assert (await server.fetch("GET", "/")).status == 200


async def test_running_out_of_descriptors_is_reported_once_and_survived(
    server, monkeypatch, clock, caplog
):
    async def exhausted(self):
        raise OSError(errno.EMFILE, os.strerror(errno.EMFILE))

    await settle()  # the accept that is now waiting is the last to succeed
    with monkeypatch.context() as patch:
        patch.setattr(trio.SocketListener, "accept", exhausted)
        await server.fetch("GET", "/")
        for _ in range(5):
            await pass_time(clock, 1)
    assert (await server.fetch("GET", "/")).status == 200
    assert [record.levelname for record in caplog.records] == ["WARNING"]


async def test_a_busy_port_is_an_os_error(server):
    with pytest.raises(OSError, match="in use"):
        await open_listeners("127.0.0.1", server.listeners[0].socket.getsockname()[1])


def test_the_open_file_limit_is_raised():
    before = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (256, before[1]))
    try:
        assert raise_open_file_limit() == resource.getrlimit(resource.RLIMIT_NOFILE)[0] > 256
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, before)


@pytest.mark.parametrize(
    ("headers", "allowed", "trusted"),
    [
        ({}, True, True),
        ({"Sec-Fetch-Site": "cross-site"}, True, False),
        ({"Origin": "http://game.example"}, True, True),
        ({"Origin": "ws://GAME.example:80"}, True, True),
        ({"Origin": "https://game.example", "X-Forwarded-Proto": "https"}, True, True),
        ({"Origin": "http://game.example", "X-Forwarded-Proto": "https"}, True, False),
        ({"Origin": "https://front.example", "X-Forwarded-Host": "front.example"}, True, True),
        ({"Origin": "https://named.example", "Sec-Fetch-Site": "cross-site"}, True, True),
        ({"Origin": "http://localhost:5173"}, True, False),
        ({"Origin": "http://[::1]:5173"}, True, False),
        ({"Origin": "http://game.example:8080"}, False, False),
        ({"Origin": "http://named.example"}, False, False),
        ({"Origin": "http://localhost.other.example"}, False, False),
        ({"Origin": "https://other.example", "X-Forwarded-Proto": "https"}, False, False),
        ({"Origin": "null"}, False, False),
    ],
    ids=str,
)
async def test_origins_on_both_transports(start_server, headers, allowed, trusted):
    server = await start_server(allowed_origins=["https://named.example"])
    reply = await server.fetch("GET", HANDSHAKE, b"", headers)
    assert reply.status == (200 if allowed else 403)
    echoed = headers.get("Origin") if allowed else None
    assert reply.headers.get("access-control-allow-origin") == echoed
    for target in ("/socket.io/?EIO=4&transport=websocket", "/plain"):
        assert (await server.websocket(target, headers)).reply.status == (101 if allowed else 400)
    await server.fetch("GET", "/", b"", headers)
    assert server.application.requests[-1].trusted_origin == trusted


async def test_cors_covers_preflights_and_errors_and_a_star_trusts_nobody(start_server):
    server = await start_server(allowed_origins=["*"])
    headers = {"Origin": "https://any.example", "Access-Control-Request-Headers": "x-team"}
    preflight = await server.fetch("OPTIONS", HANDSHAKE, b"", headers)
    assert (preflight.status, preflight.headers["access-control-allow-headers"]) == (204, "x-team")
    for reply in (preflight, await server.fetch("GET", HANDSHAKE + "&sid=x", b"", headers)):
        assert reply.headers["access-control-allow-origin"] == "https://any.example"
        assert reply.headers["access-control-allow-credentials"] == "true"
    await server.fetch("GET", HANDSHAKE, b"", headers)
    assert not server.application.requests[0].trusted_origin


@pytest.mark.parametrize(
    ("forwarded", "address"),
    [
        ("203.0.113.7", "203.0.113.7"),
        ("198.51.100.1, 203.0.113.7:4711, 10.1.2.3", "203.0.113.7"),
        ("[2001:db8::1]:4711", "2001:db8::1"),
        ("198.51.100.1, 192.168.0.9", "192.168.0.9"),
        ("<script>", "127.0.0.1"),
    ],
)
async def test_a_forwarded_address_is_used_and_limited(start_server, forwarded, address):
    server = await start_server(trusted_proxies=["10.0.0.0/8"], connections_per_address=1)
    headers = {"X-Forwarded-For": forwarded}
    await server.fetch("GET", HANDSHAKE, b"", headers)
    assert server.application.requests[0].address == address
    assert (await server.fetch("GET", HANDSHAKE, b"", headers)).code == (403, 4)


@pytest.mark.parametrize("option", ["allowed_origins", "trusted_proxies"])
async def test_a_bad_setting_is_named(start_in_memory, option):
    with pytest.raises(ValueError, match=r"game\.example/play"):
        await start_in_memory(**{option: ["game.example/play"]})


def test_headers_cannot_be_injected():
    for header in [("A", "b\r\nC: d"), ("A: b\r\nC", "d"), ("Content-Length", "0")]:
        with pytest.raises(ValueError, match="header"):
            Response(headers=[header])
    with pytest.raises(ValueError, match="content_type"):
        Response(content_type="text/html\n")
    assert Response.redirect("/é\r\nC: d").headers == (("Location", "/%C3%A9%0D%0AC:%20d"),)


def test_a_request_does_not_print_its_secrets():
    request = Request(query={"token": "SECRET"}, headers={"cookie": "SECRET"}, body=b"SECRET")
    assert "SECRET" not in repr(request)


@pytest.fixture
def site(tmp_path):
    (site := tmp_path / "site").mkdir()
    for name in ("index.html", "app.js", ".env", "../secret"):
        (site / name).write_text(name)
    (site / "empty").mkdir()
    for name, target in {"out": "../secret", "hidden": ".env", "loop": "loop"}.items():
        (site / name).symlink_to(target)
    return site


async def test_static_files_have_their_content_type(site):
    index, script = await serve_file(site, ""), await serve_file(site, "/app.js")
    assert (index.body, index.content_type) == (b"index.html", "text/html; charset=utf-8")
    assert script.content_type == "text/javascript; charset=utf-8"


async def test_nothing_hidden_or_outside_the_folder_is_served(site):
    outside = str(site.parent / "secret")
    for path in ("../secret", outside, ".env", "out", "hidden", "loop", "empty", "a\0", "x" * 999):
        assert await serve_file(site, path) is None

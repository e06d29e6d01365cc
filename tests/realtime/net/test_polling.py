"""Long polling, and the upgrade from it."""

import json
import random

import pytest

from tests.realtime.net.application import event
from tests.realtime.net.clients import pass_time, receive_some, settle

OCTETS = {"Content-Type": "application/octet-stream"}
BINARY_ECHO = '451-["echo",{"_placeholder":true,"num":0}]'


async def test_the_handshake_offers_an_upgrade(server):
    server.application.headers = [("Set-Cookie", "a=b")]
    reply = await server.fetch("GET", "/socket.io/?EIO=3&transport=polling")
    length, packet = reply.text.split(":", 1)
    assert int(length) == len(packet) and json.loads(packet[1:])["upgrades"] == ["websocket"]
    assert reply.headers["content-type"] == "text/plain; charset=UTF-8"
    assert (reply.headers["cache-control"], reply.headers["set-cookie"]) == ("no-store", "a=b")


@pytest.mark.parametrize(
    ("method", "query", "headers", "expected"),
    [
        ("GET", "EIO=4", {}, (400, 0)),
        ("POST", "transport=pigeon&sid=x", {}, (400, 0)),
        ("POST", "transport=polling&sid=x", {}, (400, 1)),
        ("PUT", "transport=polling", {}, (400, 2)),
        ("GET", "EIO=4&transport=websocket", {}, (400, 3)),
        ("GET", "EIO=3&transport=polling&j=0", {}, (400, 3)),
        ("GET", "EIO=4&transport=polling", {"Origin": "http://a\x01b"}, (400, 3)),
        ("GET", "transport=polling", {"Origin": "https://other.example"}, (403, 4)),
        ("GET", "transport=polling", {}, (400, 5)),
        ("GET", "EIO=abc&transport=polling", {}, (400, 5)),
    ],
)
async def test_refusals(server, method, query, headers, expected):
    reply = await server.fetch(method, f"/socket.io/?{query}", b"", headers)
    assert reply.code == expected and reply.headers["content-type"] == "application/json"


async def test_packets_posted_together_return_together_sixteen_at_most(server):
    client, _ = await server.joined_by_polling()
    packets = [f'42["echo",{n}]' for n in range(18)] + [BINARY_ECHO, "bAQID"]
    assert (await client.post("\x1e".join(packets))).text == "ok"
    assert (await client.get()).text == "\x1e".join(packets[:16])
    assert (await client.get()).text == "\x1e".join(packets[16:])


async def test_revision_3_answers_base64_in_binary_unless_the_handshake_said_b64(server):
    body = f"{len(BINARY_ECHO)}:{BINARY_ECHO}6:b4AQID"
    binary_body = b"\0\4\2\xff" + BINARY_ECHO.encode() + b"\1\4\xff\4\1\2\3"
    textual, _ = await server.joined_by_polling("EIO=3&b64=1")
    await textual.post(binary_body, OCTETS)
    assert (await textual.get()).text == body
    client, _ = await server.joined_by_polling("EIO=3")
    await client.post(body)
    reply = await client.get()
    assert (reply.body, reply.headers["content-type"]) == (binary_body, OCTETS["Content-Type"])


@pytest.mark.parametrize(
    ("body", "text", "echo"),
    [
        ('15:42["echo","🎉"]8:42["ok"]', "🎉", '25:42["echo","\\ud83c\\udf89"]'),
        ('14:42["echo","é"]8:42["ok"]', "é", '19:42["echo","\\u00e9"]'),
        ('15:42["echo","Ã©"]8:42["ok"]', "é", '19:42["echo","\\u00e9"]'),
    ],
    ids=["UTF-16 lengths", "2.x", "1.x encodes twice"],
)
async def test_revision_3_text_beyond_ascii(server, body, text, echo):
    client, member = await server.joined_by_polling("EIO=3")
    await client.post(body)
    assert member.events == [["echo", text], ["ok"]]
    assert (await client.get()).text == echo


@pytest.mark.parametrize(
    ("body", "headers", "status", "reason"),
    [
        ("abc", {}, 400, "parse error"),
        ("", {}, 400, "parse error"),
        ("3", OCTETS, 400, "parse error"),
        ("4" * 101, {}, 413, "transport error"),
        ("4" * 101, {"Transfer-Encoding": "chunked"}, 413, "transport error"),
    ],
)
async def test_a_bad_post_ends_the_connection(start_server, body, headers, status, reason):
    client, member = await (await start_server(message_bytes=100)).joined_by_polling()
    assert (await client.post(body, headers)).status == status
    assert member.closes == [reason] and (await client.get()).code == (400, 1)


async def test_a_second_get_ends_the_connection(server):
    client, member = await server.joined_by_polling()
    held = await client.hold_get()
    assert (await client.get()).status == 400
    assert (await held.reply()).text == "1" and member.closes == ["transport error"]


async def test_a_second_post_ends_the_connection(server):
    client, member = await server.joined_by_polling()
    first = await server.http()
    await first.send("POST", client.target, "4", {"Content-Length": "9"}, finish=False)
    await settle()
    assert (await client.post("3")).status == 400 and member.closes == ["transport error"]


async def test_an_abandoned_get_ends_the_connection(server):
    client, member = await server.joined_by_polling()
    await (await client.hold_get()).stream.aclose()
    assert await member.closed() == "transport error"


async def test_a_client_that_closes_has_its_get_released(server):
    client, member = await server.joined_by_polling()
    held = await client.hold_get()
    assert (await client.post("1")).text == "ok"
    assert (await held.reply()).text == "6" and member.closes == ["transport close"]
    assert (await client.get()).code == (400, 1)


async def test_a_server_that_closes_delivers_the_queue_first(server, clock):
    client, member = await server.joined_by_polling()
    _, absent = await server.joined_by_polling()
    member.socket.send(event("last"))
    member.socket.connection.close()
    absent.socket.connection.close()
    assert (await client.get()).text == '42["last"]\x1e1'
    assert (await client.get()).code == (400, 1)
    await pass_time(clock, 3)
    assert server.gateway.connection_count == 0


async def test_the_heartbeat_is_judged_when_a_request_arrives(server, clock):
    client, member = await server.joined_by_polling()
    clock.jump(25)
    assert (await client.get()).text == "2"
    clock.jump(20)
    assert (await client.post("3")).code == (400, 1) and member.closes == ["ping timeout"]


async def test_a_full_queue_delays_the_reply_to_a_post(server, clock):
    client, member = await server.joined_by_polling()
    post = await server.http()
    await post.send("POST", client.target, '42["hold"]' + '\x1e42["n"]' * 200)
    await pass_time(clock, 100)
    assert not post.stream.socket.is_readable() and not member.closes
    member.socket.connection.release()
    assert (await post.reply()).text == "ok" and len(member.events) == 201


async def test_a_client_that_stops_polling_is_dropped(start_server):
    _, member = await (await start_server(outbox_bytes=1000)).joined_by_polling()
    member.socket.send(event("x" * 1000))
    assert not member.closes
    assert await member.closed() == "transport error"


async def probe(server, client, revision=4):
    return await server.websocket(
        f"/socket.io/?EIO={revision}&transport=websocket&sid={client.sid}"
    )


@pytest.mark.parametrize(("revision", "noop"), [(4, "6"), (3, "1:6")])
async def test_an_upgrade_releases_every_get_and_keeps_the_order(either_way, revision, noop):
    client, member = await either_way.joined_by_polling(f"EIO={revision}")
    held = await client.hold_get()
    websocket = await probe(either_way, client, revision)
    assert await websocket.say("2probe") == "3probe"
    assert (await held.reply()).text == (await client.get()).text == noop
    member.socket.send(event(1))
    assert (await client.get()).text.endswith("42[1]")
    member.socket.send(event(2))
    await settle()
    member.socket.send(event(3))
    await websocket.send("5", '42["echo"]')
    assert await websocket.take(3) == ["42[2]", "42[3]", '42["echo"]']
    assert (await client.get()).code == (await client.post("1")).code == (400, 3)
    assert await (await probe(either_way, client, revision)).receive() == 1000
    assert await websocket.say('421["still here"]') == "431[]"


async def test_a_get_that_overtakes_the_switch_is_refused(either_way, clock):
    client, member = await either_way.joined_by_polling()
    websocket = await probe(either_way, client)
    await websocket.say("2probe")
    clock.rate = 0
    overtaking = await client.hold_get()
    await websocket.send("5")
    assert (await overtaking.reply()).status == 400 and not member.closes


@pytest.mark.parametrize("failure", ["wrong packet", "lost", "silent"])
async def test_a_failed_upgrade_leaves_polling_alone(either_way, clock, failure):
    client, _ = await either_way.joined_by_polling()
    websocket = await probe(either_way, client)
    await websocket.say("2probe")
    assert await (await probe(either_way, client)).receive() == 1000
    if failure == "lost":
        await websocket.stream.aclose()
    else:
        await (pass_time(clock, 10) if failure == "silent" else websocket.send('42["echo"]'))
        assert await websocket.receive() == 1000
    await client.post('421["x"]')
    assert (await client.get()).text == "431[]"
    assert await (await probe(either_way, client)).say("2probe") == "3probe"


def raw_request(client, stamp, body=None, extra=""):
    head = f"{'POST' if body else 'GET'} {client.target}&t={stamp} HTTP/1.1\r\nHost: h\r\n{extra}"
    return (head + (f"Content-Length: {len(body)}\r\n\r\n{body}" if body else "\r\n")).encode()


async def bodies_of_replies(stream, count):
    replies = b""
    while replies.count(b"\r\n\r\n") < count:
        replies += await receive_some(stream)
    return [reply.partition("\r\n\r\n")[2] for reply in replies.decode().split("HTTP/1.1 ")[1:]]


async def test_polls_and_posts_share_a_socket_wherever_they_are_cut(server):
    client, _ = await server.joined_by_polling()
    stream, dice = (await server.http()).stream, random.Random(1)
    for stamp in range(40):
        packet = f'42["echo","{"x" * dice.choice([0, 7, 95, 5000])}"]'
        data = raw_request(client, stamp, packet) + raw_request(client, stamp)
        cut = dice.choice([0, dice.randrange(len(data))])
        await stream.send_all(data[:cut])
        await settle()
        await stream.send_all(data[cut:])
        assert await bodies_of_replies(stream, 2) == ["ok", packet]


@pytest.mark.parametrize(
    ("first", "second", "status"),
    [
        ("", "Origin: https://other.example\r\n", 403),
        ("", "Transfer-Encoding: chunked\r\n", 400),
        ("Content-Length: 12\r\n", "Content-Length: 1\r\n", 400),
        ("CONTENT-LENGTH:12\r\n", "CONTENT-LENGTH:12\r\n", 400),
        ("", "", 413),
    ],
)
async def test_a_socket_that_was_served_once_is_still_checked(start_server, first, second, status):
    server = await start_server(message_bytes=12)
    client, _ = await server.joined_by_polling()
    stream = (await server.http()).stream
    await stream.send_all(raw_request(client, 1, '42["echo",1]', first))
    assert await bodies_of_replies(stream, 1) == ["ok"]
    await stream.send_all(raw_request(client, 2, '42["echo",10]', second))
    assert (await receive_some(stream)).startswith(b"HTTP/1.1 %d" % status)


async def test_a_repeated_post_does_not_outlive_its_session(server):
    client, _ = await server.joined_by_polling()
    http = await server.http()
    assert (await (await http.send("POST", client.target, "1")).reply()).text == "ok"
    assert (await (await http.send("POST", client.target, "1")).reply()).code == (400, 1)

"""WebSockets over loopback, each test with the frame short cut and without it."""

import os
import socket

import pytest
import trio
from hypothesis import given, settings
from hypothesis import strategies as st
from wsproto.events import Ping, Pong

from tests.protocol.client_frames import client_frame, whole_frames
from tests.protocol.strategies import quickly
from tests.realtime.net.application import event, until
from tests.realtime.net.clients import WEBSOCKET_HEADERS, as_frame, pass_time, receive_some, settle
from tests.realtime.net.server import Server


async def test_the_handshake_carries_the_applications_headers(either_way):
    either_way.application.headers = [("Set-Cookie", "a=b")]
    client = await either_way.websocket("/api/socket.io?EIO=3&transport=websocket")
    assert (client.reply.status, client.reply.headers["set-cookie"]) == (101, "a=b")
    assert (await client.take(2))[1] == "40"


@pytest.mark.parametrize(
    ("query", "headers", "status"),
    [
        ("transport=websocket", {}, 400),
        ("EIO=4&transport=polling", {}, 400),
        ("EIO=4&transport=websocket&sid=unknown", {}, 400),
        ("EIO=4&transport=websocket", {"Origin": "https://other.example"}, 400),
        ("EIO=4&transport=websocket", {"Sec-WebSocket-Version": "8"}, 426),
    ],
)
async def test_refused_handshakes(server, query, headers, status):
    client = await server.websocket(f"/socket.io/?{query}", headers)
    assert client.reply.status == status
    assert server.gateway.connection_count == 0


async def test_frames_may_come_with_the_request_and_under_an_odd_host(either_way):
    headers = "".join(f"{name}: {value}\r\n" for name, value in WEBSOCKET_HEADERS.items())
    request = f"GET /plain HTTP/1.1\r\nHost: é\r\n{headers}\r\n".encode()
    await (await either_way.http()).stream.send_all(request + as_frame("1") + as_frame("2"))
    await settle()
    assert either_way.members[0].events == [["message", 1], ["message", 2]]


@pytest.mark.parametrize("piece", [1, 1000])
async def test_fragments_and_pings_keep_their_place_among_ordinary_frames(either_way, piece):
    client, _ = await either_way.joined_by_websocket()
    text = '422["x","é"]'.encode()
    stream = as_frame('421["x"]') + client_frame(0x01, text[:10]) + client_frame(0x89, b"hi")
    stream += client_frame(0x80, text[10:]) + as_frame('451-3["x"]') + as_frame(b"\xff")
    for start in range(0, len(stream), piece):
        await client.stream.send_all(stream[start : start + piece])
        await trio.testing.wait_all_tasks_blocked()
    assert await client.take(4) == ["431[]", Pong(b"hi"), '432["é"]', "433[]"]


async def test_the_largest_message_goes_there_and_back(either_way):
    client, _ = await either_way.joined_by_websocket()
    message = '42["echo","' + "x" * (1_000_000 - 13) + '"]'
    assert await client.say(message) == message


@pytest.mark.parametrize(
    ("frames", "code", "reason"),
    [
        (client_frame(0x88, b"\x03\xe9") + client_frame(0x89), 1001, "transport close"),
        (client_frame(0x81, b'42["\xff"]'), 1007, "transport error"),
        (client_frame(0x81, b"3", masked=False), 1002, "transport error"),
        (client_frame(0x80, b"3"), 1002, "transport error"),
        (client_frame(0x81, "é".encode() * 51) * 2, 1009, "transport error"),
        (client_frame(0x01) + client_frame(0x00) * 10, 1009, "transport error"),
        (as_frame("abc"), 1000, "parse error"),
        (as_frame("1"), 1000, "transport close"),
    ],
    ids=["close", "not UTF-8", "unmasked", "stray", "too big", "fragments", "bad packet", "bye"],
)
async def test_every_end_has_its_close_frame_after_the_output(
    start_either_way, frames, code, reason
):
    server = await start_either_way(message_bytes=100, message_fragments=10)
    client, member = await server.joined_by_websocket()
    await client.stream.send_all(as_frame('421["before"]') + frames + as_frame('422["after"]'))
    assert await client.take(2) == ["431[]", code]
    assert await receive_some(client.stream) == b""
    assert member.closes == [reason] and member.events == [["before"]]


async def outcome(pieces, short_cut):
    async with trio.open_nursery() as nursery:
        server = Server(frame_short_cut=short_cut)
        await server.listen(nursery)
        client = await server.websocket("/plain")
        await until(lambda: server.members)
        [member] = server.members
        member.on_event = lambda *event: member.events.append(event)
        for piece in pieces:
            await client.stream.send_all(piece)
            await trio.testing.wait_all_tasks_blocked()
        replies = [await client.receive()]
        while isinstance(replies[-1], Pong):
            replies.append(await client.receive())
        server.close_clients()
        nursery.cancel_scope.cancel()
    return member.events, replies, member.closes


@settings(quickly, max_examples=60)
@given(whole_frames, st.integers(0, 200))
def test_any_frames_end_the_same_with_and_without_the_short_cut(frames, cut):
    stream = frames + client_frame(0x88, b"\x0f\xa0")
    assert trio.run(outcome, [stream[:cut], stream[cut:]], True) == trio.run(
        outcome, [stream], False
    )


@pytest.mark.parametrize("revision", [3, 4])
async def test_engine_io_can_be_served_bare(either_way, revision):
    client = await either_way.websocket(f"/engine.io/?EIO={revision}&transport=websocket")
    assert (await client.receive()).startswith('0{"sid":')
    assert (await client.say("4not JSON"), await client.say(b"\4\1")) == ("4not JSON", b"\4\1")


async def test_what_was_sent_before_a_hang_up_is_delivered(either_way):
    client, member = await either_way.joined_by_websocket()
    await client.send(*(f'42["n",{n}]' for n in range(5)))
    await client.stream.aclose()
    assert await member.closed() == "transport close" and len(member.events) == 5


async def test_a_full_queue_stops_the_reading_and_loses_nothing(either_way, clock):
    client, member = await either_way.joined_by_websocket()
    await client.send('42["hold"]', *(f'42["n",{n}]' for n in range(600)), "1")
    await pass_time(clock, 100)
    assert not member.closes and await client.receive() == "2"
    member.socket.connection.release()
    assert await member.closed() == "transport close"
    assert member.events[1:] == [["n", n] for n in range(600)]


async def test_a_flood_from_one_sender_does_not_starve_another(server):
    flooder, flooding = await server.joined_by_websocket()
    other, member = await server.joined_by_websocket()
    handled_before = []
    member.on_event = lambda *_: handled_before.append(len(flooding.events))
    flooding.socket.connection.hold()
    await flooder.stream.send_all(as_frame('42["n"]') * 3000)
    await settle()
    flooding.socket.connection.release()
    await until(lambda: flooding.events)
    await other.send('42["n"]')
    await until(lambda: len(flooding.events) == 3000)
    assert handled_before[0] < 3000


async def stop_reading(server):
    # Left to itself, the kernel takes anything up to several megabytes off the server's hands.
    server.listeners[0].socket.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 65536)
    client, member = await server.joined_by_websocket()
    client.stream.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 65536)
    return client, member


async def test_a_reader_that_stops_is_dropped_and_delays_nobody(start_either_way):
    server = await start_either_way(outbox_bytes=300_000)
    _, stalled = await stop_reading(server)
    reader, _ = await server.joined_by_websocket()
    for number in range(100):
        server.application.broadcast("n", number, "x" * 50_000)
        assert not stalled.closes or number, "sending must not call back"
        assert (await reader.receive()).startswith(f'42["n",{number},')
    assert stalled.closes == ["transport error"] and server.gateway.outbox_bytes == 0


async def test_a_reader_that_lags_within_the_bound_gets_everything(server):
    client, member = await stop_reading(server)
    for number in range(40):
        member.socket.send(event(number, "x" * 50_000))
        await trio.testing.wait_all_tasks_blocked()
    assert server.gateway.outbox_bytes > 0
    assert [text.split(",")[0] for text in await client.take(40)] == [f"42[{n}" for n in range(40)]
    assert server.gateway.outbox_bytes == 0


async def test_past_the_total_bound_the_furthest_behind_goes(start_server):
    server = await start_server(total_outbox_bytes=6_000_000)
    (_, far), (_, near) = await stop_reading(server), await stop_reading(server)
    far.socket.send(event("x" * 5_000_000))
    near.socket.send(event("x" * 3_000_000))
    assert await far.closed() == "transport error" and not near.closes


async def test_closing_does_not_wait_long_for_a_peer_that_never_answers(either_way, clock):
    await settle()
    tasks_before = trio.lowlevel.current_statistics().tasks_living
    client, member = await either_way.joined_by_websocket()
    await client.send('42["hold"]', *['42["unread"]'] * 1000)
    await settle()
    member.socket.connection.close()
    assert await client.receive() == 1000 and member.closes == ["forced close"]
    await pass_time(clock, 3)
    assert either_way.gateway.connection_count == 0
    assert trio.lowlevel.current_statistics().tasks_living == tasks_before


async def test_a_plain_websocket_lives_while_it_answers_pings(either_way, clock):
    client = await either_way.websocket("/plain")
    assert await client.say("[1]") == "[1]"
    for _ in range(3):
        await pass_time(clock, 25)
        assert await client.receive() == Ping(b"")
        await client.stream.send_all(client_frame(0x8A))
    await pass_time(clock, 25)
    await pass_time(clock, 20)
    assert either_way.members[0].closes == ["ping timeout"]


async def test_shutting_down_flushes_closes_and_stops_listening(either_way, nursery):
    client, member = await either_way.joined_by_websocket()
    polling, _ = await either_way.joined_by_polling()
    held = await polling.hold_get()
    either_way.application.broadcast("bye")
    nursery.start_soon(either_way.gateway.shut_down)
    assert await client.take(2) == ['42["bye"]', 1001]
    await client.stream.aclose()
    assert (await held.reply()).text.startswith('42["bye"]')
    assert member.closes == ["server shutting down"]
    await until(lambda: either_way.listeners[0].socket.fileno() == -1)


async def test_a_server_that_falls_behind_drops_nobody_whose_pong_is_waiting(server, clock):
    client, member = await server.joined_by_websocket()
    for _ in range(12):
        await pass_time(clock, 25)
        assert await client.receive() == "2"
        os.write(client.stream.socket.fileno(), as_frame("3"))
        clock.jump(21)
        await settle()
    assert not member.closes

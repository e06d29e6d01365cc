"""What many peers together can make the server hold is bounded, and those who hold most go."""

import pytest

from realtime.net import Request, serve_file
from tests.protocol.client_frames import client_frame
from tests.realtime.net.application import event, until
from tests.realtime.net.clients import settle

PIECE = 30_000
PLACEHOLDERS = '452-["echo",{"_placeholder":true,"num":0},{"_placeholder":true,"num":1}]'


async def half_a_frame(server):
    client, member = await server.joined_by_websocket()
    await client.stream.send_all(client_frame(0x81, b"4" * 2 * PIECE)[:PIECE])
    return member


async def a_first_fragment(server):
    client, member = await server.joined_by_websocket()
    await client.stream.send_all(client_frame(0x01, b"4" * PIECE))
    return member


async def a_first_attachment(server):
    client, member = await server.joined_by_websocket()
    await client.send(PLACEHOLDERS, bytes(PIECE))
    return member


async def a_waiting_request(server):
    client, member = await server.joined_by_websocket()
    await client.send('42["hold"]', f'42["echo","{"x" * PIECE}"]')
    return member


async def half_a_post(server):
    client, member = await server.joined_by_polling()
    headers = {"Content-Length": str(2 * PIECE)}
    await (await server.http()).send("POST", client.target, b"4" * PIECE, headers, finish=False)
    return member


async def a_waiting_post(server):
    client, member = await server.joined_by_polling()
    packets = ['42["hold"]', *['42["x"]'] * 64, f'42["echo","{"x" * PIECE}"]']
    await (await server.http()).send("POST", client.target, "\x1e".join(packets))
    return member


@pytest.mark.parametrize(
    "leave",
    [
        half_a_frame,
        a_first_fragment,
        a_first_attachment,
        a_waiting_request,
        half_a_post,
        a_waiting_post,
    ],
)
async def test_unfinished_input_is_bounded_in_total(start_server, leave):
    server = await start_server(total_input_bytes=int(3.5 * PIECE))
    modest, _ = await server.joined_by_websocket()
    request = client_frame(0x81, b'42["echo",1]')
    await modest.stream.send_all(request[:8])
    members = []
    for _ in range(5):
        members.append(await leave(server))
        await settle()
    await until(lambda: server.gateway.input_bytes < 3.5 * PIECE)
    for member in members if leave is a_waiting_post else ():
        member.socket.connection.release()
    await until(lambda: sum(bool(member.closes) for member in members) == 2)
    await modest.stream.send_all(request[8:])
    assert await modest.receive() == '42["echo",1]'

    for member in members:
        member.socket.connection.close()
    server.close_clients()
    await until(lambda: server.gateway.input_bytes == 0)


async def test_input_that_is_finished_stops_counting(start_either_way):
    server = await start_either_way(total_input_bytes=4 * PIECE)
    client, member = await server.joined_by_websocket()
    for _ in range(5):
        await client.send('42["hold"]', PLACEHOLDERS, bytes(PIECE))
        await client.stream.send_all(client_frame(0x02, bytes(PIECE)) + client_frame(0x80, b"!"))
        await until(lambda: server.gateway.input_bytes > 2 * PIECE)
        member.socket.connection.release()
        assert (await client.take(3))[2] == bytes(PIECE) + b"!"
        assert server.gateway.input_bytes == 0


async def test_polling_replies_that_are_not_read_are_bounded_in_total(start_server):
    server = await start_server(total_outbox_bytes=20 * 2**20)
    client, member = await server.joined_by_polling()
    large = event("large", "x" * 7 * 2**20)  # more than the kernel's buffers take
    for _ in range(4):
        await client.hold_get()
        member.socket.send(large)
        await settle()
    assert await member.closed() == "transport error"


async def test_downloads_of_a_large_file_share_one_copy(tmp_path):
    (tmp_path / "game.wasm").write_bytes(bytes(2**21))
    first = await serve_file(tmp_path, "game.wasm", Request())
    assert (await serve_file(tmp_path, "game.wasm", Request())).body is first.body
    (tmp_path / "new").write_bytes(b"1" * 2**21)
    (tmp_path / "new").replace(tmp_path / "game.wasm")
    second = await serve_file(tmp_path, "game.wasm", Request())
    assert second.body == b"1" * 2**21 and second.headers != first.headers

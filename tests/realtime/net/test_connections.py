"""The Socket.IO layer, through peers in memory."""

import json

import pytest
import trio

from realtime.net import RECOVERABLE_REASONS, HandshakeRefused, NetworkLimits
from tests.realtime.net.application import Member, event

FIRST = '{"_placeholder":true,"num":0}'


async def test_revision_4_opens_and_joins_when_asked(memory):
    client = memory.in_memory()
    [opening] = await client.say()
    details = json.loads(opening[1:])
    assert opening[0] == "0" and len(details.pop("sid")) == 20
    assert details == {
        "upgrades": [],
        "pingInterval": 25000,
        "pingTimeout": 20000,
        "maxPayload": 1000000,
    }
    assert await client.say('40/a,{"token":"t"}', "40/missing") == [
        '40/a,{"sid":"S"}',
        '44/missing,{"message":"Invalid namespace"}',
    ]
    assert memory.members[0].auth == {"token": "t"}
    assert not client.closed


async def test_revision_3_joins_the_main_namespace_unasked_and_ignores_strays(memory):
    client = memory.in_memory("/api/socket.io", EIO="3")
    assert (await client.say())[1:] == ["40"]
    replies = await client.say("40", '42/b,["echo"]', "40/a?token=t,", "40/missing,")
    assert replies == ["40/a,", '44/missing,"Invalid namespace"']
    assert [member.auth for member in memory.members] == [{}, {"token": "t"}]


async def test_events_and_acknowledgements_keep_to_their_namespace(memory):
    client, _ = await memory.joined_in_memory()
    replies = await client.say("40/a", '420["x",1]', '42/a,0["x",2]', '42/a,["echo",{"k":[]}]')
    assert replies[1:] == ["430[1]", "43/a,0[2]", '42/a,["echo",{"k":[]}]']


async def test_one_broadcast_reaches_each_flavour_in_its_own_form(memory):
    modern, _ = await memory.joined_in_memory()
    old, textual = memory.in_memory(EIO="3"), memory.in_memory(EIO="3", b64="1")
    await old.say(), await textual.say()
    header = f'451-["all",{FIRST}]'
    assert await modern.say(header, b"\1\2\3") == [header, b"\1\2\3"]
    assert await old.say() == [header, b"\4\1\2\3"]
    assert await textual.say(f'451-7["x",{FIRST}]', "b4AQID") == [
        *(header, "b4AQID"),
        *(f"461-7[{FIRST}]", "b4AQID"),
    ]


@pytest.mark.parametrize(
    ("message", "reason"),
    [
        ("abc", "parse error"),
        ("", "parse error"),
        ("b???", "parse error"),
        ("1", "transport close"),
        ("2", "transport error"),
        ("4" + "x" * 1_000_000, "transport error"),
        ('42["a"', "forced close"),
        ('42["a",' + "[" * 10_000 + "]" * 10_001, "forced close"),
        (b"not owed", "forced close"),
        ("40", "forced server close"),
        ('44"no"', "forced server close"),
        ('42/other,["a"]', "forced server close"),
    ],
    ids=lambda value: repr(value[:20]),
)
async def test_bad_input_closes_that_connection_only(memory, message, reason):
    bystander, _ = await memory.joined_in_memory()
    client, member = await memory.joined_in_memory()
    assert await client.say('421["before"]', message, '422["after"]') == ["431[]"]
    assert client.closed and member.closes == [reason]
    assert (reason in RECOVERABLE_REASONS) == (reason != "parse error")
    assert await bystander.say('421["x"]') == ["431[]"]
    assert memory.gateway.connection_count == 1


async def test_numbers_that_json_lacks_harm_nobody(memory):
    client, member = await memory.joined_in_memory()
    member.socket.send(event("x", float("nan")))
    nan, huge = await client.say('42["all",18446744073709551616]')
    assert nan == '42["x",null]' and json.loads(huge[2:]) == ["all", 2**64]


async def test_an_error_in_a_listener_is_logged_and_closes_its_connection(memory, caplog):
    bystander, _ = await memory.joined_in_memory()
    client, member = await memory.joined_in_memory()
    await client.say('42["crash"]')
    assert client.closed and member.closes == ["forced close"] and not bystander.closed
    assert "a bug in the listener" in caplog.text
    caplog.clear()


async def test_either_side_can_leave_a_namespace_and_keep_the_transport(memory):
    client, member = await memory.joined_in_memory()
    await client.say("40/a", "41/a,")
    member.socket.send(event("last"))
    member.socket.disconnect()
    member.socket.send(event("too late"))
    assert await client.say('42["crossed the disconnect"]') == ['42["last"]', "41"]
    assert member.closes == ["server namespace disconnect"] and not member.events
    assert memory.members[1].closes == ["client namespace disconnect"]
    assert await client.say("40") == ['40{"sid":"S"}']


async def test_the_connect_reply_comes_first_and_later_packets_wait_for_it(memory, autojump_clock):
    async def slowly(socket):
        socket.send(event("early"))
        await trio.sleep(3)
        socket.accept(Member(memory.application, socket, {}), sid="old", pid="P")

    memory.application.before_verdict = slowly
    client = memory.in_memory()
    assert len(await client.say("40", '421["x"]')) == 1
    await trio.sleep(3)
    assert await client.say() == ['40{"sid":"old","pid":"P"}', '42["early"]', "431[]"]


@pytest.mark.parametrize("lost", [True, False])
async def test_a_connection_that_ends_during_connect_is_still_reported(
    memory, lost, autojump_clock
):
    async def slowly(socket):
        if not lost:
            socket.connection.close()
        await trio.sleep(1)

    memory.application.before_verdict = slowly
    client = memory.in_memory()
    await client.say("40")
    client.peer.close()
    await trio.sleep(2)
    assert memory.members[0].closes == ["transport close" if lost else "forced close"]


async def test_a_connect_that_never_decides_is_refused(start_in_memory, autojump_clock):
    memory = await start_in_memory(connect_timeout=5)
    memory.application.before_verdict = lambda socket: trio.Event().wait()
    client = memory.in_memory(EIO="3")
    await trio.sleep(6)
    assert (await client.say())[1:] == ['44"The server could not admit you"']


async def test_held_packets_wait_in_order_and_precede_the_news_of_a_loss(memory):
    client, member = await memory.joined_in_memory()
    await client.say('42["hold"]', '42["a"]', '42["hold"]', '42["b"]')
    client.peer.close()
    connection = member.socket.connection
    connection.hold()
    connection.release()
    await client.say()
    connection.release()
    assert member.events == [["hold"]]
    await client.say()
    assert member.events[1:] == [["a"], ["hold"]] and not member.closes
    connection.release()
    assert await member.closed() == "transport close" and member.events[-1] == ["b"]


async def test_ask_gets_an_answer_once_or_none(start_in_memory, autojump_clock):
    memory = await start_in_memory(unanswered_asks=3)
    client, member = await memory.joined_in_memory()
    answers = []
    for name, timeout in [("answered", 5), ("late", 5), ("lost", 9), ("one too many", 5)]:
        member.socket.ask(event(name), lambda got, name=name: answers.append((name, got)), timeout)
    assert not answers
    assert await client.say() == ['420["answered"]', '421["late"]', '422["lost"]']
    await client.say('430["yes"]', '430["again"]', "4399[]")
    await trio.sleep(6)
    await client.say("431[]", "1")
    assert answers == [
        ("one too many", None),
        ("answered", ["yes"]),
        ("late", None),
        ("lost", None),
    ]


async def test_connections_are_limited_by_address_and_in_total(start_in_memory):
    memory = await start_in_memory(connections=5, connections_per_address=1)
    first = memory.in_memory(address="203.0.113.1")
    memory.in_memory(address="2001:db8::1")
    for address in ("203.0.113.1", "2001:db8::2"):
        with pytest.raises(HandshakeRefused, match="Too many connections"):
            memory.in_memory(address=address)
    for _ in range(3):
        memory.in_memory()
    with pytest.raises(HandshakeRefused, match="Too many connections"):
        memory.in_memory()
    await first.say("1")
    assert await memory.in_memory(address="203.0.113.1").say()


async def test_namespaces_are_limited(start_in_memory):
    client, _ = await (await start_in_memory(namespaces_per_connection=1)).joined_in_memory()
    assert await client.say("40/a") == ['44/a,{"message":"Too many namespaces"}']


async def test_handshakes_that_cannot_be_served(memory, caplog):
    with pytest.raises(HandshakeRefused, match="Unsupported protocol version"):
        memory.in_memory(EIO="5")
    with pytest.raises(HandshakeRefused, match="/nowhere"):
        memory.in_memory("/nowhere")
    memory.application.headers = [("Set-Cookie", "a\r\nb: c")]
    with pytest.raises(HandshakeRefused):
        memory.in_memory()
    assert memory.gateway.connection_count == 0 and "Set-Cookie" in caplog.text
    caplog.clear()


async def test_shutting_down_delivers_what_is_queued_and_admits_nobody(memory):
    client, member = await memory.joined_in_memory()
    member.socket.send(event("bye"))
    member.socket.connection.hold()
    await memory.gateway.shut_down()
    assert member.closes == ["server shutting down"]
    assert client.closed and await client.say() == ['42["bye"]']
    with pytest.raises(HandshakeRefused):
        memory.in_memory()


async def test_a_plain_websocket_carries_bare_json(memory, autojump_clock):
    client = memory.in_memory("/plain")
    assert await client.say('{"a":1}', "{broken", b"binary") == ['{"a":1}']
    [member] = memory.members
    assert member.events == [["message", {"a": 1}], ["message"], ["message"]]
    assert (member.socket.namespace, member.socket.connection.revision) == ("/world", 0)
    await trio.sleep(600)
    member.socket.send(event("other", 1))
    member.socket.send(event("message", "last"))
    member.socket.disconnect()
    assert await client.say() == ['"last"']
    assert client.closed and member.closes == ["server namespace disconnect"]


@pytest.mark.parametrize("value", [0, -1, float("inf"), float("nan")])
def test_limits_are_finite_and_positive(value):
    with pytest.raises(ValueError, match="close_timeout"):
        NetworkLimits(close_timeout=value)

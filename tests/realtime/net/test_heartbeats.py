import pytest
import trio


async def test_in_revision_4_the_server_pings_and_gives_up_on_silence(memory, autojump_clock):
    client, member = await memory.joined_in_memory()
    for due in (25, 60):
        assert (await client.receive(), trio.current_time()) == ("2", due)
        await trio.sleep(10)
        await client.say("3")
    await trio.sleep_until(114.9)
    assert await client.say('421["traffic is no pong"]') == ["2", "431[]"]
    await trio.sleep(0.2)
    assert client.closed and member.closes == ["ping timeout"]


async def test_in_revision_3_the_client_pings(memory, autojump_clock):
    client = memory.in_memory(EIO="3")
    await client.say()
    for _ in range(3):
        await trio.sleep(44)
        assert await client.say("2", "2data") == ["3", "3data"]
    await trio.sleep(45.1)
    assert memory.members[0].closes == ["ping timeout"]


async def test_a_pong_from_a_revision_3_client_is_an_error(memory):
    client = memory.in_memory(EIO="3")
    await client.say("3")
    assert memory.members[0].closes == ["transport error"]


@pytest.mark.parametrize("waiting", [3, 500], ids=["still reading", "too many to read on"])
async def test_a_long_hold_does_not_time_the_heartbeat_out(memory, waiting, autojump_clock):
    client, member = await memory.joined_in_memory()
    await client.say('42["hold"]', *(f'42["n",{n}]' for n in range(waiting)))
    for _ in range(10):
        assert await client.receive() == "2"
        await client.say("3")
    member.socket.connection.release()
    await trio.sleep(1)
    assert member.events[1:] == [["n", n] for n in range(waiting)] and not member.closes
    await trio.sleep(45)
    assert member.closes == ["ping timeout"]


@pytest.mark.parametrize("messages", [[], ["40/missing"], ["40", "41"]])
async def test_a_connection_in_no_namespace_is_closed(start_in_memory, messages, autojump_clock):
    client = (await start_in_memory(connect_timeout=10)).in_memory()
    await client.say(*messages)
    await trio.sleep(9.9)
    assert not client.closed
    await trio.sleep(0.2)
    assert client.closed


async def test_a_silent_client_may_be_taken_for_revision_3(memory, autojump_clock):
    old, prompt, slow = memory.in_memory(old="1"), memory.in_memory(old="1"), memory.in_memory()
    await prompt.say("40")
    await trio.sleep(1.1)
    assert (await old.say("2"))[1:] == ["40", "3"]
    assert (await slow.say("40"))[1:] == ['40{"sid":"S"}']
    assert [member.socket.connection.revision for member in memory.members] == [4, 3, 4]
    await trio.sleep(30)
    assert await old.say() == [] and await prompt.say() == ["2"]


async def test_an_empty_gateway_has_no_timer_left(memory):
    client, _ = await memory.joined_in_memory()
    await client.say("1")
    assert trio.lowlevel.current_statistics().seconds_to_next_deadline == float("inf")

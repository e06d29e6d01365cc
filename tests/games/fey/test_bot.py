"""Bots play through drops and crashes, and the game's own checks catch what is planted."""

import pytest

from games.fey import Lobby, turns, views
from games.fey.board import Board
from realtime.soak import SoakFailed, soak
from tests.games.fey.field import SMALL_MAP, token


async def test_bots_finish_their_games(autojump_clock):
    report = await soak(Lobby, games=5, seed=1)
    assert report.finished == 5
    assert not {"move", "create", "anon auth"} & set(report.unreached["requests"])


def show_hidden_units(monkeypatch):
    monkeypatch.setattr(Board, "shows", lambda board, unit, alliance: True)


def show_whole_paths(monkeypatch):
    monkeypatch.setattr(views, "moved_for_outsiders", views.moved_for_allies)


def poison_to_death(monkeypatch):
    refresh = turns._refresh

    def wither(board, place, unit, care):
        update = refresh(board, place, unit, care)
        unit.hp -= 100
        return update

    monkeypatch.setattr(turns, "_refresh", wither)


@pytest.mark.parametrize(
    ("plant", "fault"),
    [
        (show_hidden_units, "leaks: .*'initdata'"),
        (show_whole_paths, "leaks: .*'moved'"),
        (poison_to_death, "HP is out of range"),
    ],
)
async def test_a_planted_bug_is_caught(autojump_clock, monkeypatch, tmp_path, plant, fault):
    plant(monkeypatch)
    with pytest.raises(SoakFailed, match=fault):
        await soak(Lobby, games=10, seed=1, data=tmp_path)


async def open_room(server):
    host = await server.connect(token(1))
    await host.emit("create room", {"name": "Test", "map": SMALL_MAP, "nickname": "Ann"})
    return host, host.latest("created room")["id"]


@pytest.mark.parametrize("bot_hosts", [False, True])
async def test_a_live_bot_meets_a_person_in_a_room_and_beats_an_idle_one(rumpus, bot_hosts):
    server = await rumpus(Lobby, checks=False)
    if bot_hosts:
        ann = await server.connect(token(1))
        await ann.emit("join lobby")
        await server.http("POST", "/play/fey/bot", json={})
        room = (await ann.receive("created room"))["id"]
        await ann.emit("join room", {"id": room})
    else:
        ann, room = await open_room(server)
        await server.http("POST", "/play/fey/bot", json={"room": room})
    await ann.emit("watch room", room)
    await ann.emit("ready", {"id": room, "ready": True})
    await server.advance(5)
    if not bot_hosts:
        await ann.emit("launch room", room)
    game = {"gameId": await ann.receive("launched room")}
    for _ in range(30):
        await ann.emit("endTurn", game)
        await server.advance(20)
    assert ann.latest("victory")["alliance"] == (1 if bot_hosts else 2)


async def test_a_seat_for_bots_passes_from_one_to_the_next_by_tokens_that_work_once(rumpus):
    server = await rumpus(Lobby)
    host, room = await open_room(server)
    await host.emit("add anon to room", {"id": room, "bot": True})
    await host.emit("ready", {"id": room, "ready": True})
    await host.emit("launch room", room)
    game = {"gameId": host.latest("launched room")}

    async def view(client):
        await client.emit("alldata", game)
        return client.latest("initdata")

    async def team_taken(client, anon_token):
        await client.emit("anon auth", game | {"anonToken": anon_token})
        return (await view(client)).get("player", {}).get("team")

    ann, seat = (await view(host))["players"]
    assert (ann["nickname"], seat["bot"]) == ("Ann", True)
    first, second = [await server.connect(token(number)) for number in (2, 3)]
    assert await team_taken(host, seat["anonToken"]) == 1
    assert await team_taken(first, seat["anonToken"]) == 2
    assert "anonToken" not in (await view(host))["players"][1]

    await first.drop()
    assert await team_taken(second, seat["anonToken"]) is None
    assert await team_taken(second, (await view(host))["players"][1]["anonToken"]) == 2
    await first.reconnect()
    assert "player" not in await view(first)


async def test_a_watched_room_outlasts_a_restart_and_is_all_that_is_heard(rumpus):
    server = await rumpus(Lobby)
    host, room = await open_room(server)
    await host.emit("watch room", room)
    await server.restart()
    await host.reconnect()
    guest = await server.connect(token(2))
    for client in (host, guest):
        await client.emit("join lobby")
    await host.emit("watch room", room)
    assert host.latest("room data")["room"]["filledSlots"] == 1

    host.take()
    await guest.emit("chat", {"id": "lobby", "msg": "Anybody?"})
    await guest.emit("join room", {"id": room})
    await guest.emit("leave room", {"id": room})
    assert [event.name for event in host.take()] == ["joined room", "left room"]
    assert await guest.call("leave room", {"id": room}) == {
        "error": "You have no seat in that room"
    }
    await host.emit("leave room", {"id": room})
    assert guest.latest("room destroyed") == room

import pytest

from games.fey import Lobby
from tests.games.fey.field import BUNDLED, OK, SMALL_MAP, fill_room, launch, names, token

FOUR = "4p_Barrow_Cross.map"
EMPTY = {"empty": True}


class Hall:
    """Ann, Bob and Cy, whose connections have joined the lobby."""

    @classmethod
    async def open(cls, rumpus, **settings):
        self = cls()
        self.server = await rumpus(Lobby, settings=settings or BUNDLED)
        self.all = self.ann, self.bob, self.cy = [await self.connect(n) for n in (1, 2, 3)]
        for client in self.all:
            await client.emit("join lobby")
            client.name = client.latest("lobby data")["you"]
        self.heard()
        return self

    async def connect(self, number):
        return await self.server.connect(token(number))

    def heard(self):
        return [client.take() for client in self.all]

    async def refused(self, client, event, *arguments):
        self.heard()
        answer = await client.call(event, *arguments)
        assert not any(self.heard())
        return answer["error"]


async def test_presence_counts_players_not_connections(rumpus):
    hall = await Hall.open(rumpus)
    tabs = [await hall.connect(4), await hall.connect(4)]
    for tab in (*tabs, *tabs):
        await tab.emit("join lobby")
    data = tabs[1].latest("lobby data")
    assert data["players"] == sorted([data["you"], *(client.name for client in hall.all)])
    await tabs[0].drop()
    assert hall.ann.take() == [("joined lobby", data["you"])]
    await tabs[1].drop()
    assert hall.ann.take() == [("left lobby", data["you"])]


async def test_an_observer_may_look_but_not_sit_or_speak(rumpus):
    hall = await Hall.open(rumpus)
    guest = await hall.server.connect()
    await guest.emit("join lobby")
    await guest.emit("list maps")
    assert guest.latest("lobby data")["you"] is None
    assert SMALL_MAP in guest.latest("map list")
    assert "Log in" in await hall.refused(guest, "create room", {"name": "x", "map": SMALL_MAP})
    assert "Log in" in await hall.refused(guest, "chat", {"id": "lobby", "msg": "hi"})


async def test_a_room_fills_as_browsers_move_from_page_to_page(rumpus):
    hall = await Hall.open(rumpus)
    ann, bob = hall.ann.name, hall.bob.name
    await hall.ann.emit("create room", {"name": "Duel", "map": SMALL_MAP})
    room = {"id": 1, "name": "Duel", "map": SMALL_MAP, "totalSlots": 2, "owner": ann}
    slots = [{"username": ann, "ready": False}, EMPTY]
    seated = room | {"filledSlots": 1, "players": slots}
    assert hall.cy.take() == [
        ("created room", room | {"filledSlots": 0, "players": [EMPTY, EMPTY]}),
        ("joined room", {"username": ann, "room": seated}),
    ]
    await hall.ann.drop()
    page = await hall.connect(1)
    await page.emit("enter room", "1")
    assert page.take() == [("room data", {"you": ann, "room": seated})]

    await hall.bob.emit("join room", {"id": "1"})
    slots[1] = {"username": bob, "ready": False}
    assert page.take() == [("joined room", {"username": bob, "players": slots})]
    assert "already" in await hall.refused(hall.bob, "join room", {"id": 1})
    assert "full" in await hall.refused(hall.cy, "join room", {"id": 1})

    await hall.bob.emit("set faction", {"id": 1, "slot": 1, "faction": "Orcs"})
    await page.emit("set alliance", {"id": 1, "slot": 1, "alliance": "2"})
    await hall.bob.emit("ready", {"id": 1, "ready": True})
    slots[1] = {"username": bob, "ready": True, "faction": "Orcs", "alliance": 2}
    assert page.latest("player update") == {"players": slots, "roomId": 1}
    await page.emit("enter room", 9)
    assert page.take() == [("room data", {"you": ann})]


async def test_closing_the_last_page_gives_up_a_seat_or_closes_the_room(rumpus):
    hall = await Hall.open(rumpus)
    owner, guest, second_tab, watcher = [await hall.connect(n) for n in (1, 2, 2, 3)]
    room = await fill_room([owner, guest], FOUR)
    for client in (second_tab, watcher):
        await client.emit("enter room", room)
    hall.heard()
    await guest.drop()
    assert hall.cy.take() == []
    await second_tab.drop()
    assert hall.cy.take() == [("left room", {"username": hall.bob.name, "roomId": room})]
    assert owner.latest("left room")["players"][1] == EMPTY
    await owner.drop()
    assert hall.cy.take()[-1] == ("room destroyed", room)
    assert watcher.take()[-1] == ("kicked", room)


async def test_a_room_that_its_owner_never_entered_does_not_linger(rumpus):
    hall = await Hall.open(rumpus)
    await hall.ann.emit("create room", {"name": "", "map": SMALL_MAP})
    await hall.server.advance(700)
    assert "room destroyed" not in names(hall.bob.take())
    await hall.ann.drop()
    assert await hall.bob.receive("room destroyed") == 1


async def test_a_room_closes_if_its_map_goes(rumpus, tmp_path):
    (tmp_path / "maps").mkdir()
    (tmp_path / "maps/own.map").write_text("1 Kh, Gg, 2 Kh")
    hall = await Hall.open(rumpus, folder=str(tmp_path))
    for map_name in ("own.map", SMALL_MAP):
        await hall.ann.emit("create room", {"name": "", "map": map_name})
    game_id = await launch([hall.ann, hall.bob], "own.map")
    await hall.ann.emit("create room", {"name": "", "map": "own.map"})
    for map_name in ("own.map", SMALL_MAP):
        await hall.cy.emit("create room", {"name": "", "map": map_name})
    await hall.server.restart(settings={})
    await hall.cy.reconnect()
    await hall.cy.emit("join lobby")
    assert {room["map"] for room in hall.cy.latest("lobby data")["rooms"].values()} == {SMALL_MAP}
    await hall.cy.emit("alldata", {"gameId": game_id})
    assert len(hall.cy.latest("initdata")["units"]) == 2


async def test_only_the_occupant_or_the_owner_changes_a_slot(rumpus):
    hall = await Hall.open(rumpus)
    room = await fill_room([hall.ann, hall.bob], FOUR)
    first = {"id": room, "slot": 0, "faction": "Orcs", "alliance": 1}
    for event in ("set faction", "set alliance", "kick", "add anon to room"):
        assert "owner" in await hall.refused(hall.bob, event, first)
    assert "no seat" in await hall.refused(hall.cy, "ready", {"id": room, "ready": True})
    for event, change in [
        ("set faction", {"faction": "Dwarves"}),
        ("set faction", {"slot": -1}),
        ("set alliance", {"alliance": "5"}),
        ("set alliance", {"alliance": 0}),
        ("kick", {"slot": 3}),
        ("kick", {"id": 77}),
    ]:
        assert await hall.refused(hall.ann, event, first | change)
    await hall.ann.emit("kick", {"id": room, "slot": 1})
    assert ["kicked" in names(events) for events in hall.heard()] == [False, True, False]


async def test_a_room_is_launched_once_by_a_seated_player_when_all_are_ready(rumpus):
    hall = await Hall.open(rumpus)
    room = await fill_room([hall.ann, hall.bob], FOUR, alliances=(2, 2))
    assert "two alliances" in await hall.refused(hall.ann, "launch room", room)
    await hall.ann.emit("set alliance", {"id": room, "slot": 0, "alliance": 1})
    await hall.bob.emit("ready", {"id": room, "ready": False})
    assert "ready" in await hall.refused(hall.ann, "launch room", room)
    await hall.bob.emit("ready", {"id": room, "ready": True})
    assert "no seat" in await hall.refused(hall.cy, "launch room", room)
    assert await hall.bob.call("launch room", str(room)) == OK
    assert hall.ann.latest("launched room") == hall.server.game_ids[0]
    assert hall.cy.take() == [("room destroyed", room)]
    assert await hall.refused(hall.ann, "launch room", room) == "No such room"


async def test_the_lowest_seated_team_begins(rumpus):
    hall = await Hall.open(rumpus)
    room = await fill_room(hall.all, FOUR, factions=("Elves", "Random", "Orcs"))
    await hall.ann.emit("kick", {"id": room, "slot": 0})
    await hall.ann.emit("add anon to room", {"id": room})
    assert "first slot" in await hall.refused(hall.bob, "launch room", room)
    await hall.ann.emit("kick", {"id": room, "slot": 0})
    hall.server.script(0.9, 0.0)  # the game's id, then the faction
    await hall.bob.emit("launch room", room)
    await hall.bob.emit("alldata", {"gameId": hall.bob.latest("launched room")})
    view = hall.bob.latest("initdata")
    assert (view["activeTeam"], view["timeOfDay"]) == (2, "morning")
    assert (view["player"]["faction"], view["alliances"]) == ("elves", {"2": 2, "3": 3})
    commanders = {(u["team"], u["type"], f"{u['x']},{u['y']}") for u in view["units"]}
    starts = BUNDLED.maps[FOUR].starts
    assert commanders == {(2, "elvish_captain", starts[2]), (3, "orcish_warrior", starts[3])}
    assert set(view["villages"].values()) == {0}


async def with_anonymous_seat(hall):
    room = await fill_room([hall.ann, hall.bob], FOUR)
    await hall.ann.emit("add anon to room", {"id": room})
    await hall.ann.emit("launch room", room)
    game = {"gameId": hall.ann.latest("launched room")}
    await hall.ann.emit("alldata", game)
    return game, hall.ann.latest("initdata")["players"][2]


async def team_by_link(hall, game, secret):
    client = await hall.server.connect()
    await client.emit("anon auth", game | {"anonToken": secret})
    await client.emit("alldata", game)
    assert names(client.events) == ["anon auth done", "initdata"]
    return client.latest("initdata").get("player", {}).get("team")


async def test_a_link_opens_one_seat_of_one_game(rumpus):
    hall = await Hall.open(rumpus)
    game, seat = await with_anonymous_seat(hall)
    other_game, _ = await with_anonymous_seat(hall)
    secret = seat["anonToken"]
    await hall.server.restart()
    assert await team_by_link(hall, game, secret) == 3
    assert await team_by_link(hall, other_game, secret) is None
    for wrong in (None, "", secret[:-1], seat["username"], 5):
        assert await team_by_link(hall, game, wrong) is None


async def test_a_links_token_is_strong_and_reaches_only_team_1(rumpus):
    hall = await Hall.open(rumpus)
    game, seat = await with_anonymous_seat(hall)
    secret = seat["anonToken"]
    await team_by_link(hall, game, secret)
    for client in (hall.bob, hall.cy):
        await client.emit("alldata", game)
        assert secret not in str(client.frames)
    assert sum(secret in frame for frame in hall.ann.frames) == 1
    assert len(secret) >= 32
    assert seat["username"].removeprefix("anon") not in secret
    stored = repr(await hall.server.store.load([f"fey/{game['gameId']}"]))
    assert ("anon auth" in stored, secret in stored) == (True, False)


async def test_chat_is_for_members(rumpus):
    hall = await Hall.open(rumpus)
    room = await fill_room([hall.ann, hall.bob], FOUR)
    hall.heard()
    said = [("chatmsg", {"from": hall.bob.name, "msg": "<b>hej då</b>"})]
    await hall.bob.emit("chat", {"id": "lobby", "msg": "<b>hej då</b>"})
    assert hall.heard() == [said] * 3
    await hall.bob.emit("chat", {"id": str(room), "msg": "<b>hej då</b>"})
    assert hall.heard() == [said, said, []]
    assert "no seat" in await hall.refused(hall.cy, "chat", {"id": room, "msg": "hi"})
    assert "lobby" in await hall.refused(await hall.connect(4), "chat", {"id": "lobby", "msg": "x"})


@pytest.mark.parametrize(
    ("event", "payload"),
    [
        ("create room", {"name": "x", "map": "../../../etc/passwd"}),
        ("create room", {"name": "x" * 101, "map": SMALL_MAP}),
        ("create room", {"name": "x", "map": SMALL_MAP, "turnSeconds": 0}),
        ("create room", None),
        ("chat", {"id": "lobby", "msg": "x" * 1001}),
        ("join room", {"id": {}}),
        ("launch room", None),
    ],
)
async def test_bad_requests_are_refused(rumpus, event, payload):
    hall = await Hall.open(rumpus)
    assert await hall.refused(hall.ann, event, payload) in ("Invalid request", "No such map")


async def test_rooms_and_matches_are_limited(rumpus):
    limits = {"rooms_per_player": 1, "max_rooms": 2, "matches_per_player": 1, "max_matches": 2}
    hall = await Hall.open(rumpus, **limits)
    order = {"name": "", "map": SMALL_MAP}
    first = await launch([hall.ann, hall.bob])
    room = await fill_room([hall.ann, hall.bob], SMALL_MAP)
    assert "too many rooms" in await hall.refused(hall.ann, "create room", order)
    other_room = await fill_room([hall.bob, hall.cy], SMALL_MAP)
    assert "no space" in await hall.refused(hall.cy, "create room", order)
    assert "unfinished" in await hall.refused(hall.ann, "launch room", room)
    await hall.bob.emit("resign", {"gameId": first})
    assert await hall.ann.call("launch room", room) == OK
    assert "no more games" in await hall.refused(hall.cy, "launch room", other_room)


async def test_one_address_with_many_tokens_gets_only_its_share(rumpus):
    limits = {"rooms_per_address": 1, "matches_per_address": 1, "keep_finished_days": 1}
    hall = await Hall.open(rumpus, **limits)

    async def crowd(address, *numbers):
        return [await hall.server.connect(token(n), address=address) for n in numbers]

    dee, eve, fay, gus = await crowd("192.0.2.1", 4, 5, 6, 7)
    first = await launch([dee, eve])
    await eve.emit("resign", {"gameId": first})
    room = await fill_room([fay, gus], SMALL_MAP)
    order = {"name": "", "map": SMALL_MAP}
    assert "your address" in await hall.refused(dee, "create room", order)
    assert "your address" in await hall.refused(gus, "launch room", room)
    await launch(await crowd("192.0.2.2", 8, 9))
    await launch([hall.ann, hall.bob])
    await launch([hall.ann, hall.bob])

    await hall.server.restart()
    fay, gus = await crowd("192.0.2.1", 6, 7)
    await hall.server.advance(3600)
    await fay.emit("join lobby")
    room = await fill_room([fay, gus], SMALL_MAP)
    assert "your address" in (await fay.call("launch room", room))["error"]
    await hall.server.advance(24 * 3600)
    assert await fay.call("launch room", room) == OK

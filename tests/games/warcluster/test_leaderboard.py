from tests.games.warcluster.commanders import Galaxy

NO_PAGE = 404, "Page Not Found"
BAD = 400, "Bad Request"


async def ranked(galaxy, page=1):
    _, rows = await galaxy.get(f"/leaderboard/players/?page={page}")
    return [(row["Username"], row["Planets"]) for row in rows]


async def test_pages_and_search(rumpus):
    galaxy = await Galaxy.open(rumpus, checks=False)
    names = [f"player{number}" for number in range(19, 0, -1)]
    first, *_ = await galaxy.enter_all(*names)
    assert await ranked(galaxy, 1) == [(name, 1) for name in names[:10]]
    assert await ranked(galaxy, 2) == [(name, 1) for name in names[10:]]
    row = (await galaxy.get("/leaderboard/players/?page=1"))[1][0]
    assert row == {"Username": "player19", "RaceId": 0, "HomePlanet": first.home, "Planets": 1}
    for page in ("3", "0", "-1", "x", "", "1.5", "9" * 5000, "%D9%A1"):
        assert await galaxy.get(f"/leaderboard/players/?page={page}") == NO_PAGE
    assert await galaxy.get("/leaderboard/players/") == BAD
    assert await galaxy.get("/search/?player=player9") == (
        200,
        [{"Username": names[10], "Page": 2}],
    )
    _, found = await galaxy.get("/search/?player=player1")
    assert (found[0], len(found)) == ({"Username": "player1", "Page": 2}, 11)
    await galaxy.enter("twentieth")
    assert await ranked(galaxy, 3) == []


async def test_search_takes_its_text_literally(galaxy):
    await galaxy.enter("player")
    for text in ("pl*", "pl%25", "pl?", "PLA", "lay", "%25s%25d"):
        assert await galaxy.get(f"/search/?player={text}") == (200, [])
    assert await galaxy.get("/search/?player=pl") == await galaxy.get("/search/") == BAD


async def test_captures_move_players_and_races_and_a_restart_does_not(galaxy):
    _, bob, cat = await galaxy.enter_all("ann", "bob", "cat")
    await galaxy.enter("dan", race=2)
    galaxy.place("B", "bob", 0)
    galaxy.place("C", "cat", 50, (100, 0))
    assert await ranked(galaxy) == [("bob", 2), ("cat", 2), ("ann", 1), ("dan", 1)]
    await cat.launch("C", "B")
    await galaxy.server.advance(1)
    assert len(bob.heard("owner_change")) == 1
    for _ in range(2):
        assert await ranked(galaxy) == [("cat", 3), ("ann", 1), ("bob", 1), ("dan", 1)]
        _, races = await galaxy.get("/leaderboard/races/")
        assert races[0] == {"Name": "Hackafe", "Id": 2, "Players": 2, "Planets": 4}
        totals = [(race["Id"], race["Players"], race["Planets"]) for race in races[1:]]
        assert totals == [(0, 1, 1), (1, 1, 1), (3, 0, 0), (4, 0, 0), (5, 0, 0)]
        await galaxy.server.restart()


async def test_race_info(galaxy):
    _, races = await galaxy.get("/leaderboard/races/info/")
    assert [race["ID"] for race in races] == list(range(6))
    assert races[4] == {"ID": 4, "Name": "Hackube", "Color": {"R": 0, "G": 0.81568627, "B": 1}}


async def test_the_game_serves_no_debug_page(galaxy):
    assert {route.path for route in galaxy.world.routes} == {
        *("/leaderboard/players/", "/leaderboard/races/", "/leaderboard/races/info/", "/search/")
    }
    assert (await galaxy.server.http("GET", "/console")).status != 200

import pytest
import trio

from games.fey import Lobby
from games.fey.settings import DAY
from tests.games.fey.field import launch, token

PASSWORD = "correct horse stäble"
FAR = "203.0.113.7"


async def post(server, path, name="Ann", password=PASSWORD, confirm=None, **options):
    form = {"username": name, "password": password, "passconfirm": confirm or password}
    return await server.http("POST", path, form=form, **options)


def cookie_of(response):
    assert (response.status, dict(response.headers)["Location"]) == (302, "/")
    return {"Cookie": dict(response.headers)["Set-Cookie"].partition(";")[0]}


async def name_with(server, headers=None, secret=None):
    client = await server.connect(secret, headers=headers)
    await client.emit("join lobby")
    await client.drop()
    return client.latest("lobby data")["you"]


async def test_an_account_outlives_a_crash_and_nothing_secret_is_stored(rumpus):
    server = await rumpus(Lobby)
    response = await post(server, "/signup", address=FAR)
    assert "HttpOnly; SameSite=Lax" in dict(response.headers)["Set-Cookie"]
    first = cookie_of(response)
    await post(server, "/login", name="typed-my-password")
    await server.restart()
    second = cookie_of(await post(server, "/login", name=" aNN "))
    assert [await name_with(server, cookie) for cookie in (first, second)] == ["Ann", "Ann"]
    stored = repr(await server.store.load(["fey/lobby"]))
    assert "$argon2id$" in stored
    for secret in ("horse", "typed-my", FAR, first["Cookie"][-30:], second["Cookie"][-30:]):
        assert secret not in stored


async def test_logging_out_revokes_that_cookie_only(rumpus):
    server = await rumpus(Lobby)
    phone = cookie_of(await post(server, "/signup"))
    laptop = cookie_of(await post(server, "/login"))
    response = await server.http("GET", "/logout", headers=phone)
    assert "Max-Age=0" in dict(response.headers)["Set-Cookie"]
    assert [await name_with(server, cookie) for cookie in (phone, laptop)] == [None, "Ann"]
    assert await name_with(server, {"Cookie": "fey_login=ann." + "x" * 43}) is None
    await server.restart(down=31 * DAY)
    assert await name_with(server, laptop) is None


@pytest.mark.parametrize(
    ("fields", "problem"),
    [
        ({"name": "ANN"}, "taken"),
        ({"name": ""}, "A name is"),
        ({"name": "x" * 33}, "A name is"),
        ({"name": "<script>"}, "A name is"),
        ({"name": "Anon123456"}, "A name is"),
        ({"name": "guest#0123456789"}, "A name is"),
        ({"name": "@Bob"}, "A name is"),
        ({"name": "Bob", "password": "short"}, "A password has"),
        ({"name": "Bob", "confirm": "something else"}, "differ"),
    ],
)
async def test_bad_sign_ups_say_why(rumpus, fields, problem):
    server = await rumpus(Lobby)
    await post(server, "/signup")
    response = await post(server, "/signup", **fields)
    assert (response.status, problem in response.body.decode()) == (400, True)
    assert "Set-Cookie" not in dict(response.headers)


async def burst(server, path, attempts):
    statuses = []

    async def attempt(options):
        statuses.append((await post(server, path, **options)).status)

    async with trio.open_nursery() as nursery:
        for options in attempts:
            nursery.start_soon(attempt, options)
    return sorted(statuses)


async def test_of_two_racing_sign_ups_one_gets_the_name(rumpus):
    server = await rumpus(Lobby)
    assert await burst(server, "/signup", [{}, {"password": "another one"}]) == [302, 400]


async def test_failed_logins_are_limited_for_each_account(rumpus):
    server = await rumpus(Lobby, settings={"failed_logins_per_account": 2})
    await post(server, "/signup")
    for _ in range(3):
        cookie_of(await post(server, "/login"))
    guesses = [{"password": "a guess", "address": f"203.0.113.{n}"} for n in range(4)]
    assert await burst(server, "/login", guesses) == [403, 403, 429, 429]
    await server.restart()
    assert (await post(server, "/login")).status == 429
    await server.advance(15 * 60)
    assert (await post(server, "/login")).status == 302


async def test_failed_logins_and_sign_ups_are_limited_for_each_address(rumpus):
    limits = {"failed_logins_per_address": 2, "signups_per_address": 1, "max_accounts": 2}
    server = await rumpus(Lobby, settings=limits)
    attempts = [{"name": f"user{n}", "address": FAR} for n in range(3)]
    assert await burst(server, "/login", attempts) == [403, 403, 429]
    assert await burst(server, "/signup", attempts) == [302, 429, 429]
    assert (await post(server, "/signup", address="203.0.113.8")).status == 302
    assert b"no more accounts" in (await post(server, "/signup", "Cy")).body


async def test_another_site_cannot_use_the_forms(rumpus):
    server = await rumpus(Lobby)
    cookie = cookie_of(await post(server, "/signup"))
    for path in ("/signup", "/login"):
        assert b'method="post"' in (await server.http("GET", path)).body
        assert (await post(server, path, trusted_origin=False)).status == 403
    link = cookie | {"Sec-Fetch-Site": "cross-site"}
    assert (await server.http("GET", "/logout", headers=link)).status == 403
    assert await name_with(server, cookie) == "Ann"


async def test_a_tokens_name_is_stable_and_not_made_of_it(rumpus):
    server = await rumpus(Lobby)
    names = [await name_with(server, secret=token(number)) for number in (1, 1, 2)]
    assert names[0] == names[1] != names[2]
    assert await name_with(await rumpus(Lobby, seed=1), secret=token(1)) != names[0]


async def test_signing_up_with_an_operators_player_id_takes_neither_name_nor_seat(rumpus):
    async def hook(secret):
        return {token(1): "Ann", token(2): "Bob"}[secret]

    server = await rumpus(Lobby, token_hook=hook)
    game_id = await launch([await server.connect(token(number)) for number in (1, 2)])
    impostor = await server.connect(headers=cookie_of(await post(server, "/signup")))
    await impostor.emit("alldata", {"gameId": game_id})
    view = impostor.latest("initdata")
    assert ("player" in view, view["players"][0]["username"]) == (False, "@Ann")


async def test_the_game_list_puts_waiting_games_first_and_escapes_names(rumpus):
    server = await rumpus(Lobby)
    cookie = cookie_of(await post(server, "/signup"))
    players = [await server.connect(token(1)), await server.connect(headers=cookie)]
    over, waiting, due = [await launch(players, name="<img src=x>") for _ in range(3)]
    await players[0].emit("resign", {"gameId": over})
    await players[0].emit("endTurn", {"gameId": due})
    await server.restart()
    page = (await server.http("GET", "/gamelist", headers=cookie)).body.decode()
    places = [page.index(f'href="/play/fey/#game={game}"') for game in (due, waiting, over)]
    assert places == sorted(places)
    assert "<img" not in page
    assert dict((await server.http("GET", "/gamelist")).headers)["Location"] == "/login"

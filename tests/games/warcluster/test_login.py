import pytest

from games.warcluster.settings import Settings
from games.warcluster.systems import SunNames, planets_around, sun_position
from tests.games.warcluster.commanders import HERE, MALFORMED, Galaxy, commands, errors, key, point

TOKEN = "a secret of my very own"
WELCOME_BACK = ["server_params", "login_success"]


async def attempt(galaxy, name, secret=None, token=None, address=HERE):
    commander = await galaxy.connect(token, address=address)
    outcome = commands(await commander.log_in(name, secret))
    assert commander.client.connected == (outcome != ["login_fail"])
    return outcome


@pytest.mark.parametrize("choice", [{"Race": 1}, {"Fraction": 1}, {"Race": 1, "Fraction": 4}])
@pytest.mark.parametrize("path", ["/universe", "/socket.io/"])
async def test_a_newcomer_gets_a_solar_system(galaxy, choice, path):
    gophie = await galaxy.connect(path=path)
    assert commands(await gophie.log_in("gophie")) == ["server_params", "request_setup_params"]
    assert await gophie.send("setup_parameters", SunTextureId=3, **choice) == [
        {
            "Command": "login_success",
            "Timestamp": galaxy.server.now_ms,
            "Username": "gophie",
            "RaceID": 1,
            "Fraction": {"Id": 1, "Color": {"R": 244, "G": 75, "B": 15}, "Name": "VarnaLab"},
            "Position": {"X": -1190, "Y": -501},
            "HomePlanet": {"Name": "GOP7282", "Position": {"X": -1190, "Y": -501}},
        }
    ]
    view = await gophie.view(0, 0)
    sun = {"Username": "gophie", "Name": "GOP728", "Position": {"X": 0, "Y": 0}, "SunTextureId": 3}
    assert view["Suns"] == {"sun.GOP728": sun}
    assert view["Missions"] == {}
    assert view["Planets"].pop("planet.GOP7282") == {
        "Name": "GOP7282",
        "Color": {"R": 0.95490196, "G": 0.29411765, "B": 0.058823529},
        "Position": {"X": -1190, "Y": -501},
        "IsHome": True,
        "Texture": 3,
        "Size": 1,
        "LastShipCountUpdate": galaxy.server.now_ms // 1000,
        "ShipCount": 400,
        "MaxShipCount": 3000,
        "Owner": "gophie",
    }
    others = [(p["Owner"], p["ShipCount"], p["Color"]["R"]) for p in view["Planets"].values()]
    assert others == [("", -1, 0.78431373)] * 9
    assert galaxy.holding("GOP7280") == ("", 10)


async def test_server_params_are_the_protocols(galaxy):
    params = (await (await galaxy.connect()).log_in("JohnDoe", "some twitter ID"))[0]
    rates = [1, 1, 1.2, 1.2, 1.2, 1.5, 1.5, 1.5, 2, 2]
    assert params["PlanetsSPM"] == {str(size): rate for size, rate in enumerate(rates, 1)}
    assert (params["HomeSPM"], params["ShipsDeathModifier"]) == (3, 1)
    assert len(params["Races"]) == 6
    color = {"R": 0.89215684, "G": 0.031372547, "B": 0.05490196}
    assert params["Races"]["InitLab"] == {"ID": 0, "Name": "InitLab", "Color": color}


async def test_only_the_same_twitter_id_logs_in_again(galaxy):
    await galaxy.enter("gophie")
    assert await attempt(galaxy, "gophie") == WELCOME_BACK
    impostor = await galaxy.connect()
    assert await impostor.log_in("gophie", "another id") == [
        {"Command": "login_fail", "Timestamp": galaxy.server.now_ms, "Username": "gophie"}
    ]
    assert not impostor.client.connected


@pytest.mark.parametrize("choice", [{"Race": 6}, {"Fraction": -1}, {"SunTextureId": 6}])
async def test_a_choice_out_of_range_creates_nothing(galaxy, choice):
    newcomer = await galaxy.connect()
    await newcomer.log_in("panda")
    assert commands(await newcomer.send("setup_parameters", **choice)) == ["login_fail"]
    assert not newcomer.client.connected
    assert not (galaxy.world.players or galaxy.world.planets or galaxy.world.applicants)


async def test_a_token_at_registration_is_required_afterwards(galaxy):
    await galaxy.enter("ann", token=TOKEN)
    for _ in range(25):
        assert await attempt(galaxy, "ann") == ["login_fail"]
    assert await attempt(galaxy, "ann", token="some other long token") == ["login_fail"]
    assert await attempt(galaxy, "ann", "wrong", token=TOKEN) == ["login_fail"]
    assert await attempt(galaxy, "ann", token=TOKEN) == WELCOME_BACK


async def test_guessing_is_limited_for_each_account(rumpus):
    galaxy = await Galaxy.open(rumpus, failed_logins_per_address=3)
    await galaxy.enter_all("ann", "bob")
    for secret in ("one", "two", "three", None):
        assert await attempt(galaxy, "ann", secret) == ["login_fail"]
    assert await attempt(galaxy, "bob") == WELCOME_BACK
    await galaxy.server.advance(60)
    assert await attempt(galaxy, "ann") == WELCOME_BACK


async def test_a_stranger_who_guesses_shuts_out_only_their_own_address(galaxy):
    await galaxy.enter("ann", address="192.0.2.1")
    for guess in range(30):
        await attempt(galaxy, "ann", str(guess), address="192.0.2.66")
    assert await attempt(galaxy, "ann", address="192.0.2.66") == ["login_fail"]
    assert await attempt(galaxy, "ann", address="192.0.2.1") == WELCOME_BACK
    assert await attempt(galaxy, "ann", address="192.0.2.2") == WELCOME_BACK


async def test_many_guessers_are_limited_together_and_the_owner_still_gets_in(galaxy):
    await galaxy.enter("ann", address="192.0.2.1")
    for guess in range(20):
        await attempt(galaxy, "ann", str(guess), address=f"198.51.100.{guess}")
    assert await attempt(galaxy, "ann", address="198.51.100.99") == ["login_fail"]
    assert await attempt(galaxy, "ann", address="192.0.2.1") == WELCOME_BACK


async def test_one_address_cannot_fill_the_universe(rumpus):
    galaxy = await Galaxy.open(rumpus, players_per_address=2)
    waiting = await galaxy.connect(address="2001:db8::1")
    await waiting.log_in("third")
    for number in (2, 3):
        await galaxy.enter(f"player{number}", address=f"2001:db8::{number}")
    assert commands(await waiting.send("setup_parameters")) == ["login_fail"]
    await galaxy.server.restart()
    assert await attempt(galaxy, "third", address="2001:db8::4") == ["login_fail"]
    assert await attempt(galaxy, "player2", address="2001:db8::4") == WELCOME_BACK
    await galaxy.enter("third", address="192.0.2.1")
    await galaxy.enter_all("those", "on", "this", "machine")
    stored = repr(await galaxy.server.store.load(["warcluster/lobby"]))
    assert "third" in stored
    assert "192.0.2.1" not in stored


async def test_a_command_can_be_the_name_of_an_event(galaxy):
    ann = await galaxy.connect(path="/socket.io/")
    await ann.client.emit("login", {"username": "gophie", "TwitterId": "1"})
    await ann.client.emit("setup_parameters")
    await ann.client.emit("scope_of_view", {"Position": {"x": 0, "y": 0}, "Resolution": [1, 1]})
    order = {"Type": "Spy", "StartPlanets": [key("GOP7282")], "EndPlanet": key("GOP7280")}
    assert await ann.client.call("start_mission", order) == {"message": "ok"}
    answers = ["login_success", "scope_of_view_result", "send_missions", "state_change"]
    assert commands(ann.heard())[2:] == answers
    for event, argument in (("panda", order), ("start_mission", "panda")):
        assert await ann.client.call(event, argument) == {"error": MALFORMED}


async def test_secrets_are_neither_stored_nor_sent(galaxy):
    ann = await galaxy.connect(TOKEN)
    await ann.send(
        "login", Username="ann", TwitterId="hush 1", AccessToken="hush 2", AccessTokenSecret="hush"
    )
    await ann.send("setup_parameters")
    await ann.view(0, 0)
    stored = repr(await galaxy.server.store.load(["warcluster/lobby"])) + repr(galaxy.world)
    assert "ann" in stored
    for secret in ("hush", TOKEN):
        assert secret not in stored + repr(ann.client.frames)


@pytest.mark.parametrize("name", ["", "<b>ann</b>", "100%", "a b", "añn", "ann\n", "a" * 33])
async def test_unsafe_names_are_turned_away(galaxy, name):
    assert await attempt(galaxy, name) == ["login_fail"]


async def test_an_empty_twitter_id_is_turned_away(galaxy):
    assert await attempt(galaxy, "ann", "") == ["login_fail"]


@pytest.mark.parametrize(
    ("name", "initials"),
    [("K_Vladimiroff", "KVL"), ("_rsc", "RSC"), ("r2d2", "RD2"), ("ab", "ABX"), ("7", "777")],
)
async def test_initials(galaxy, name, initials):
    assert (await galaxy.enter(name)).home[:3] == initials


async def test_commands_out_of_order_are_refused(galaxy):
    ann = await galaxy.connect()
    view = {"Position": {"x": 0, "y": 0}, "Resolution": [1, 1]}
    order = {"Type": "Spy", "StartPlanets": [], "EndPlanet": "planet.X"}
    assert errors(await ann.send("hello", Username="ann", TwitterId="1")) == [MALFORMED]
    assert errors(await ann.send("setup_parameters")) == [MALFORMED]
    assert errors(await ann.send("scope_of_view", **view)) == [MALFORMED]
    await ann.log_in("ann")
    assert errors(await ann.log_in("bob")) == [MALFORMED]
    assert errors(await ann.send("start_mission", **order)) == [MALFORMED]
    assert commands(await ann.send("setup_parameters")) == ["login_success"]
    assert errors(await ann.send("setup_parameters")) == [MALFORMED]
    assert errors(await ann.log_in("bob")) == [MALFORMED]


async def test_a_request_inherits_nothing_and_cannot_change_who_sent_it(galaxy):
    ann, bob = await galaxy.enter_all("ann", "bob")
    await ann.launch(ann.home, bob.home, 10)
    assert errors(await ann.send("start_mission", Fleet=10)) == [MALFORMED]
    posing = {"Player": {"Username": "bob"}, "Username": "bob"}
    assert "Missions" not in await ann.order(bob.home, ann.home, **posing)


@pytest.mark.parametrize(("secret", "outcome"), [(None, "login_success"), ("x", "login_fail")])
async def test_two_registrations_of_one_name_make_one_player(galaxy, secret, outcome):
    first, second = await galaxy.connect(), await galaxy.connect()
    await first.log_in("ann")
    await second.log_in("ann", secret)
    await first.send("setup_parameters")
    assert commands(await second.send("setup_parameters", Race=2)) == [outcome]
    assert len(galaxy.world.planets) == 10


async def test_simultaneous_newcomers_get_their_own_places(galaxy):
    newcomers = [await galaxy.connect() for _ in range(9)]
    for number, newcomer in enumerate(newcomers):
        await newcomer.log_in(f"player{number}")
    for newcomer in newcomers:
        newcomer.client.emit_nowait("message", {"Command": "setup_parameters"})
    await galaxy.server.settle()
    view = await newcomers[0].view(0, 0, [50_000, 50_000])
    assert len(view["Planets"]) == 90
    assert len({point(sun["Position"]) for sun in view["Suns"].values()}) == 9


async def test_suns_fill_the_lattice_in_order_of_registration(galaxy):
    names = [f"player{number}" for number in range(9)]
    view = await (await galaxy.enter_all(*names))[0].view(0, 0, [50_000, 50_000])
    places = {sun["Username"]: point(sun["Position"]) for sun in view["Suns"].values()}
    assert [places[name] for name in names] == [
        *[(0, 0), (-9000, 0), (9000, 0), (-4500, 7794), (-4500, -7794), (4500, 7794)],
        *[(4500, -7794), (-18000, 0), (18000, 0)],
    ]


def test_rings_leave_no_gap_and_take_no_place_twice():
    rings = 30
    span = range(-rings, rings + 1)
    lattice = [(9000 * q + 4500 * r, 7794 * r) for q in span for r in span if abs(q + r) <= rings]
    assert sorted(map(sun_position, range(len(lattice)))) == sorted(lattice)
    second_ring = [(-13500, 7794), (-13500, -7794), (13500, 7794), (13500, -7794), (0, 15588)]
    assert [sun_position(number) for number in range(13, 18)] == second_ring


def test_planets_follow_from_the_name():
    planets = planets_around("GOP728", (500, 300), "gophie", Settings(), 0)
    assert [(p.x, p.y, p.texture, p.size) for p in planets] == [
        *[(-77, 57, 6, 3), (1470, 300, 8, 5), (-690, -201, 3, 1), (-1052, 648, 2, 8)],
        *[(1428, -1364, 3, 1), (2735, 300, 6, 8), (2818, -799, 9, 6), (-323, 3080, 5, 4)],
        *[(1547, 3339, 1, 1), (-2745, -1066, 4, 6)],
    ]


def test_a_taken_sun_name_counts_up_into_four_digits():
    names, given = SunNames(), []
    for _ in range(400):
        given.append(names.free_name("gophie"))
        names.add(given[-1])
    assert given == [f"GOP{number}" for number in range(728, 1128)]
    reloaded = SunNames()
    for name in sorted(given):
        reloaded.add(name)
    assert reloaded.free_name("gophie") == "GOP1128"


async def test_players_who_draw_one_sun_name_both_keep_their_planets(galaxy):
    drawn = SunNames().free_name
    twin = next(name for n in range(10_000) if drawn(name := f"gop{n}") == "GOP728")
    gophie, other = await galaxy.enter_all("gophie", twin)
    assert other.home.startswith("GOP729")
    planets = (await gophie.view(0, 0, [30_000, 30_000]))["Planets"]
    assert (len(planets), planets[key(gophie.home)]["Owner"]) == (20, "gophie")


async def test_a_connection_has_limited_time_to_log_in_and_longer_to_choose(galaxy):
    silent, choosing, ann = await galaxy.connect(), await galaxy.connect(), await galaxy.enter("a")
    await choosing.log_in("bob")
    await galaxy.server.advance(120)
    assert [c.client.connected for c in (silent, choosing, ann)] == [False, True, True]
    await galaxy.server.advance(780)
    assert [c.client.connected for c in (choosing, ann)] == [False, True]
    assert not galaxy.world.applicants


async def test_players_and_their_connections_are_limited(rumpus):
    galaxy = await Galaxy.open(rumpus, max_players=1, connections_per_player=1)
    late = await galaxy.connect()
    await late.log_in("late")
    ann = await galaxy.enter("ann")
    assert commands(await late.send("setup_parameters")) == ["login_fail"]
    assert await attempt(galaxy, "bob") == await attempt(galaxy, "ann") == ["login_fail"]
    await ann.client.drop()
    assert await attempt(galaxy, "ann") == WELCOME_BACK

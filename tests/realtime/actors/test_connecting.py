import pytest
import trio
from attrs import define, frozen

from realtime import Game, Refused, on
from realtime.testing import ConnectionRefused
from tests.realtime.actors.counting import ANN, BOB, Hall, player_in


@frozen
class Query:
    name: str = "stranger"


@define
class Porch(Game):
    name = "porch"
    cookie = "porch"
    issues_tokens = True

    visits: int = 0

    def on_join(self, ctx, query: Query):
        if query.name == "wolf":
            raise Refused("Not by the hair")
        self.visits += 1
        ctx.send("welcome", query.name, to=ctx.client.id)

    @on("who")
    def who(self, ctx):
        ctx.unchanged()
        return [ctx.client.player, ctx.issued_token()]


async def accounts(token):
    await trio.sleep(60 if token.startswith("slow") else 1)
    return token.split()[0] if "'s" in token else None


async def player_of(server, *arguments, **options):
    return (await (await server.connect(*arguments, **options)).call("who"))[0]


async def test_a_token_is_the_same_player_however_it_comes(rumpus):
    server = await rumpus(Hall)
    ann = await player_of(server, ANN)
    assert ann == await player_of(server, ANN, revision=3)
    assert ann == await player_of(server, query={"token": ANN})
    others = [await player_of(server, token) for token in (BOB, None, None)]
    assert len({ann, *others}) == 4 and ANN not in ann


@pytest.mark.parametrize("token", ["short", "", 12345678901234567, ["x"] * 20, "x" * 9000])
async def test_a_bad_token_is_refused(rumpus, token):
    with pytest.raises(ConnectionRefused, match="16 to 8192"):
        await (await rumpus(Hall)).connect(auth={"token": token})


async def test_the_operators_hook_lets_tokens_rotate_and_has_a_deadline(rumpus):
    server = await rumpus(Hall, token_hook=accounts, limits={"require_token": True})
    assert await player_of(server, ANN) == await player_of(server, "ann's brand new token")
    assert (await (await server.connect(ANN)).call("who"))[1] == "ann's"
    refusals = {
        "nobody knows this one": "Invalid",
        "slow's token, this": "checked",
        None: "required",
    }
    for token, reason in refusals.items():
        with pytest.raises(ConnectionRefused, match=reason):
            await server.connect(token)


async def test_an_issued_token_returns_by_cookie_or_by_itself(rumpus):
    server = await rumpus(Porch, token_hook=accounts)
    first = await server.connect()
    player, token = await first.call("who")
    assert first.headers["set-cookie"].startswith(f"porch={token};")
    assert "HttpOnly" in first.headers["set-cookie"]
    await first.reconnect()
    assert await first.call("who") == [player, None]
    assert await player_of(server, token) == player
    assert await player_of(server, ANN, headers={"Cookie": f"porch={token}"}) != player


async def test_the_query_reaches_on_join_which_may_refuse(rumpus):
    server = await rumpus(Porch)
    assert (await server.connect(query={"name": "Ann"})).take() == [("welcome", "Ann")]
    assert (await server.connect(auth={"name": "Bob"})).take() == [("welcome", "Bob")]
    with pytest.raises(ConnectionRefused, match="hair"):
        await server.connect(query={"name": "wolf"})
    assert (server.game().visits, len(server.hub.sessions)) == (2, 2)


async def test_a_client_on_both_namespaces_is_one_player_and_misses_nothing(rumpus):
    server = await rumpus(Porch)
    old = await server.connect(revision=3, namespace="/porch")
    assert (old.take(), server.game().visits) == ([("welcome", "stranger")], 1)


async def test_with_several_games_the_default_namespace_does_nothing(rumpus):
    server = await rumpus(Porch, Hall)
    idle = await server.connect(namespace="/")
    await idle.emit("who", ack=True)
    assert (idle.take(), server.game().visits) == ([], 0)
    with pytest.raises(ConnectionRefused, match="Invalid namespace"):
        await server.connect(namespace="/chess")


async def test_recovery_replays_what_was_missed_and_keeps_the_seat(rumpus):
    server = await rumpus(Hall, recovery_seconds=120)
    ann, bob = await player_in(server), await player_in(server, opens=False)
    await bob.call("add")
    await ann.drop()
    await bob.call("add")
    await server.advance(119)
    await bob.call("add")
    await ann.reconnect()
    assert ann.recovered and await ann.call("add") == 4
    assert [event.data for event in ann.take()] == [1, 2, 3, 4]
    await server.advance(500)
    assert server.game("a").story == ["join", "join", "drop", "return"]


@pytest.mark.parametrize(("away", "missed"), [(121, 0), (1, 4)], ids=["too late", "log overrun"])
async def test_a_failed_recovery_is_an_ordinary_join(rumpus, away, missed):
    server = await rumpus(Hall, recovery_seconds=120, limits={"recovery_events": 3})
    ann, bob = await player_in(server), await player_in(server, opens=False)
    await bob.call("add")
    await ann.drop()
    for _ in range(missed):
        await bob.call("add")
    await server.advance(away)
    await ann.reconnect()
    assert not ann.recovered and ann.take() == [("count", 1)]
    await server.advance(120)
    assert server.game("a").story == ["join", "join", "drop", "leave"]
    assert len(server.hub.sessions) == len(server.hub.recovery.backlogs) == 2


async def test_recovery_passes_the_token_check_again(rumpus):
    banned = []

    async def hook(token):
        return None if token in banned else token

    server = await rumpus(Hall, recovery_seconds=120, token_hook=hook)
    ann = await player_in(server, token=ANN)
    [pid] = server.hub.recovery.backlogs
    await ann.drop()
    for token in (BOB, None):
        thief = await server.connect(token, auth={"pid": pid})
        assert await thief.call("add") == {"error": "Not in a game"}
    banned.append(ANN)
    with pytest.raises(ConnectionRefused, match="Invalid token"):
        await ann.reconnect()


async def test_events_have_no_extra_argument_by_default(rumpus):
    ann = await player_in(await rumpus(Hall))
    await ann.emit("add")
    assert ann.frames[-1] == '42/counting,["count",1]'

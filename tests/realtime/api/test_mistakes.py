"""An author's mistakes get an error that names the place."""

import itertools
import math
from typing import Any

import pytest
from attrs import Factory, define, frozen

from realtime import Game, GameError, Match, Refused, Table, on, receive, timer


def game_with(fields=None, base=Game, **members):
    members |= {"name": "test", "__annotations__": fields or {}}
    return define(type("Mine", (base,), members))


def match_with(fields=None, **members):
    return game_with(fields, Match, **members)


async def waits(self, ctx):
    pass


def plain(self, ctx):
    pass


@on("mark")
def forgets_ctx(self, cell: int):
    pass


def copy_of(function, *marks):
    function = type(function)(function.__code__, function.__globals__)
    for mark in marks:
        function = mark(function)
    return function


@frozen
class Deep:
    seen: set[int]


@pytest.mark.parametrize(
    ("game", "message"),
    [
        (
            game_with(rule=copy_of(waits, on("go"))),
            r"waits \(.*test_mistakes.py:\d+\) must be a plain",
        ),
        (game_with(on_leave=waits), "cannot await"),
        (
            game_with({"deep": list[Deep]}, deep=Factory(list)),
            r"Deep\.seen cannot be stored: a set",
        ),
        (
            game_with({"by": dict[tuple[int, int], int]}, by=Factory(dict)),
            r"Mine\.by .* keys must be",
        ),
        (game_with({"when": range}, when=range(1)), r"Mine\.when cannot be stored: range"),
        (game_with({"grace": int}, grace=10), r"Mine\.grace is a field, but Game uses"),
        (game_with({"board": int}), "each field of Mine needs a default"),
        (game_with(rule=copy_of(plain, on("disconnect"))), r"plain \(.*name 'disconnect'"),
        (game_with(rule=copy_of(plain, receive)), "must take one message"),
        (game_with(a=copy_of(plain, on("go")), b=copy_of(plain, on("go"))), "both take"),
        (game_with(rule=forgets_ctx), "must take ctx before cell"),
        (game_with({"name": str}), "Mine needs a `name` .* with no annotation"),
        (game_with({"hand": list[int]}, hand=[]), r"share the default of Mine\.hand"),
        (match_with(on_timeout=waits), r"waits \(.*cannot await"),
        (match_with(on_timeout=plain), r"plain \(.*must take self, ctx, seat"),
        (match_with(on_time_out=plain), r"plain \(.*is no hook. If it is not `on_timeout`"),
        (match_with({"seat_count": int}, seat_count=3), r"Mine\.seat_count .* leave out"),
        (match_with({"turn": str}, turn="X"), r"Mine\.turn is a field, but BaseMatch uses"),
        (match_with(start=copy_of(plain, on("start"))), "hides a method of BaseMatch"),
        (match_with({"board": int}), "each field of Mine needs a default: .*'board'"),
        (type("Bare", (Game,), {"name": "bare"}), "Bare must be decorated"),
        (define(type("Nameless", (Game,), {})), "Nameless needs a `name`"),
    ],
)
async def test_at_the_start(rumpus, game, message):
    with pytest.raises(GameError, match=message):
        await rumpus(game)


@pytest.mark.parametrize("decorator", [on, timer])
def test_a_decorator_without_a_name(decorator):
    with pytest.raises(GameError, match="on plain needs a name"):
        decorator(plain)


def test_a_rule_with_the_name_of_a_field():
    with pytest.raises(GameError, match=r"Mine\.turn hides an inherited field"):
        match_with(turn=copy_of(plain, on("turn")))


async def test_a_method_may_start_with_on(rumpus):
    client = await (await rumpus(match_with(on_hit=plain))).connect()
    assert (await client.call("match:find"))["seat"] == 0


async def test_a_view_that_is_not_json(rumpus):
    client = await (await rumpus(match_with(view=lambda self, seat: {1}))).connect()
    with pytest.raises(AssertionError, match=r"Mine\.view\(0\): .* not JSON: .*set"):
        await client.call("match:find")


TICKS = itertools.count()


@define
class Slips(Game):
    name = "slips"
    emits = {"score": int}

    score: float = 0
    anything: Any = None
    left: list[int] = Factory(list)
    right: list[int] = Factory(list)
    rows: Table[list[int]] = Factory(lambda: Table({"a": []}))

    @on("do")
    def do(self, ctx, code: str):
        return eval(code, globals(), {"self": self, "ctx": ctx})

    @timer("turn")
    def turn(self, ctx):
        pass


def refuse():
    raise Refused("No")


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("ctx.start_timer('trun', 1)", r"Slips has no rule marked @timer\('trun'\)"),
        ("ctx.start_timer('turn', math.inf)", "cannot run for inf"),
        ("ctx.send('connect')", "keeps the event name 'connect'"),
        ("ctx.send('score', 2**64)", "the event 'score' is not JSON"),
        ("ctx.send('score', 1, to='Ann')", "'Ann' is not a client's id"),
        ("ctx.send('score', 1, to=ctx.client)", r"Client\(.* is not a client's id"),
        ("ctx.send('score', 1, within=ctx.client)", r"Client\(.* is not a client's id"),
        ("ctx.listen([ctx.client.id], [])", r"\['c:.* is not a client's id"),
        ("ctx.remove(ctx.client)", r"Client\(.* is not a client's id"),
        ("self.rows.update({(1, 2): []})", r"a Table's keys are strings, not \(1, 2\)"),
        ("setattr(self, 'rows', Table({1: []}))", "a Table's keys are strings, not 1"),
        ("ctx.hand_over(None, 1)", "a game's id is a string, not None"),
        ("ctx.start_timer('turn', 1e16)", r"cannot run for 1e\+16"),
        ("ctx.send('scroe', 1)", "'scroe' is not in Slips.emits"),
        ("ctx.send('score', 'one')", "not as `emits` says: must be a whole number"),
        ("{1, 2}", "the answer to 'do' is not JSON: .*set"),
        ("ctx.reply(1) or 2", "answered twice"),
        ("setattr(self, 'anything', {1})", r"Slips\.anything cannot be stored"),
        ("setattr(self, 'score', math.inf)", r"Slips\.score cannot be stored: inf"),
        ("self.left.append(1) or ctx.unchanged()", r"changed left, but called ctx\.unchanged"),
        ("ctx.unchanged() or ctx.chance.random()", "drew chance"),
        ("self.left.append(1) or refuse()", "changed left, but refused"),
        ("ctx.start_timer('turn', 1) or refuse()", "refused too late"),
        ("self.rows.read['a'].append(1)", r"changed rows\['a'\], which it got only to read"),
        ("next(TICKS)", "sends something else when replayed"),
        ("self.left.append(next(TICKS))", "leaves left different when replayed"),
        ("ctx.tell('lobby', Deep(set()))", "no @receive rule of slips takes a Deep"),
        ("ctx.end()", "the lobby cannot end"),
    ],
)
async def test_in_a_rule(rumpus, code, message):
    client = await (await rumpus(Slips)).connect()
    with pytest.raises(
        AssertionError, match=rf"(?s)Slips\.do \(.*test_mistakes.py:\d+\).*{message}"
    ):
        await client.call("do", code)


async def test_one_object_in_two_places_is_found_when_it_matters(rumpus):
    client = await (await rumpus(Slips)).connect()
    await client.call("do", "setattr(self, 'left', self.right)")
    with pytest.raises(AssertionError, match="held in two places"):
        await client.call("do", "self.left.append(1)")


async def test_nan_goes_out_as_null(rumpus):
    client = await (await rumpus(Slips)).connect()
    assert await client.call("do", "{'x': math.nan, 'y': -math.inf}") == {"x": None, "y": None}
    assert math.isfinite(await client.call("do", "1e308"))


async def test_a_wait_that_cannot_end_shows_what_did_arrive(rumpus):
    client = await (await rumpus(Slips)).connect()
    await client.call("do", "ctx.send('score', 41)")
    with pytest.raises(AssertionError, match=r"No 'winner' within 600 s.*\n  score 41"):
        await client.receive("winner")


async def test_a_failing_on_join_is_named(rumpus):
    def on_join(self, ctx):
        raise KeyError("oops")

    server = await rumpus(game_with(on_join=on_join))
    with pytest.raises(AssertionError, match=r"on_join \(.*test_mistakes.py:\d+\).*oops"):
        await server.connect()

"""An alias made by `type`, or a name defined further down, works wherever a plain type does."""

from typing import TYPE_CHECKING, Annotated, NotRequired, ReadOnly, TypedDict

import pytest
from attrs import Factory, define, frozen

from realtime import (
    Context,
    Game,
    GameError,
    Length,
    Match,
    Named,
    Range,
    Refused,
    Secret,
    Table,
    camel_case,
    check,
    check_data,
    on,
)
from realtime.schema.json_schema import describe

if TYPE_CHECKING:
    from decimal import Decimal

type Small = Annotated[int, Range(0, 9)]
type Seat = int
type Pairs[V, K] = dict[K, tuple[V, V]]
type Perhaps[T] = T | None
type Cards = Table[Card]
type Title = Annotated[str, Length(1, 5), Named("Title")]
type Password = Secret
type Ctx = Context
type Tree = list[Tree]
type Row[T = int] = list[T]
type Nothing = None
type Prices = list[Decimal]
type Loop = Loop
type Starred[*T] = tuple[*T]
type Quoted = list["Card"]


@define
class Album(Game):
    name = "album"

    cards: Cards = Factory(Table)

    @on("put")
    def put(self, context: Ctx, card: Card):
        self.cards["only"] = card

    @on("look")
    def look(self, ctx):
        card = self.cards["only"]
        return [card.title, card.scores[1][1], card.key == "open", type(card.back).__name__]


@frozen
class Card:
    title: Title
    scores: Pairs[Small, Seat]
    key: Password
    back: Perhaps[Card] = None


CARD = {"Title": "ace", "scores": {"1": [2, 3]}, "key": "open"}


async def test_they_are_checked_and_stored(rumpus):
    server = await rumpus(Album)
    client = await server.connect()
    assert "error" in await client.call("put", CARD | {"scores": {"1": [2, 10]}})
    assert "error" in await client.call("put", CARD | {"Title": "longer"})
    assert "error" not in await client.call("put", CARD | {"back": CARD})
    await server.restart()
    assert await (await server.connect()).call("look") == ["ace", 3, False, "Card"]


async def test_an_alias_that_contains_itself_is_named(rumpus):
    @define
    class Forest(Game):
        name = "forest"
        trees: Tree = Factory(list)

    with pytest.raises(GameError, match=r"Forest\.trees cannot be stored: Tree contains itself"):
        await rumpus(Forest)


async def test_an_unknown_name_is_an_authors_mistake(rumpus):
    @define
    class Typo(Game):
        name = "typo"

        @on("put")
        def put(self, ctx, card: Crad):  # noqa: F821
            pass

    with pytest.raises(GameError, match=r"Typo\.put.*Crad"):
        await rumpus(Typo)


@frozen
class Branch:
    twigs: list[Branch]
    named: dict[int, Branch] = Factory(dict)
    note: Note | None = None


class Note(TypedDict):
    ink: ReadOnly[bytes]
    size: ReadOnly[NotRequired[Small]]
    replies: Annotated[NotRequired[list[Note]], Length(0, 1)]


async def test_a_class_that_contains_itself_survives_a_restart(rumpus):
    note = Note(ink=b"a", replies=[Note(ink=b"b", size=1)])
    tree = Branch([Branch([Branch([], note=note)])], {1: Branch([], {2: Branch([])})})

    @define
    class Garden(Game):
        name = "garden"
        tree: Branch = Branch([])

        @on("grow")
        def grow(self, ctx):
            self.tree = tree

        @on("look")
        def look(self, ctx):
            return self.tree == tree

    server = await rumpus(Garden)
    await (await server.connect()).call("grow")
    await server.restart()
    assert await (await server.connect()).call("look") is True


@camel_case
@frozen
class Box[T]:
    top_item: T


class Slot[T](TypedDict):
    item: T


@pytest.mark.parametrize(
    ("hint", "good", "bad"),
    [
        (Row, [1], ["1"]),
        (Row[str], ["1"], [1]),
        (Nothing, None, 1),
        (Note, {"ink": b"", "size": 9}, {"ink": b"", "size": 10}),
        (Note, {"ink": b"", "replies": []}, {"ink": b"", "replies": [{"ink": b""}] * 2}),
        (Slot[int], {"item": 1}, {"item": "1"}),
    ],
)
def test_defaults_and_qualifiers_lose_no_check(hint, good, bad):
    assert check(hint, good) == good
    with pytest.raises(Refused):
        check(hint, bad)


@frozen
class Bill:
    total: Decimal


class Receipt(TypedDict):
    total: Decimal


def sending(hint):
    @define
    class Sender(Game):
        name = "sender"
        emits = {"event": hint}

    return Sender


UNREADABLE = [
    (Prices, "Prices.*Decimal.*TYPE_CHECKING"),
    (Bill, "Bill.*Decimal"),
    (Receipt, "Receipt.*Decimal"),
    (Starred[int, str], "Starred"),
]


@pytest.mark.parametrize(
    ("hint", "message"),
    [*UNREADABLE, (Loop, "Loop"), (Tree, "Tree"), (Quoted, "Quoted"), (Box, "Box")],
)
async def test_a_type_that_cannot_be_used_is_named(rumpus, hint, message):
    @define
    class Keeper(Game):
        name = "keeper"
        kept: hint = None

    with pytest.raises(GameError, match=f"Keeper.kept|{message}"):
        await rumpus(Keeper)
    with pytest.raises(GameError, match=message):
        check_data(hint, {})


@pytest.mark.parametrize(("hint", "message"), UNREADABLE)
def test_the_schema_names_a_type_that_it_cannot_read(hint, message):
    with pytest.raises(GameError, match=message):
        describe(sending(hint))


def test_the_schema_is_loose_about_endless_and_generic_types():
    schema = describe(sending((Tree, Box[int], Slot[int])))
    event = schema["properties"]["serverToClient"]["properties"]["event"]
    assert event["prefixItems"] == [{}, {"$ref": "#/$defs/Box"}, {"$ref": "#/$defs/Slot"}]
    assert schema["$defs"]["Box"]["properties"] == {"topItem": {}}


def test_an_unknown_type_of_view_is_named():
    @define
    class Auction(Match):
        name = "auction"

        def view(self, seat) -> Decimal: ...

    with pytest.raises(GameError, match=r"Auction\.view.*Decimal"):
        Auction.lobby()


def test_a_field_may_be_declared_again_with_a_later_type():
    @define
    class Base(Game):
        piece: object = None

    @define
    class Derived(Base):
        piece: Later | None = None

    class Later: ...

    assert Derived(Later()).piece is not None

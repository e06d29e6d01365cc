"""An alias made by `type`, or a name defined further down, works wherever a plain type does."""

from typing import Annotated

import pytest
from attrs import Factory, define, frozen

from realtime import Context, Game, GameError, Length, Named, Range, Secret, Table, on

type Small = Annotated[int, Range(0, 9)]
type Seat = int
type Pairs[V, K] = dict[K, tuple[V, V]]
type Perhaps[T] = T | None
type Cards = Table[Card]
type Title = Annotated[str, Length(1, 5), Named("Title")]
type Password = Secret
type Ctx = Context
type Tree = list[Tree]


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

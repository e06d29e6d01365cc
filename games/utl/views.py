"""What each seat may see of its channel. No card leaves a channel by any other way."""

import math
from collections.abc import Iterable
from typing import TYPE_CHECKING

from games.utl.deck import Question
from games.utl.events import ChannelView, Dialect, Entry, Status
from games.utl.pieces import Seat
from games.utl.settings import Ctx

if TYPE_CHECKING:
    from games.utl.rounds import Rounds

NO_QUESTION: Question = {"id": 0, "text": ""}


def show(ctx: Ctx, game: Rounds, only: Seat | None = None, hide_question: bool = False) -> None:
    _send(ctx, game, [only] if only else game.seats, hide_question)


def show_tick(ctx: Ctx, game: Rounds) -> None:
    tick = {"channel": {"timer": game.seconds_to_answer}}
    ctx.send("updateChannel", tick, to=Dialect.CLASSIC.listeners)
    _send(ctx, game, [seat for seat in game.seats if seat.guest.dialect is Dialect.DOCUMENT])


def _send(ctx: Ctx, game: Rounds, viewers: list[Seat], hide_question: bool = False) -> None:
    if not viewers:
        return
    on_table = _cards_on_table(game)
    public = _public_view(ctx, game, on_table)
    question = NO_QUESTION
    if game.question is not None and not hide_question:
        question = ctx.settings.deck.questions[game.question]
    for seat in viewers:
        entries, place = public["players"].copy(), game.seats.index(seat)
        if not entries[place]["connected"]:
            continue
        if seat.id not in on_table:
            entries[place] = _holding(ctx, entries[place], seat.hand, seat.selection)
        if seat.guest.dialect is Dialect.CLASSIC:
            view = {**public, "players": entries, "deckQuestion": question}
            ctx.send("updateChannel", {"channel": view}, to=seat.guest.client)
        else:
            view = {**public, "players": entries, "deckQuestion": question["text"]}
            ctx.send("channel/update", {"channel": view}, to=seat.guest.client)


def _cards_on_table(game: Rounds) -> dict[int | None, list[int]]:
    """The cards that everybody sees, by the entry that shows them."""
    if game.status is Status.WAITING_GAME:
        return {game.judge: game.winning_cards}
    return {carrier: game.seat(author).submission for carrier, author in game.carried.items()}


def _public_view(ctx: Ctx, game: Rounds, on_table: dict[int | None, list[int]]) -> ChannelView:
    terms = game.terms
    return {
        "id": int(ctx.game_id),
        "name": terms.name,
        "type": "UTL",
        "admin": game.seat(game.admin).guest.named,
        "players": [_entry(ctx, game, seat, on_table.get(seat.id)) for seat in game.seats],
        "currentStatus": game.status,
        "timer": _seconds_left(ctx, game),
        "opts": {
            "minPlayersCount": terms.min_players,
            "maxPlayersCount": terms.max_players,
            "playerMaxPoint": terms.target,
        },
    }


def _entry(ctx: Ctx, game: Rounds, seat: Seat, shown: list[int] | None) -> Entry:
    guest = seat.guest
    entry: Entry = {
        "id": guest.id,
        "name": guest.name,
        "score": seat.score,
        "hand": [],
        "answers": [],
        "isGameMaster": guest.id == game.judge,
        "connected": ctx.is_connected(guest.client),
    }
    return _holding(ctx, entry, shown, range(len(shown))) if shown else entry


def _holding(ctx: Ctx, entry: Entry, cards: list[int], chosen: Iterable[int]) -> Entry:
    answers = ctx.settings.deck.answers
    return entry | {"hand": [answers[card] for card in cards], "answers": list(chosen)}


def _seconds_left(ctx: Ctx, game: Rounds) -> int:
    if game.status is Status.PLAYING_CARD:
        return game.seconds_to_answer
    return math.ceil(ctx.time_left("pick") or 0)

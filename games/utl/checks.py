"""What must hold after every input of a soak, and what nobody else may be sent."""

from collections.abc import Collection, Iterable
from functools import cached_property
from typing import Any

from games.utl.channel import Channel
from games.utl.directory import Directory
from games.utl.events import Status
from games.utl.pieces import HAND_SIZE
from games.utl.requests import name_key
from games.utl.settings import Ctx
from realtime import Soak

_CREATING = "createChannel", "channel/create"


class Checks(Soak):
    def is_finished(self, game: Any) -> bool:
        return (
            isinstance(game, Channel)
            and game.status is Status.IDLE
            and any(seat.score >= game.terms.target for seat in game.seats)
        )

    def check(self, game: Any, ctx: Ctx) -> None:
        if isinstance(game, Directory):
            _check_lobby(game, ctx)
        elif game.seats:
            _check_seats(game, ctx)
            _check_cards(game, ctx)

    @cached_property
    def telltale_texts(self) -> dict[int, str]:
        """By card. One whose words are part of another card would look like a leak."""
        deck = self.game_settings.deck
        everything = "\n".join(
            str(value) for card in (*deck.questions, *deck.answers) for value in card.values()
        )
        texts = (answer["text"] for answer in deck.answers)
        return {card: text for card, text in enumerate(texts) if everything.count(text) == 1}

    def secrets(self, game: Any, ctx: Ctx) -> Iterable[tuple[str, Collection[str]]]:
        """Unplayed cards, and the ids of private channels."""
        if isinstance(game, Directory):
            # Only the lobby's answer to the creator may name one.
            creator = (ctx.client.id,) if ctx.event in _CREATING else ()
            yield from ((key, creator) for key, c in game.channels.items() if c.terms.private)
            return
        texts = self.telltale_texts
        for seat in game.seats:
            played = seat.submission if game.status is Status.JUDGING_CARD else ()
            owner = (seat.guest.client,)
            yield from ((texts[c], owner) for c in seat.hand if c in texts and c not in played)

    def readers(self, game: Any, event: str | None, data: Any) -> Collection[str] | None:
        """Whispers, and what a player has selected so far."""
        if event == "chat/message" and "isPrivate" in data:
            names = data["player"], data["isPrivate"]["name"]
            return [game.users.read[name_key(name)].guest.client for name in names]
        if event in ("updateChannel", "channel/update") and game.status is Status.PLAYING_CARD:
            shown = [e["id"] for e in data["channel"].get("players", ()) if e["answers"]]
            if shown:
                return [seat.guest.client for seat in game.seats if shown == [seat.id]]
        return None


def _check_lobby(lobby: Directory, ctx: Ctx) -> None:
    users, online = lobby.users.read, lobby.online.read
    assert len(lobby.channels) <= ctx.settings.max_channels, "there are too many channels"
    for client, key in online.items():
        assert users[key].guest.client == client, "two connections have one name"
        assert (client in lobby.waiting) != bool(users[key].channel), "neither waits nor sits"
    assert all(client in online for client in lobby.waiting), "somebody waits who has gone"
    for user in users.values():
        assert user.place or user.guest.client in online, "a name is kept for nobody"


def _check_seats(game: Channel, ctx: Ctx) -> None:
    ids, status = [seat.id for seat in game.seats], game.status
    assert len(set(ids)) == len(ids) <= game.terms.max_players, "a seat is one too many"
    assert game.admin in ids, "the admin has no seat"
    if status is Status.IDLE:
        assert game.judge is None, "there is a judge between games"
    else:
        assert game.judge in ids, "the judge has no seat"
        assert len(ids) >= game.terms.min_players, "too few are playing"
    for timer, phase in ("tick", Status.PLAYING_CARD), ("pick", Status.JUDGING_CARD):
        assert (ctx.time_left(timer) is not None) == (status is phase), f"{timer} in {status}"
    authors = sorted(seat.id for seat in game.answering) if status is Status.JUDGING_CARD else []
    carried = sorted(game.carried), sorted(game.carried.values())
    assert carried == (authors, authors), "an answer is not carried exactly once"


def _check_cards(game: Channel, ctx: Ctx) -> None:
    held = [card for seat in game.seats for card in seat.hand]
    cards = sorted(held + game.piles.answers + game.piles.discards)
    in_play = 0 if game.status is Status.IDLE else len(ctx.settings.deck.answers)
    assert cards == list(range(in_play)), "a card was lost or copied"
    if game.status in (Status.PLAYING_CARD, Status.JUDGING_CARD):
        assert all(len(seat.hand) == HAND_SIZE for seat in game.seats), "a hand is not full"
        assert not game.seat(game.judge).selection, "the judge has answered"
    if game.status is Status.JUDGING_CARD:
        sizes = {len(set(seat.selection)) for seat in game.answering}
        assert sizes == {game.blanks}, "an answer does not fill the blanks"

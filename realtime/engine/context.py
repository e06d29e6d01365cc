"""The `Context` that a rule gets. Afterwards it holds what came of the input."""

import math
import re
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from protocol.socketio import RESERVED_EVENTS, encode_arguments
from realtime.api.chance import Chance
from realtime.api.checking import to_wire
from realtime.api.clients import (
    CLIENT_PREFIX,
    EVERYONE,
    GROUP_PREFIX,
    PLAYER_PREFIX,
    Audience,
    Client,
)
from realtime.api.errors import GameError, Refused
from realtime.api.game import Game
from realtime.engine.effects import Create, Detach, Effect, Keys, Listen, Post, Reply, Send
from realtime.engine.rule import MESSAGE, SYSTEM, TICKET, TIMER
from realtime.engine.timers import timer_id

if TYPE_CHECKING:
    from realtime.engine.instance import Instance

#: The timer of a held seat. Its key is the client's id.
GRACE = "$grace"

_BULKY_BYTES = 32 * 1024
#: Further off, a due time would not fit the store's integers.
_LONGEST_TIMER_SECONDS = 1e12
_GAME_ID = re.compile(r"[\w.-]{1,64}", re.ASCII)
_AUDIENCE_PREFIXES = (CLIENT_PREFIX, PLAYER_PREFIX, GROUP_PREFIX, EVERYONE)


# Effects are carried out after the commit, where an error would end the server and not one rule.
# So all that they hold is checked here.


def _key(key: object) -> str:
    if not (isinstance(key, str) and key.startswith(_AUDIENCE_PREFIXES)):
        raise GameError(f"{key!r} is not a client's id, a player's id or a group(...)")
    return key


def _keys(audience: Audience) -> Keys:
    if isinstance(audience, str) or not hasattr(audience, "__iter__"):
        return _key(audience)
    return tuple(sorted(map(_key, audience)))


def _client_id(client_id: object) -> str:
    if not isinstance(client_id, str):
        raise GameError(f"{client_id!r} is not a client's id")
    return client_id


class RuleContext:
    """See `realtime.Context` for what the public members promise."""

    # Most inputs leave these as they are, so they cost nothing to set up.
    #: The journal entry, if the input changed something.
    entry: bytes | None = None
    #: Whether the rule used something that a replay must repeat, whatever it promised.
    touched = False
    #: Whether the game's own fields are as they were, so that `on_change` has nothing to do.
    quiet = False
    #: False if no player could tell that the entry was lost, so that it can join any later commit.
    noticeable = True
    answered = False
    drew_chance = False
    #: Whether there is a `Post` or `Create` among the effects.
    reaches_out = False
    #: Whether it sent something large, which is slow to make and much to keep.
    bulky = False
    refusal: Refused | None = None
    _chance: Chance | None = None

    def __init__(self, instance: Instance, event: str, sender: Client | None, now_ms: int) -> None:
        self.instance = instance
        self.event = event
        self.sender = sender
        self.now_ms = now_ms
        self.effects: list[Effect] = []
        self.changed = True

    @property
    def settings(self) -> Any:
        return self.instance.settings

    @property
    def game_id(self) -> str:
        return self.instance.game_id

    @property
    def client(self) -> Client:
        if self.sender is None:
            raise GameError(f"ctx.client: no client sent {self.event!r}")
        return self.sender

    @property
    def now(self) -> float:
        return self.now_ms / 1000

    @property
    def chance(self) -> Chance:
        if self._chance is None:
            # Each input has dice of its own, so that a snapshot needs only the seed.
            instance = self.instance
            self._chance = instance.service.dice(f"{instance.seed}/{instance.sequence}")
            self.drew_chance = True
        return self._chance

    def send(
        self,
        event: str,
        *arguments: Any,
        to: Audience = EVERYONE,
        skip: Audience = (),
        within: str | None = None,
    ) -> None:
        if event in RESERVED_EVENTS:
            raise GameError(f"Socket.IO keeps the event name {event!r} for itself")
        try:
            json, attachments = encode_arguments([event, *arguments], to_wire)
        except TypeError as error:
            raise GameError(f"the event {event!r} is not JSON: {_cause(error)}") from None
        if len(json) > _BULKY_BYTES:
            self.bulky = True
        if within is not None:
            _key(within)
        receivers = EVERYONE if to is EVERYONE else _keys(to)
        self.effects.append(Send(json, attachments, receivers, _keys(skip) if skip else (), within))

    def reply(self, *arguments: Any) -> None:
        self._claim_answer()
        try:
            json, attachments = encode_arguments([*arguments], to_wire)
        except TypeError as error:
            raise GameError(f"the answer to {self.event!r} is not JSON: {_cause(error)}") from None
        if len(json) > _BULKY_BYTES:
            self.bulky = True
        self.effects.append(Reply(json, attachments))

    def _claim_answer(self) -> None:
        if self.answered:
            raise GameError(f"{self.event!r} is answered twice: use one reply, return or hand-over")
        self.answered = True

    def listen(self, client_id: str, groups: Iterable[str]) -> None:
        keys = (groups,) if isinstance(groups, str) else tuple(groups)
        if not all(key.startswith(GROUP_PREFIX) for key in keys):
            raise GameError("ctx.listen takes groups, as group(...) makes them")
        self.effects.append(Listen(_client_id(client_id), keys))

    def unchanged(self) -> None:
        self.changed = False

    def start_timer(self, name: str, seconds: float, key: str = "") -> None:
        if not -math.inf < seconds < _LONGEST_TIMER_SECONDS:
            raise GameError(f"the timer {name!r} cannot run for {seconds} seconds")
        due = self.now_ms + max(1, round(seconds * 1000))
        self.instance.timers.start(self._timer(name, key), due)
        self.touched = True

    def cancel_timer(self, name: str, key: str = "") -> None:
        self.instance.timers.cancel(self._timer(name, key))
        self.touched = True

    def time_left(self, name: str, key: str = "") -> float | None:
        due = self.instance.timers.due(self._timer(name, key))
        return None if due is None else max(0, due - self.now_ms) / 1000

    def _timer(self, name: str, key: str) -> str:
        rulebook = self.instance.rulebook
        if (TIMER, name) not in rulebook.rules:
            raise GameError(f"{rulebook.kind} has no rule marked @timer({name!r})")
        return timer_id(name, key)

    def is_connected(self, client_id: str) -> bool:
        instance = self.instance
        if not instance.rulebook.tracks_members:
            raise GameError("a lobby knows who is connected only if it has on_join or on_leave")
        held = timer_id(GRACE, client_id) in instance.timers.table
        return client_id in instance.members and not held

    def remove(self, client_id: str) -> None:
        self._take_out(Detach(client_id))

    def disconnect(self, client_id: str) -> None:
        self._take_out(Detach(client_id, disconnect=True))

    def _take_out(self, detach: Detach) -> None:
        self.instance.members.pop(_client_id(detach.client_id), None)
        self.cancel_timer(GRACE, detach.client_id)
        self.effects.append(detach)

    def create(self, game: Game, game_id: str | None = None) -> str:
        if game_id is None:
            game_id = self.chance.code(10)
        if not _GAME_ID.fullmatch(game_id):
            raise GameError("a game's id is 1 to 64 letters, digits, dots, dashes or underscores")
        child = self.instance.create(game, game_id, self.now_ms)
        self.effects += Create(child), Post(game_id, SYSTEM, "$create", b"[]")
        self.touched = self.reaches_out = True
        return game_id

    def tell(self, game_id: str, message: object) -> None:
        self._post(game_id, MESSAGE, message, None)
        self.touched = True

    def hand_over(self, game_id: str, ticket: object) -> None:
        self._claim_answer()
        self._post(game_id, TICKET, ticket, self.client)

    def _post(self, game_id: str, kind: str, message: object, client: Client | None) -> None:
        if not isinstance(game_id, str):
            raise GameError(f"a game's id is a string, not {game_id!r}")
        rule = self.instance.service.receiver_of(message)
        self.effects.append(Post(game_id, kind, rule.name, rule.encode([message]), client))
        self.reaches_out = True

    def end(self) -> None:
        if self.instance.rulebook.is_lobby:
            raise GameError("the lobby cannot end")
        self.instance.ended = self.touched = True

    def derive_secret(self, purpose: str) -> str:
        instance = self.instance
        return instance.service.keys.derive(f"game/{instance.seed}/{purpose}")

    def issued_token(self) -> str | None:
        client = self.client
        return self.instance.service.keys.issue(client.id) if client.token_is_issued else None


def _cause(error: TypeError) -> BaseException:
    return error.__cause__ or error

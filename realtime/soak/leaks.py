"""Who may receive what, noted when a rule sends it and enforced on the frames that arrive."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from functools import lru_cache

import orjson
from attrs import frozen

from protocol.socketio import decode_arguments
from realtime.bots.soak import Soak
from realtime.engine.context import RuleContext
from realtime.engine.effects import Reply, Send
from realtime.engine.instance import OK
from realtime.testing.client import as_data
from realtime.testing.inspector import rule_of

#: Every bot's token and every client's id in a soak has one of these in it.
TOKEN_MARK = "~soak-token-"
CLIENT_MARK = "~soak-client-"

_PLAYER_ID = re.compile(r'"p:[0-9a-f]{32}"')


@frozen
class Restriction:
    what: str
    readers: Collection[str]
    address: str
    rule: str


class Leaks:
    def __init__(self, plan: Soak) -> None:
        self._plan = plan
        self._has_readers = type(plan).readers is not Soak.readers
        self._watches = self._has_readers or type(plan).secrets is not Soak.secrets
        #: By the JSON on its way: the restrictions on each time that it was sent.
        self._on_the_way: dict[str, list[list[Restriction]]] = {}

    def note(self, ctx: RuleContext) -> None:
        if not self._watches:
            return
        sent = [e for e in ctx.effects if isinstance(e, Send | Reply) and e is not OK]
        if not sent:
            return
        game, place = ctx.instance.game, (ctx.instance.address, rule_of(ctx))
        secrets: defaultdict[Collection[str], list[str]] = defaultdict(list)
        for text, ids in self._plan.secrets(game, ctx):
            secrets[ids if type(ids) is tuple else _ids(ids)].append(_as_in_json(text))
        for effect in sent:
            # Searching a `str` is quicker than searching `bytes`.
            json = effect.json.decode()
            # One secret is enough to keep a message to its readers.
            restrictions = [
                Restriction(f"the secret '{found}'", ids, *place)
                for ids, texts in secrets.items()
                if (found := next(filter(json.__contains__, texts), None))
            ]
            if self._has_readers:
                values = decode_arguments(effect.json, effect.attachments)
                event = values.pop(0) if type(effect) is Send else None
                if (readers := self._plan.readers(game, event, as_data(values))) is not None:
                    what = "an answer" if event is None else f"the event {event!r}"
                    restrictions.append(Restriction(f"{what} for others", _ids(readers), *place))
            self._on_the_way.setdefault(json, []).append(restrictions)

    def broken_by(self, message: str, plain: bool, ids: Sequence[str]) -> Restriction | None:
        """What forbids this message to the client that has these ids, if anything does."""
        if not self._on_the_way:
            return None
        json = f'["message",{message}]' if plain else message[message.find("[") :]
        broken = None
        for restrictions in self._on_the_way.get(json, ()):
            broken = next((r for r in restrictions if not any(i in r.readers for i in ids)), None)
            if broken is None:
                break
        return broken

    def all_arrived(self) -> None:
        self._on_the_way.clear()


def exposed_by(message: str, own_token: str) -> str | None:
    """What no game may send, if it is in this message."""
    if "~" in message:
        if CLIENT_MARK in message:
            return "a client's id"
        if TOKEN_MARK in message.replace(own_token, ""):
            return "another player's token"
    return "a player's id" if _PLAYER_ID.search(message) else None


@lru_cache(maxsize=10_000)
def _as_in_json(text: str) -> str:
    return orjson.dumps(text)[1:-1].decode()


def _ids(readers: Collection[str]) -> Collection[str]:
    """A copy, since the game may change its own list before the message arrives."""
    return (readers,) if isinstance(readers, str) else tuple(readers)

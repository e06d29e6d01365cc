"""Safe retries: the answer to each recent request that carried a `$rid`."""

import base64
from collections import OrderedDict
from collections.abc import Mapping
from functools import partial

import orjson

from realtime.actors.calls import Call
from realtime.actors.journal import Journal
from realtime.actors.limits import Limits
from realtime.api.clients import fingerprint
from realtime.engine.effects import Reply
from realtime.engine.instance import refusal_reply
from realtime.engine.keys import Keys

_OVERHEAD_BYTES = 300
_UNREADABLE = refusal_reply("Already done")


def receipt_key(service: str, player: str, retry_id: str) -> str:
    return f"{fingerprint(f'{service}/{player}')}/{fingerprint(retry_id)}"


def _owner(key: str) -> str:
    return key.partition("/")[0]


class Receipts:
    """Answers are kept sealed, since one may hold a token or a derived secret."""

    def __init__(
        self, journal: Journal, limits: Limits, keys: Keys, stored: Mapping[str, bytes]
    ) -> None:
        self._keys = keys
        self._journal = journal
        self._limits = limits
        #: Players in order of their last use, and each one's answers from oldest to newest.
        self._players: OrderedDict[str, dict[str, bytes]] = OrderedDict()
        self._bytes = 0
        self._count = 0
        #: Requests on their way, and the repeats that wait for them: one for each connection.
        self._pending: dict[str, list[Call]] = {}
        for key, text in sorted(stored.items(), key=lambda item: orjson.loads(item[1])[0]):
            self._count = orjson.loads(text)[0]
            self._keep(key, text)

    def claim(self, call: Call, key: str) -> bool:
        """Whether the call is the first with this key. If not, it gets the first one's answer."""
        if key in self._pending:
            call.hold()
            self._pending[key].append(call)
            return False
        if text := self._players.get(_owner(key), {}).get(key):
            call.answer(self.reply_in(text))
            return False
        self._pending[key] = []
        call.receipt = key
        call.on_answer = partial(self._answer_repeats, key)
        return True

    def record(self, key: str, reply: Reply) -> None:
        """Store the answer in the same commit as the input that gave it."""
        self._count += 1
        attachments = [base64.b64encode(data).decode() for data in reply.attachments]
        sealed = self._keys.seal(orjson.dumps((reply.json.decode(), attachments)))
        text = orjson.dumps((self._count, sealed))
        self._journal.batch().receipts[key] = text
        self._keep(key, text)

    def reply_in(self, text: bytes) -> Reply:
        if (answer := self._keys.unseal(orjson.loads(text)[1])) is None:
            return _UNREADABLE
        json, attachments = orjson.loads(answer)
        return Reply(json.encode(), [base64.b64decode(data) for data in attachments])

    def _answer_repeats(self, key: str, reply: Reply) -> None:
        for repeat in self._pending.pop(key, ()):
            repeat.answer(reply)
            repeat.release()

    def _keep(self, key: str, text: bytes) -> None:
        owner = _owner(key)
        answers = self._players.setdefault(owner, {})
        self._players.move_to_end(owner)
        answers[key] = text
        self._bytes += len(text) + _OVERHEAD_BYTES
        while len(answers) > self._limits.receipts_per_player or (
            len(answers) > 1
            and sum(map(len, answers.values())) > self._limits.receipt_bytes_per_player
        ):
            self._forget_oldest(owner)
        while self._bytes > self._limits.receipt_bytes:
            self._forget_oldest(next(iter(self._players)))

    def _forget_oldest(self, owner: str) -> None:
        answers = self._players[owner]
        key = next(iter(answers))
        self._bytes -= len(answers.pop(key)) + _OVERHEAD_BYTES
        self._journal.batch().receipts[key] = None
        if not answers:
            del self._players[owner]

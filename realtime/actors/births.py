"""A new game as a message, for when it belongs on another node than the game that made it."""

import orjson

from realtime.engine.effects import Post
from realtime.engine.instance import Instance
from realtime.engine.rule import SYSTEM
from realtime.engine.service import Service
from realtime.engine.snapshots import restore, stored_form
from realtime.store.interface import StoredGame

BIRTH = "$birth"


def birth_of(child: Instance) -> Post:
    stored = stored_form(child)
    payload = orjson.dumps((stored.head, stored.rows), default=bytes.decode)
    return Post(child.game_id, SYSTEM, BIRTH, payload)


def newborn(service: Service, post: Post, downtime_ms: int) -> Instance:
    head, tables = orjson.loads(post.payload)
    rows = {
        name: {key: text.encode() for key, text in table.items()} for name, table in tables.items()
    }
    child = restore(service, post.game_id, StoredGame(head.encode(), rows, []))
    child.downtime = downtime_ms
    return child

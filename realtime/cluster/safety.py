"""Holds the engine's settings against the promise that nothing confirmed is lost."""

import logging

from realtime.cluster.engine import Engine, EngineLost
from realtime.store.interface import StoreError

log = logging.getLogger("rumpus")

_NEEDED = {
    "appendonly": "yes",
    "appendfsync": "always",
    "no-appendfsync-on-rewrite": "no",
    "maxmemory-policy": "noeviction",
}
#: Past it the engine cuts a node off, and by default a burst of large messages is enough.
_BUFFER_LIMIT, _NO_LIMIT = "client-output-buffer-limit", "pubsub 0 0 0"


async def check_settings(engine: Engine, *, accept_loss: bool) -> None:
    if b"cluster_enabled:1" in await engine.command(b"INFO", "cluster"):
        raise StoreError(f"{engine.name} is in cluster mode: Rumpus needs `cluster-enabled no`")
    try:
        found = await engine.command(b"CONFIG", "GET", *_NEEDED, _BUFFER_LIMIT)
    except EngineLost:
        await engine.command(b"PING")
        found = {}
    if risk := _risk(found):
        if not accept_loss:
            raise StoreError(f"{engine.name} {risk}. --accept-data-loss goes on regardless")
        log.warning("%s %s", engine.name, risk)
    if _NO_LIMIT.encode() not in found.get(_BUFFER_LIMIT.encode(), b""):
        advice = f"set `{_BUFFER_LIMIT} {_NO_LIMIT}`"
        log.warning("%s may cut a busy node off, whose players reconnect: %s", engine.name, advice)


def _risk(found: dict[bytes, bytes]) -> str:
    wrong = [f"`{k} {v}`" for k, v in _NEEDED.items() if found.get(k.encode()) != v.encode()]
    if not found:
        return f"hides its settings, and loses confirmed moves without {' and '.join(wrong)}"
    return f"can lose confirmed moves: set {' and '.join(wrong)}" if wrong else ""

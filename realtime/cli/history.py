"""A game's journal, applied again and described step by step as JSON data."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import TYPE_CHECKING, Any, cast

import orjson
from attrs import define

from protocol import jsontext
from realtime.actors.audiences import Audiences
from realtime.api.clients import PLAYER_PREFIX, Client
from realtime.cli.failures import Failure
from realtime.cli.printing import Step, cause_of, warn
from realtime.engine.context import GRACE
from realtime.engine.effects import Attach, Create, Detach, Effect, Listen, Post, Reply, Send
from realtime.engine.effects import digest as digest_of
from realtime.engine.instance import Instance
from realtime.engine.rule import SYSTEM
from realtime.engine.service import Service
from realtime.engine.snapshots import Entry, replay, restore, state_of
from realtime.engine.timers import timer_id
from realtime.net import Outgoing
from realtime.store.interface import StoredGame

if TYPE_CHECKING:
    from realtime.actors.session import Session


def first_of_last_version(heads: Iterable[tuple[int, bytes]]) -> int:
    """The first entry since the last migration. Earlier ones were made for another state."""
    _, latest = next(groupby(heads, lambda head: orjson.loads(head[1])["version"]))
    return min(sequence for sequence, _ in latest) + 1


def retrace(
    service: Service, address: str, stored: StoredGame, start: int, player: str | None
) -> Iterator[Step]:
    """The beginning, each entry from `start` on, and the end. A player's view has no state."""
    try:
        instance = restore(service, address.partition("/")[2], stored)
    except Exception as error:
        raise Failure(
            f"today's code cannot load this snapshot of {address} ({cause_of(error)}). "
            "--from starts at a later one"
        ) from None
    if instance.migrated and stored.entries:
        warn("these entries are of an earlier version, so the state may not be as it was then")
    view = None if player is None else _View(instance, _find_player(instance, stored, player))
    skipped = max(0, start - 1 - instance.sequence)
    for text in stored.entries[:skipped]:
        if error_text := _apply(instance, text, view).get("error"):
            raise Failure(f"entry {Entry.read(text).sequence} now fails: {error_text}")
    state = _State(instance) if view is None else None
    yield _mark("start", instance, address, state)
    differing = 0
    for text in stored.entries[skipped:]:
        step = _apply(instance, text, view)
        differing += step["differs"]
        if "error" in step:
            yield step
            raise Failure(f"entry {step['sequence']} now fails, so the replay ends there")
        if state is not None:
            yield step | {"changes": state.changes()}
        elif step["outputs"] or step["input"] or step["differs"]:
            yield step
    yield _mark("end", instance, address, state) | {"differing": differing}


def _mark(name: str, instance: Instance, address: str, state: _State | None) -> Step:
    step = {"step": name, "id": address, "sequence": instance.sequence, "time_ms": instance.time_ms}
    return step if state is None else step | {"state": state.data}


def _apply(instance: Instance, text: bytes, view: _View | None) -> Step:
    entry = Entry.read(text)
    client = entry.client
    step: Step = {"step": "entry", "sequence": entry.sequence, "time_ms": entry.time_ms}
    step["input"] = None
    if view is None or view.is_own(client):
        sender = {"player": client.player, "client": client.id} if client else {}
        step["input"] = {"kind": entry.kind, "name": entry.name, "values": entry.values} | sender
    try:
        ctx = replay(instance, text, strict=False)
    except Exception as error:
        return step | {"outputs": [], "differs": True, "error": cause_of(error)}
    effects = ctx.effects if ctx else []
    differs = ctx is None or ctx.refusal is not None or digest_of(effects) != entry.digest
    if view is not None:
        effects = view.received(entry, effects)
    # Every input is answered, but the answer goes somewhere only if a client asked.
    asked = client is not None and entry.kind != SYSTEM
    shown = (effect for effect in effects if asked or type(effect) is not Reply)
    outputs = [output for effect in shown if (output := _output(effect, view is None))]
    return step | {"outputs": outputs, "differs": differs}


def _output(effect: Effect, with_audience: bool) -> dict[str, Any] | None:
    if isinstance(effect, Send):
        event, *arguments = orjson.loads(effect.json)
        audience = {"to": effect.to, "skip": effect.skip, "within": effect.within}
        named = {key: value for key, value in audience.items() if with_audience and value}
        return {"kind": "send", "name": event, "values": arguments} | named
    if isinstance(effect, Reply):
        return {"kind": "reply", "values": orjson.loads(effect.json)}
    if isinstance(effect, Create):
        return {"kind": "create", "name": effect.instance.address}
    if isinstance(effect, Post) and effect.kind != SYSTEM:
        values = orjson.loads(effect.payload)
        return {"kind": effect.kind, "name": effect.name, "values": values, "to": effect.game_id}
    return None


class _State:
    """A copy of the state. Of a table it looks again only at rows that a rule has fetched."""

    def __init__(self, instance: Instance) -> None:
        self._instance = instance
        self.data: dict[str, Any] = _copy(state_of(instance))
        self._tables = {name: getattr(instance.game, name) for name in instance.rulebook.tables}

    def changes(self) -> list[dict[str, Any]]:
        game, rulebook = self._instance.game, self._instance.rulebook
        now = _copy({name: c.store(getattr(game, name)) for name, c in rulebook.fields.items()})
        before = {name: self.data[name] for name in now}
        self.data |= now
        for name, codec in rulebook.tables.items():
            table, rows = getattr(game, name), self.data[name]
            keys = sorted(table.changed if table is self._tables[name] else {*table, *rows})
            before[name] = {key: rows.pop(key) for key in keys if key in rows}
            now[name] = _copy({key: codec.store(table.read[key]) for key in keys if key in table})
            rows |= now[name]
            table.changed.clear()
            self._tables[name] = table
        return list(_differences([], before, now))


def _copy(data: Any) -> Any:
    return orjson.loads(jsontext.dumps(data))


def _differences(path: list[str | int], before: Any, now: Any) -> Iterator[dict[str, Any]]:
    if type(before) is type(now) is list and len(before) <= len(now):
        before, now = dict(enumerate(before)), dict(enumerate(now))
    if type(before) is type(now) is dict:
        yield from ({"path": [*path, key], "removed": True} for key in before if key not in now)
        for key, value in now.items():
            if key not in before:
                yield {"path": [*path, key], "value": value}
            elif before[key] != value:
                yield from _differences([*path, key], before[key], value)
    else:
        yield {"path": path, "value": now}


def _find_player(instance: Instance, stored: StoredGame, wanted: str) -> str:
    clients = [*instance.members.values(), *(Entry.read(text).client for text in stored.entries)]
    players = sorted({client.player for client in clients if client})
    found = [player for player in players if player.startswith((wanted, PLAYER_PREFIX + wanted))]
    if len(found) != 1:
        choice = ", ".join(player[:10] for player in (found or players)[:20]) or "none"
        raise Failure(f"--player {wanted!r} does not name one player. This game has: {choice}")
    return found[0]


@define
class _Connection:
    """Stands in for a session, so that the server's own code works out the audiences."""

    client: Client
    heard: list[Outgoing]

    def send(self, outgoing: Outgoing) -> None:
        self.heard.append(outgoing)


class _View:
    """One player's connections and groups, as far as the journal tells."""

    def __init__(self, instance: Instance, player: str) -> None:
        self._player = player
        self._tracks_members = instance.rulebook.tracks_members
        self._audiences = Audiences()
        self._heard: list[Outgoing] = []
        for client in instance.members.values():
            if instance.timers.due(timer_id(GRACE, client.id)) is None:
                self._connect(client)

    def is_own(self, client: Client | None) -> bool:
        return client is not None and client.player == self._player

    def _connect(self, client: Client) -> None:
        if self.is_own(client):
            self._audiences.add(cast("Session", _Connection(client, self._heard)))

    def _note_connections(self, entry: Entry) -> None:
        name = entry.name if entry.kind == SYSTEM else ""
        if name == "$resume":
            self._audiences = Audiences()
        elif entry.client is None:
            pass
        # While connection state recovery waits for a client, it keeps that client's events.
        elif name == "$leave" or (name == "$drop" and not entry.values[0]):
            self._audiences.remove(entry.client.id)
        elif name == "$return" or not self._tracks_members:
            self._connect(entry.client)

    def received(self, entry: Entry, effects: Sequence[Effect]) -> list[Effect]:
        self._note_connections(entry)
        received: list[Effect] = []
        for effect in effects:
            if isinstance(effect, Send):
                self._audiences.send(effect, None)
                received += [effect] if self._heard else []
                self._heard.clear()
            elif isinstance(effect, Reply) and self.is_own(entry.client):
                received.append(effect)
            elif isinstance(effect, Attach):
                self._connect(effect.client)
            elif isinstance(effect, Detach):
                self._audiences.remove(effect.client_id)
            elif isinstance(effect, Listen):
                self._audiences.listen(effect.client_id, effect.groups)
        return received

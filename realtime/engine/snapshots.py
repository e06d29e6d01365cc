"""A game as versioned JSON, and the way back from it through the journal."""

import math
from collections.abc import Callable, Iterator
from typing import Any

import attrs
import orjson

from protocol import jsontext
from realtime.api.clients import Client
from realtime.api.errors import GameError
from realtime.api.table import Table
from realtime.engine.context import RuleContext
from realtime.engine.effects import digest
from realtime.engine.instance import Instance, restore_client, store_client
from realtime.engine.rulebook import Rulebook
from realtime.engine.service import Service
from realtime.engine.timers import Timers
from realtime.store.interface import Snapshot, Status, StoredGame

_TIMERS = "$timers"
_MEMBERS = "$members"


class Diverged(Exception):
    """The rules no longer make of a journal entry what they made of it at the time."""


@attrs.frozen
class _Decoding:
    """A stored table, decoded row by row so that a large world is not in memory twice over."""

    rows: dict[str, bytes]

    def items(self) -> Iterator[tuple[str, Any]]:
        return ((key, orjson.loads(value)) for key, value in self.rows.items())


def _fields(instance: Instance) -> dict[str, Any]:
    game = instance.game
    return {name: c.store(getattr(game, name)) for name, c in instance.rulebook.fields.items()}


def _tables(instance: Instance) -> list[tuple[str, Table[Any], Callable[[Any], Any]]]:
    codecs = instance.rulebook.tables
    return [(name, getattr(instance.game, name), codec.store) for name, codec in codecs.items()]


def state_of(instance: Instance) -> dict[str, Any]:
    """The game's own fields as JSON data, tables included: what `Game.migrate` gets."""
    tables = {
        name: {key: store(table.read[key]) for key in table}
        for name, table, store in _tables(instance)
    }
    return _fields(instance) | tables


def take_snapshot(instance: Instance, status: Status, *, whole: bool = False) -> Snapshot:
    """For the store, which is then taken to have every row as it is now."""
    snapshot = _snapshot(instance, status, whole or instance.sequence == 0)
    _mark_stored(instance)
    return snapshot


def stored_form(instance: Instance) -> StoredGame:
    """The whole game, as a store would give it back."""
    snapshot = _snapshot(instance, "live", whole=True)
    rows: dict[str, dict[str, bytes]] = {}
    for table, key, value in snapshot.rows:
        rows.setdefault(table, {})[key] = value or b""
    return StoredGame(snapshot.head, rows, [])


def _snapshot(instance: Instance, status: Status, whole: bool) -> Snapshot:
    try:
        return _encode(instance, status, whole)
    except Exception as error:
        cause = error.__cause__ or error
        raise GameError(f"{_unstorable_field(instance)} cannot be stored: {cause}") from None


def _unstorable_field(instance: Instance) -> str:
    rulebook, game = instance.rulebook, instance.game
    for name, codec in (rulebook.fields | rulebook.tables).items():
        value = getattr(game, name)
        try:
            for part in value.read.values() if name in rulebook.tables else [value]:
                jsontext.dumps(codec.store(part))
        except Exception:
            return f"{rulebook.kind}.{name}"
    return rulebook.kind


def _encode(instance: Instance, status: Status, whole: bool) -> Snapshot:
    timers, tables = instance.timers, _tables(instance)
    # A world large enough to have tables may have as many timers and members.
    if tables:
        tables += (_TIMERS, timers.table, tuple), (_MEMBERS, instance.members, store_client)
    head = {
        "kind": instance.rulebook.kind,
        "version": instance.game.version,
        "sequence": instance.sequence,
        "time": instance.time_ms,
        "seed": instance.seed,
        "settings": instance.settings_digest,
        "downtime": instance.downtime,
        "members": [] if tables else list(map(store_client, instance.members.values())),
        "timers": {} if tables else dict(timers.table.read),
        "timers_started": timers.started,
        "parked": instance.parked,
        "state": _fields(instance),
    }
    # A rule that put a new table in place of the old one left no note of the rows that went.
    whole = whole or any(table is not instance.stored_tables.get(n) for n, table, _ in tables)
    rows = [
        (name, key, jsontext.dumps(store(table.read[key])) if key in table else None)
        for name, table, store in tables
        for key in (table.read if whole else sorted(table.changed))
    ]
    return Snapshot(
        instance.address,
        instance.rulebook.kind,
        instance.sequence,
        instance.time_ms,
        status,
        jsontext.dumps(head),
        rows,
        whole,
        int(timers.next_due) if math.isfinite(timers.next_due) else None,
    )


def _mark_stored(instance: Instance) -> None:
    tables = {name: table for name, table, _ in _tables(instance)}
    servers_own: dict[str, Table[Any]] = {
        _TIMERS: instance.timers.table,
        _MEMBERS: instance.members,
    }
    for table in (*tables.values(), *servers_own.values()):
        table.changed.clear()
    if tables:
        instance.stored_tables = tables | servers_own


def restore(service: Service, game_id: str, stored: StoredGame) -> Instance:
    """The game as of its snapshot, migrated if need be. `replay` then applies each entry."""
    head = orjson.loads(stored.head)
    if head["kind"] not in service.rulebooks:
        raise GameError(f"{service.name} has no class {head['kind']} any more")
    rulebook = service.rulebooks[head["kind"]]
    rows: dict[str, Any] = {name: _Decoding(table) for name, table in stored.rows.items()}
    timers = head["timers"] | dict(rows.pop(_TIMERS, {}).items())
    members = [*head["members"], *(data for _, data in rows.pop(_MEMBERS, {}).items())]
    state = {name: {} for name in rulebook.tables} | head["state"] | rows
    instance = Instance(
        service,
        rulebook,
        game_id,
        _build_game(rulebook, _migrated(rulebook, state, head["version"])),
        seed=head["seed"],
        time_ms=head["time"],
        downtime=head["downtime"],
        settings_digest=head["settings"],
    )
    instance.sequence = head["sequence"]
    instance.members = Table({data[0]: Client(*data) for data in members})
    instance.timers = Timers(timers, head["timers_started"])
    instance.parked = head["parked"]
    instance.migrated = head["version"] != rulebook.cls.version
    # What was in the head but now belongs in rows has yet to be written there.
    moved = head["timers"] or head["members"] or rulebook.tables.keys() & head["state"].keys()
    if not (instance.migrated or moved):
        _mark_stored(instance)
    return instance


def _migrated(rulebook: Rulebook, state: dict[str, Any], version: int) -> dict[str, Any]:
    cls = rulebook.cls
    if version > cls.version:
        raise GameError(f"it is stored in version {version}, but {rulebook.kind} is {cls.version}")
    for step in range(version, cls.version):
        plain = {k: dict(v.items()) if type(v) is _Decoding else v for k, v in state.items()}
        state = cls.migrate(plain, step)
    return state


def _build_game(rulebook: Rulebook, state: dict[str, Any]) -> Any:
    values = {}
    fields = attrs.fields_dict(rulebook.cls)  # type: ignore[arg-type]
    for name, data in state.items():
        if name in rulebook.tables:
            restore_row = rulebook.tables[name].restore
            values[fields[name].alias] = Table({k: restore_row(row) for k, row in data.items()})
        elif name in rulebook.fields:
            plain = dict(data.items()) if type(data) is _Decoding else data
            values[fields[name].alias] = rulebook.fields[name].restore(plain)
        else:
            raise GameError(
                f"{rulebook.kind} has no field {name!r} any more: raise its version and migrate"
            )
    return rulebook.cls(**values)


@attrs.frozen
class Entry:
    sequence: int
    time_ms: int
    kind: str
    name: str
    client: Client | None
    values: Any
    digest: int

    @classmethod
    def read(cls, text: bytes) -> Entry:
        sequence, time_ms, kind, name, client, values, digest = orjson.loads(text)
        return cls(sequence, time_ms, kind, name, restore_client(client), values, digest)


def replay(instance: Instance, text: bytes, *, strict: bool = True) -> RuleContext | None:
    """Apply one journal entry again. Unless `strict`, take whatever today's rules make of it."""
    entry = Entry.read(text)
    place = f"entry {entry.sequence} ({entry.kind} {entry.name!r})"
    if entry.sequence != instance.sequence + 1:
        raise Diverged(f"{place} follows entry {instance.sequence}")
    rule = instance.rulebook.rules.get((entry.kind, entry.name))
    ctx = None
    if rule is not None:
        values = rule.decode(entry.values)
        ctx = instance.apply(rule, entry.client, values, entry.time_ms, replaying=True)
    if strict:
        if ctx is None:
            raise Diverged(f"{place} has no rule any more")
        if ctx.refusal or digest(ctx.effects) != entry.digest:
            raise Diverged(f"{place} now gives other output")
    instance.sequence, instance.time_ms = entry.sequence, entry.time_ms
    return ctx

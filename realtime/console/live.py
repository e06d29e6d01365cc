"""The games and players in memory: looking at them, and ending them."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from realtime.actors.actor import Actor
from realtime.actors.front import Front
from realtime.actors.hub import Hub
from realtime.actors.session import Session
from realtime.api.clients import Client
from realtime.api.errors import Refused
from realtime.console.paging import page_of
from realtime.engine.context import GRACE
from realtime.engine.instance import Instance
from realtime.engine.timers import name_and_key, timer_id

type Query = Mapping[str, str]
type Data = dict[str, Any]


class NotFound(Refused):
    pass


# --- Games ---


async def list_games(front: Front, query: Query) -> Data:
    """Those with the longest queues first, then those with the most players."""
    actors = {address: actor for hub in front.hubs() for address, actor in hub.actors.items()}

    def rank(address: str) -> int | None:
        if (actor := actors[address]).gone:
            return None
        return -((actor.queued + actor.output.held) << 24) - len(actor.output.audiences.sessions)

    def describe(address: str) -> Data | None:
        return None if actors[address].gone else _summary(actors[address])

    return await page_of(actors, query, describe, rank)


async def list_set_aside(front: Front, query: Query) -> Data:
    addresses = [address for hub in front.hubs() for address in hub.set_aside]
    return await page_of(addresses, query, lambda address: {"id": address, "status": "aside"})


def _summary(actor: Actor) -> Data:
    instance = actor.instance
    return {
        "id": actor.address,
        "class": actor.rulebook.kind,
        "status": "loading" if instance is None else "live",
        "lobby": actor.rulebook.is_lobby,
        "clients": len(actor.output.audiences.sessions),
        "queued": actor.queued,
        "held": actor.output.held,
        "timers": len(instance.timers.table) if instance else 0,
        "entries": instance.sequence if instance else None,
        "time_ms": instance.time_ms if instance else None,
    }


def _actor(hub: Hub, query: Query) -> Actor | None:
    """An idle game starts to load."""
    name, _, game_id = query.get("id", "").partition("/")
    return hub.find(hub.services[name], game_id) if name in hub.services else None


def _instance(hub: Hub, query: Query) -> Instance:
    actor = _actor(hub, query)
    if actor is None or actor.instance is None:
        raise NotFound("This game is not in memory")
    return actor.instance


async def show_game(hub: Hub, query: Query) -> Data:
    address = query.get("id", "")
    if (actor := _actor(hub, query)) is None:
        return {"id": address, "status": "aside" if address in hub.set_aside else "absent"}
    return _summary(actor) | {"parked": actor.instance.parked if actor.instance else []}


async def show_state(hub: Hub, query: Query) -> Data:
    """Of a table, only its size: `list_rows` has the rest."""
    instance = _instance(hub, query)
    game, rulebook = instance.game, instance.rulebook
    return {
        "fields": {name: c.store(getattr(game, name)) for name, c in rulebook.fields.items()},
        "tables": {name: len(getattr(game, name)) for name in rulebook.tables},
    }


async def list_rows(hub: Hub, query: Query) -> Data:
    instance, name = _instance(hub, query), query.get("table", "")
    if (codec := instance.rulebook.tables.get(name)) is None:
        raise NotFound("This game has no such table")
    rows = getattr(instance.game, name).read

    def describe(key: str) -> Data | None:
        return {"key": key, "value": codec.store(rows[key])} if key in rows else None

    return await page_of(rows, query, describe)


async def list_timers(hub: Hub, query: Query) -> Data:
    """The soonest first."""
    instance = _instance(hub, query)
    timers = instance.timers

    def describe(identity: str) -> Data | None:
        if (due := timers.due(identity)) is None:
            return None
        name, key = name_and_key(identity)
        world = name in instance.rulebook.world_timers
        return {"name": name, "key": key, "world": world, "left_ms": due - hub.clock.now_ms()}

    return await page_of(timers.table.read, query, describe, timers.due)


async def close_game(hub: Hub, query: Query) -> Data:
    if (actor := _actor(hub, query)) is None:
        raise NotFound("No live game has this id")
    if actor.rulebook.is_lobby:
        raise Refused("A lobby cannot be closed")
    actor.close()
    return {"closed": actor.address}


# --- Players ---


async def list_players(front: Front, query: Query) -> Data:
    """Everyone who is connected."""

    def describe(client_id: str) -> Data | None:
        session = front.sessions.get(client_id)
        return _player(session.client, session) if session else None

    return await _page_of_players(front.sessions, query, describe)


async def list_members(hub: Hub, query: Query) -> Data:
    """Everyone who has a place in one game."""
    instance = _instance(hub, query)
    listeners = hub.actors[instance.address].output.audiences.sessions

    def describe(client_id: str) -> Data | None:
        listener = listeners.get(client_id)
        if (
            client := listener.client if listener else instance.members.read.get(client_id)
        ) is None:
            return None
        row = _player(client, hub.sessions.get(client_id))
        if listener is None or timer_id(GRACE, client_id) in instance.timers.table:
            row["connected"] = False
        return row

    clients = instance.members.read if instance.rulebook.tracks_members else listeners
    return await _page_of_players(clients, query, describe)


def _player(client: Client, session: Session | None) -> Data:
    return {
        "client": client.id,
        "player": client.player,
        "account": client.account,
        "guest": not client.has_token,
        "connected": not (session and session.backlog and session.backlog.waiting),
        "address": session.socket.connection.request.address if session else None,
        "games": [actor.address for actor in session.games] if session else [],
    }


async def _page_of_players(
    clients: Iterable[str], query: Query, describe: Callable[[str], Data | None]
) -> Data:
    def text(client_id: str) -> str:
        row = describe(client_id) or {}
        words = (row.get(key) or "" for key in ("client", "player", "account", "address"))
        return " ".join([*words, *row.get("games", ())])

    return await page_of(clients, query, describe, text=text)


async def drop_player(hub: Front, query: Query) -> bool:
    """Whether the client was here."""
    if session := hub.sessions.get(query.get("client", "")):
        session.disconnect()
    return session is not None

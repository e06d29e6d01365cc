"""Puts a node together, as `realtime.server` does a lone server."""

import time
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager
from functools import partial
from pathlib import Path
from typing import Any

import attrs
import orjson
import trio

from realtime.actors.front import Front
from realtime.api.clients import LOBBY
from realtime.bots.live import LiveBots
from realtime.cluster.engine import Engine, open_engine
from realtime.cluster.link import Disagreement, Link
from realtime.cluster.node import Node
from realtime.cluster.passing import Passing
from realtime.cluster.room import keep_room
from realtime.cluster.roster import new_node_name
from realtime.cluster.safety import check_settings
from realtime.cluster.shard import ShardHub
from realtime.cluster.survey import ClusterSurvey
from realtime.engine.service import Service
from realtime.net import Gateway
from realtime.pages import Pages
from realtime.server import Options, make_gateway, make_handlers
from realtime.store.folder import KEY_FILE, KEY_VARIABLE
from realtime.store.interface import StoreError

_RETRY_SECONDS = 0.25


@attrs.define
class Cluster:
    url: str
    accept_loss: bool = False
    #: Where the workers of one machine find each other.
    meeting_place: Path | None = None
    #: This process's last name, whose lease need not be waited out.
    node_name: str = ""


@attrs.frozen
class NodeServer:
    node: Node
    gateway: Gateway
    _exchanges: trio.CancelScope

    @property
    def hub(self) -> Front:
        return self.node.edge

    async def stop(self) -> None:
        link = self.node.link
        self.gateway.stop_listening()
        await self.node.stop_games()
        self._exchanges.cancel()
        await link.engine.call("leave", link.name)
        await self.gateway.shut_down()


@asynccontextmanager
async def open_node(
    services: Sequence[Service],
    cluster: Cluster,
    options: Options,
    listeners: Sequence[trio.SocketListener],
) -> AsyncIterator[NodeServer]:
    """`EngineLost` ends it, as a crash would."""
    limits = options.limits
    threads = trio.CapacityLimiter(limits.slow_workers)
    async with open_engine(cluster.url) as engine, trio.open_nursery() as nursery:
        await check_settings(engine, accept_loss=cluster.accept_loss)
        link = Link(engine, new_node_name(), limits.lease_seconds, lambda: time.time_ns() // 10**6)
        inbox = await engine.subscribe(f"rumpus:{link.name}")
        run_slow = partial(trio.to_thread.run_sync, limiter=threads)
        node = Node(nursery, link, services, limits, run_slow)
        pages = Pages()
        gateway = make_gateway(node.edge, services, pages, options)
        add_bot = _seat_bots(node, gateway)
        if options.console:
            pages.handlers.append(options.console(node.edge, gateway, ClusterSurvey(node)))
        pages.handlers += make_handlers(node.edge, options, add_bot)
        await nursery.start(Passing(node.edge, gateway, cluster.meeting_place).run)

        await _join(link, engine, services, cluster.node_name, limits.lease_seconds)
        cluster.node_name = link.name
        exchanges = trio.CancelScope()
        nursery.start_soon(_keep_up, link, exchanges)
        nursery.start_soon(link.listen, inbox, node.follow)
        await node.wait_until_loaded()
        nursery.start_soon(node.keep_balance)
        nursery.start_soon(keep_room, engine, node.retention, limits)
        await nursery.start(gateway.run, listeners)
        try:
            yield NodeServer(node, gateway, exchanges)
        finally:
            nursery.cancel_scope.cancel()


async def _keep_up(link: Link, scope: trio.CancelScope) -> None:
    with scope:
        await link.keep_up()


async def _join(
    link: Link, engine: Engine, services: Sequence[Service], former_name: str, lease: float
) -> None:
    about: dict[str, Any] = {
        "key": services[0].keys.derive("cluster"),
        "games": {s.name: {k: r.cls.version for k, r in s.rulebooks.items()} for s in services},
    }
    text = orjson.dumps(about, option=orjson.OPT_SORT_KEYS)
    settings = {service.settings_digest: service.settings_json for service in services}
    # Nodes that were just killed count as running until their leases end.
    deadline = trio.current_time() + lease + _RETRY_SECONDS
    while True:
        try:
            return await link.join(former_name, text, settings)
        except Disagreement as disagreement:
            if trio.current_time() > deadline:
                difference = _difference(about, orjson.loads(disagreement.args[0]))
                raise StoreError(f"the nodes on {engine.name} {difference}") from None
        await trio.sleep(_RETRY_SECONDS)


def _difference(ours: dict[str, Any], theirs: dict[str, Any]) -> str:
    if not theirs:
        return "wait for `rumpus restore` or `rumpus move` to finish"
    if ours["key"] != theirs["key"]:
        return f"have another key: give all nodes the same {KEY_VARIABLE}, or the same {KEY_FILE}"
    if ours["games"].keys() != theirs["games"].keys():
        return f"serve {', '.join(theirs['games'])}: serve the same games, or stop them all first"
    changed = [name for name, kinds in ours["games"].items() if kinds != theirs["games"][name]]
    return f"have other classes or state versions in {', '.join(changed)}: stop them all first"


def _seat_bots(node: Node, gateway: Gateway) -> Callable[..., Awaitable[None]]:
    """A game's bots play from the node that has its lobby."""
    edge = node.edge
    by_lobby: dict[str, LiveBots] = {}

    def on_shard_start(hub: ShardHub) -> None:
        services = [s for s in edge.services.values() if hub.holds(s.address(LOBBY))]
        if services:
            bots = LiveBots(gateway, [service.lobby.cls for service in services], hub, edge)
            by_lobby.update((service.address(LOBBY), bots) for service in services)

    async def add_here(lobby: str, invitation: dict[str, Any], limit_key: str | None) -> None:
        await node.hub_for(lobby)
        await by_lobby[lobby].add(lobby.partition("/")[0], invitation, limit_key)

    async def add(game: str, invitation: dict[str, Any], limit_key: str | None) -> None:
        await edge.questions.ask_owner(f"{game}/{LOBBY}", "add_bot", invitation, limit_key)

    node.on_shard_start = on_shard_start
    edge.questions.experts["add_bot"] = add_here
    return add

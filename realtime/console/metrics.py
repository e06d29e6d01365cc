"""The server's plain counts, in the form that Prometheus reads."""

import time
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

from prometheus_client import generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from realtime.actors.front import Front
from realtime.net import Gateway, reasons

# A series that first appears at 1 shows no increase, so each one starts at 0.
_REASONS = {
    *reasons.RECOVERABLE_REASONS,
    reasons.CLIENT_DISCONNECT,
    reasons.SERVER_DISCONNECT,
    reasons.PARSE_ERROR,
}


class Counts(Collector):
    """Reads them when scraped, so that a request pays for an addition and nothing more."""

    def __init__(self, hub: Front, gateway: Gateway) -> None:
        self._hub = hub
        self._gateway = gateway

    def collect(self) -> Iterator[Metric]:
        hub, gateway, meters = self._hub, self._gateway, self._hub.meters
        for name, description, value in (
            ("connections", "Open connections", gateway.connection_count),
            ("connections_limit", "The limit `connections`", hub.limits.connections),
            ("clients", "Connections in a game or lobby, or awaited back", len(hub.sessions)),
            ("outbox_bytes", "Output that clients have yet to read", gateway.outbox_bytes),
            ("games_in_memory", "Games in memory, lobbies included", hub.games_in_memory()),
        ):
            yield GaugeMetricFamily(f"rumpus_{name}", description, value)
        for name, description, value in (
            ("requests", "Requests from clients", meters.requests),
            ("events", "Events sent, counted for each receiver", meters.events),
            ("refusals", "Requests that were refused", meters.refusals),
            ("faults", "Exceptions in games' code", meters.faults),
        ):
            yield CounterMetricFamily(f"rumpus_{name}", description, value)
        yield from self._labelled()
        yield GaugeMetricFamily("process_start_time_seconds", "Unix time", hub.started_ms / 1000)
        yield CounterMetricFamily("process_cpu_seconds", "User and system", time.process_time())

    def _labelled(self) -> Iterator[Metric]:
        hub = self._hub
        live = GaugeMetricFamily("rumpus_games", "Live games, the lobby included", labels=["game"])
        aside = GaugeMetricFamily("rumpus_games_set_aside", "Games set aside", labels=["game"])
        counts = set_aside_counts(hub)
        for name, service in hub.services.items():
            live.add_metric([name], hub.games_of(service))
            aside.add_metric([name], counts[name])
        drops = CounterMetricFamily("rumpus_drops", "Clients that were lost", labels=["reason"])
        for reason in sorted({*_REASONS, *hub.meters.drops}):
            drops.add_metric([reason], hub.meters.drops[reason])
        yield from (live, aside, drops)


def set_aside_counts(front: Front) -> Counter[str]:
    return Counter(address.partition("/")[0] for hub in front.hubs() for address in hub.set_aside)


async def read_metrics(front: Front, query: object) -> list[Any]:
    return [
        (metric.name, metric.documentation, metric.type, [sample[:3] for sample in metric.samples])
        for metric in front.meters.registry.collect()
    ]


class _Gathered(Collector):
    def __init__(self, by_node: Mapping[str, list[Any]]) -> None:
        self._by_node = by_node

    def collect(self) -> Iterator[Metric]:
        metrics: dict[str, Metric] = {}
        for node, families in self._by_node.items():
            for name, description, kind, samples in families:
                metric = metrics.setdefault(name, Metric(name, description, kind))
                for sample, labels, value in samples:
                    metric.add_sample(sample, labels | ({"node": node} if node else {}), value)
        yield from metrics.values()


def exposition(by_node: Mapping[str, list[Any]]) -> bytes:
    """From each node's `read_metrics`. In a cluster, a label says whose a figure is."""
    return generate_latest(_Gathered(by_node))

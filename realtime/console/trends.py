"""The last ten minutes of traffic and delays, for the console's charts."""

import math
from collections import deque
from typing import Any

import trio
from prometheus_client import Histogram

from realtime.actors.front import Front
from realtime.net import Gateway

SAMPLE_SECONDS = 2
_SAMPLES = 300

#: A histogram's sum, and its count at or under each bound.
_Reading = tuple[float, dict[float, float]]


class Trends:
    def __init__(self, hub: Front, gateway: Gateway) -> None:
        self._hub = hub
        self._gateway = gateway
        self.samples: deque[dict[str, Any]] = deque(maxlen=_SAMPLES)

    async def run(self) -> None:
        began, counts, readings = trio.current_time(), self._counts(), self._readings()
        while True:
            await trio.sleep(SAMPLE_SECONDS)
            now, new_counts, new_readings = trio.current_time(), self._counts(), self._readings()
            self.samples.append(
                {"time_ms": self._hub.clock.now_ms(), "connections": self._gateway.connection_count}
                | {
                    name: round((new_counts[name] - counts[name]) / (now - began), 1)
                    for name in counts
                }
                | {name: _delays(readings[name], new_readings[name]) for name in readings}
            )
            began, counts, readings = now, new_counts, new_readings

    def _counts(self) -> dict[str, int]:
        meters = self._hub.meters
        return {"requests": meters.requests, "events": meters.events, "refusals": meters.refusals}

    def _readings(self) -> dict[str, _Reading]:
        meters = self._hub.meters
        return {
            "rule": _read(meters.rule_seconds),
            "timer_lateness": _read(meters.timer_lateness),
            "commit": _read(meters.commit_seconds),
            "loop_lag": _read(meters.loop_lag),
        }


def _read(histogram: Histogram) -> _Reading:
    (metric,) = histogram.collect()
    total = next(sample.value for sample in metric.samples if sample.name.endswith("_sum"))
    return total, {float(s.labels["le"]): s.value for s in metric.samples if "le" in s.labels}


def _delays(before: _Reading, now: _Reading) -> dict[str, float] | None:
    """In milliseconds: the mean, and the histogram's lowest bound that 99% stayed under."""
    counts = {bound: count - before[1][bound] for bound, count in now[1].items()}
    if not counts[math.inf]:
        return None
    total = now[0] - before[0]
    bound = min(bound for bound, count in counts.items() if count >= 0.99 * counts[math.inf])
    # No one delay is longer than their sum, which also stands in for the infinite bound.
    return {
        "mean": round(total / counts[math.inf] * 1000, 3),
        "p99": round(min(bound, total) * 1000, 3),
    }

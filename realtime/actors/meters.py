"""What the server counts about itself, for `/metrics` and the console."""

from collections import Counter

from prometheus_client import CollectorRegistry, Histogram

_SECONDS = (0.00005, 0.0002, 0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.25, 1, 5)

#: Timing every request would cost the fastest games a tenth of their speed.
TIMED_ONE_IN = 32


class Meters:
    """Counts on a request's way are plain integers, which cost far less than Prometheus's own."""

    __slots__ = (
        "commit_seconds",
        "drops",
        "events",
        "faults",
        "loop_lag",
        "refusals",
        "registry",
        "requests",
        "rule_seconds",
        "timer_lateness",
    )

    def __init__(self) -> None:
        self.registry = CollectorRegistry()
        self.requests = 0
        #: Deliveries: an event to three clients counts three times.
        self.events = 0
        self.refusals = 0
        self.faults = 0
        #: Lost connections, by reason.
        self.drops: Counter[str] = Counter()
        self.rule_seconds = self._histogram("rule", f"Time in one request of {TIMED_ONE_IN}")
        self.timer_lateness = self._histogram("timer_lateness", "From a timer's time to its rule")
        self.commit_seconds = self._histogram("commit", "Time for one commit to the store")
        self.loop_lag = self._histogram("loop_lag", "How late the event loop wakes a task")

    def _histogram(self, name: str, description: str) -> Histogram:
        return Histogram(
            f"rumpus_{name}_seconds", description, buckets=_SECONDS, registry=self.registry
        )

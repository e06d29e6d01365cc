"""What came of a soak."""

from collections.abc import Mapping
from typing import Any

import attrs


@attrs.define(kw_only=True)
class Report:
    game: str
    seed: int
    #: How many were asked for, and how many were played to their end. In a world that never
    #: ends, these count the players, and those of them who stayed to the last day.
    games: int
    finished: int
    #: Games that ended before they were finished.
    abandoned: int
    inputs: int
    #: The inputs that were compared with a replay, and with the state before them.
    compared: int
    virtual_seconds: float
    wall_seconds: float
    #: Of every journal entry, and every message that a bot received.
    digest: str
    troubles: Mapping[str, int]
    counts: Mapping[str, int]
    unreached: Mapping[str, list[str]]
    #: A soak stops at its first fault.
    fault: str | None = None
    error: Exception | None = None
    #: The commands that run this soak again, and that step through the game that failed.
    repeat: str | None = None
    replay: str | None = None

    @property
    def faults(self) -> int:
        return int(self.fault is not None)

    def as_json(self) -> dict[str, Any]:
        fields = attrs.asdict(self, filter=attrs.filters.exclude("error"))
        return fields | {"faults": self.faults}

    def __str__(self) -> str:
        lines = [
            f"{self.game}, seed {self.seed}: {self.finished:,} of {self.games:,} finished, "
            f"{self.abandoned:,} abandoned",
            f"{self.inputs:,} inputs, {self.compared:,} of them compared with a replay",
            f"{duration(self.virtual_seconds)} of play in {self.wall_seconds:.1f} s",
            f"Digest: {self.digest}",
        ]
        for title, counts in (("Troubles", self.troubles), ("Counted", self.counts)):
            if counts:
                lines += [f"{title}:", *(f"  {n:>9,}  {name}" for name, n in counts.items())]
        if self.fault is not None:
            return "\n".join([*lines, self.failure])
        for kind, names in self.unreached.items():
            if names:
                lines.append(f"{kind.capitalize()} never reached: {', '.join(map(repr, names))}")
        return "\n".join([*lines, "No faults."])

    @property
    def failure(self) -> str:
        return (
            f"Fault: {self.fault}\nRepeat it:\n  {self.repeat}\nStep through it:\n  {self.replay}"
        )


def duration(seconds: float) -> str:
    for unit, length in (("days", 86_400), ("hours", 3600), ("minutes", 60)):
        if seconds >= 2 * length:
            return f"{seconds / length:.1f} {unit}"
    return f"{seconds:.0f} s"

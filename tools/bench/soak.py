"""How fast `rumpus soak` plays: `python -m tools.bench.soak [GAME ...]`."""

import subprocess
import sys

import orjson

from tools.served import RUMPUS

RUNS = {
    "robots": ["--games", "100"],
    "utl": ["--games", "100"],
    "darsia": ["--games", "100"],
    "fey": ["--games", "20"],
    "warcluster": ["--players", "10", "--days", "30"],
}


def main() -> None:
    for game in sys.argv[1:] or RUNS:
        command = [str(RUMPUS), "soak", game, *RUNS[game], "--seed", "1", "--json"]
        result = subprocess.run(command, capture_output=True, text=True)
        if result.returncode:
            sys.exit(result.stderr)
        summary = orjson.loads(result.stdout)
        inputs, seconds = summary["inputs"], summary["wall_seconds"]
        counts = "".join(f", {count:,} {name}" for name, count in summary["counts"].items())
        print(
            f"{game} {' '.join(RUNS[game])}: {seconds:.1f} s, {inputs:,} inputs "
            f"({inputs / seconds:,.0f} a second), "
            f"{summary['virtual_seconds'] / seconds:,.0f} times real time{counts}"
        )


if __name__ == "__main__":
    main()

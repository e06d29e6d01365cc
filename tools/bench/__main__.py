"""Runs the benchmarks in turn: all, or those whose names begin with an argument."""

import subprocess
import sys

BENCHMARKS = [
    "relay",
    "utl play",
    "utl lobby",
    "darsia moves",
    "darsia timers",
    "fey play",
    "fey idle",
    "warcluster_costs",
    "warcluster_load",
    "recovery",
    "soak",
    "stress abuse",
    "stress churn",
    "cluster moves",
    "cluster failover",
]


def main() -> None:
    chosen = [name for name in BENCHMARKS if name.startswith(tuple(sys.argv[1:]) or "")]
    if not chosen:
        sys.exit(f"choose from: {', '.join(BENCHMARKS)}")
    failed = []
    for name in chosen:
        print(f"\n== {name}", flush=True)
        if subprocess.run([sys.executable, "-m", *f"tools.bench.{name}".split()]).returncode:
            failed.append(name)
    sys.exit(f"failed: {', '.join(failed)}" if failed else 0)


if __name__ == "__main__":
    main()

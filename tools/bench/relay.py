"""The relay beside its peers in every way of connecting, as the tables and chart of the manual.

`python -m tools.bench.relay [--runs N] [--chart FILE]`
"""

import argparse
import math
from html import escape
from pathlib import Path

from tools.relay.compare import HERE, RUMPUS, Load, Medians, compare

ROWS = {
    "2 players a room": Load("500x2"),
    "8 players": Load("125x8"),
    "100 players": Load("10x100"),
    "5 players, no acknowledgements": Load("140x5", "unacknowledged"),
    "5 players, Engine.IO 3": Load("140x5", "revision3"),
    "5 players, binary": Load("140x5", "binary"),
    "5 players, 10 bytes": Load("140x5", pad=10),
    "5 players, 4 KB": Load("140x5", pad=4000),
    "3 players, 500 KB": Load("1x3", pad=500_000),
    "5 players, long polling": Load("60x5", "polling"),
}
_TIMES = "\N{MULTIPLICATION SIGN}"
_LARGEST_OF_ROBOTS = 60_000
_ROW_HEIGHT, _LABEL_WIDTH, _PIXELS_PER_DOUBLING = 26, 330, 62


def _measure(load: Load, runs: int) -> Medians:
    # python-socketio 5 does not speak Engine.IO 3.
    peers = ["node"] if load.way == "revision3" else ["node", "python"]
    roomy = RUMPUS.replace("robots", str(HERE / "roomy.py"))
    return compare(load, peers, runs, roomy if load.pad > _LARGEST_OF_ROBOTS else RUMPUS)


def _print_row(label: str, medians: Medians, figure: str) -> float:
    """Returns Rumpus's figure as a multiple of Node's."""
    values = [medians.get(name, {}).get(figure) for name in ("rumpus", "node", "python")]
    cells = ["" if v is None else f"{v:,.0f}" if v >= 100 else f"{v:.1f}" for v in values]
    ratio = medians["rumpus"][figure] / medians["node"][figure]
    print(f"| {label} | {' | '.join(cells)} | {ratio:.2f}{_TIMES} |", flush=True)
    return ratio


def chart(ratios: dict[str, float]) -> str:
    """Bars on a scale of doublings, from a line at Node's speed."""
    height = _ROW_HEIGHT * (len(ratios) + 2)
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 720 {height}" '
        'font-family="sans-serif" font-size="14">',
        '<rect width="100%" height="100%" fill="white"/>',
        '<text x="10" y="22" font-weight="bold">'
        "Deliveries a second, as a multiple of Node's socket.io (logarithmic)</text>",
    ]
    for row, (label, ratio) in enumerate(ratios.items()):
        y, length = _ROW_HEIGHT * (row + 1.5), math.log2(ratio) * _PIXELS_PER_DOUBLING
        parts += (
            f'<text x="10" y="{y + 14}">{escape(label)}</text>',
            f'<rect x="{_LABEL_WIDTH + min(0, length):.0f}" y="{y}" width="{abs(length):.0f}" '
            f'height="18" fill="{"#2a7f62" if ratio >= 1 else "#b5472f"}"/>',
            f'<text x="{_LABEL_WIDTH + max(0, length) + 6:.0f}" y="{y + 14}">'
            f"{ratio:.2f}{_TIMES}</text>",
        )
    parts.append(f'<path d="M{_LABEL_WIDTH} 34V{height - 10}" stroke="black"/></svg>\n')
    return "\n".join(parts)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--chart", type=Path, help="an SVG file to write")
    options = parser.parse_args()
    results, ratios = {}, {}
    for label, load in ROWS.items():
        results[label] = _measure(load, options.runs)
        ratios[label] = _print_row(label, results[label], "deliveries_per_s")
    if options.chart:
        options.chart.write_text(chart(ratios))
    print()
    load, medians = ROWS["8 players"], results["8 players"]
    half = int(medians["node"]["deliveries_per_s"] / 7 / 2)
    for rate in (half, 4000):
        paced = compare(load._replace(rate=rate), ["node"], options.runs)
        _print_row(f"p99 in ms, at {rate:,} messages a second", paced, "p99_ms")
    for label in ("2 players a room", "8 players", "100 players"):
        _print_row(f"KiB a connection, {label}", results[label], "kib_per_connection")
        _print_row(f"µs to connect and join, {label}", results[label], "cpu_us_per_join")
    _print_row("ms from the command to serving", medians, "start_ms")


if __name__ == "__main__":
    main()

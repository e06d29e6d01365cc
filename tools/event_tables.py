"""Rewrites the event tables in the manual from the games' own message classes."""

import re
from pathlib import Path

from realtime.cli.loading import load_games
from realtime.schema import FORMATS, describe

DOCS = Path(__file__).parent.parent / "docs"
_TABLES = re.compile(r"(<!-- events (\S+) -->\n).*?(<!-- /events -->)", re.DOTALL)


def with_tables(page: str) -> str:
    def fill(found: re.Match[str]) -> str:
        return f"{found[1]}{FORMATS['markdown'](describe(load_games([found[2]])[0]))}\n{found[3]}"

    return _TABLES.sub(fill, page)


if __name__ == "__main__":
    for path in DOCS.rglob("*.md"):
        path.write_text(with_tables(path.read_text()))

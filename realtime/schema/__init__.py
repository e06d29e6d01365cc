"""A game's events, read from its rules, in forms for people and for clients' tools."""

from collections.abc import Callable

import orjson

from realtime.schema.json_schema import Schema, describe
from realtime.schema.markdown import as_markdown
from realtime.schema.typescript import as_typescript

FORMATS: dict[str, Callable[[Schema], str]] = {
    "json": lambda schema: orjson.dumps(schema, option=orjson.OPT_INDENT_2).decode(),
    "typescript": as_typescript,
    "markdown": as_markdown,
}

__all__ = ["FORMATS", "describe"]

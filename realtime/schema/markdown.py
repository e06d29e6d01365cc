"""Event tables for a game's page in the manual."""

from realtime.schema.json_schema import Schema
from realtime.schema.typescript import key_of, type_of

_BOUNDS = [
    ("minimum", "maximum", ""),
    ("minLength", "maxLength", " long"),
    ("minItems", "maxItems", " items"),
]


def _code(text: str) -> str:
    return f"`{text}`".replace("|", "\\|")


def _bounds(schema: Schema) -> str:
    for low, high, unit in () if "prefixItems" in schema else _BOUNDS:
        if low in schema and high in schema:
            return f" ({schema[low]} to {schema[high]}{unit})"
        if low in schema:
            return f" (at least {schema[low]}{unit})"
        if high in schema:
            return f" (at most {schema[high]}{unit})"
    return ""


def _arguments(event: Schema) -> str:
    described = [_code(type_of(item)) + _bounds(item) for item in event.get("prefixItems", ())]
    return ", ".join(described) or "none"


def _table(heads: list[str], rows: list[list[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in [heads, ["---"] * len(heads), *rows])


def as_markdown(schema: Schema) -> str:
    directions = schema["properties"]
    requests = [
        [
            _code(name),
            _arguments(event),
            event.get("description", "").replace("|", "\\|")
            + (f" Answers {_code(type_of(event['x-answer']))}." if "x-answer" in event else ""),
        ]
        for name, event in directions["clientToServer"]["properties"].items()
    ]
    events = [
        [_code(name), _arguments(event)]
        for name, event in directions["serverToClient"]["properties"].items()
    ]
    types = [
        [
            _code(name),
            ", ".join(
                _code(f"{key_of(key, required=key in record['required'])}: {type_of(field)}")
                + _bounds(field)
                for key, field in record["properties"].items()
            ),
        ]
        for name, record in schema["$defs"].items()
    ]
    tables = [
        (["Client sends", "Arguments", "Effect"], requests),
        (["Server sends", "Arguments"], events),
        (["Type", "Fields"], types),
    ]
    return "\n\n".join(_table(heads, rows) for heads, rows in tables if rows)

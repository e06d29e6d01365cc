"""JSON as JavaScript peers write and read it: strict, compact and in UTF-8."""

import re
from array import array
from collections.abc import Callable
from itertools import accumulate
from typing import Any

import orjson

from protocol.errors import ProtocolError

MAX_NESTING = 100

# Escaped backslashes and whole pairs are matched too, so that the scan steps over them.
_SURROGATE_ESCAPE = re.compile(
    rb"\\\\|\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}|(?P<lone>\\ud[89a-f][0-9a-f]{2})",
    re.IGNORECASE,
)
_NOT_STRUCTURE = bytes(set(range(256)) - set(b'"[]{}'))
_DEPTH_STEPS = bytes.maketrans(b"[{]}", b"\x01\x01\xff\xff")
_NON_ASCII = re.compile(r"[^\x00-\x7f]+")


def loads(data: bytes) -> Any:
    """Decode a peer's JSON. Half a surrogate pair becomes U+FFFD."""
    try:
        value = orjson.loads(data)
    except orjson.JSONDecodeError:
        value = _loads_without_lone_surrogates(data)
    if len(data) > 2 * MAX_NESTING and _is_nested_too_deeply(data):
        raise ProtocolError(f"JSON is nested more than {MAX_NESTING} deep")
    return value


def dumps(value: Any, default: Callable[[Any], Any] | None = None) -> bytes:
    """Encode `value`, with NaN and the infinities as null.

    `default` turns a value of any other type into one that JSON has, or raises TypeError.
    """
    try:
        return orjson.dumps(value, default, orjson.OPT_NON_STR_KEYS)
    except orjson.JSONEncodeError as error:
        raise TypeError(f"cannot be sent as JSON: {error}") from error


def escape_non_ascii(json: bytes) -> bytes:
    """The same JSON, written with ASCII characters only."""
    return _NON_ASCII.sub(_as_escapes, json.decode()).encode()


def _as_escapes(run: re.Match[str]) -> str:
    return "\\u" + run[0].encode("utf-16-be").hex(" ", 2).replace(" ", "\\u")


def _loads_without_lone_surrogates(data: bytes) -> Any:
    mended = _SURROGATE_ESCAPE.sub(lambda found: rb"\ufffd" if found["lone"] else found[0], data)
    try:
        return orjson.loads(mended)
    except orjson.JSONDecodeError as error:
        raise ProtocolError(f"invalid JSON at character {error.pos}") from None


def _is_nested_too_deeply(json: bytes) -> bool:
    """Counts the brackets outside strings, with every loop in C. `json` must be valid."""
    # `replace` finds a byte many times faster than `count` does.
    stripped = json.replace(b"[", b"", MAX_NESTING + 1).replace(b"{", b"", MAX_NESTING + 1)
    if len(json) - len(stripped) <= MAX_NESTING:
        return False
    unescaped = json.replace(b"\\\\", b"").replace(b'\\"', b"")
    between_strings = unescaped.translate(_DEPTH_STEPS, _NOT_STRUCTURE).split(b'"')[::2]
    return max(accumulate(array("b", b"".join(between_strings))), default=0) > MAX_NESTING

"""Reading an operator's settings and data files, with errors that name the file."""

from pathlib import Path
from typing import Any

import orjson

from realtime.api.checking import Invalid


def read_text(path: Path) -> str:
    """A UTF-8 file, with or without a byte order mark, and with any kind of line ending."""
    try:
        text = path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise Invalid(f"{path}: {error.strerror}") from None
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text:
        raise Invalid(f"{path}: is not UTF-8 text; save it with the encoding UTF-8")
    return text


def read_json(path: Path) -> Any:
    try:
        return orjson.loads(read_text(path))
    except orjson.JSONDecodeError as error:
        raise Invalid(f"{path}: line {error.lineno}: is not JSON: {error.msg}") from None

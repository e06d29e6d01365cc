"""Static files."""

import hashlib
import mimetypes
from functools import lru_cache
from pathlib import Path
from urllib.parse import quote, urlencode

import trio

from realtime.net.messages import Request, Response

_CONTENT_TYPES = mimetypes.MimeTypes().types_map[True] | {
    ".js": "text/javascript",
    ".mjs": "text/javascript",
    ".map": "application/json",
    ".ogg": "audio/ogg",
    ".webp": "image/webp",
    ".woff": "font/woff",
    ".woff2": "font/woff2",
}
_HEADERS = (("Cache-Control", "no-cache"), ("X-Content-Type-Options", "nosniff"))
_LARGE_FILE_BYTES = 2**20


async def serve_file(
    folder: Path, relative_path: str, request: Request | None = None
) -> Response | None:
    """The file at `relative_path`, or a folder's index.html; None if there is none to show.

    Hidden files are never shown, nor is anything outside `folder`, even through a link.
    Given the `request`, a browser's cached copy is confirmed with 304 and not sent again.
    """
    return await trio.to_thread.run_sync(_read, folder, relative_path, request or Request())


def _read(folder: Path, relative_path: str, request: Request) -> Response | None:
    parts = relative_path.split("/")
    if any(part.startswith(".") for part in parts):
        return None
    try:
        root = folder.resolve()
        path = root.joinpath(*parts)
        if is_folder := path.is_dir():
            path /= "index.html"
        target = path.resolve(strict=True)
        if any(part.startswith(".") for part in target.relative_to(root).parts):
            return None
        if not target.is_file():
            return None
        body, tag = _body_and_tag(target)
    except OSError, ValueError, RuntimeError:  # missing, outside the root, or a loop of links
        return None
    if is_folder and not request.path.endswith("/"):
        return _add_slash(request)
    headers = (*_HEADERS, ("ETag", tag))
    if tag in request.headers.get("if-none-match", ""):
        return Response(304, headers=headers)
    content_type = _CONTENT_TYPES.get(path.suffix.lower(), "application/octet-stream")
    if content_type.startswith("text/"):
        content_type += "; charset=utf-8"
    return Response(200, body, content_type, headers)


def _body_and_tag(path: Path) -> tuple[bytes, str]:
    """A large file is shared, or each slow download would hold a copy of its own."""
    status = path.stat()
    read = _read_version if status.st_size >= _LARGE_FILE_BYTES else _read_version.__wrapped__
    return read(path, (status.st_ino, status.st_size, status.st_ctime_ns))


@lru_cache(maxsize=16)
def _read_version(path: Path, version: tuple[int, ...]) -> tuple[bytes, str]:
    body = path.read_bytes()
    # By content, since a deploy can give different files the same size and date.
    return body, f'"{hashlib.sha256(body).hexdigest()[:32]}"'


def _add_slash(request: Request) -> Response:
    """An index's own links need it. The address is relative, so it cannot name another host."""
    query = f"?{urlencode(request.query)}" if request.query else ""
    return Response.redirect(f"./{quote(request.path.rpartition('/')[2])}/{query}")

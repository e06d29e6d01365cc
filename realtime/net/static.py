"""Static files."""

import mimetypes
from pathlib import Path

import trio

from realtime.net.messages import Response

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


async def serve_file(folder: Path, relative_path: str) -> Response | None:
    """The file at `relative_path`, or a folder's index.html; None if there is none to show.

    Hidden files are never shown, nor is anything outside `folder`, even through a link.
    """
    return await trio.to_thread.run_sync(_read, folder, relative_path)


def _read(folder: Path, relative_path: str) -> Response | None:
    parts = relative_path.split("/")
    if any(part.startswith(".") for part in parts):
        return None
    try:
        root = folder.resolve()
        path = root.joinpath(*parts)
        if path.is_dir():
            path /= "index.html"
        target = path.resolve(strict=True)
        if any(part.startswith(".") for part in target.relative_to(root).parts):
            return None
        if not target.is_file():
            return None
        body = target.read_bytes()
    except (OSError, ValueError, RuntimeError):  # missing, outside the root, or a loop of links
        return None
    content_type = _CONTENT_TYPES.get(path.suffix.lower(), "application/octet-stream")
    if content_type.startswith("text/"):
        content_type += "; charset=utf-8"
    return Response(200, body, content_type, _HEADERS)

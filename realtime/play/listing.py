"""The list of games, made from what each page says about itself."""

from collections.abc import Mapping
from contextlib import suppress
from html import escape
from html.parser import HTMLParser
from pathlib import Path

from realtime.net import Response

_TEMPLATE = Path(__file__).with_name("list.html")
_HEADERS = (("Cache-Control", "no-cache"), ("X-Content-Type-Options", "nosniff"))


class _Head(HTMLParser):
    """A page's title and description."""

    def __init__(self, index: Path) -> None:
        super().__init__()
        self.title = ""
        self.description = ""
        self._in_title = False
        # An editor may be replacing the file just now.
        with suppress(OSError):
            self.feed(index.read_text(encoding="utf-8", errors="replace"))

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._in_title = tag == "title" and not self.title
        if tag == "meta" and ("name", "description") in attrs:
            self.description = dict(attrs).get("content") or ""

    def handle_endtag(self, tag: str) -> None:
        self._in_title = False

    def handle_data(self, data: str) -> None:
        if self._in_title:
            self.title += data


def render_list(pages: Mapping[str, Path | None]) -> Response:
    cards = (_card(name, folder) if folder else _plain_card(name) for name, folder in pages.items())
    html = _TEMPLATE.read_text(encoding="utf-8").replace("<!-- games -->", "\n".join(cards))
    return Response(200, html.encode(), "text/html; charset=utf-8", _HEADERS)


def _card(name: str, folder: Path) -> str:
    head = _Head(folder / "index.html")
    icon = f"{name}/icon.svg" if (folder / "icon.svg").is_file() else "common/icon.svg"
    return (
        f'<li><a class="card" href="{name}/"><img src="{icon}" alt="">'
        f"<h2>{escape(head.title.strip() or name)}</h2><p>{escape(head.description)}</p></a></li>"
    )


def _plain_card(name: str) -> str:
    return (
        f'<li><div class="card"><img src="common/icon.svg" alt=""><h2>{name}</h2><p>It has no '
        f"page. Connect a Socket.IO client to the namespace <code>/{name}</code>.</p></div></li>"
    )

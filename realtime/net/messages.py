"""HTTP requests and responses as plain values."""

import re
from collections.abc import Iterable
from typing import Any, Self
from urllib.parse import parse_qsl, quote

import attrs

from protocol.engineio import Refusal
from protocol.jsontext import dumps
from realtime.net.addresses import is_loopback, network_of

type Headers = Iterable[tuple[str, str]]

PLAIN_TEXT = "text/plain; charset=utf-8"
FRAMING_HEADERS = ("content-length", "transfer-encoding")
_HEADER_NAME = re.compile(r"[-!#$%&'*+.^_`|~0-9A-Za-z]+")
_HEADER_VALUE = re.compile(r"[\t\x20-\x7e]*")
_URL_PUNCTUATION = "%/:?#[]@!$&'()*+,;="


def checked_headers(headers: Headers) -> tuple[tuple[str, str], ...]:
    """Raises ValueError for a header that could end itself early and smuggle in another."""
    checked = tuple((name, value.strip(" \t")) for name, value in headers)
    for name, value in checked:
        if not _HEADER_NAME.fullmatch(name) or not _HEADER_VALUE.fullmatch(value):
            raise ValueError(f"the header {name!r} must be printable ASCII on one line")
        if name.lower() in FRAMING_HEADERS:
            raise ValueError(f"the header {name!r} is set by the server")
    return checked


def parse_fields(encoded: bytes) -> dict[str, str]:
    """The fields of a query string or a form. Of a repeated name, the last counts."""
    return dict(parse_qsl(encoded.decode(errors="replace"), keep_blank_values=True))


@attrs.define(kw_only=True, weakref_slot=False)
class Request:
    """One HTTP request. Its repr leaves out whatever may hold a secret."""

    method: str = "GET"
    path: str = "/"
    query: dict[str, str] = attrs.field(factory=dict, repr=False)
    headers: dict[str, str] = attrs.field(factory=dict, repr=False)
    """By lower-case name."""
    body: bytes = attrs.field(default=b"", repr=False)
    address: str = "127.0.0.1"
    """The client's address, as told by trusted proxies."""
    secure: bool = False
    trusted_origin: bool = True
    """Whether cookies may speak for the user: no foreign page made this request."""

    @property
    def cookies(self) -> dict[str, str]:
        pairs = (cookie.partition("=") for cookie in self.headers.get("cookie", "").split(";"))
        # Browsers put the cookie with the most specific path first, so the first one wins.
        return {
            name.strip(): value.strip().strip('"')
            for name, equals, value in reversed(list(pairs))
            if equals
        }

    @property
    def form(self) -> dict[str, str]:
        return parse_fields(self.body)

    @property
    def limit_key(self) -> str | None:
        """What limits per address count this request under; None for this machine's own."""
        if is_loopback(self.address) and "x-forwarded-for" not in self.headers:
            return None
        return network_of(self.address)


@attrs.frozen
class Response:
    status: int = attrs.field(default=200, validator=attrs.validators.in_(range(200, 1000)))
    body: bytes = b""
    content_type: str = attrs.field(
        default=PLAIN_TEXT, validator=attrs.validators.matches_re(_HEADER_VALUE)
    )
    headers: tuple[tuple[str, str], ...] = attrs.field(default=(), converter=checked_headers)

    @classmethod
    def json(cls, value: Any, status: int = 200, headers: Headers = ()) -> Self:
        return cls(status, dumps(value), "application/json", headers)

    @classmethod
    def text(cls, text: str, status: int = 200, headers: Headers = ()) -> Self:
        return cls(status, text.encode(errors="replace"), PLAIN_TEXT, headers)

    @classmethod
    def redirect(cls, location: str, headers: Headers = ()) -> Self:
        return cls(302, headers=[("Location", quote(location, _URL_PUNCTUATION)), *headers])


class HandshakeRefused(Exception):
    """A request was turned away. `Application.on_handshake` may raise it, with a message."""

    def __init__(self, message: str = "", refusal: Refusal = Refusal.FORBIDDEN) -> None:
        super().__init__(message or refusal.message)
        self.refusal = refusal

    def response(self, *, websocket: bool) -> Response:
        status = 403 if self.refusal is Refusal.FORBIDDEN and not websocket else 400
        return Response.json({"code": self.refusal.code, "message": str(self)}, status)

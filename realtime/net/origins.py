"""Which web pages may connect, and whose cookies count."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import NamedTuple

from realtime.net.addresses import is_loopback

_ORIGIN = re.compile(r"([a-z][a-z0-9+.-]*)://(\[[0-9a-f:.]+\]|[a-z0-9._-]+)(?::([0-9]{1,5}))?/?")
_DEFAULT_PORTS = {"http": 80, "ws": 80, "https": 443, "wss": 443}


class _Origin(NamedTuple):
    scheme: str
    host: str
    port: int | None


@lru_cache(maxsize=256)
def _parse(origin: str) -> _Origin | None:
    found = _ORIGIN.fullmatch(origin.lower())
    if found is None:
        return None
    scheme, host, port = found.groups()
    return _Origin(scheme, host, int(port) if port else _DEFAULT_PORTS.get(scheme))


def _is_own(origin: _Origin, host: str) -> bool:
    return origin.scheme in _DEFAULT_PORTS and origin == _parse(f"{origin.scheme}://{host}")


class Origins:
    def __init__(self, named: Iterable[str]) -> None:
        self._any = False
        self._named: set[_Origin] = set()
        for origin in named:
            if origin == "*":
                self._any = True
            elif parsed := _parse(origin):
                self._named.add(parsed)
            else:
                raise ValueError(
                    f"the origin {origin!r} is not * or of the form https://host or http://host:port"
                )

    def allows(self, headers: Mapping[str, str]) -> bool:
        """Whether a request may open or use a connection."""
        if self._any or "origin" not in headers:
            return True
        origin = _parse(headers["origin"])
        return origin is not None and (
            origin in self._named
            or _is_own(origin, headers.get("host", ""))
            or origin.host == "localhost"
            or is_loopback(origin.host)
        )

    def trusts(self, headers: Mapping[str, str], *, secure: bool) -> bool:
        """Whether a request comes from no page at all, one of ours, or one that was named."""
        foreign = headers.get("sec-fetch-site") in ("cross-site", "same-site")
        if "origin" not in headers:
            return not foreign
        origin = _parse(headers["origin"])
        if origin is None:
            return False
        if origin in self._named:
            return True
        # Anyone on the network path can forge the plain-HTTP twin of a secure site.
        downgraded = secure and origin.scheme == "http"
        return _is_own(origin, headers.get("host", "")) and not foreign and not downgraded


def cors_headers(headers: Mapping[str, str]) -> list[tuple[str, str]]:
    """The reply to an allowed origin. Old clients send credentials, which rules out `*`."""
    if "origin" not in headers:
        return []
    return [
        ("Access-Control-Allow-Origin", headers["origin"]),
        ("Access-Control-Allow-Credentials", "true"),
        ("Vary", "Origin"),
    ]

"""The operator's token."""

import hashlib
import hmac
import os

from realtime.api.checking import Invalid
from realtime.net import Request

TOKEN_VARIABLE = "RUMPUS_ADMIN_TOKEN"
_SHORTEST_TOKEN = 16


def chosen_token() -> str | None:
    """The operator's own token, if there is one."""
    if TOKEN_VARIABLE not in os.environ:
        return None
    token = os.environ[TOKEN_VARIABLE].strip()
    if len(token) < _SHORTEST_TOKEN or not (token.isascii() and token.isprintable()):
        raise Invalid(
            f"{TOKEN_VARIABLE} must be {_SHORTEST_TOKEN} or more printable ASCII characters. "
            "`openssl rand -hex 24` makes one"
        )
    return token


def bears(request: Request, token: str) -> bool:
    """A header and never a cookie, so no other site can make a browser act for the operator."""
    scheme, _, offered = request.headers.get("authorization", "").partition(" ")
    matches = hmac.compare_digest(_digest(offered.strip()), _digest(token))
    return matches and scheme.lower() == "bearer"


def _digest(text: str) -> bytes:
    # Digests are all one length, so the comparison does not give away the token's.
    return hashlib.sha256(text.encode(errors="replace")).digest()

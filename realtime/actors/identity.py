"""Who a connection is, from its token or its cookie."""

from collections.abc import Awaitable, Callable
from typing import Any

import attrs

from realtime.api.clients import PLAYER_PREFIX, Client, fingerprint
from realtime.api.errors import Refused
from realtime.api.web import Site
from realtime.engine.rulebook import overrides
from realtime.engine.service import Service
from realtime.net import Request

#: Takes a token. Returns the player's stable id, or None to refuse the connection.
type TokenHook = Callable[[str], Awaitable[str | None]]

_TOKEN_LENGTHS = range(16, 8193)
_COOKIE_SECONDS = 365 * 24 * 3600


def cookie_of(service: Service, request: Request) -> str | None:
    """Any page can make a browser send its cookies, so they count only from trusted ones."""
    name = service.lobby.cls.cookie
    value = request.cookies.get(name, "") if name and request.trusted_origin else ""
    return value if len(value) in _TOKEN_LENGTHS else None


def issued_cookie(service: Service, request: Request, client_id: str) -> tuple[str, str] | None:
    lobby = service.lobby.cls
    if not (lobby.issues_tokens and lobby.cookie and request.trusted_origin):
        return None
    if cookie_of(service, request):
        return None
    flags = f"Path=/; Max-Age={_COOKIE_SECONDS}; HttpOnly; SameSite=Lax"
    secure = "; Secure" if request.secure else ""
    return "Set-Cookie", f"{lobby.cookie}={service.keys.issue(client_id)}; {flags}{secure}"


async def identify(
    service: Service,
    site: Site,
    client_id: str,
    request: Request,
    auth: dict[str, Any],
    token_hook: TokenHook | None,
) -> Client:
    client = await _by_token(service, site, client_id, request, auth, token_hook)
    if (network := request.limit_key) is None:
        return client
    # With the server's key, since a plain hash of an address is soon reversed.
    return attrs.evolve(client, address=service.keys.derive(f"address/{network}")[:16])


async def _by_token(
    service: Service,
    site: Site,
    client_id: str,
    request: Request,
    auth: dict[str, Any],
    token_hook: TokenHook | None,
) -> Client:
    lobby = service.lobby.cls
    token = auth.get("token")
    if token is None:
        token = request.query.get("token")
    if token is None and (cookie := cookie_of(service, request)):
        if not overrides(lobby, "account_for_cookie"):
            token = cookie
        elif account := await lobby.account_for_cookie(cookie, site):
            return Client(client_id, _player("account", account), True, account=account)
    if token is None:
        if lobby.issues_tokens:
            return Client(client_id, player_of_token(service.keys.issue(client_id)), True, True)
        return Client(client_id, _player("guest", client_id))
    if not isinstance(token, str) or len(token) not in _TOKEN_LENGTHS:
        raise Refused("A token must be a string of 16 to 8192 characters")
    if token_hook is None or service.keys.was_issued(token):
        return Client(client_id, player_of_token(token), True)
    player_id = await token_hook(token)
    if player_id is None:
        raise Refused("Invalid token")
    return Client(client_id, _player("operator", str(player_id)), True, account=str(player_id))


def player_of_token(token: str) -> str:
    return _player("token", token)


def _player(source: str, secret: str) -> str:
    return PLAYER_PREFIX + fingerprint(f"{source}/{secret}")

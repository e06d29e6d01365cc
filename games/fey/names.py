"""Public names. Each kind of player has a form that no other kind can take."""

import re

from games.fey.settings import Ctx
from realtime import Refused

#: Sets a login apart from an id that the operator's token hook gave.
LOGIN_PREFIX = "fey login:"

ACCOUNT_NAME = re.compile(r"(?!anon[0-9]+$)[a-z0-9_.-]{1,32}", re.ASCII | re.IGNORECASE)


def name_of(ctx: Ctx) -> str | None:
    """None for an observer, who could never come back to a seat."""
    client = ctx.client
    if client.account is None:
        return f"guest#{ctx.derive_secret(client.player)[:10]}" if client.has_token else None
    if client.account.startswith(LOGIN_PREFIX):
        return client.account.removeprefix(LOGIN_PREFIX)
    return f"@{client.account}"


def require_name(ctx: Ctx) -> str:
    if (name := name_of(ctx)) is None:
        raise Refused("Log in, or connect with a token")
    return name


def anonymous_name(ctx: Ctx) -> str:
    return "anon" + ctx.chance.code(6, "0123456789")

"""The routes for accounts. A password gets no further than this file."""

import secrets
from collections.abc import Awaitable, Callable

from argon2 import PasswordHasher
from argon2.exceptions import VerifyMismatchError

from games.fey import accounts, pages
from games.fey.listings import MatchesOf
from games.fey.names import ACCOUNT_NAME
from games.fey.settings import DAY
from realtime import Refused, Request, Response, Site, fingerprint, route

COOKIE = "fey_login"

_WRONG_LOGIN = "Wrong name or password."
_STATUSES = {_WRONG_LOGIN: 403, accounts.TOO_MANY_ATTEMPTS: 429}
_PASSWORD_LENGTHS = range(8, 1025)
# OWASP's minimum for argon2id: 19 MiB and one core for each hash, so logins cannot starve play.
_HASHER = PasswordHasher(time_cost=2, memory_cost=19 * 1024, parallelism=1)

#: Takes the form, the sender's address and the fingerprint of the cookie that it is to get.
_Admission = Callable[[dict[str, str], str | None, str, Site], Awaitable[None]]


async def name_for_cookie(cookie: str, site: Site) -> str | None:
    name: str | None = (await site.ask(accounts.WhoIs(*_login_in(cookie))))["name"]
    return name


def _login_in(cookie: str) -> tuple[str, str]:
    """A cookie is its account's key, a dot and a secret."""
    return cookie.rpartition(".")[0], fingerprint(cookie)


def _go_home(request: Request, cookie: str, seconds: int) -> Response:
    flags = f"Path=/; Max-Age={seconds}; HttpOnly; SameSite=Lax" + "; Secure" * request.secure
    return Response.redirect("/", [("Set-Cookie", f"{COOKIE}={cookie}; {flags}"), pages.NO_STORE])


async def _submit(request: Request, site: Site, admit: _Admission) -> Response:
    form = {"username": "", "password": ""} | request.form
    form["username"] = form["username"].strip()
    cookie = f"{form['username'].lower()}.{secrets.token_urlsafe(32)}"
    address = request.limit_key and fingerprint(request.limit_key)
    try:
        await admit(form, address, fingerprint(cookie), site)
    except Refused as refusal:
        return pages.form(request.path, refusal.reason, _STATUSES.get(refusal.reason, 400))
    return _go_home(request, cookie, site.settings.login_days * DAY)


async def _sign_up(form: dict[str, str], address: str | None, cookie: str, site: Site) -> None:
    name, password = form["username"], form["password"]
    if not ACCOUNT_NAME.fullmatch(name):
        raise Refused(
            "A name is 1 to 32 letters from A to Z, digits, dots, dashes or underscores, "
            "and is not 'anon' with a number."
        )
    if len(password) not in _PASSWORD_LENGTHS:
        raise Refused("A password has 8 to 1024 characters.")
    if password != form.get("passconfirm"):
        raise Refused("The two passwords differ.")
    await site.ask(accounts.BeginSignUp(name, address))
    password_hash = await site.run_slow(_HASHER.hash, password)
    await site.ask(accounts.SignUp(name, address, password_hash, cookie))


async def _log_in(form: dict[str, str], address: str | None, cookie: str, site: Site) -> None:
    name, password = form["username"], form["password"]
    if not ACCOUNT_NAME.fullmatch(name):
        raise Refused(_WRONG_LOGIN)
    # An unknown name may be a password typed in the wrong box, so it is kept out of the journal.
    known = (await site.ask(accounts.Exists(name.lower())))["exists"]
    password_hash = (await site.ask(accounts.BeginLogIn(name if known else "", address)))["hash"]
    if password_hash is None or not await site.run_slow(_is_password, password_hash, password):
        raise Refused(_WRONG_LOGIN)
    await site.ask(accounts.LogIn(name, address, cookie))


def _is_password(password_hash: str, password: str) -> bool:
    try:
        return _HASHER.verify(password_hash, password)
    except VerifyMismatchError:
        return False


@route("POST", "/signup")
async def sign_up(request: Request, site: Site) -> Response:
    return await _submit(request, site, _sign_up)


@route("POST", "/login")
async def log_in(request: Request, site: Site) -> Response:
    return await _submit(request, site, _log_in)


async def _show_form(request: Request, site: Site) -> Response:
    return pages.form(request.path)


@route("GET", "/logout")
async def log_out(request: Request, site: Site) -> Response:
    # The protocol makes this a GET, which a link on any site can cause.
    if not request.trusted_origin or request.headers.get("sec-fetch-site") == "cross-site":
        return Response.text("Another site cannot log you out", 403)
    await site.ask(accounts.LogOut(*_login_in(request.cookies.get(COOKIE, ""))))
    return _go_home(request, "", 0)


async def _name_of_sender(request: Request, site: Site) -> str | None:
    cookie = request.cookies.get(COOKIE, "") if request.trusted_origin else ""
    return await name_for_cookie(cookie, site)


@route("GET", "/whoami")
async def who_am_i(request: Request, site: Site) -> Response:
    """A page cannot read the cookie, and a token that it sent would take precedence."""
    return Response.json({"name": await _name_of_sender(request, site)}, headers=[pages.NO_STORE])


@route("GET", "/gamelist")
async def list_games(request: Request, site: Site) -> Response:
    if (name := await _name_of_sender(request, site)) is None:
        return Response.redirect("/login")
    return pages.game_list(name, await site.ask(MatchesOf(name)), site.settings.game_page)


ROUTES = (
    sign_up,
    log_in,
    route("GET", "/signup")(_show_form),
    route("GET", "/login")(_show_form),
    log_out,
    who_am_i,
    list_games,
)

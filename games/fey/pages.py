"""The HTML of the account forms and the list of games."""

from html import escape

from games.fey.events import MatchSummary
from realtime import Response

NO_STORE = ("Cache-Control", "no-store")

_POLICY = "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'"
_STYLE = (
    "body{font:1.1rem/1.5 system-ui;max-width:32rem;margin:3rem auto;padding:0 1rem}"
    "label,input{display:block}input,button{font:inherit;margin-bottom:1rem}"
    "[role=alert]{color:#b3261e}"
)


def _page(title: str, body: str, status: int = 200) -> Response:
    html = (
        '<!doctype html><html lang="en"><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width">'
        f"<title>{escape(title)} - Lords of the Fey</title><style>{_STYLE}</style>"
        f"<h1>{escape(title)}</h1>{body}</html>"
    )
    headers = [NO_STORE, ("Content-Security-Policy", _POLICY)]
    return Response(status, html.encode(errors="replace"), "text/html; charset=utf-8", headers)


def _input(label: str, name: str, autocomplete: str) -> str:
    kind = "text" if name == "username" else "password"
    attributes = f'name="{name}" type="{kind}" autocomplete="{autocomplete}" required'
    return f"<label>{label}<input {attributes}></label>"


def form(path: str, problem: str = "", status: int = 200) -> Response:
    fields = _input("Name", "username", "username")
    if path == "/signup":
        title, other = "Sign up", '<a href="/login">I have an account</a>'
        fields += _input("Password", "password", "new-password")
        fields += _input("Password again", "passconfirm", "new-password")
    else:
        title, other = "Log in", '<a href="/signup">I need an account</a>'
        fields += _input("Password", "password", "current-password")
    alert = f'<p role="alert">{escape(problem)}</p>' if problem else ""
    body = f'{alert}<form method="post">{fields}<button>{title}</button></form>{other}'
    return _page(title, body, status)


def game_list(name: str, matches: list[MatchSummary], game_page: str) -> Response:
    items = "".join(_match_item(match, game_page) for match in matches)
    body = f"<ul>{items}</ul>" if items else "<p>You are in no games yet.</p>"
    return _page(f"Games of {name}", f'{body}<a href="/logout">Log out</a>')


def _match_item(match: MatchSummary, game_page: str) -> str:
    state = "finished" if match["finished"] else "your turn" if match["yourTurn"] else "waiting"
    address = escape(f"{game_page}#game={match['gameId']}")
    link = f'<a href="{address}">{escape(match["name"] or "Untitled")}</a>'
    return f"<li>{link} ({escape(', '.join(match['players']))}): {state}</li>"

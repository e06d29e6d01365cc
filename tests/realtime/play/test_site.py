import http.client

import pytest

from tests.serving import Served, run_rumpus

GAME = """
from pathlib import Path
from attrs import define
from realtime import Game

@define
class Lobby(Game):
    name = {name!r}
    {more}
"""
INDEX = """<title> Cats &amp; &lt;dogs&gt; </title>
<meta name="description" content="Say &quot;&lt;b&gt;&quot;"><svg><title>An icon</title></svg>"""


def write_game(folder, name, *, page=None, more=""):
    (folder / name).mkdir()
    (folder / name / "game.py").write_text(GAME.format(name=name, more=more))
    if page:
        (folder / name / page / "help").mkdir(parents=True)
        for index in ("index.html", "help/index.html"):
            (folder / name / page / index).write_text(INDEX)
    return ["--game", str(folder / name / "game.py")]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("games")


@pytest.fixture(scope="module")
def fetch(folder):
    games = [
        *write_game(folder, "beside", page="page"),
        *write_game(folder, "named", page="web", more="page = Path(__file__).with_name('web')"),
        *write_game(folder, "bare"),
    ]

    def fetch(path, method="GET", body=None, **headers):
        """The path goes out as it is written."""
        connection = http.client.HTTPConnection("127.0.0.1", served.port)
        connection.request(method, path, body, {k.replace("_", "-"): v for k, v in headers.items()})
        response = connection.getresponse()
        response.text = response.read().decode()
        connection.close()
        return response

    with Served(folder, *games, "--game", "robots") as served:
        yield fetch


def test_the_list_shows_what_each_page_says_as_text(fetch):
    text = fetch("/play/").text
    assert text.count("<h2>Cats &amp; &lt;dogs&gt;</h2><p>Say &quot;&lt;b&gt;&quot;</p>") == 2
    assert 'href="beside/"' in text and 'href="named/"' in text
    assert "<code>/bare</code>" in text and 'href="bare/"' not in text
    assert fetch("/play/bare/").status == 404


@pytest.mark.parametrize(
    ("path", "location"),
    [
        ("/", "play/"),
        ("/play", "play/"),
        ("/play/named?code=A%26B", "./named/?code=A%26B"),
        ("/play/named/help", "./help/"),
    ],
)
def test_short_addresses_lead_to_the_page(fetch, path, location):
    assert fetch(path).headers["Location"] == location


@pytest.mark.parametrize("path", ["/play/", "/play/beside/", "/play/common/socket.js"])
def test_everything_comes_with_the_policy(fetch, path):
    headers = fetch(path).headers
    assert "default-src 'self'" in headers["Content-Security-Policy"]
    assert "unsafe" not in headers["Content-Security-Policy"]
    assert (headers["X-Content-Type-Options"], headers["Cache-Control"]) == ("nosniff", "no-cache")


def test_a_cached_file_is_confirmed_until_it_changes(fetch, folder):
    script = folder / "beside" / "page" / "main.js"
    script.write_text("one")
    tag = fetch("/play/beside/main.js").headers["ETag"]
    assert fetch("/play/beside/main.js", If_None_Match=f"W/{tag}").status == 304
    script.write_text("two")
    assert fetch("/play/beside/main.js", If_None_Match=tag).text == "two"


def test_no_path_escapes_a_folder(fetch, folder):
    source = folder / "beside" / "game.py"
    (folder / "beside" / "page" / "link.py").symlink_to(source)
    (folder / "beside" / "page" / ".env").write_text("secret")
    paths = ["../game.py", "%2e%2e/game.py", "..%2fgame.py", "..%5cgame.py", "help/../../game.py"]
    for path in [*paths, str(source), f"/{source}", "link.py", ".env", "%00"]:
        assert fetch(f"/play/beside/{path}").status == 404, path
    for path in ["common/../site.py", "../site.py", "site.py", "list.html"]:
        assert fetch(f"/play/{path}").status == 404, path


def test_only_our_own_pages_may_ask_for_a_bot(fetch):
    assert fetch("/play/robots/bot").text == '{"available":true}'
    assert fetch("/play/bare/bot").text == '{"available":false}'
    assert fetch("/play/robots/bot", "POST", "{}", Origin="https://other.example").status == 403
    assert fetch("/play/robots/bot", "PUT", "{}").status == 405
    assert fetch("/play/none/bot", "POST", "{}").status == 404
    assert fetch("/play/bare/bot", "POST", "{}").status == 400
    for body in ("", "[]", "{", b"\xff"):
        refusal = fetch("/play/robots/bot", "POST", body)
        assert (refusal.status, refusal.text) == (400, '{"error":"An invitation is a JSON object"}')


@pytest.mark.parametrize(
    ("name", "more", "cause"),
    [("common", "", "cannot be called"), ("lost", "page = Path('nowhere')", "has no index.html")],
)
def test_a_page_that_cannot_be_served_stops_the_start(tmp_path, name, more, cause):
    game = write_game(tmp_path, name, page="page", more=more)
    result = run_rumpus("serve", *game, "--port", 0, "--store", "memory")
    (line,) = result.stderr.splitlines()
    assert result.returncode != 0 and cause in line

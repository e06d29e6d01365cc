"""The shared modules, and an author's own front end."""

import re
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.serving import CLIENTS, Served, require

ROOT = Path(__file__).parents[2]
TICTACTOE = ROOT / "realtime" / "cli" / "template" / "game.py"
ECHO = Path(__file__).with_name("echo.py")


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    return tmp_path_factory.mktemp("site")


@pytest.fixture(scope="module")
def served(tmp_path_factory, site):
    arguments = ["--game", str(TICTACTOE), "--game", str(ECHO), "--static", str(site)]
    with Served(tmp_path_factory.mktemp("shared"), *arguments) as served:
        yield served


@pytest.fixture
def page(served, open_tab):
    return open_tab(f"{served.url}/play/")


def run(page, module, body):
    """Run `body` with the shared module as `it`."""
    return page.evaluate(f"async () => {{ const it = await import('./common/{module}'); {body} }}")


def test_the_manuals_own_front_end_plays_with_the_official_client(served, site, open_tab):
    client = CLIENTS / "node_modules" / "socket.io-client-4" / "dist" / "socket.io.esm.min.js"
    require(client.is_file(), "needs the JavaScript clients: run `make clients`")
    shutil.copy(client, site)
    (html,) = re.findall(r"```html\n(.*?)```", (ROOT / "docs/pages.md").read_text(), re.DOTALL)
    (site / "index.html").write_text(html)
    x = open_tab(served.url)
    expect(x.get_by_text("Waiting")).to_be_visible()
    o = open_tab(served.url)
    for player, cell in [(x, 0), (o, 3), (x, 1), (o, 4), (x, 2)]:
        if cell == 4:
            player.reload()
        expect(player.get_by_text("Your turn")).to_be_visible()
        player.get_by_role("button").nth(cell).click()
    expect(x.get_by_text("You won")).to_be_visible()


def test_a_request_whose_answer_is_lost_acts_once(page):
    script = """
        const socket = it.connect("/echo", { auth: { token: it.randomId() } });
        const first = await socket.ask("count");
        const send = WebSocket.prototype.send;
        WebSocket.prototype.send = function (frame) {
          WebSocket.prototype.send = send;
          this.onmessage = () => this.close();
          this.send(frame);
        };
        let connections = 0;
        socket.on("connect", () => connections++);
        const counts = [await socket.ask("count"), await socket.ask("count")];
        return [connections, ...counts.map((count) => count - first)];
    """
    assert run(page, "socket.js", script) == [1, 1, 2]


def test_the_client_carries_bytes_and_reports_what_it_cannot_do(page):
    script = """
        const socket = it.connect("/echo");
        const sent = { bytes: Uint8Array.of(7, 8), text: "é\\n" };
        const { bytes, text } = await socket.ask("echo", sent);
        const large = await socket.ask("echo", "é".repeat(600_000));
        const cutOff = socket.ask("echo", 1).catch((error) => error instanceof it.Disconnected);
        socket.close();
        const refusal = await new Promise((done) => it.connect("/none").on("connect_error", done));
        return [[...new Uint8Array(bytes)], text, large.error, await cutOff, refusal.message];
    """
    assert run(page, "socket.js", script) == [
        [7, 8],
        "é\n",
        "That is too large to send",
        True,
        "Invalid namespace",
    ]


def test_drawing_again_keeps_elements_focus_and_typing(page):
    script = """
        const { h, render } = it;
        const main = document.querySelector("main");
        const draw = (names, note) => render(main,
          note && h("p", note), names.map((name) => h("b", { key: name }, name)),
          h("input", { value: "first" }), h("svg", h("circle", { r: names.length })));
        draw(["a", "b", "c"]);
        const [input, c] = [main.querySelector("input"), main.children[2]];
        input.focus();
        input.value = "typed";
        draw(["c", "a"], "<i>");
        const circle = main.querySelector("circle");
        return [main.textContent, main.children[1] === c, document.activeElement.value,
          circle.r.baseVal.value];
    """
    assert run(page, "dom.js", script) == ["<i>ca", True, "typed", 2]


def test_the_policy_blocks_markup_from_strings(page, console_errors):
    script = "() => { try { document.body.innerHTML = '<b>'; } catch (e) { return e.name; } }"
    with page.expect_console_message():
        assert page.evaluate(script) == "TypeError"
    assert "TrustedHTML" in console_errors.pop()


def test_a_lasting_player_outlives_its_tab_but_two_tabs_are_two_players(served, page, open_tab):
    def identity(tab, action=""):
        script = f"const me = it.openIdentity('long', true); {action}"
        return run(tab, "identity.js", f"{script}; return [me.token, me.recall('room') ?? null]")

    first, _ = identity(page, "me.remember('room', 7)")
    other, room = identity(open_tab(f"{served.url}/play/"))
    assert other != first and room is None
    with page.expect_event("close"):
        page.close(run_before_unload=True)
    assert identity(open_tab(f"{served.url}/play/")) == [first, 7]

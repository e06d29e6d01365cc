"""Real Chromium. `open_tab(url)` gives a Playwright page whose console must stay free of errors."""

import re
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.serving import require

DESKTOP = {"width": 1280, "height": 800}
PHONE = {"width": 375, "height": 700}

_PROGRAMS = ("chromium", "chromium-browser", "google-chrome")
_FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
]
_PATIENCE_MS = 20_000
_SERVER_IS_DOWN = re.compile(
    r"net::ERR_(CONNECTION_(REFUSED|RESET|CLOSED)|SOCKET_NOT_CONNECTED)"
    r"|Connection closed before receiving a handshake response"
)


# Not for the session: while Playwright runs, its event loop is the thread's, which upsets others.
@pytest.fixture(scope="module")
def browser():
    program = next(filter(None, map(shutil.which, _PROGRAMS)), None)
    require(program, "needs Chromium on PATH, from your package manager")
    expect.set_options(timeout=_PATIENCE_MS)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=_FLAGS)
        yield browser
        browser.close()


@pytest.fixture
def console_errors():
    """What the tabs have logged. A test that provokes an error checks it and takes it out."""
    errors = []
    yield errors
    assert errors == []


@pytest.fixture
def tabs(browser, console_errors):
    """One browser profile, as a Playwright context."""

    def note(message):
        if message.type == "error" and not _SERVER_IS_DOWN.search(message.text):
            console_errors.append(f"{message.text} ({message.location['url']})")

    context = browser.new_context(viewport=DESKTOP, reduced_motion="reduce")
    context.set_default_timeout(_PATIENCE_MS)
    context.on("console", note)
    context.on("weberror", lambda event: console_errors.append(event.error.stack or event.error))
    yield context
    context.close()


@pytest.fixture
def open_tab(tabs):
    def open_tab(url, *, phone=False):
        page = tabs.new_page()
        if phone:
            page.set_viewport_size(PHONE)
        page.goto(url)
        return page

    return open_tab

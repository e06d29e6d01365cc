"""What the tests of all pages do."""

from playwright.sync_api import expect

#: A name that would make an element if it were taken for HTML.
MARKUP = "<img src=x><b>&amp;"


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def choose_game(page, title):
    """From the list of games."""
    page.get_by_role("link", name=title).click()


def invitation_link(page):
    return page.get_by_label("Invitation link").input_value()


def crash_and_restart(served, *pages):
    """Each page must say that it is cut off, and then come back with no click."""
    banners = [page.get_by_text("Reconnecting") for page in pages]
    served.kill()
    for banner in banners:
        expect(banner).to_be_visible()
    served.start()
    for banner in banners:
        expect(banner).to_be_hidden()


def expect_markup_as_text(page):
    expect(page.get_by_text(MARKUP).first).to_be_visible()
    expect(page.locator("img[src=x]")).to_have_count(0)


def expect_no_sideways_scroll(page):
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")

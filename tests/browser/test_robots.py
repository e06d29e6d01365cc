import re

import pytest
from playwright.sync_api import expect

from tests.browser.steps import (
    MARKUP,
    button,
    choose_game,
    crash_and_restart,
    expect_markup_as_text,
    expect_no_sideways_scroll,
    invitation_link,
)
from tests.serving import Served


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    with Served(tmp_path_factory.mktemp("robots"), "--game", "robots") as served:
        yield served


def start(served, open_tab, how, **options):
    page = open_tab(served.url, **options)
    choose_game(page, "Robot Battle")
    button(page, how).click()
    return page


def test_a_party_plays_a_round_through_reloads_and_a_crash(served, open_tab):
    host = start(served, open_tab, "Host a party")
    link = invitation_link(host)
    phone = open_tab(link, phone=True)
    phone.get_by_label("Your name").fill(MARKUP)
    button(phone, "Join").click()
    expect_markup_as_text(host)
    button(host, "Add a bot").click()
    expect(host.get_by_text("Players (2)")).to_be_visible()

    button(host, "Start building").click()
    button(phone, "Clear").click()
    button(phone, "Row 2, column 3: empty").click()
    expect_no_sideways_scroll(phone)
    phone.reload()
    expect(button(phone, "Row 2, column 3: spike")).to_be_visible()
    button(phone, "Shuffle").click()
    # The relay keeps no history, and this robot is sent while the host is not looking.
    address = host.url
    host.goto("about:blank")
    button(phone, "Ready").click()
    host.goto(address)
    entry = host.get_by_role("listitem").filter(has_text=MARKUP)
    expect(entry.get_by_role("img", name="A robot of 11 parts")).to_be_visible()
    expect(host.get_by_text("2 of 2 ready")).to_be_visible()

    button(host, "Start the battle").click()
    button(phone, "Evade").click()
    button(phone, "Boost (3)").click()
    expect(button(phone, "Boost (2)")).to_be_visible()
    crash_and_restart(served, host, phone)
    expect(host.get_by_text(f"Game {link[-5:]}")).to_be_visible()
    button(host, "Fast forward").click()
    for page in (host, phone):
        places = page.locator("section", has_text="Last robots standing").get_by_role("listitem")
        expect(places).to_have_text([re.compile(rf"^{place}\.") for place in range(1, 5)])
        expect_markup_as_text(page)

    button(host, "End the game").click()
    expect(phone.get_by_text("The host ended the game")).to_be_visible()
    phone.get_by_label("Game code").fill(link[-5:])
    button(phone, "Join").click()
    expect(phone.get_by_text(f"There is no game {link[-5:]}")).to_be_visible()


def test_one_player_fights_the_computer_on_one_screen(served, open_tab):
    page = start(served, open_tab, "Play against bots", phone=True)
    button(page, "Ready").click()
    button(page, "Boost (3)").click()
    expect(button(page, "Boost (2)")).to_be_visible()
    page.reload()
    expect(button(page, "Boost (2)")).to_be_visible()
    expect_no_sideways_scroll(page)
    button(page, "Fast forward").click()
    button(page, "Next round").click()
    expect(button(page, "Ready")).to_be_visible()

import re
from urllib.parse import urlencode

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

#: Flights take a moment, and no count changes by itself under a slow test.
SETTINGS = "[games.warcluster]\nspeed = 500\nhome_seconds = 3600\nspy_report_seconds = 600\n"


@pytest.fixture
def served(tmp_path):
    with Served(tmp_path, "--game", "warcluster", config=SETTINGS) as served:
        yield served


def planet(page, description):
    return page.get_by_role("group", name="The map").get_by_role("button", name=description)


def standing(page, name):
    return page.get_by_role("row", name=name).get_by_role("cell").last


def attack(page):
    page.get_by_role("button", name="Attack with").click()


def test_friends_capture_spy_and_fight_through_a_reload_and_a_crash(served, open_tab):
    host = open_tab(served.url)
    choose_game(host, "WarCluster")
    host.get_by_label("Your name").fill("gophie")
    button(host, "Play without bots").click()
    attack(host)
    expect(host.get_by_role("log")).to_contain_text("You captured GOP728")
    expect(planet(host, "GOP7282, home, yours, 380 ships")).to_be_visible()
    expect(standing(host, "gophie")).to_have_text("2")

    host.get_by_text("Invite a friend").click()
    friend = open_tab(invitation_link(host), phone=True)
    friend.get_by_label("Your name").fill("gophie")
    button(friend, "Join the universe").click()
    expect(friend.get_by_role("alert")).to_contain_text("That name is taken")
    friend.get_by_label("Your name").fill("panda")
    button(friend, "Join the universe").click()
    attack(friend)
    expect(planet(friend, "yours")).to_have_count(2)
    expect_no_sideways_scroll(friend)

    friend.reload()
    expect(planet(friend, "yours")).to_have_count(2)
    crash_and_restart(served, host, friend)

    # The friend's system lies to the left.
    host.mouse.move(50, 400)
    host.mouse.down()
    host.mouse.move(850, 400)
    host.mouse.up()
    colony = planet(host, re.compile(r"\d, held by panda"))
    colony.click()
    host.get_by_role("button", name=re.compile(r"^Spy \d")).click()
    expect(colony).to_have_accessible_name(re.compile(r"panda, 1\d ships"))
    colony.press("Enter")
    attack(host)
    expect(friend.get_by_role("log")).to_contain_text("gophie took PAN")
    expect(standing(friend, "gophie")).to_have_text("3")


def test_a_newcomer_gets_rivals_and_a_link_cannot_bring_markup(served, open_tab):
    page = open_tab(f"{served.url}/play/warcluster/?{urlencode({'from': MARKUP})}")
    expect_markup_as_text(page)
    page.goto(f"{served.url}/play/warcluster/")
    page.get_by_label("Your name").fill(MARKUP)
    button(page, "Play against bots").click()
    expect(page.locator("input:invalid")).to_have_count(1)

    page.get_by_label("Your name").fill("gophie")
    button(page, "Play against bots").click()
    expect(page.get_by_role("row", name="Bot")).to_have_count(2)
    for _ in range(2):
        button(page, "Zoom out").click()
    expect(planet(page, re.compile(r"\d, held by Bot")).first).to_be_visible()

    # A later tab is the same player.
    page.goto("about:blank")
    later = open_tab(f"{served.url}/play/warcluster/")
    expect(planet(later, "GOP7282, home, yours")).to_be_visible()

    # A refused login does not cost the browser its key until the player says so.
    later.evaluate(
        """for (const [key, text] of Object.entries(localStorage))
             localStorage.setItem(key, text.replace('"secret":"', '"secret":"wrong'))"""
    )
    later.reload()
    expect(later.get_by_role("alert")).to_have_text("The server did not let gophie in.")
    button(later, "Give up this empire and start again").click()
    expect(later.get_by_label("Your name")).to_be_visible()

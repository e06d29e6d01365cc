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

#: Any hit kills, and no turn runs out under a slow test.
SETTINGS = "[games.darsia]\nhealth = 5\nturn_seconds = 120\n"


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    folder = tmp_path_factory.mktemp("darsia")
    with Served(folder, "--game", "darsia", config=SETTINGS) as served:
        yield served


def start(served, open_tab, **options):
    page = open_tab(served.url, **options)
    choose_game(page, "Darsia")
    return page


def headline(page):
    return page.locator(".headline h2")


def expect_pawn(page, name, cell):
    expect(page.locator(f'[data-cell="{cell}"]')).to_have_accessible_name(
        re.compile(re.escape(name))
    )


def test_friends_meet_by_link_and_play_through_a_reload_and_a_crash(served, open_tab):
    host = start(served, open_tab)
    host.get_by_label("Your name").fill("Hal")
    button(host, "Invite a friend").click()
    link = invitation_link(host)
    friend = open_tab(link, phone=True)
    friend.get_by_label("Your name").fill(MARKUP)
    button(friend, "Join the match").click()
    for page in (host, friend):
        button(page, "Ready").click()
    expect_markup_as_text(host)

    button(host, "Move to 7,3").click()
    expect_pawn(friend, "Hal", "7,3")
    button(host, "End turn").click()
    expect(headline(friend)).to_have_text("Your turn")
    friend.reload()
    button(friend, "Move to 5,5").click()
    expect_no_sideways_scroll(friend)
    button(friend, "End turn").click()

    expect(headline(host)).to_have_text("Your turn")
    crash_and_restart(served, host, friend)
    expect(button(host, "Move to 8,3")).to_be_visible()
    host.get_by_role("group", name="The arena").press("ArrowRight")
    host.keyboard.press("Enter")
    button(host, "Open the chest at 8,4").click()
    expect(host.locator(".skill")).to_have_count(2)
    expect(friend.get_by_role("log")).to_have_text("Hal opens a chest.")
    host.keyboard.press("1")
    button(host, "Dash to 8,5").click()
    expect_pawn(friend, "Hal", "8,5")

    button(host, "Resign").click()
    expect(headline(friend)).to_have_text("You win!")
    expect(friend.locator(".verdict")).to_have_text("Victory")
    expect(button(host, "Invite a friend")).to_be_visible()
    host.goto(link)
    button(host, "Join the match").click()
    expect(host.get_by_text(re.compile("no free seat|Unknown match"))).to_be_visible()


def test_a_newcomer_fights_a_bot_to_the_end(served, open_tab):
    page = start(served, open_tab)
    button(page, "Play against a bot").click()
    button(page, "Move to 7,3").click()
    attack = page.get_by_role("button", name="Attack Bot")
    while True:
        expect(headline(page)).to_have_text(re.compile("Your turn|win"))
        if attack.is_visible():
            attack.click()
            expect(attack).to_be_hidden()
        if "win" in headline(page).inner_text():
            break
        turn = page.locator(".arena").get_attribute("data-turn")
        button(page, "End turn").click()
        expect(page.locator(".arena")).not_to_have_attribute("data-turn", turn)
    expect(page.get_by_role("log")).to_contain_text("falls.")
    expect(page.locator(".roster .fallen")).to_have_count(1)
    button(page, "Invite a friend").click()
    expect(headline(page)).to_have_text("Waiting for players (1 of 2)")


def test_a_player_who_waits_for_strangers_still_does_after_a_reload(served, open_tab):
    first, second = start(served, open_tab), start(served, open_tab)
    button(first, "Find a match").click()
    expect(headline(first)).to_contain_text("Waiting")
    first.reload()
    expect(headline(first)).to_contain_text("Waiting")
    second.get_by_role("button", name="Bow").click()
    button(second, "Find a match").click()
    expect(button(first, "Ready")).to_be_visible()
    expect(first.locator(".board .stave")).to_have_count(1)

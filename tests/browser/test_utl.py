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

QUICK = "[games.utl]\nlast_call_seconds = 1\nanswer_seconds = 300\n"
#: Bots answer so quickly that a judge may never see "You are the judge".
A_ROUND_IS_ON = re.compile("^Choose|^You are the judge|^Pick the")


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    with Served(tmp_path_factory.mktemp("utl"), "--game", "utl", config=QUICK) as served:
        yield served


def headline(page):
    return page.get_by_role("main").get_by_role("status")


def hand(page):
    return page.get_by_role("group", name="Your hand").get_by_role("button")


def answers(page):
    return page.get_by_role("group", name="Answers").get_by_role("button")


def seats(page):
    return page.get_by_role("list", name="Scores").get_by_role("listitem")


def enter(page, name, how):
    page.get_by_label("Your name").fill(name)
    button(page, how).click()
    return page


def sort_by_role(*pages):
    """The judge, and then the others."""
    for page in pages:
        expect(headline(page)).to_have_text(re.compile("^Choose|^You are the judge"))
    return sorted(pages, key=lambda page: headline(page).text_content().startswith("Choose"))


def play_first_cards(page):
    for place in range(page.locator(".question .blank").count()):
        hand(page).nth(place).click()


def test_friends_play_to_the_end_through_a_reload_and_a_crash(served, open_tab):
    ann = open_tab(served.url)
    choose_game(ann, "Under The Limits")
    enter(ann, MARKUP, "Play with people")
    expect(ann.get_by_text("Invalid name")).to_be_visible()
    enter(ann, "Ann", "Play with people")
    ann.get_by_label("Points to win").fill("1")
    button(ann, "Open the table").click()
    bob = enter(open_tab(invitation_link(ann), phone=True), "W" * 40, "Join the table")
    bob.get_by_label("Message").fill(f"100% {MARKUP}")
    button(bob, "Send").click()
    expect(ann.get_by_role("log")).to_contain_text(f"100% {MARKUP}")
    expect_markup_as_text(bob)
    cyd = enter(open_tab(f"{served.url}/play/utl/", phone=True), "Cyd", "Play with people")
    button(cyd, "Join Table of Ann").click()
    expect(seats(ann)).to_have_count(3)
    button(ann, "Start the game").click()

    judge, winner, loser = sort_by_role(ann, bob, cyd)
    cards = hand(winner).locator(".words").all_text_contents()
    play_first_cards(winner)
    # Requests are answered in order, so the selection is stored once this line is back.
    winner.get_by_label("Message").fill("Done")
    winner.get_by_label("Message").press("Enter")
    expect(winner.get_by_role("log")).to_contain_text("Done")
    winner.reload()
    expect(hand(winner).first).to_have_attribute("aria-pressed", "true")
    expect(hand(winner).locator(".words")).to_have_text(cards)
    expect_no_sideways_scroll(bob)
    loser.evaluate("document.activeElement.blur()")
    for key in "098"[: loser.locator(".question .blank").count()]:
        loser.keyboard.press(key)

    expect(answers(judge)).to_have_count(2)
    crash_and_restart(served, ann, bob, cyd)
    expect(seats(judge).filter(has_text="Away")).to_have_count(0)
    for page in winner, loser:
        expect(page.get_by_text("Yours", exact=True)).to_be_visible()
    submitted = winner.locator(".paper", has_text=re.compile("Yours$")).locator(".words")
    assert cards[0].lower() in submitted.text_content().lower()
    judge.get_by_role("button").filter(has_text=submitted.text_content()).click()

    expect(headline(winner)).to_have_text("You win the game!")
    expect(headline(loser)).to_contain_text("wins the game")
    expect_no_sideways_scroll(cyd)
    button(cyd, "Leave").click()
    expect(cyd.get_by_role("table")).to_contain_text("Ann")
    expect_no_sideways_scroll(cyd)
    expect(seats(ann).filter(has_text="Away")).to_contain_text("Cyd")


def test_one_click_deals_a_round_with_bots_who_outlast_a_crash(served, open_tab):
    page = open_tab(f"{served.url}/play/utl/", phone=True)
    button(page, "Play against bots").click()
    expect(headline(page)).to_have_text(A_ROUND_IS_ON)
    expect(seats(page)).to_have_count(4)
    if is_judge := not headline(page).text_content().startswith("Choose"):
        expect(answers(page)).to_have_count(3)
    else:
        play_first_cards(page)
        expect(headline(page)).to_contain_text("is judging")
    crash_and_restart(served, page)
    expect(seats(page).filter(has_text="Away")).to_have_count(0)
    if is_judge:
        answers(page).first.click()
    expect(headline(page)).to_contain_text("the round")
    button(page, "Next round").click()
    expect(headline(page)).to_have_text(A_ROUND_IS_ON)

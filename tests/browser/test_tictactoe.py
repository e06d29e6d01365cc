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
from tests.serving import Served, run_rumpus


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    folder = tmp_path_factory.mktemp("new")
    assert run_rumpus("new", "my-game", cwd=folder).returncode == 0
    with Served(folder, "--game", str(folder / "my-game" / "game.py")) as served:
        yield served


def cell(page, number):
    return page.get_by_role("button", name=f"Cell {number}")


def expect_headline(page, text):
    expect(page.get_by_role("main").get_by_role("status")).to_have_text(text)


def mark(page, number):
    expect_headline(page, "Your turn")
    cell(page, number).click()


def start(served, open_tab, name, how, **options):
    page = open_tab(served.url, **options)
    choose_game(page, "Tic-tac-toe")
    page.get_by_label("Your name").fill(name)
    button(page, how).click()
    return page


def test_strangers_play_to_the_end_through_reloads_and_a_crash(served, open_tab):
    x = start(served, open_tab, "Xena", "Play")
    expect_headline(x, "Waiting for players…")
    x.reload()
    expect_headline(x, "Waiting for players…")
    o = start(served, open_tab, MARKUP, "Play", phone=True)
    mark(x, 1)
    expect_markup_as_text(x)
    expect_no_sideways_scroll(o)
    expect(o.get_by_role("timer")).to_contain_text("0:")

    watcher = open_tab(f"{served.url}/play/my-game")
    button(watcher, "Watch").click()
    o.reload()
    mark(o, 4)
    expect_headline(x, "Your turn")
    crash_and_restart(served, x, o, watcher)
    for page, number in [(x, 2), (o, 5), (x, 3)]:
        mark(page, number)

    expect_headline(x, "You win!")
    expect_headline(o, "Xena wins.")
    expect_headline(watcher, "Xena wins.")
    assert [cell(watcher, n).get_attribute("aria-label")[-1] for n in range(1, 6)] == [*"XXXOO"]
    button(x, "Play again").click()
    expect_headline(x, "Waiting for players…")


def test_friends_meet_by_a_link_and_play_by_keyboard(served, open_tab, tabs):
    x = start(served, open_tab, "Xena", "Play with a friend")
    link = invitation_link(x)
    assert link.rpartition("=")[0] == f"{served.url}/play/my-game/?code"
    with tabs.expect_page() as opened:
        x.get_by_role("link", name="Open in a new tab").click()
    o = opened.value
    o.get_by_label("Your name").press("Enter")

    expect_headline(x, "Your turn")
    cell(o, 1).press("Enter")
    expect(o.get_by_text("Not your turn")).to_be_visible()
    cell(x, 4).focus()
    x.keyboard.press("Tab")
    x.keyboard.press("Space")
    expect(button(x, "Cell 5: X")).to_be_focused()

    late = open_tab(link)
    button(late, "Join the match").click()
    expect(late.get_by_text("The match has no free seat")).to_be_visible()
    button(late, "Watch").click()
    expect_headline(late, f"{o.locator('.seats .name').nth(1).text_content()}’s turn")  # noqa: RUF001
    button(o, "Resign").click()
    expect_headline(x, "The other side left. You win!")
    expect(button(o, "Play")).to_be_visible()


def test_a_move_made_while_the_server_is_down_counts_when_it_is_back(served, open_tab):
    x = start(served, open_tab, "Xena", "Play with a friend")
    o = open_tab(invitation_link(x))
    button(o, "Join the match").click()
    expect_headline(x, "Your turn")
    served.stop()
    expect(x.get_by_text("Reconnecting")).to_be_visible()
    cell(x, 9).click()
    served.start()
    expect(button(o, "Cell 9: X")).to_be_visible()
    expect(x.locator(".toast")).to_have_count(0)


def test_a_player_alone_is_offered_the_games_bot(served, open_tab):
    page = start(served, open_tab, "Xena", "Play with a friend")
    button(page, "Add a bot").click()
    mark(page, 5)
    expect(page.get_by_role("button", name=": O")).to_have_count(1)


def test_one_click_starts_a_match_against_the_bot(served, open_tab):
    page = start(served, open_tab, "Xena", "Play against a bot")
    expect_headline(page, "Your turn")


def test_a_duplicated_tab_takes_the_seat_and_the_first_can_take_it_back(served, open_tab, tabs):
    first = start(served, open_tab, "Xena", "Play with a friend")
    link = invitation_link(first)
    with tabs.expect_page() as opened:
        first.evaluate("void open(location.href)")
    assert invitation_link(opened.value) == link
    button(first, "Play here").click()
    assert invitation_link(first) == link
    expect(button(opened.value, "Play here")).to_be_visible()

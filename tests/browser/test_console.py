import pytest
from playwright.sync_api import expect

from tests.browser.steps import MARKUP, expect_no_sideways_scroll
from tests.realtime.console.operating import TOKEN, open_tavern


@pytest.fixture(scope="module")
def tavern(tmp_path_factory):
    with open_tavern(tmp_path_factory.mktemp("tavern")) as served:
        yield served


@pytest.fixture
def console(tavern, open_tab):
    return open_tab(f"{tavern.url}/console/#token={TOKEN}")


def follow(page, *names):
    for name in names:
        page.get_by_role("link", name=name, exact=True).click()


def region(page, name):
    return page.get_by_role("region", name=name, exact=True)


def test_signing_in_by_keyboard_on_a_phone(tavern, open_tab, console_errors):
    page = open_tab(f"{tavern.url}/console", phone=True)
    page.get_by_label("Operator's token").fill("a guess at the token")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("not this server's token")
    assert "401" in console_errors.pop() and "tavern" not in page.content()
    page.get_by_label("Operator's token").fill(TOKEN)
    page.keyboard.press("Enter")
    expect(region(page, "Served games")).to_contain_text("tavern")
    for title in ("Traffic", "Timer lateness", "Commit time"):
        expect(page.get_by_role("img", name=title)).to_be_visible()
    expect_no_sideways_scroll(page)
    page.reload()
    page.get_by_role("button", name="Sign out").click()
    page.reload()
    expect(page.get_by_label("Operator's token")).to_be_visible()


def test_a_game_is_watched_replayed_and_closed_and_markup_stays_text(tavern, console):
    eve = tavern.seat("corner", MARKUP)
    tavern.seat("corner", "__proto__")
    eve.call("stock", 120)
    for _ in range(110):  # more than the first stretch of history holds
        eve.call("round")
    follow(console, "Games", "tavern/corner")
    assert TOKEN not in console.url
    state = region(console, "State")
    expect(state).to_contain_text("rounds 110")
    expect(state).to_contain_text(MARKUP)
    expect(region(console, "Pending timers")).to_contain_text(MARKUP)
    expect(region(console, "Players")).to_contain_text("2 in all")
    state.get_by_role("button", name="barrels").click()
    state.get_by_role("button", name="Next").click()
    expect(state).to_contain_text("000099")
    state.get_by_label("Search barrels").fill("119")
    expect(state).to_contain_text("000119")
    assert console.locator("main img, main b").count() == 0

    follow(console, "History")
    past = region(console, "State afterwards")
    expect(past).to_contain_text("rounds changed 110")
    slider = console.get_by_role("slider")
    slider.press("ArrowLeft")
    expect(past).to_contain_text("rounds changed 109")
    expect(past).to_contain_text("__proto__: 101")
    slider.press("Home")
    expect(past).to_contain_text("cards {}")
    slider.press("ArrowRight")
    slider.press("ArrowRight")
    expect(region(console, "What happened")).to_contain_text(MARKUP)
    assert console.locator("main img, main b").count() == 0
    slider.press("End")
    other = console.get_by_role("option", name="__proto__").get_attribute("value")
    console.get_by_label("As seen by").select_option(other)
    seen = region(console, "Latest of each event received")
    expect(seen.get_by_role("listitem").filter(has_text="card")).to_contain_text("101")
    expect(seen).not_to_contain_text(MARKUP)

    console.get_by_role("button", name="Close game").click()
    expect(console.get_by_role("dialog")).to_contain_text("tavern/corner")
    console.get_by_role("dialog").get_by_role("button", name="Close game").click()
    expect(console.get_by_text("not live")).to_be_visible()
    follow(console, "Games", "Finished")
    expect(console.get_by_role("link", name="tavern/corner")).to_be_visible()


def test_the_playground_plays_from_forms_and_its_player_can_be_dropped(console):
    follow(console, "Playground")
    console.get_by_role("button", name="Connect a client").click()
    client = region(console, "Client 1")
    log, send = client.get_by_label("Messages"), client.get_by_role("button", name="Send")
    client.get_by_label("Argument 1").fill("window")
    client.get_by_label("Argument 2").fill(MARKUP)
    send.click()
    expect(log.get_by_role("listitem").filter(has_text="seated")).to_contain_text(MARKUP)
    assert console.locator("main img, main b").count() == 0

    client.get_by_role("combobox", name="Event").select_option("order")
    client.get_by_role("textbox", name="drink").fill("tea")
    client.get_by_label("glasses").fill("two")
    send.click()
    expect(console.get_by_text("glasses is not a number")).to_be_visible()
    client.get_by_role("textbox", name="glasses").fill("2")
    client.get_by_label("Include toppings").check()
    client.get_by_role("button", name="Add an item").click()
    client.get_by_label("Item 1").fill("mint")
    send.click()
    expect(log).to_contain_text("2 tea False mint")

    follow(console, "Players")
    row = console.get_by_role("row").filter(has_text="tavern/window")
    row.get_by_role("button", name="Drop").click()
    console.get_by_role("dialog").get_by_role("button", name="Drop").click()
    expect(row).to_have_count(0)
    follow(console, "Playground")
    expect(log).to_contain_text("io server disconnect")

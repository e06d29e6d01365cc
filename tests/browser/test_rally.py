import re

from playwright.sync_api import expect

from tests.browser.steps import button, choose_game, expect_no_sideways_scroll
from tests.serving import Served
from tests.test_examples import RALLY


def test_a_paddle_follows_the_keys_and_the_pointer(tmp_path, open_tab):
    with Served(tmp_path, "--game", str(RALLY / "game.py")) as served:
        page = open_tab(served.url, phone=True)
        choose_game(page, "Rally")
        button(page, "Play against a bot").click()
        paddle = page.locator(".paddle").first
        expect(paddle).to_have_attribute("style", re.compile(" 35px"))
        page.keyboard.down("ArrowUp")
        expect(paddle).to_have_attribute("style", re.compile(" 8px"))
        court = page.get_by_label("Court")
        court.hover(position={"x": 50, "y": court.bounding_box()["height"] - 5})
        expect(paddle).to_have_attribute("style", re.compile(" 62px"))
        expect_no_sideways_scroll(page)

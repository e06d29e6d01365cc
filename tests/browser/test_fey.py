import json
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


def unit(name, hp, reach, damage, **more):
    """It has no cover and no traits, so every fight has one outcome."""
    attack = {"name": "pole", "type": reach, "damageType": "impact", "damage": damage, "number": 1}
    return {
        "name": name,
        "body": "orc",
        "alignment": "neutral",
        "attacks": [attack],
        "level": 1,
        "cost": 60,
        "maxHp": hp,
        "maxXp": 99,
        "move": 4,
        "attributeCount": 0,
        "terrain": {ground: {"move": 1, "cover": 0} for ground in ("flat", "castle", "village")},
        **more,
    }


DATA = {
    "units/squire.json": unit("Squire", 10, "ranged", 20, maxXp=1, advancesTo=["mage", "knight"]),
    "units/knight.json": unit("Knight", 10, "ranged", 20),
    "units/ogre.json": unit("Ogre", 30, "melee", 50),
    "factions/elves.json": {"name": "Elves", "recruitList": ["wose"], "commanderList": ["squire"]},
    "factions/orcs.json": {"name": "Orcs", "recruitList": ["ogre"], "commanderList": ["ogre"]},
}
YARD = "1 Kh, Gg, Gg^Ve, 2 Kh\nCh, Gg, Gg^Fd, Ch\n"


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    folder = tmp_path_factory.mktemp("fey")
    files = {name: json.dumps(data) for name, data in DATA.items()} | {"maps/2p_Yard.map": YARD}
    for name, text in files.items():
        (folder / "own" / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / "own" / name).write_text(text)
    with Served(folder, "--game", "fey", config='[games.fey]\nfolder = "own"\n') as served:
        yield served


def start(served, open_tab):
    page = open_tab(served.url)
    choose_game(page, "Lords of the Fey")
    page.get_by_label("Map").select_option("2p_Yard.map")
    return page


def headline(page):
    return page.locator(".headline h2")


def piece(page, name):
    return page.get_by_role("img", name=name)


def test_friends_meet_by_link_and_play_through_a_reload_and_a_crash(served, open_tab):
    host = start(served, open_tab)
    host.get_by_label("Your name").fill(MARKUP)
    button(host, "Invite friends").click()
    link = invitation_link(host)
    host.reload()
    friend = open_tab(link, phone=True)
    friend.get_by_label("Your name").fill("Fay")
    friend.get_by_role("button", name="Orcs").click()
    button(friend, "Join the game").click()
    expect(button(host, "Start the game")).to_be_enabled()
    expect_markup_as_text(friend)
    host.get_by_label("Message").fill(MARKUP)
    button(host, "Send").click()
    expect(friend.get_by_role("log")).to_have_text(f"{MARKUP}: {MARKUP}")
    button(host, "Start the game").click()

    button(host, "Recruit Oak Sapling for 19 gold").click()
    expect(host.get_by_text("81 gold")).to_be_visible()
    button(host, "Select Squire at 0,0").click()
    button(host, "Attack Ogre at 3,0").click()
    host.get_by_role("button", name=re.compile("20.1 pole 100% to hit.*No answer")).click()
    expect(friend.get_by_role("log")).to_contain_text("Squire attacks Ogre: deals 20, takes 0.")
    host.reload()
    host.get_by_role("dialog", name="Squire advances").get_by_text("Knight").click()
    expect(piece(friend, "Knight of team 1 at 2,0")).to_be_visible()
    expect_markup_as_text(friend)
    expect_no_sideways_scroll(friend)
    button(host, "End turn").click()

    expect(headline(friend)).to_have_text("Your turn")
    crash_and_restart(served, host, friend)
    expect(headline(host)).to_contain_text("Fay")
    button(friend, "End turn").click()
    expect(button(host, "End turn")).to_be_enabled()
    button(host, "Select Oak Sapling at 0,1").click()
    button(host, "Move to 1,1").click()
    expect(piece(friend, "Oak Sapling of team 1 at 1,1")).to_be_visible()
    expect(button(host, "Move to 2,1")).to_be_visible()
    for key in ("n", "ArrowRight", "Enter", "Enter"):
        host.keyboard.press(key)
    expect(headline(host)).to_have_text("Victory!")
    expect(headline(friend)).to_have_text("Defeat")
    host.get_by_role("link", name="Play again").click()
    expect(host.get_by_role("listitem").filter(has_text="Finished")).to_contain_text(MARKUP)


def test_a_newcomer_plays_a_bot_to_the_end_through_a_crash(served, open_tab):
    page = start(served, open_tab)
    button(page, "Play against a bot").click()
    expect(headline(page)).to_have_text("Your turn")
    crash_and_restart(served, page)
    button(page, "End turn").click()
    expect(headline(page)).to_have_text("Defeat")
    expect(page.get_by_role("log")).to_contain_text("Squire falls.")


def test_an_account_holder_finds_the_game_in_the_list_and_hands_out_a_seat(served, open_tab):
    host = open_tab(f"{served.url}/signup")
    host.get_by_label("Name").fill("hazel")
    for field in host.get_by_label("Password").all():
        field.fill("a long password")
    button(host, "Sign up").click()
    choose_game(host, "Lords of the Fey")
    button(host, "Invite friends").click()
    button(host, "Keep a seat for later").click()
    button(host, "Start the game").click()
    expect(headline(host)).to_have_text("Your turn")
    host.goto(f"{served.url}/gamelist")
    host.get_by_role("link", name="hazel").click()
    friend = open_tab(invitation_link(host))
    expect(friend.get_by_text("Friend (you)")).to_be_visible()
    button(host, "Resign").click()
    button(host, "Give up").click()
    expect(headline(friend)).to_have_text("Victory!")

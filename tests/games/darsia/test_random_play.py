"""Random play with restarts. The kit replays each input, and checks each event against its type."""

from collections import Counter

from hypothesis import given, settings
from hypothesis import strategies as st

from games.darsia import Lobby
from realtime.testing import open_test_server, run
from tests.games.darsia.playing import arrange, at, cells, info, seat

SKILLS = ["dodge", "dash", "augmentedAttack", "spinAttack"]
#: Beside the chests and each other, so that a short game has strikes, kills and secrets.
CLOSE_QUARTERS = [(5, 4), (4, 3), (4, 5), (5, 5), (5, 3)]


async def act(random, player, match):
    me = next(who for who in match["characters"] if who["id"] == match["clientCharacterId"])
    x, y = me["pawn"]["location"].values()
    nearby = {"targetLocation": at(x + random.randint(-1, 1), y + random.randint(-1, 1))}
    requests = [
        [("try_pass", None)],
        [("try_move", nearby)],
        [("try_attack", {"targetId": who["id"]}) for who in match["characters"]],
        [("try_open_chest", {"chestLocation": chest["location"]}) for chest in match["chests"]],
        [
            ("try_use_skill", {"skillName": random.choice(me["pawn"]["carriedSkills"] or SKILLS)}),
            ("confirm_use_dash", nearby),
            ("confirm_use_spin_attack", None),
        ],
    ]
    for event, payload in random.choice(requests):
        await player.emit(event, payload)


def assert_sound(match):
    pawns = [character["pawn"] for character in match["characters"]]
    taken = cells(piece["location"] for piece in pawns + match["chests"])
    assert len(set(taken)) == len(taken)
    assert all(0 <= x <= 9 and 0 <= y <= 9 for x, y in taken)
    assert all(pawn["currentStats"]["health"] > 0 for pawn in pawns)
    assert all(len(pawn["carriedSkills"]) <= 3 for pawn in pawns)
    assert (match["state"] == "started") == (len(pawns) > 1)
    assert (match["state"] == "started") == (match["turn"]["characterInTurn"] in match["turnOrder"])
    for other in match["characters"]:
        if other["id"] != match["clientCharacterId"]:
            assert Counter(other["pawn"]["carriedSkills"]) <= Counter(other["initialSkills"])


def assert_no_secret_reached(player):
    """A skill that nobody starts with is on the wire only when cast, or to one who found it."""
    found = [frame for frame in player.frames if '"private_open_chest"' in frame]
    for skill in ("augmentedAttack", "spinAttack"):
        if not any(skill in frame for frame in found):
            assert all('"use_skill"' in frame for frame in player.frames if skill in frame)


@settings(derandomize=True, max_examples=12, deadline=None)
@given(st.text("12", min_size=2, max_size=5), st.randoms(use_true_random=True))
def test_random_play_keeps_the_board_sound_and_skills_secret(items, random):
    async def play():
        async with open_test_server(Lobby, settings={"seats": len(items)}) as server:
            players = await seat(server, items, tokens=True)
            arrange(server, *({"cell": c, "health": 25} for c in CLOSE_QUARTERS[: len(items)]))
            for _ in range(70):
                match = await info(random.choice(players))
                assert_sound(match)
                if match["state"] == "finished":
                    break
                player = players[match["turn"]["characterInTurn"] - 1]
                if random.random() < 0.05:
                    await restart(server, players, crash=random.random() < 0.7)
                await act(random, player, await info(player))
            await server.advance(3000)
            assert server.game_ids == []
            for player in players:
                assert_no_secret_reached(player)
                assert player.latest("goto") == {"where": "menu"}

    run(play)


async def restart(server, players, crash):
    async def standing():
        matches = [await info(player) for player in players]
        return [match | {"turn": match["turn"] | {"remainingSeconds": 0}} for match in matches]

    before = await standing()
    await server.restart(down=100, crash=crash)
    for player in players:
        await player.reconnect()
    assert await standing() == before

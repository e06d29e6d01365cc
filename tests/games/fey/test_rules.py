"""Rules of play that the worked cases leave out, then resigning, the clock and idle matches."""

import pytest

from games.fey import Lobby
from games.fey.settings import DAY
from tests.games.fey.field import (
    HOMES,
    OK,
    F,
    Field,
    G,
    W,
    attack,
    field_settings,
    like,
    names,
    token,
)

VICTORY = ("victory", {"victory": True, "alliance": 1})


def swingers(moved):
    return "".join("DA"[swing["offense"]] for swing in moved["combat"]["record"])


async def duel(rumpus, attacker, defender, **options):
    field = await Field.open(rumpus, types={"attacker": attacker, "defender": defender}, **options)
    field.put("attacker", 1, "2,2")
    field.put("defender", 2, "2,3")
    return field


async def owing_a_level_up(rumpus, **options):
    field = await Field.open(rumpus, **options)
    field.put(F, 1, "2,2", xp=39)
    field.put(G, 2, "2,3", hp=1)
    await field.move("2,2 2,3", 0, "H")
    field.heard()
    return field


@pytest.mark.parametrize(("both", "order"), [(False, "DADA"), (True, "ADAD")])
async def test_first_strike(rumpus, both, order):
    pikeman = like(G, attacks=[attack("melee", "pierce", 5, 2, "firststrike")])
    field = await duel(rumpus, pikeman if both else like(G), pikeman)
    assert swingers(await field.move("2,2 2,3", 0, "M M M M")) == order


async def test_the_defender_answers_with_its_last_attack_of_that_reach(rumpus):
    attacks = [attack(reach, "cold", 1, 1) for reach in ("melee", "melee", "ranged")]
    field = await duel(rumpus, like(G), like(G, attacks=attacks))
    assert (await field.move("2,2 2,3", 0, "M M M"))["combat"]["defenseIndex"] == 1


async def test_fearless_units_ignore_the_time(rumpus):
    fearless = like(G, fixedAttributes=["fearless"])
    field = await duel(rumpus, fearless, like(G), time="second watch")
    record = (await field.move("2,2 2,3", 0, "H H M M"))["combat"]["record"]
    assert [swing.get("damage") for swing in record] == [9, 11, None, None]


async def test_leadership_serves_defenders_of_the_same_team_only(rumpus):
    field = await duel(rumpus, like(G), like(G), alliances=(1, 2, 1))
    field.put("elvish_captain", 3, "2,1")
    field.put("elvish_captain", 2, "2,4")
    record = (await field.move("2,2 2,3", 0, "H H M M"))["combat"]["record"]
    assert [swing.get("damage") for swing in record] == [9, 11, None, None]


async def test_poison_is_inflicted_once(rumpus):
    field = await duel(rumpus, like(G, attacks=[attack("ranged", "cold", 1, 2, "poison")]), like(G))
    record = (await field.move("2,2 2,3", 0, "H H"))["combat"]["record"]
    assert [swing.get("poisoned") for swing in record] == [True, None]
    assert (await field.units_seen(field.two))["2,3"]["conditions"] == ["poisoned"]


@pytest.mark.parametrize(("level", "dice", "xp"), [(0, "M M M M", 1), (0, "H", 4), (3, "H", 24)])
async def test_experience_follows_the_opponents_level(rumpus, level, dice, xp):
    field = await duel(rumpus, like(G), like(G, level=level, maxHp=1))
    assert (await field.move("2,2 2,3", 0, dice))["combat"]["xp"]["offense"] == xp


@pytest.mark.parametrize(
    ("traits", "figures"),
    [
        (["quick", "resilient"], {"maxHp": 36, "move": 6}),
        (["resilient", "slow"], {"maxHp": 40, "move": 4}),
        (["dim", "weak"], {"maxXp": 48, "attacks": [{"damage": 4}, {}]}),
        (["dextrous"], {"attacks": [{}, {"damage": 4}]}),
        (["strong", "weak"], {}),
    ],
)
async def test_traits_are_sent_as_differences(rumpus, traits, figures):
    field = await Field.open(rumpus)
    field.put(F, 1, "2,2", *traits)
    unit = (await field.units_seen(field.one))["2,2"]
    assert {k: unit[k] for k in ("maxHp", "maxXp", "move", "attacks") if k in unit} == figures


async def test_a_recruit_draws_from_its_own_pool_and_may_attack_at_once(rumpus):
    pool = {"attributePool": ["dim"], "omittedAttributes": ["quick", "intelligent"]}
    picky = like(F, **pool, fixedAttributes=["strong"], attributeCount=5)
    field = await Field.open(rumpus, {"2,2": "Kh", "2,3": "Ke"}, types={F: picky})
    field.move_commander(1, "2,2")
    field.put(G, 2, "2,4")
    assert await field.ask(field.one, "create", type=F, x=2, y=3) == OK
    fixed, *drawn = field.one.latest("created")["attributes"]
    assert (fixed, sorted(drawn)) == ("strong", ["dim", "resilient"])
    assert (await field.move("2,3 2,4", 1))["attack"] is True


async def test_a_defender_takes_the_first_branch_and_its_abilities(rumpus):
    field = await Field.open(rumpus)
    field.put(G, 1, "2,2")
    field.put(F, 2, "2,3", "quick", xp=39)
    await field.move("2,2 2,3", 0, "M M M M M M")
    assert names(field.two.take()) == ["moved"]
    captain = field.unit("2,3")
    assert (captain.type, captain.attributes) == ("elvish_captain", ["quick", "leadership"])


async def test_a_choice_may_lead_to_another(rumpus):
    fork = like(F, maxXp=2, advancesTo=["elvish_hero", "attacker"])
    field = await duel(rumpus, fork, like(G, maxHp=1))
    await field.move("2,2 2,3", 0, "H")
    assert await field.refused(field.one, "levelup", choiceNum="1") == "Invalid request"
    assert await field.refused(field.two, "levelup", choiceNum=1) == "It is not your turn"
    await field.ask(field.one, "levelup", choiceNum=1)
    assert (await field.view(field.one))["player"]["advancingUnit"] == "2,2"
    await field.ask(field.one, "levelup", choiceNum=-7)
    assert field.two.take() == [("leveledup", {"x": 2, "y": 2, "choiceNum": 0})]
    assert (field.unit("2,2").type, field.unit("2,2").xp) == ("elvish_hero", 4)
    assert await field.refused(field.one, "levelup", choiceNum=0) == "No level-up is owed"


async def test_an_allys_village_is_captured_and_the_attack_goes_ahead(rumpus):
    field = await Field.open(rumpus, {"2,3": "Gg^Ve"}, alliances=(1, 2, 1))
    field.put(F, 1, "2,2")
    field.put(G, 2, "2,4")
    with field.arrange() as match:
        match.villages["2,3"] = 3
    moved = await field.move("2,2 2,3 2,4", 1)
    assert (moved["capture"], moved["attack"], field.match.villages) == (True, True, {"2,3": 1})


async def test_loyal_units_cost_no_upkeep_and_regeneration_cures(rumpus):
    field = await Field.open(rumpus)
    field.put(W, 2, "2,2", "loyal", hp=10, move_left=0, poisoned=True)
    await field.end_turn()
    assert field.two.latest("playerUpdate") == {"gold": 102}
    assert (field.unit("2,2").hp, field.unit("2,2").poisoned) == (10, False)


async def test_a_team_without_units_is_skipped_and_the_day_goes_round(rumpus):
    field = await Field.open(rumpus, alliances=(1, 2, 2), time="second watch")
    with field.arrange() as match:
        del match.units[HOMES[2]]
    turns = [await field.end_turn() for _ in range(4)]
    assert [(turn["activeTeam"], turn["timeOfDay"]) for turn in turns] == [
        (3, "second watch"),
        (1, "dawn"),
        (3, "dawn"),
        (1, "morning"),
    ]


async def test_a_commander_that_dies_attacking_loses(rumpus):
    field = await Field.open(rumpus)
    field.put(G, 2, "11,1")
    with field.arrange() as match:
        match.units[HOMES[1]].hp = 1
    await field.move("11,0 11,1", 0, "M H")
    assert field.one.latest("victory")["alliance"] == 2


# --- Resigning ---


async def test_resigning_out_of_turn_ends_a_duel(rumpus):
    field = await Field.open(rumpus)
    assert "not playing" in await field.refused(field.observer, "resign")
    assert await field.ask(field.two, "resign") == OK
    assert field.heard() == [[("resigned", {"team": 2}), VICTORY]] * 3


async def test_the_others_play_on_after_a_resignation(rumpus):
    field = await owing_a_level_up(rumpus, alliances=(1, 2, 3))
    await field.ask(field.one, "resign")
    assert names(field.observer.take()) == ["resigned", "leveledup", "newTurn"]
    assert [(await field.end_turn())["activeTeam"] for _ in range(3)] == [3, 2, 3]
    assert "not playing" in await field.refused(field.one, "resign")
    assert (await field.view(field.two))["players"][0]["resigned"] is True


# --- The turn clock ---


async def test_the_clock_settles_a_level_up_and_ends_the_turn(rumpus):
    field = await owing_a_level_up(rumpus, turnSeconds=30)
    await field.server.advance(29)
    assert (await field.view(field.two))["clock"] == {"turnSeconds": 30, "secondsLeft": 1}
    await field.server.advance(1)
    leveled, turn = field.observer.take()
    assert leveled == ("leveledup", {"x": 2, "y": 2, "choiceNum": 0})
    assert (turn.data["activeTeam"], turn.data["clock"]["secondsLeft"]) == (2, 30)


async def test_each_turn_gets_the_whole_clock_and_a_move_adds_nothing(rumpus):
    field = await Field.open(rumpus, turnSeconds=30)
    await field.server.advance(20)
    await field.end_turn()
    await field.server.advance(20)
    await field.move("11,11 11,10")
    assert (await field.view(field.one))["clock"]["secondsLeft"] == 10


async def test_the_clock_waits_once_nobody_plays(rumpus):
    field = await Field.open(rumpus, turnSeconds=5)
    await field.server.advance(300)
    assert names(field.observer.take()) == ["newTurn"] * 6
    assert (await field.view(field.one))["clock"]["secondsLeft"] is None
    await field.move("11,0 11,1")
    assert (await field.view(field.one))["clock"]["secondsLeft"] == 5


async def test_nobody_loses_a_turn_to_an_outage_or_after_the_end(rumpus):
    field = await Field.open(rumpus, turnSeconds=30)
    await field.server.restart(down=3600)
    await field.two.reconnect()
    assert (await field.view(field.two))["activeTeam"] == 1
    await field.two.emit("resign", {"gameId": field.id})
    await field.server.advance(100)
    assert names(field.two.take()) == ["resigned", "victory"]


# --- Idle matches ---


async def leave(field):
    for client in field.everyone:
        await client.drop()


async def test_an_idle_match_leaves_memory_and_its_clock_runs_on(rumpus):
    field = await Field.open(rumpus, turnSeconds=600)
    await leave(field)
    await field.server.advance(900)
    assert field.server.game_ids == []
    two = await field.server.connect(token(2))
    await two.emit("list games")
    assert two.latest("game list")[0]["yourTurn"] is True
    assert field.server.game_ids == []
    view = await field.view(two)
    assert (view["activeTeam"], view["player"]["team"]) == (2, 2)


async def test_a_turn_may_last_for_days(rumpus):
    field = await Field.open(rumpus, turnSeconds=30 * DAY)
    assert (await field.end_turn())["clock"]["secondsLeft"] == 30 * DAY


@pytest.mark.parametrize(("finished", "days"), [(True, 0.002), (False, 0.005)])
async def test_old_matches_expire(rumpus, finished, days):
    settings = field_settings(keep_finished_days=0.002, keep_abandoned_days=0.005)
    field = await Field.on(await rumpus(Lobby, settings=settings), settings)
    await field.server.advance(100)
    await field.ask(field.one, "resign" if finished else "endTurn")
    await leave(field)
    for seconds, listed in ((days * DAY - 1, 1), (2, 0)):
        await field.server.advance(seconds)
        await field.one.reconnect()
        await field.one.emit("list games")
        assert len(field.one.latest("game list")) == listed
    await field.ask(field.one, "alldata")
    assert field.one.take() == [("no game", None)]

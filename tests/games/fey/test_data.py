"""The bundled maps and units, an operator's own, and how they are served."""

import json
from typing import get_args
from xml.etree import ElementTree

import pytest

from games.fey import Lobby
from games.fey.hexes import neighbours
from games.fey.maps import GameMap
from games.fey.roster import Attribute, WeaponProperty
from realtime import Invalid
from tests.games.fey.field import BUNDLED, SMALL_MAP, F, attack, like

MAP = "1 Kh, Ch, Gg^Ve\nGg, Ch, 2 Kh\n"


def load(folder, files):
    for name, content in files.items():
        file = folder / "extra" / name
        file.parent.mkdir(parents=True, exist_ok=True)
        text = json.dumps(content) if isinstance(content, dict | list) else content
        file.write_bytes(text if isinstance(text, bytes) else text.encode())
    return Lobby.load_settings({"folder": "extra"}, folder)


def test_every_recruit_has_a_tree_and_every_ability_is_used():
    reachable = []
    for faction in BUNDLED.factions.values():
        assert len(faction.recruit_list) >= 6
        assert all(BUNDLED.units[recruit].advances_to for recruit in faction.recruit_list)
        reachable += faction.recruit_list
    for type_id in reachable:
        reachable += BUNDLED.units[type_id].advances_to
    assert set(reachable) == set(BUNDLED.units)
    used = {"quick", "strong", "resilient", "intelligent"}
    for kind in BUNDLED.units.values():
        used.update(kind.fixed_attributes, kind.attribute_pool)
        used.update(*(weapon.properties for weapon in kind.attacks))
    abilities = {*get_args(Attribute), *get_args(WeaponProperty)}
    assert abilities - used == {"cures", "illuminates", "teleport"}


def walking_costs(game_map, kind, start):
    costs, frontier = {start: 0}, [start]
    for place in frontier:
        for near in neighbours(place):
            cost = kind.entry_cost(game_map.terrain.get(near, frozenset()))
            if cost and costs[place] + cost < costs.get(near, 999):
                costs[near] = costs[place] + cost
                frontier.append(near)
    return costs


@pytest.mark.parametrize("name", BUNDLED.maps)
def test_a_bundled_map_gives_each_team_the_same_chances(name):
    game_map = BUNDLED.maps[name]
    assert len(game_map.starts) == int(name[0])
    outlooks = []
    for start in game_map.starts.values():
        costs = walking_costs(game_map, BUNDLED.units[F], start)
        castle = list(game_map.castles.values()).count(game_map.castles[start])
        rivals = sorted(costs[other] for other in game_map.starts.values())
        outlooks.append((castle, rivals, sorted(costs[village] for village in game_map.villages)))
        assert "keep" in game_map.terrain[start]
    assert outlooks == [outlooks[0]] * len(outlooks)


@pytest.mark.parametrize(
    ("cell", "properties"),
    [
        ("Cud", "flat"),
        ("Gg^Vh", "flat"),
        ("Wwf^Fd", "shallow_water forest"),
        ("Wo^Bw|", "deep_water flat water"),
        ("Ww^Bw\\", "shallow_water"),
        ("Ur^Vud", "cave village"),
    ],
)
def test_terrain_codes(cell, properties):
    assert GameMap(f"{cell}, 1 Kh, 2 Kh").terrain["0,0"] == set(properties.split())


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + MAP.replace("\n", "\r\n"),
        MAP.replace("\n", "\r"),
        "border_size=1\nusage=map\n \n" + MAP.replace(",", "\t,\xa0").replace(" Kh", "  Kh"),
    ],
)
def test_a_map_reads_the_same_however_it_was_saved(tmp_path, text):
    assert load(tmp_path, {"maps/My Map.MAP": text}).maps["My Map.map"] == GameMap(MAP)


@pytest.mark.parametrize(
    ("name", "content", "problem"),
    [
        ("maps/a.map", MAP + "Gg, Gg", "line 3: has 2 cells, but the first row has 3"),
        ("maps/a.map", MAP.replace(",", ";"), "line 1, cell 1: '1 Kh; Ch; Gg^Ve' is not a"),
        ("maps/a.map", MAP.replace("\n", ",\n"), "line 1, cell 4: is empty"),
        ("maps/a.map", MAP.replace("^Ve", "^VE"), "line 1, cell 3: 'VE' must be written 'Ve'"),
        ("maps/a.map", MAP.replace("2 ", "1 "), "line 2, cell 3: team 1 has a start already"),
        ("maps/a.map", MAP.replace("2 ", "5 "), "must be 1 to 4"),
        ("maps/a.map", MAP.replace("2 ", "3 "), "it has 1, 3"),
        ("maps/a.map", MAP.replace("2 Kh", "2 Mv"), "a start cannot be impassable"),
        ("maps/a.map", "", "it has none"),
        ("maps/a.map", "1 Kh, 2 Kh" + ", Gg" * 199, "at most 200"),
        ("maps/a.map", MAP.encode("utf-16"), "is not UTF-8"),
        ("maps/a.map.txt", MAP, "remove .txt"),
        ("maps/a#b.map", MAP, "name it with"),
        ("units/a.json", "{\n'name'", "line 2: is not JSON"),
        ("units/a.json", [], "must be an object"),
        ("units/a.json", like(F, advancesTo=[F, "ent"]), "advancesTo[1]: there is no unit type"),
        ("units/a.json", like(F, maxHP=3), "maxHP: is not a known name"),
        ("units/a.json", like(F, maxXp=0), "maxXp: must be at least 1"),
        ("units/a.json", like(F, resistances={}), "resistances.blade: is missing"),
        ("units/a.json", like(F, body="ghost"), "body: must be one of"),
        ("units/a.json", like(F, fixedAttributes=["ambsh"]), "fixedAttributes[0]: must be one"),
        ("units/a.json", like(F, attacks=[attack("melee", "fire", 1, 0)]), "attacks[0].number"),
        ("units/a.json", like(F, terrain={"flat": {"move": 1, "cover": 40}}), "terrain.flat: cov"),
        ("units/a.json", like(F, terrain={"flat": {"move": 0, "cover": 0}}), "terrain.flat: move"),
        ("factions/a.json", {"name": "A", "recruitList": [F]}, "commanderList: is missing"),
        ("factions/a.json", {"name": "A", "recruitList": ["x"], "commanderList": [F]}, "List[0]"),
        ("factions/Random.json", {}, "drawn by lot"),
    ],
)
def test_an_error_names_the_file_and_the_place(tmp_path, name, content, problem):
    with pytest.raises(Invalid) as error:
        load(tmp_path, {name: content})
    assert str(error.value).startswith(f"{tmp_path / 'extra' / name}: ")
    assert problem in str(error.value)


def test_a_folder_without_data_is_an_error(tmp_path):
    with pytest.raises(Invalid, match="must hold a folder named maps"):
        load(tmp_path, {"misplaced.map": MAP})


async def test_an_operators_unit_borrows_a_body_and_gets_a_picture(rumpus, tmp_path):
    own = like(F, name="<b> Ünit", body="tree", terrain={}, resistances={"fire": 0.5})
    server = await rumpus(Lobby, settings=load(tmp_path, {"units/own.json": own}))
    record = json.loads((await server.http("GET", "/data/units/own.json")).body)
    assert (record["resistances"]["fire"], record["resistances"]["pierce"]) == (0.5, 0.5)
    assert len(record["terrain"]) == 16
    picture = ElementTree.fromstring((await server.http("GET", record["img"])).body)
    assert "".join(picture.itertext()) == "Ü"


async def test_all_data_is_served_as_the_original_client_needs_it(rumpus, tmp_path):
    server = await rumpus(Lobby)
    served = {f"maps/{SMALL_MAP}": None, "factions/elves.json": None, "factions/orcs.json": None}
    served |= dict.fromkeys(f"units/{type_id}.json" for type_id in BUNDLED.units)
    for name in served:
        served[name] = (await server.http("GET", f"/data/{name}")).body
    for name in BUNDLED.units:
        record = json.loads(served[f"units/{name}.json"])
        assert record.get("advancesTo") != []
        assert None not in record.values()
        for address in (record["img"], *(weapon["icon"] for weapon in record["attacks"])):
            response = await server.http("GET", address)
            assert response.content_type == "image/svg+xml"
            assert ElementTree.fromstring(response.body).get("width") == "72"
    again = load(tmp_path, served)
    assert (again.maps, again.factions) == (BUNDLED.maps, BUNDLED.factions)
    assert again.units[F].terrain == BUNDLED.units[F].terrain
    for missing in ("maps/../units/wose.json", "units/wose", "factions/x.json", "img/units/x.svg"):
        assert (await server.http("GET", f"/data/{missing}")).status == 404

import json

import pytest

from tests.serving import CLIENTS, run_node, run_rumpus
from tools.event_tables import DOCS, with_tables

GAMES = ["robots", "utl", "darsia", "fey", "warcluster"]
PROGRAM = """
import {{ Socket }} from "{clients}/socket.io-client-4";
import {{ ClientToServerEvents, ServerToClientEvents }} from "./robots";
declare const socket: Socket<ServerToClientEvents, ClientToServerEvents>;
socket.emit("joingame", {{ gameID: "ABCDE", username: "Ann" }}, (answer) => answer);
socket.emit("newgame");
socket.on("playerConnect", (player) => player.username.length);
// @ts-expect-error
socket.emit("joingame", {{ gameID: 7, username: "Ann" }});
// @ts-expect-error
socket.on("playerConnect", (player) => player.score);
"""


def test_json_schema_has_the_keys_and_limits_of_the_wire():
    schema = json.loads(run_rumpus("schema", "robots").stdout)
    request = schema["properties"]["clientToServer"]["properties"]["joingame"]
    assert request["prefixItems"] == [{"$ref": "#/$defs/JoinGame"}]
    assert schema["$defs"]["JoinGame"]["required"] == ["gameID", "username"]
    assert schema["$defs"]["JoinGame"]["properties"]["username"]["maxLength"] == 32


def test_typescript_types_fit_the_official_client(tmp_path):
    for name in GAMES:
        types = run_rumpus("schema", name, "--format", "typescript", check=True).stdout
        (tmp_path / f"{name}.ts").write_text(types)
    modules = CLIENTS / "node_modules"
    (tmp_path / "main.ts").write_text(PROGRAM.format(clients=modules))
    options = ["--noEmit", "--strict", "--skipLibCheck", "--lib", "es2020,dom"]
    assert run_node(modules / "typescript/bin/tsc", *options, *tmp_path.glob("*.ts")) == ""


@pytest.mark.parametrize("page", sorted(DOCS.rglob("*.md")), ids=lambda page: page.name)
def test_the_manuals_event_tables_are_current(page):
    assert page.read_text() == with_tables(page.read_text()), "run `make docs`"


def test_a_new_games_schema_has_the_answer_that_seats_a_player(tmp_path):
    run_rumpus("new", "mine", cwd=tmp_path, check=True)
    assert "give its game's file, mine/game.py" in run_rumpus("schema", "mine", cwd=tmp_path).stderr
    schema = json.loads(run_rumpus("schema", "mine/game.py", cwd=tmp_path).stdout)
    find = schema["properties"]["clientToServer"]["properties"]["match:find"]
    assert find["x-answer"] == {"$ref": "#/$defs/Admission"}

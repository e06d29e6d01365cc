"""What a node checks before it serves, `--workers`, and moving a store."""

import json
import os
import re
import shutil
import signal
import subprocess
from pathlib import Path
from unittest.mock import patch

import pytest

from tests.games.robots.rooms import play_in_a_mixed_room
from tests.realtime.cluster.nodes import KEYS, Cluster, engine_in, node_in, wait_until
from tests.realtime.console.operating import TAVERN
from tests.realtime.crashing.client import connected
from tests.serving import Served, require, run_main, run_rumpus
from tools.engine import free_port

ENVIRONMENT = os.environ | KEYS


def run(*arguments):
    with patch.dict(os.environ, KEYS):
        return run_main(*arguments)


def refusal(folder, *arguments, env=ENVIRONMENT):
    result = run_rumpus("serve", "--port", 0, "--game", "robots", *arguments, cwd=folder, env=env)
    [line] = result.stderr.splitlines()
    assert result.returncode == 1
    return line


def test_settings_that_can_lose_moves_are_refused_by_name(tmp_path):
    settings = "--appendfsync", "everysec", "--maxmemory-policy", "allkeys-lru"
    with engine_in(tmp_path, *settings) as engine:
        line = refusal(tmp_path, "--store", engine.url)
        assert "set `appendfsync always` and `maxmemory-policy noeviction`" in line
        assert engine.command("DBSIZE") == b":0\r\n"
        engine.command("CONFIG SET appendfsync always maxmemory-policy noeviction")
        engine.command('CONFIG SET client-output-buffer-limit "pubsub 32mb 8mb 60"')
        with node_in(tmp_path, engine.url, "--game", "robots") as node:
            assert "set `client-output-buffer-limit pubsub 0 0 0`" in node.log
            node.stop()
        engine.command("ACL SETUSER default -config")
        assert "hides its settings" in refusal(tmp_path, "--store", engine.url)
        with node_in(tmp_path, engine.url, "--game", "robots", "--accept-data-loss") as node:
            assert "WARNING" in node.log


def test_an_unusable_store_gives_one_line(tmp_path):
    assert "cannot use" in refusal(tmp_path, "--store", f"redis://:sesame@127.0.0.1:{free_port()}")
    assert "HOST:PORT" in refusal(tmp_path, "--store", "redis://127.0.0.1/games")
    assert "valkey-server --appendonly yes" in refusal(tmp_path, "--workers", 2)
    with engine_in(tmp_path) as engine:
        engine.command("MSET rumpus:format 1 rumpus:importing 1")
        assert "part of a store" in run("backup", tmp_path / "copy", "--store", engine.url).stderr
        engine.command("SET rumpus:format 2")
        assert "newer format 2" in refusal(tmp_path, "--store", engine.url)


def test_nodes_must_agree_on_the_key(tmp_path):
    with engine_in(tmp_path) as engine, node_in(tmp_path, engine.url, "--game", "robots"):
        (tmp_path / "short.toml").write_text("limits.lease_seconds = 0.1")
        options = "--store", engine.url, "--config", "short.toml"
        assert "RUMPUS_SECRET_KEY" in refusal(tmp_path, *options, env=os.environ)
        assert "serve the same games" in refusal(tmp_path, *options, "--game", TAVERN)


def test_passwords_and_tls(tmp_path):
    require(shutil.which("openssl"), "needs openssl")
    key, certificate, port = tmp_path / "key.pem", tmp_path / "certificate.pem", free_port()
    request = "req -x509 -newkey ed25519 -nodes -subj /CN=e -addext subjectAltName=IP:127.0.0.1"
    files = "-keyout", key, "-out", certificate
    subprocess.run(["openssl", *request.split(), *files], check=True, capture_output=True)
    tls = "--tls-port", port, "--tls-key-file", key, "--tls-cert-file", certificate
    settings = *tls, "--tls-auth-clients", "no", "--requirepass", "open/sesame"
    with engine_in(tmp_path, *map(str, settings)) as engine:
        url = f"rediss://:open%2Fsesame@127.0.0.1:{port}/3?ssl_ca_certs={certificate}"
        with node_in(tmp_path, url, "--game", "robots") as node, connected(node) as client:
            assert "gameID" in client.call("newgame")
        lines = [
            refusal(tmp_path, "--store", each)
            for each in (
                url.partition("?")[0],
                url.replace("127.0.0.1", "localhost"),
                url.replace(":open", ":shut"),
                engine.url,
            )
        ]
    assert [("certificate" in line, "password" in line) for line in lines] == [
        *[(True, False)] * 2,
        *[(False, True)] * 2,
    ], lines
    assert "sesame" not in "".join(lines) + node.log


def test_workers_share_a_port_and_are_replaced(tmp_path):
    with (
        engine_in(tmp_path) as engine,
        node_in(tmp_path, engine.url, "--game", "robots", "--workers", 2) as served,
    ):
        cluster = Cluster(engine, [served] * 2)
        wait_until(cluster.is_balanced)
        play_in_a_mixed_room(served.url)
        tasks = Path(f"/proc/{served.process.pid}/task").glob("*/children")
        worker = next(child for task in tasks for child in task.read_text().split())
        before = cluster.roster.nodes
        os.kill(int(worker), signal.SIGKILL)
        wait_until(lambda: len((now := cluster.roster.nodes) - before) == len(now & before) == 1)
        assert served.stop() == 0
        assert not cluster.roster.nodes
    assert len(re.findall("the console is at", served.log)) == 1 and "Traceback" not in served.log


def test_a_store_moves_there_and_back(tmp_path):
    def round_in(served):
        with connected(served) as client:
            client.call("sit", "corner", "Ann")
            client.call("stock", 6000)
            return client.call("round")

    def replayed(*place):
        return run("replay", "corner", "--game", TAVERN, "--json", *place).stdout

    (back := tmp_path / "back").mkdir()
    with engine_in(tmp_path) as engine:
        with Served(tmp_path, "--game", str(TAVERN), env=KEYS) as first:
            assert round_in(first) == 1
            assert "stop it first" in run("move", first.data, engine.url).stderr
        assert "Copied 2 games" in run("move", first.data, engine.url).stdout
        assert "has games already" in run("move", first.data, engine.url).stderr
        with node_in(tmp_path / "node", engine.url, "--game", TAVERN) as node:
            assert round_in(node) == 2
            assert "stop it first" in run("move", engine.url, back / "data").stderr
            node.stop()
        assert "Copied 2 games" in run("move", engine.url, back / "data").stdout
        history = replayed("--store", engine.url)
    assert history == replayed("--data", back / "data")
    assert history.startswith(replayed("--data", first.data)[:1000]) and '"round"' in history
    with Served(back, "--game", str(TAVERN), env=KEYS) as last:
        assert round_in(last) == 3


@pytest.mark.parametrize("option", ["--accept", "--afresh"])
def test_a_game_that_was_set_aside_is_restored(tmp_path, option):
    changed = tmp_path / "changed.py"
    changed.write_text(TAVERN.read_text().replace("self.rounds += 1", "self.rounds += 10"))
    with engine_in(tmp_path) as engine:
        with node_in(tmp_path, engine.url, "--game", TAVERN) as node, connected(node) as client:
            client.call("sit", "corner", "Ann")
            client.call("round")
            node.kill()
        engine.command("DEL rumpus:leases")  # as waiting would have it
        store = "--store", engine.url
        restore = "restore", "corner", option, "--game", changed, *store
        with node_in(tmp_path, engine.url, "--game", changed) as node:
            wait_until(lambda: "tavern/corner is set aside" in node.log)
            assert "stop it" in run(*restore).stderr
            node.stop()
        assert run(*restore).returncode == 0
        listed = {game["id"] for game in json.loads(run("games", "--json", *store).stdout)}
        with node_in(tmp_path, engine.url, "--game", changed) as node, connected(node) as client:
            answers = client.call("sit", "corner", "Bob"), client.call("round")
    if option == "--accept":
        assert answers[1] == 20
    else:
        assert answers[0] == {"error": "Unknown game"} and "tavern~1/corner" in listed

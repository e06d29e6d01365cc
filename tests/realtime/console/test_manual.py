"""The examples of docs/operating.md work, and its tables are complete."""

import hmac
import http.client
import os
import re
import shutil
import socket
import ssl
import subprocess
import time
from contextlib import closing, contextmanager
from pathlib import Path

import attrs
import pytest
import typer

from realtime.cli.app import app
from realtime.cli.config import ServerTable, read_config
from realtime.cli.loading import load_games
from realtime.testing import ConnectionRefused
from tests.realtime.actors.counting import Hall
from tests.realtime.console.operating import Operator, open_tavern
from tests.serving import require, run_node

MANUAL = (Path(__file__).parents[3] / "docs/operating.md").read_text()


def examples(language):
    return re.findall(rf"```{language}\n(.*?)```", MANUAL, re.DOTALL)


def load(folder, text):
    (folder / "rumpus.toml").write_text(text)
    return read_config(folder / "rumpus.toml", load_games(["robots"]))


def test_the_settings_example_loads(tmp_path):
    config = load(tmp_path, examples("toml")[0])
    assert (config.limits.connections, config.server.trusted_proxies) == (20_000, ["10.0.0.0/8"])
    assert (config.games[0].settings.max_players, config.games[0].recovery_seconds) == (50, 20)


async def test_the_token_hook_example_knows_a_player_by_any_valid_token(
    rumpus, tmp_path, monkeypatch
):
    def signed(expiry):
        claim = f"ann.{expiry}"
        return f"{claim}.{hmac.new(b'key', claim.encode(), 'sha256').hexdigest()}"

    monkeypatch.setenv("SITE_KEY", "key")
    (tmp_path / "accounts.py").write_text(examples("python")[0])
    [_, text] = examples("toml")
    config = load(tmp_path, text)
    server = await rumpus(Hall, token_hook=config.token_hook, limits=attrs.asdict(config.limits))
    first, second = await server.connect(signed(2**40)), await server.connect(signed(2**41))
    who = await first.call("who")
    assert who[1] == "ann" and await second.call("who") == who
    for token in (signed(1), signed(2**40).replace("ann", "bob"), "é" * 20):
        with pytest.raises(ConnectionRefused, match="Invalid token"):
            await server.connect(token)
    with pytest.raises(ConnectionRefused, match="A token is required"):
        await server.connect()


def test_every_option_and_server_setting_is_listed():
    options = [option.opts[0] for option in typer.main.get_command(app).commands["serve"].params]
    settings = [f"server.{field.name}" for field in attrs.fields(ServerTable)]
    assert [name for name in options + settings if f"| `{name}" not in MANUAL] == []


async def test_the_metrics_in_the_manual_are_those_that_are_served(rumpus):
    def stems(names):
        return {re.sub(r"_(bucket|count|sum|created)$", "", name) for name in names}

    served = await Operator(await rumpus(Hall)).metrics()
    named = re.findall(r"\b(?:rumpus|process)_\w+", MANUAL.partition("## Metrics")[2])
    assert stems(named) == stems(name.split()[0] for name in served)


@contextmanager
def nginx_before(served, folder):
    """The manual's file, with only its ports and folders changed. Gives the port."""
    nginx = shutil.which("nginx", path=f"{os.environ['PATH']}:/usr/sbin")
    require(nginx and shutil.which("openssl"), "needs nginx and openssl, from your package manager")
    certify = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test"
    names = "-addext subjectAltName=IP:127.0.0.1 -keyout privkey.pem -out fullchain.pem"
    subprocess.run(f"{certify} {names}".split(), cwd=folder, check=True, capture_output=True)
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    site = re.sub("/etc/ssl/rumpus|/var/log/nginx", str(folder), examples("nginx")[0])
    site = site.replace(":8000", f":{served.port}").replace("443 ssl", f"127.0.0.1:{port} ssl")
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    scratch = "".join(f"{kind}_temp_path {folder / kind};" for kind in kinds)
    (folder / "nginx.conf").write_text(
        f"daemon off; master_process off; pid nginx.pid; events {{}}\n"
        f"http {{ access_log off; {scratch}\n{site} }}"
    )
    command = [nginx, "-p", folder, "-c", "nginx.conf", "-e", "stderr"]
    with subprocess.Popen(command) as process:
        try:
            while not (folder / "nginx.pid").exists():
                assert process.poll() is None
                time.sleep(0.02)
            yield port
        finally:
            process.terminate()


def handshake_status(port, certificate, origin):
    trust = ssl.create_default_context(cafile=certificate)
    with closing(http.client.HTTPSConnection("127.0.0.1", port, context=trust)) as connection:
        headers = {"Host": "games.example.com:8443", "Origin": origin}
        connection.request("GET", "/socket.io/?EIO=4&transport=polling", headers=headers)
        return connection.getresponse().status


def test_clients_play_through_the_nginx_example_and_no_token_is_logged(tmp_path):
    script = Path(__file__).with_name("through_proxy.cjs")
    token, certificate = "a-players-token-in-the-query", tmp_path / "fullchain.pem"
    with open_tavern(tmp_path) as served, nginx_before(served, tmp_path) as port:
        printed = run_node(script, f"https://127.0.0.1:{port}", certificate, token)
        assert handshake_status(port, certificate, "https://games.example.com:8443") == 200
        assert handshake_status(port, certificate, "https://example.com") == 403
    assert printed.splitlines() == ["polling 1 true", "websocket 2 true", "websocket 3 true"]
    logs = "".join(path.read_text() for path in tmp_path.glob("*.log"))
    assert "POST /socket.io/ 200" in logs and token not in logs

"""The installed command and real JavaScript clients."""

import os
import shutil
import subprocess
import sys
from contextlib import redirect_stderr, redirect_stdout
from io import StringIO
from pathlib import Path
from unittest.mock import patch

import pytest

from realtime.cli import main
from tools.served import RUMPUS, Served

__all__ = ["CLIENTS", "Served", "require", "run_main", "run_node", "run_rumpus"]

CLIENTS = Path(__file__).parent / "clients"


def require(found, how_to_get_it):
    """Skip a test whose program is missing. In CI that is a failure."""
    if not found:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(how_to_get_it)


def run_rumpus(*arguments, **options):
    command = [RUMPUS, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=90, **options)


def run_main(*arguments):
    """As `run_rumpus`, but in this process, which spares starting one. Game files are read anew."""
    argv, modules = ["rumpus", *map(str, arguments)], set(sys.modules)
    with (
        patch("sys.argv", argv),
        patch("sys.path", [*sys.path]),
        patch("sys.dont_write_bytecode", True),
        redirect_stdout(StringIO()) as output,
        redirect_stderr(StringIO()) as errors,
        pytest.raises(SystemExit) as ending,
    ):
        main()
    for name in set(sys.modules) - modules:
        if name.startswith("rumpus_"):
            del sys.modules[name]
    return subprocess.CompletedProcess(
        argv, ending.value.code, output.getvalue(), errors.getvalue()
    )


def run_node(script, *arguments, timeout=40):
    """Run a script that can require socket.io-client-4 and -2, and return what it printed."""
    require(shutil.which("node"), "needs Node.js, from nodejs.org or your package manager")
    modules = CLIENTS / "node_modules"
    require(modules.is_dir(), "needs the JavaScript clients: run `make clients`")
    result = subprocess.run(
        ["node", str(script), *map(str, arguments)],
        capture_output=True,
        text=True,
        timeout=timeout,
        env=os.environ | {"NODE_PATH": str(modules)},
    )
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout

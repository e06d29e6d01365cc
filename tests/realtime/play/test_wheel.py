import subprocess
import sys
from pathlib import Path
from urllib.request import urlopen

from tests.serving import Served

ROOT = Path(__file__).parents[3]
FOLDERS = ["realtime/play/shared", "realtime/cli/template/page", "games/*/page"]


def test_pages_are_in_the_wheel_and_served_from_its_install(tmp_path):
    target = tmp_path / "install"
    install = [sys.executable, "-m", "pip", "install", "--no-deps", "--no-compile", "--target"]
    result = subprocess.run([*install, target, ROOT], capture_output=True, text=True)
    assert result.returncode == 0, result.stderr

    files = [path for folder in FOLDERS for path in ROOT.glob(f"{folder}/**/*") if path.is_file()]
    assert ROOT / "games/robots/page/index.html" in files
    assert [path for path in files if not (target / path.relative_to(ROOT)).is_file()] == []

    # A change to the installed copies shows that the checkout is not what is being served.
    changed = {"": "realtime/play/list.html", "robots/": "games/robots/page/index.html"}
    for path in changed.values():
        with (target / path).open("a") as file:
            file.write("<!-- installed -->")
    with Served(tmp_path, "--game", "robots", env={"PYTHONPATH": str(target)}) as served:
        for address in changed:
            with urlopen(f"{served.url}/play/{address}") as response:
                assert response.read().endswith(b"<!-- installed -->")

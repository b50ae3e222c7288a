import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.cli.installed_clans import check_clans
from tests.cli.installed_project import check_project
from tests.support.processes import ROOT, json_lines

UV = Path(sys.executable).with_name("uv")


def run(*command, cwd):
    result = subprocess.run([*map(str, command)], cwd=cwd, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def install(package, folder):
    run(UV, "pip", "install", "--quiet", "--python", "env", package, cwd=folder)


@pytest.mark.timeout(600)
async def test_a_wheel_runs_outside_the_checkout_takes_in_a_strangers_service_and_starts_a_project(tmp_path):
    """One test, because the environment is costly, and the demo's store is the service's history."""
    # By way of the source distribution, as a package index's wheel is.
    run(UV, "build", "--quiet", "--out-dir", tmp_path, cwd=ROOT)
    run(UV, "venv", "--quiet", "--python", sys.executable, "env", cwd=tmp_path)
    install(*tmp_path.glob("*.whl"), tmp_path)
    check_the_demo(tmp_path)

    install(ROOT / "examples/clans", tmp_path)
    await check_clans(tmp_path)

    # The clans would rightly bring their own page, and the wallet's.
    run(UV, "pip", "uninstall", "--quiet", "--python", "env", "runebus-clans", cwd=tmp_path)
    await start_a_project(tmp_path)


async def start_a_project(tmp_path):
    (empty := tmp_path / "empty").mkdir()
    program = tmp_path / "env/bin/runebus"
    assert " -e .\n" in run(program, "new", "Lucky Roll", cwd=empty)
    run(UV, "pip", "install", "--quiet", "--python", tmp_path / "env", "-e", ".", cwd=empty / "Lucky Roll")
    await check_project(program, empty / "Lucky Roll")


def check_the_demo(tmp_path):
    def runebus(*arguments):
        return run(tmp_path / "env/bin/runebus", *arguments, "--data", "data", cwd=tmp_path)

    screen = runebus("demo")

    steps = json_lines(runebus("replay", re.search(r"match\.0\.\w+", screen)[0], "--json"))
    assert {"undo", "redo", "move", "attack"} <= {step["command"]["type"] for step in steps}
    assert steps[-1]["events"][-1]["type"] == "match_finished"
    assert "Undone: " in screen
    assert json.loads(runebus("audit", "--json"))["ok"]
    assert len(list(tmp_path.glob("env/lib/*/site-packages/runebus*/py.typed"))) == 3
    (client,) = tmp_path.glob("env/lib/*/site-packages/runebus/web/client")
    assert {file.name: file.read_bytes() for file in client.iterdir()} == {
        file.name: file.read_bytes() for file in (ROOT / "clients/javascript/src").iterdir()
    }

    names = "from runebus.web.listing import *; from runebus.host.deployment import *; d = find_deployment()"
    listing = f"{names}; print(*ui_files(d.games, d.services))"
    served = run(tmp_path / "env/bin/python", "-c", listing, cwd=tmp_path).split()
    assert served == run(sys.executable, "-c", listing, cwd=tmp_path).split()
    assert {"games/tcg/view.js", "games/army/rules.md", "services/gacha/play.js"} <= set(served)

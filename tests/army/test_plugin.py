import json
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
import structlog

from runebus.host.content.loading import load_content
from runebus_domain.games.army import GAME
from tests.army.armies import CONTENT, UNITS
from tests.support.processes import ROOT, json_lines

UV = Path(sys.executable).with_name("uv")
GOLEM = {"name": "Golem", "hp": 200, "attack": 30, "defence": 40, "cost": 120}


def run(*command, cwd=ROOT, stdin=""):
    result = subprocess.run([*map(str, command)], cwd=cwd, input=stdin, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.mark.long
def test_the_tumbleweed_is_brought_in_from_an_external_library(tmp_path, url):
    python = tmp_path / "env/bin/python"
    run(UV, "venv", "--quiet", "--python", sys.executable, tmp_path / "env")
    run(UV, "pip", "install", "--quiet", "--python", python, ".")

    def runebus(*arguments, stdin=""):
        return run(python.with_name("runebus"), *arguments, "--redis", url, cwd=tmp_path, stdin=stdin)

    def duel():
        return runebus("play", "army", "--vs", "human", stdin="recruit tumbleweed\n\nrecruit tumbleweed\np\n")

    install = re.search(r"Refused: the tumbleweed .* run `(.+?)`", duel())[1]
    run(UV, *shlex.split(install), "--quiet", "--python", python)
    screen = duel()
    assert "A draw (stalemate)" in screen

    # Its stats are in the match's content and events, so the library isn't needed again.
    run(UV, "pip", "uninstall", "--quiet", "--python", python, "runebus-tumbleweed")
    last = json_lines(runebus("replay", re.search(r"match\.0\.\w+", screen)[0], "--json"))[-1]
    assert [(unit["kind"], unit["hp"]) for unit in last["state"]["armies"][1]] == [("tumbleweed", 300)]
    assert json.loads(runebus("audit", "--json"))["ok"]


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Lays out a distribution as an installer would, with one entry point, to `UNIT` in the given source."""

    def lay_out(name, source):
        module = f"plugin_{tmp_path.name}"
        info = tmp_path / f"{module}-1.dist-info"
        info.mkdir()
        (info / "METADATA").write_text(f"Name: {module}\nVersion: 1\n")
        (info / "entry_points.txt").write_text(f"[runebus.army_units]\n{name} = {module}:UNIT\n")
        (tmp_path / f"{module}.py").write_text(source)
        monkeypatch.syspath_prepend(tmp_path)

    return lay_out


def test_any_distribution_can_add_a_unit(install):
    install("golem", f"UNIT = {GOLEM | {'special': {'type': 'heal', 'chance': 5, 'hp': 9}}}")
    units = load_content(GAME.content).units
    assert units.keys() - UNITS.keys() == {"golem"}
    assert (units["golem"].hp, units["golem"].special.hp) == (200, 9)


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("golem", "import a_missing_library"),
        ("golem", "raise SystemExit(3)"),
        ("golem", "UNIT = object()"),
        ("golem", f"UNIT = {GOLEM | {'cost': 0}}"),
        ("Not-A-Kind", f"UNIT = {GOLEM}"),
        ("knight", f"UNIT = {GOLEM}"),
    ],
)
def test_a_broken_plugin_is_reported_and_stops_nothing_else(install, name, source):
    install(name, source)
    with structlog.testing.capture_logs() as logs:
        assert load_content(GAME.content) == CONTENT
    assert [entry["entry_point"].endswith(":UNIT") for entry in logs] == [True]

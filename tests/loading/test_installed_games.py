import os

import pytest

from tests.support.processes import ROOT, json_lines, runebus


def install(folder, entry_points):
    metadata = folder / "extra-1.0.dist-info"
    metadata.mkdir()
    (metadata / "METADATA").write_text("Metadata-Version: 2.1\nName: extra\nVersion: 1.0\n")
    (metadata / "entry_points.txt").write_text(f"[runebus.games]\n{entry_points}")
    return {**os.environ, "PYTHONPATH": f"{folder}:{ROOT}"}


def test_a_game_is_found_by_entry_point_and_a_broken_one_stops_no_other(tmp_path):
    environment = install(
        tmp_path, "broken = no_such_module:GAME\nnot_a_game = json:dumps\ntally = tests.support.tally:GAME\n"
    )
    scenario = '{"game": "tally"}\n{"seat": 1, "type": "add", "amount": 4}'

    result = runebus("sim", "-", stdin=scenario, env=environment)

    assert json_lines(result.stdout)[1]["state"]["total"] == 4
    assert [line["entry_point"] for line in json_lines(result.stderr)] == [
        "no_such_module:GAME",
        "json:dumps",
    ]


@pytest.mark.parametrize(("line", "error"), [("GAME = Gaem()", "NameError"), ("GAME = (", "SyntaxError")])
def test_asking_for_a_broken_game_gives_the_line_at_fault(tmp_path, line, error):
    (tmp_path / "pig.py").write_text(f"# Pig\n{line}\n")

    said = runebus("balance", "pig", env=install(tmp_path, "pig = pig:GAME"), status=1).stderr.splitlines()[
        -1
    ]

    assert said.startswith(f"runebus: pig is installed, but failed to load: {error}")
    assert said.endswith(f"at {tmp_path / 'pig.py'}:2")

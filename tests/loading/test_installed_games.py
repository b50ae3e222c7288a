import os

from tests.support.processes import ROOT, json_lines, runebus


def test_a_game_is_found_by_entry_point_and_a_broken_one_stops_no_other(tmp_path):
    metadata = tmp_path / "extra-1.0.dist-info"
    metadata.mkdir()
    (metadata / "METADATA").write_text("Metadata-Version: 2.1\nName: extra\nVersion: 1.0\n")
    (metadata / "entry_points.txt").write_text(
        "[runebus.games]\nbroken = no_such_module:GAME\nnot_a_game = json:dumps\n"
        "tally = tests.support.tally:GAME\n"
    )
    scenario = '{"game": "tally"}\n{"seat": 1, "type": "add", "amount": 4}'

    result = runebus("sim", "-", stdin=scenario, env={**os.environ, "PYTHONPATH": f"{tmp_path}:{ROOT}"})

    assert json_lines(result.stdout)[1]["state"]["total"] == 4
    assert [line["entry_point"] for line in json_lines(result.stderr)] == [
        "no_such_module:GAME",
        "json:dumps",
    ]

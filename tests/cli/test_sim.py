import json

import pytest

from runebus.host.content.text import FileError
from runebus.matches.scenario import read_scenario
from tests.support.processes import ROOT, json_lines, runebus

START = '{"game": "elementar", "seed": 7, "setup": {"factions": ["air", "water"]}}'
SCENARIO = (
    f'{START}\n{{"seat": 0, "type": "move", "unit": "A1", "to": [2, 0]}}\n{{"seat": 0, "type": "undo"}}\n'
)


def test_every_reference_case_holds_through_sim(tmp_path):
    cases = json_lines((ROOT / "tests/elementar/reference_cases.jsonl").read_text())
    lines = [
        line
        for case in cases
        for line in ({"game": "elementar", "setup": case["setup"]}, {"seat": 0, **case["command"]})
    ]
    (tmp_path / "cases.jsonl").write_text("\n".join(map(json.dumps, lines)))

    results = json_lines(runebus("sim", tmp_path / "cases.jsonl").stdout)

    assert len(cases) == 300
    for case, before, after in zip(cases, results[::2], results[1::2], strict=True):
        command, units = case["command"], after["state"]["units"]
        assert (before["ok"], after["ok"]) == (True, case["ok"]), case
        if not case["ok"]:
            assert after["state"] == before["state"]
        elif command["type"] == "move":
            assert units[command["unit"]]["at"] == command["to"]
        elif "damage" in case:
            assert (
                before["state"]["units"][command["target"]]["hp"] - units[command["target"]]["hp"]
                == case["damage"]
            )


def test_sim_prints_one_line_for_each_with_events_or_an_error():
    more = '{"seat": 1, "type": "end_turn"}\n{"seat": 7, "type": "undo"}\n'
    more += '{"game": "chess"}\n{"seat": 0, "type": "undo"}'
    start, move, undo, *refused = json_lines(runebus("sim", "-", stdin=SCENARIO + more).stdout)

    assert move["state"]["units"]["A1"]["at"] == [2, 0]
    assert undo == {
        "ok": True,
        "events": [{"type": "reversed", "event": move["events"][0]}],
        "state": start["state"],
    }
    assert [(line["ok"], line["error"]["code"], line["state"]) for line in refused] == [
        (False, "not_your_turn", start["state"]),
        (False, "not_seated", start["state"]),
        (False, "unknown_game", None),
        (False, "unknown_match", None),
    ]


@pytest.mark.parametrize(
    "data",
    [
        SCENARIO.encode("utf-8-sig"),
        SCENARIO.replace("\n", "\r\n").encode(),
        SCENARIO.replace("\n", "\r").encode(),
        ("\n" + SCENARIO.replace("\n", "\n \t\n")).encode(),
        SCENARIO.rstrip().encode("utf-16"),
    ],
    ids=["BOM", "CRLF", "CR", "blank lines", "UTF-16"],
)
def test_a_scenario_reads_the_same_however_it_was_saved(tmp_path, data):
    (tmp_path / "plain").write_text(SCENARIO)
    (tmp_path / "saved").write_bytes(data)
    assert read_scenario(tmp_path / "saved") == read_scenario(tmp_path / "plain")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b'{"seat": 0, "type": ', "expected a value"),
        (b'{"seat": 0, "type": "\xff"}', "not UTF-8"),
        (b"[1, 2]", "expected an object, not a list of 2 items"),
        (b'{"type": "undo"}', '"seat"'),
        (b'{"seat": true, "type": "undo"}', '"seat"'),
        (b'{"game": "elementar", "sead": 7}', "sead"),
        (b'{"seat": 0, "to": ' + b"[" * 5_000 + b"]" * 5_000 + b"}", "nests deeper"),
        (b'{"seat": 0, "unit": "' + b"x" * 70_000 + b'"}', "the limit is 65,536"),
    ],
    ids=range(8),
)
def test_a_bad_line_is_named_with_its_cause(tmp_path, line, cause):
    (tmp_path / "bad.jsonl").write_bytes(START.encode() + b"\r\n\r\n" + line)
    with pytest.raises(FileError, match=r"bad\.jsonl, line 3: ") as raised:
        read_scenario(tmp_path / "bad.jsonl")
    assert cause in str(raised.value)


@pytest.mark.parametrize(
    ("text", "cause"),
    [(None, "No such file"), ("\n", "no scenario"), ('{"seat": 0}', "line 1: a scenario begins")],
)
def test_a_bad_file_exits_1_and_prints_no_result(tmp_path, text, cause):
    if text:
        (tmp_path / "bad.jsonl").write_text(text)
    result = runebus("sim", tmp_path / "bad.jsonl", status=1)
    assert (result.stdout, "bad.jsonl" in result.stderr, cause in result.stderr) == ("", True, True)

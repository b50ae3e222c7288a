"""The tutorial's code and commands, and its game installed beside Runebus."""

import asyncio
import json
import os
import subprocess
import sys
import tomllib

import pytest
from msgspec.structs import replace

from runebus.errors import RunebusError
from runebus.matches.balance import Plan, play_matches
from runebus.testing import LawBroken, check_game
from tests.kit.example import FOLDER, lowball
from tests.support.docs import code_blocks
from tests.support.processes import ROOT, RUNEBUS, json_lines, runebus, until_ready

PAGE = "docs/games/tutorial.md"
SPADES = ROOT / "examples/spades/src/spades"
_BLOCKS = code_blocks(PAGE, "python")
(TEST_BLOCK,) = [block for block in _BLOCKS if "def test_" in block]
GAME_BLOCKS, SPADES_BLOCKS = _BLOCKS[: _BLOCKS.index(TEST_BLOCK)], _BLOCKS[_BLOCKS.index(TEST_BLOCK) + 1 :]


def test_the_tutorials_code_is_the_examples():
    assert "\n\n".join(GAME_BLOCKS) == (FOLDER / "lowball.py").read_text()
    assert (FOLDER / "tests/test_lowball.py").read_text() == TEST_BLOCK
    assert code_blocks(PAGE, "toml") == [(FOLDER / "pyproject.toml").read_text()]


def test_the_tutorials_excerpts_are_from_spades():
    source = "".join(file.read_text() for file in SPADES.glob("*.py"))
    assert SPADES_BLOCKS
    assert [block for block in SPADES_BLOCKS if block not in source] == []


def test_the_tutorials_new_project_takes_the_tutorials_code(tmp_path):
    runebus(*code_blocks(PAGE, "sh")[0].splitlines()[0].split()[1:], cwd=tmp_path)
    source = tmp_path / "lowball/src"
    (source / "lowball/rules.py").unlink()
    (source / "lowball/__init__.py").write_text("\n\n".join(GAME_BLOCKS))
    project = tomllib.loads((tmp_path / "lowball/pyproject.toml").read_text())["project"]
    assert project["entry-points"]["runebus.games"] == {"lowball": "lowball:GAME"}
    program = "import lowball; print(lowball.GAME.max_seats)"
    assert subprocess.check_output([sys.executable, "-c", program], cwd=source, text=True) == "8\n"


def test_the_tutorials_tests_pass():
    names = {}
    exec(TEST_BLOCK, names)
    tests = [test for name, test in names.items() if name.startswith("test_")]
    assert len(tests) == 4
    for test in tests:
        test()


def test_breaking_the_game_prints_the_tutorials_scenario():
    with pytest.raises(LawBroken) as broken:
        check_game(replace(lowball.GAME, redact=lambda event, seat: event))
    assert code_blocks(PAGE, "text") == [broken.value.scenario]


def test_a_game_that_forgot_its_view_is_told_what_to_pass():
    with pytest.raises(LawBroken, match="view=show_state"):
        check_game(replace(lowball.GAME, view=lambda state, seat: None))


def test_a_crash_in_a_balance_run_names_its_line():
    with pytest.raises(RunebusError, match=r"ZeroDivisionError.* at .*test_example\.py:\d+"):
        play_matches(replace(lowball.GAME, decide=lambda state, bid, turn: 1 // 0), Plan(), 1)


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """The environment and the output of the tutorial's commands, with pip aimed at a folder of its own."""
    target = tmp_path_factory.mktemp("site")
    environment = {**os.environ, "PYTHONPATH": str(target)}
    (commands,) = [block for block in code_blocks(PAGE, "sh") if "runebus sim" in block]
    script = f"""pip() {{ "{sys.executable}" -m pip --quiet "$@" --target "{target}"; }}
runebus() {{ "{sys.executable}" -m runebus "$@"; }}\n{commands}"""
    done = subprocess.run(["bash", "-ec", script], cwd=ROOT, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return environment, done.stdout


@pytest.mark.long
def test_the_tutorials_commands_install_simulate_and_balance_it(installed):
    lines = installed[1].splitlines()
    assert [json.loads(line)["state"]["bids"] for line in lines[:3]] == [
        [None, None],
        [3, None],
        [None, None],
    ]
    assert "Matches:  200" in lines


async def test_eight_seats_bid_at_the_same_instant_and_it_is_undone_replayed_and_audited(
    installed, url, client
):
    environment, _ = installed
    seats = [f"player.0.p{seat}" for seat in range(8)]
    with until_ready(*RUNEBUS, "serve", "match", "--redis", url, env=environment):
        stream = await client.create_match("lowball", seats)
        assert (await client.send(stream, lowball.Bid(5), actor=seats[0])).ok
        assert (await client.send(stream, {"type": "undo"}, actor=seats[0])).undoes == 2
        for _ in range(lowball.ROUNDS):
            bids = (
                client.send(stream, lowball.Bid(2 if seat == seats[3] else 1), actor=seat) for seat in seats
            )
            assert [record.error for record in await asyncio.gather(*bids)] == [None] * 8

    steps = json_lines(runebus("replay", stream, "--json", "--redis", url, env=environment).stdout)
    assert len(steps) == 43
    assert steps[-1]["events"][-1]["ranks"] == [2, 2, 2, 1, 2, 2, 2, 2]
    report = json.loads(runebus("audit", "--json", "--redis", url, env=environment).stdout)
    assert (report["ok"], report["redecided"]) == (True, 43)


def test_an_installed_game_that_depends_on_the_order_of_a_set_is_caught(tmp_path):
    source = (FOLDER / "lowball.py").read_text()
    bonus = 'turn.dice.below(3, "bonus", state.round)'
    assert bonus in source
    (tmp_path / "lowball.py").write_text(source.replace(bonus, 'ord(next(iter(set("abcdefgh"))))'))
    (tmp_path / "lowball-1.dist-info").mkdir()
    (tmp_path / "lowball-1.dist-info/METADATA").write_text("Name: lowball\nVersion: 1\n")
    (tmp_path / "lowball-1.dist-info/entry_points.txt").write_text(
        "[runebus.games]\nlowball = lowball:GAME\n"
    )
    program = "import lowball, runebus.testing as kit; kit.check_game(lowball.GAME, matches=1)"
    done = subprocess.run([sys.executable, "-c", program], cwd=tmp_path, capture_output=True, text=True)
    assert "change with PYTHONHASHSEED" in done.stderr
    assert '{"game": "lowball", "seats": 2}' in done.stderr

"""Outputs of the original game, github.com/mmukex/elementarClash, where it agrees with our rules.

They were taken at commit 24a7317, and the damage at 1e90ffd, which still applied terrain defence.
"""

import json
from pathlib import Path

import pytest

from runebus.testing import Table
from runebus_domain.games.elementar import GAME
from runebus_domain.kernel import Refusal

LINES = Path(__file__).with_name("reference_cases.jsonl").read_text().splitlines()


@pytest.mark.parametrize("line", range(1, len(LINES) + 1))
def test_a_command_has_the_outcome_that_it_had_in_the_original(line):
    case = json.loads(LINES[line - 1])
    outcome = Table(GAME, case["setup"]).play(0, case["command"])
    assert (not isinstance(outcome, Refusal)) == case["ok"], outcome
    if "damage" in case:
        assert outcome.events[0].damage == case["damage"]

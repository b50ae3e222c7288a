"""Currencies and pots from the command line, in a project that has them as content."""

import json
import os

from tests.support.processes import ROOT, runebus

ANN, BOB = "player.0.ann", "player.0.bob"


def test_an_operator_grants_a_projects_currency_and_starts_a_match_for_it(url):
    project = os.environ | {"RUNEBUS_CONTENT": str(ROOT / "tools/content")}

    def cli(*arguments, status=0):
        return runebus(*arguments, "--redis", url, env=project, status=status)

    for player in (ANN, BOB):
        cli("queue", "confirm", player)
    assert "+5 gems (grant)" in cli("ledger", "grant", ANN, 5, "--currency", "gems", "--why", "x").stdout
    cli("start-match", "army", ANN, BOB, "--fee", 40, "--currency", "gems", "--shares", "70%, 30%")
    statement = json.loads(cli("ledger", "statement", ANN, "--currency", "gems", "--json").stdout)
    assert [each["amount"] for each in statement["entries"]] == [100_000, 5]
    assert [statement[name] for name in ("balance", "held", "available")] == [100_005, 40, 99_965]
    in_runes = json.loads(cli("ledger", "statement", ANN, "--json").stdout)
    assert (in_runes["held"], in_runes["currencies"]["gems"]["held"]) == (0, 40)
    assert "there are: runes, gems" in cli("ledger", "statement", ANN, "--currency", "gem", status=1).stderr

"""The inventory's commands as users run them, with no server up, and what analysts see of it."""

import json

import pytest
from structlog.testing import capture_logs

from runebus.cli.main import build_app
from runebus.client import Refused
from runebus.errors import RunebusError
from tests.inventory.shop import ANN


@pytest.fixture
def run(url, capfd, monkeypatch, tmp_path):
    """A command line through the real parser, in this process."""
    monkeypatch.setenv("RUNEBUS_REDIS", url)
    monkeypatch.setenv("RUNEBUS_BY", "eve")
    monkeypatch.setenv("RUNEBUS_ARCHIVE", str(tmp_path))

    def command(*words):
        capfd.readouterr()
        with capture_logs():
            assert not build_app(words[0])(list(map(str, words)))
        printed = capfd.readouterr().out
        return json.loads(printed) if "--json" in words else printed

    return command


def test_an_operator_sells_grants_revokes_and_refunds_and_analysts_see_it_all(run):
    run("shop", "starter", ANN)
    price = run("offers", "list", "--json")["offers"]["welcome"]["price"]["runes"]
    order = run("offers", "buy", ANN, "welcome", "--json")["order"]
    with pytest.raises(Refused, match="you own Limgrave Playmat already"):
        run("offers", "buy", ANN, "welcome")
    with pytest.raises(RunebusError, match="was cancelled: the player can't pay"):
        run("offers", "buy", ANN, "mat_caelid")
    assert "you own Limgrave Playmat already" in run("offers", "list", ANN)

    grant = (
        "inventory",
        "grant",
        ANN,
        "golden_rune=3",
        "--currency",
        "runes=1,000",
        "--why",
        "sorry",
        "--id",
        "g",
    )
    assert "got 1,000 runes and Golden Rune" in run(*grant)
    assert run(*grant).startswith("Nothing changed")
    with pytest.raises(RunebusError, match="no item is called 'hat'"):
        run("inventory", "grant", ANN, "hat", "--why", "a slip")
    assert "lost Golden Rune" in run("inventory", "revoke", ANN, "golden_rune", "--why", "too many")
    assert run("inventory", "sell", ANN, "golden_rune") == "Sold Golden Rune for 250 runes.\n"
    run("inventory", "equip", ANN, "mat_limgrave")
    assert run("inventory", "show", ANN).split()[-1] == "playmat"

    assert f"got {price:,} runes back" in run("offers", "refund", order, "--why", "a slip")
    for refused, cause in (
        (order, "refunded or taken back already"),
        ("inventory.0.ann@3", "was cancelled"),
        ("inventory.0.ann@99", "no order"),
        ("12", "looks like"),
    ):
        with pytest.raises(RunebusError, match=cause):
            run("offers", "refund", refused, "--why", "again")
    assert [each["status"] for each in run("offers", "orders", ANN, "--json")["orders"]] == [
        "cancelled",
        "refunded",
    ]
    assert run("ledger", "statement", ANN, "--json")["balance"] == 11_250

    def sql(query):
        return [list(row.values()) for row in run("sql", query, "--json")]

    assert sql("FROM item_holdings") == [[ANN, "golden_rune", 1]]
    assert sql("SELECT status, price['runes'] FROM offer_orders WHERE offer = 'welcome'") == [
        ["refunded", price]
    ]
    assert sql("SELECT taken_back, amount FROM bundles WHERE part = 'pack' ORDER BY ALL") == [
        [False, 2],
        [True, 2],
    ]
    as_csv = run("sql", "SELECT item, -held AS lost, '=1' AS text FROM item_holdings", "--csv")
    assert as_csv.splitlines() == ['\ufeff"item","lost","text"', '"golden_rune",-1,"\'=1"']
    with pytest.raises(RunebusError, match="not both"):
        run("sql", "SELECT 1", "--csv", "--json")
    ends = [(each["offer"], each["refunded"], each["cancelled"]) for each in run("stats", "--json")["offers"]]
    assert ends == [("mat_caelid", 0, 1), ("welcome", 1, 0)]
    assert run("audit", "--json")["differences"] == []

"""Currencies besides runes: one set of rules, and books of their own."""

import json

import msgspec
import pytest
from msgspec.structs import replace

from runebus.errors import RunebusError
from runebus.host.content.loading import load_content
from runebus_contracts import ledger as m
from runebus_domain.ledger import CONTENT, Books, view
from tests.ledger.wallets import ANN, OPERATOR, TERMS, new_wallet

ESCROW = "escrow:tournament.0.t"
GEMS = replace(TERMS, currencies={"gems": m.CurrencyTerms("Gems", 50)})
RUNES = TERMS.terms.starting_runes


def wallet_with(content):
    wallet = new_wallet()
    wallet.sources.publish("ledger", content)
    wallet.send(m.OpenWallet(), ANN)
    return wallet


def shown(wallet, content):
    return view(wallet.state, content.terms, 0, content.currencies)


def faults(wallet):
    books = Books()
    for change in wallet.changes:
        books.see(wallet.stream, change)
    return [cause for _, cause in books.differences(wallet.at + 1)], books.figures()


def test_a_currency_has_its_own_events_holds_and_books_and_leaves_runes_alone():
    wallet = wallet_with(GEMS)
    assert wallet.send(m.Debit(5, "shop", "x", "c", "gems")) == [
        m.CurrencyDebited(5, "shop", "x", "c", 45, currency="gems")
    ]
    wallet.send(m.Hold("h", 40, ESCROW, "c", "gems"))
    assert wallet.send(m.Debit(6, "shop", "x", "c", "gems")) == [
        m.DebitDeclined(6, "shop", "x", "c", 5, "gems")
    ]
    seen = shown(wallet, GEMS)
    assert (seen.balance, seen.held, seen.holds) == (RUNES, 0, ())
    assert (seen.currencies["gems"].balance, seen.currencies["gems"].held) == (45, 40)
    wallet.send(m.Capture("h"))
    wallet.send(m.PayOut(27, ESCROW, "c", "gems", rake=3))
    found, figures = faults(wallet)
    assert (found, figures["runes_in_wallets"]) == ([], RUNES)
    assert [
        figures[f"gems_{each}"] for each in ("minted", "in_wallets", "in_shop", "in_rake", "in_escrow")
    ] == [50, 32, 5, 3, 10]


def test_what_is_written_about_runes_names_no_currency():
    wallet = wallet_with(TERMS)
    commands = [
        m.Debit(10**9, "shop", "x", "c"),
        m.ReadBalance("c"),
        m.Hold("h", 5, ESCROW, "c"),
        m.Capture("h"),
    ]
    written = [(command, wallet.send(command)) for command in (*commands, m.Release("g"))]
    assert b"currency" not in msgspec.json.encode(written)


@pytest.mark.parametrize(
    "command",
    [
        m.Credit(5, "mint", "x", "c", "gold"),
        m.Debit(5, "shop", "x", "c", "gold"),
        m.Hold("h", 5, ESCROW, "c", "gold"),
        m.PayOut(5, ESCROW, "c", "gold"),
        m.ReadBalance("c", "gold"),
        m.GrantRunes(5, "why", currency="gold"),
        m.CorrectRunes("credit", 5, "why", currency="gold"),
    ],
    ids=lambda command: type(command).__name__,
)
def test_an_unknown_currency_is_refused(command):
    wallet = wallet_with(GEMS)
    assert wallet.send(command, OPERATOR) == "unknown_currency"
    assert "runes, gems" in wallet.refusal.message


def test_a_price_is_paid_in_all_its_currencies_or_in_none():
    wallet = wallet_with(GEMS)
    for price, short in [
        ({"runes": 10, "gems": 51}, "gems"),
        ({"runes": RUNES + 1, "gems": 1}, "runes"),
        ({"gems": 1, "gold": 1}, "gold"),
    ]:
        (declined,) = wallet.send(m.Pay(price, "shop", "x", "c"))
        assert (type(declined), declined.currency) == (m.DebitDeclined, short)
    wallet.send(m.Pay({"runes": 10, "gems": 50}, "shop", "x", "c"))
    assert (wallet.state.balance, wallet.state.balance_in("gems")) == (RUNES - 10, 0)


def test_a_refund_takes_what_is_not_held_and_records_the_rest():
    wallet = wallet_with(GEMS)
    wallet.send(m.Hold("h", 20, ESCROW, "c", "gems"))
    taken, *debits = wallet.send(m.TakeBack({"gems": 45, "runes": 5, "gold": 2}, "mint", "refund", "c"))
    assert (taken.taken, taken.shortfall) == ({"gems": 30, "runes": 5}, {"gems": 15, "gold": 2})
    assert [each.balance for each in debits] == [20, RUNES - 5]


def test_a_currency_that_is_added_removed_and_added_again_starts_an_old_wallet_once():
    wallet = wallet_with(TERMS)
    wallet.sources.publish("ledger", GEMS)
    assert shown(wallet, GEMS).currencies["gems"].balance == 50
    assert wallet.send(m.GrantRunes(1, "why", currency="gems"), OPERATOR)[-1].balance == 51

    wallet.sources.publish("ledger", TERMS)
    kept = shown(wallet, TERMS).currencies["gems"]
    assert (kept.name, kept.balance, kept.retired) == ("Gems", 51, True)
    assert wallet.send(m.GrantRunes(1, "why", currency="gems"), OPERATOR) == "unknown_currency"
    assert wallet.send(m.Credit(1, "mint", "owed", "c", "gems"))[-1].balance == 52

    wallet.sources.publish("ledger", GEMS)
    assert wallet.send(m.ReadBalance("c", "gems")) == [m.BalanceRead(52, 52, "c", "gems")]
    assert faults(wallet)[0] == []


def test_what_is_owed_in_a_removed_currency_is_paid_and_the_starting_amount_comes_when_it_returns():
    wallet = wallet_with(TERMS)
    assert wallet.send(m.Credit(7, "mint", "prize", "c", "gems")) == "unknown_currency"
    assert wallet.send(m.Credit(7, "mint", "prize", "c", "gems", owed=True))[-1].balance == 7
    assert wallet.send(m.TakeBack({"gems": 2}, "mint", "refund", "c"))[-1].balance == 5
    kept = shown(wallet, TERMS).currencies["gems"]
    assert (kept.name, kept.balance, kept.retired) == ("gems", 5, True)

    wallet.sources.publish("ledger", GEMS)
    assert shown(wallet, GEMS).currencies["gems"].balance == 55
    for _ in range(2):
        assert wallet.send(m.ReadBalance("c", "gems"))[-1].balance == 55
    assert faults(wallet)[0] == []


def test_an_entry_in_a_currency_that_the_wallet_has_reads_no_content():
    """0.1.0's records name none, so `audit` couldn't decide them again."""
    wallet = wallet_with(GEMS)
    wallet.sources = None
    for currency in ("runes", "gems"):
        assert len(wallet.send(m.Debit(1, "shop", "x", "c", currency))) == 1
    assert wallet.send(m.OpenWallet(), ANN) == []


@pytest.mark.parametrize(
    ("planted", "words"),
    [
        (m.CurrencyCredited(5, "mint", "x", "c", 56, currency="gems"), "56 gems, but the entry makes it 55"),
        (
            m.CurrencyCredited(50, "mint", "start", "c", 100, currency="gems"),
            "starting gems are minted a second",
        ),
        (m.CurrencyDebited(51, "shop", "x", "c", -1, currency="gems"), "overdrawn by 1 gems"),
        (
            m.CurrencyCredited(5, ESCROW, "x", "c", 55, currency="gems"),
            "paid out 5 gems more than it took in",
        ),
        (m.HoldPlaced("h", 5, "escrow:match.0.no", "c", "gems"), "5 gems is orphaned"),
        (m.PricePaid({"gems": 5}, "shop", "x", "c"), "but its debits are {}"),
    ],
)
def test_the_audit_finds_a_fault_in_any_currency(planted, words):
    wallet = wallet_with(GEMS)
    wallet.changes.append(replace(wallet.changes[-1], events=(planted,)))
    assert any(words in cause for cause in faults(wallet)[0])


def test_an_escrow_that_takes_one_currency_and_pays_another_is_found():
    wallet = wallet_with(GEMS)
    wallet.send(m.Debit(5, ESCROW, "x", "c"))
    wallet.send(m.PayOut(5, ESCROW, "c", "gems"))
    assert faults(wallet)[0] == ["it has paid out 5 gems more than it took in"]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('[gems]\nname = "Gems"\nstarting = -1', "gems.starting: expected"),
        ('[gems]\nname = "Gems"\nstartng = 1', "startng"),
        ("[gems]\nstarting = 1", "name"),
        ('[Gems]\nname = "Gems"', "Gems"),
        ('[runes]\nname = "Coins"', "runes: runes are built in"),
        ('[a]\nname = "Gems"\n[b]\nname = "gems"', "b.name: a has this name"),
    ],
)
def test_a_mistake_in_the_currencies_is_refused_with_its_file_and_key(tmp_path, text, words):
    (tmp_path / "terms.json").write_text(json.dumps(msgspec.to_builtins(TERMS.terms)))
    (tmp_path / "currencies.toml").write_text(text)
    with pytest.raises(RunebusError, match=r"currencies\.toml: ") as caught:
        load_content(CONTENT, tmp_path)
    assert words in str(caught.value)

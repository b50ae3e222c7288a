import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from runebus_contracts import ledger as m
from runebus_contracts.messages import PlayerCommand, type_name
from runebus_domain.ledger import WALLET, Books, redact, view
from tests.ledger.wallets import ANN, BOB, DAY, OPERATOR, TERMS, new_wallet

ESCROW = "escrow:match.0.m"
EXAMPLES = [
    m.OpenWallet(),
    m.ClaimDaily(),
    m.ReadBalance("c"),
    m.Credit(5, "mint", "gift", "c"),
    m.Debit(5, "shop", "pull", "c"),
    m.CreditLoot(5, "c"),
    m.Hold("h", 5, ESCROW, "c"),
    m.Capture("h", 5),
    m.Release("h"),
    m.GrantRunes(5, "why"),
    m.CorrectRunes("debit", 5, "why"),
    m.Pay({"runes": 5}, "shop", "offer", "c"),
    m.PayOut(5, ESCROW, "c"),
    m.TakeBack({"runes": 5}, "mint", "refund", "c"),
]


def debit(amount):
    return m.Debit(amount, "shop", "pull", "c")


def hold(amount, name="h"):
    return m.Hold(name, amount, ESCROW, "c")


@pytest.fixture
def wallet():
    opened = new_wallet()
    opened.send(m.OpenWallet(), ANN)
    return opened


def test_the_first_use_mints_the_starting_runes_once():
    wallet = new_wallet()
    assert view(wallet.state, TERMS.terms, 0).available == 10_000
    assert wallet.send(debit(300)) == [
        m.WalletOpened(),
        m.RunesCredited(10_000, "mint", "start", "wallet.0.ann", 10_000),
        m.RunesDebited(300, "shop", "pull", "c", 9_700),
    ]
    assert wallet.send(m.OpenWallet(), ANN) == []
    assert wallet.state.balance == 9_700


def test_held_runes_cannot_be_spent_held_again_or_corrected_away(wallet):
    wallet.send(hold(9_000))
    assert wallet.send(debit(1_001)) == [m.DebitDeclined(1_001, "shop", "pull", "c", 1_000)]
    assert wallet.send(hold(1_001, "g")) == [m.HoldDeclined("g", 1_001, "c", "insufficient_runes", 1_000)]
    assert wallet.send(m.CorrectRunes("debit", 1_001, "why"), OPERATOR) == "insufficient_runes"
    assert wallet.send(m.ReadBalance("c")) == [m.BalanceRead(10_000, 1_000, "c")]


def test_a_hold_is_captured_once_and_what_is_left_is_freed(wallet):
    wallet.send(hold(900))
    assert wallet.send(hold(900)) == "hold_exists"
    assert wallet.send(m.Capture("h", 901)) == "bad_amount"
    assert wallet.send(m.Capture("h", 600))[1] == m.RunesDebited(600, ESCROW, "stake", "c", 9_400)
    assert [wallet.send(m.Capture("h")), wallet.send(m.Release("h"))] == ["hold_closed"] * 2
    assert wallet.send(m.Capture("other")) == "unknown_hold"
    assert wallet.state.available == 9_400


def test_releasing_a_hold_that_has_not_arrived_closes_its_id(wallet):
    assert wallet.send(m.Release("h")) == [m.HoldReleased("h", 0, None)]
    assert wallet.send(hold(5)) == [m.HoldDeclined("h", 5, "c", "hold_closed", 10_000)]


def test_the_state_stops_growing(wallet):
    for number in range(m.CLOSED_HOLDS_KEPT + 50):
        wallet.send(m.Release(f"r{number}"))
    outcomes = [wallet.send(hold(1, f"h{number}"))[0] for number in range(m.MAX_OPEN_HOLDS + 1)]
    assert outcomes[-1].code == "too_many_holds"
    assert (len(wallet.state.closed), len(wallet.state.holds)) == (m.CLOSED_HOLDS_KEPT, m.MAX_OPEN_HOLDS)
    restored = WALLET.read_snapshot(WALLET.write_snapshot(wallet.state))
    assert (restored, list(restored.closed)) == (wallet.state, list(wallet.state.closed))


def test_loot_stops_at_the_daily_limit_and_starts_again_next_day(wallet):
    wallet.send(m.CreditLoot(7_000, "a"))
    assert wallet.send(m.CreditLoot(7_000, "b"))[0] == m.LootCounted(100, 3_000, 4_000, "b")
    assert wallet.send(m.CreditLoot(1, "c")) == [m.LootCounted(100, 0, 1, "c")]
    wallet.at += DAY
    wallet.send(m.CreditLoot(7_000, "d"))
    assert wallet.state.balance == 27_000
    assert view(wallet.state, TERMS.terms, wallet.at).loot_left == 3_000


def test_only_a_poor_player_claims_and_only_once_a_day(wallet):
    wallet.send(debit(9_000))
    wallet.send(hold(500))
    assert wallet.send(m.ClaimDaily(), ANN) == "too_rich_to_claim"
    wallet.send(debit(1))
    assert view(wallet.state, TERMS.terms, wallet.at).claimable == 1_000
    assert wallet.send(m.ClaimDaily(), ANN)[1].balance == 1_999
    wallet.send(debit(1_400))
    wallet.at += DAY - 1
    assert wallet.send(m.ClaimDaily(), ANN) == "already_claimed"
    wallet.at += 1
    assert wallet.send(m.ClaimDaily(), ANN)[1].balance == 1_599


def test_a_grant_records_who_and_why_and_the_owner_sees_only_why(wallet):
    (entry,) = wallet.send(m.GrantRunes(5, "an outage"), OPERATOR)
    assert (entry.by, entry.reason, entry.account) == (OPERATOR, "an outage", "mint")
    assert (redact(entry).by, redact(entry).reason) == ("operator", "an outage")
    assert wallet.send(m.GrantRunes(5, " "), OPERATOR) == "bad_command"
    assert wallet.send(m.GrantRunes(5, "why", "operator.other"), OPERATOR) == "forbidden"
    assert wallet.send(m.GrantRunes(5, "why")) == "forbidden"
    assert wallet.send(m.GrantRunes(5, "why", OPERATOR))[0].by == OPERATOR


def test_a_partial_correction_takes_what_there_is_and_records_the_rest(wallet):
    assert wallet.send(m.CorrectRunes("debit", 12_000, "void", OPERATOR, "match.0.m", partial=True)) == [
        m.RunesDebited(10_000, "mint", "correction", "match.0.m", 0, OPERATOR, "void"),
        m.CorrectionFellShort(2_000, "match.0.m", OPERATOR, "void"),
    ]


def test_grants_stop_at_the_greatest_balance(wallet):
    outcomes = [wallet.send(m.GrantRunes(m.MAX_AMOUNT, "why"), OPERATOR) for _ in range(1_000)]
    assert outcomes.index("balance_too_large") == 999


def test_every_command_is_closed_to_strangers_and_all_but_two_to_the_owner(wallet):
    assert {type(command) for command in EXAMPLES} == set(m.COMMANDS)
    assert {wallet.send(command, BOB) for command in EXAMPLES} == {"forbidden"}
    allowed = [command for command in EXAMPLES if wallet.send(command, ANN) != "forbidden"]
    assert allowed == [m.OpenWallet(), m.ClaimDaily()]
    assert all(isinstance(command, PlayerCommand) for command in allowed)


@pytest.mark.parametrize("amount", [0, -1, 1.5, 0.0, m.MAX_AMOUNT + 1, 2**63, "5", True])
@pytest.mark.parametrize(
    "command",
    [each for each in EXAMPLES if hasattr(each, "amount") and not isinstance(each, m.PayOut)],
    ids=type_name,
)
def test_a_bad_amount_is_refused_by_name(wallet, command, amount):
    assert wallet.send({**msgspec.to_builtins(command), "amount": amount}, OPERATOR) == "bad_amount"


@pytest.mark.parametrize("account", ["bank", "escrow:", "escrow:bob", "mint\n"])
def test_a_movement_must_name_a_real_counter_account(wallet, account):
    assert wallet.send(m.Credit(5, account, "gift", "c")) == "bad_command"


amounts, names = st.integers(1, 12_000), st.sampled_from("abc")


@settings(max_examples=60, derandomize=True, deadline=None)
@given(
    st.lists(
        st.builds(debit, amounts)
        | st.builds(hold, amounts, names)
        | st.builds(m.Capture, names, st.none() | amounts)
        | st.builds(m.Release, names)
        | st.builds(m.CreditLoot, amounts, names)
        | st.builds(m.CorrectRunes, st.just("debit"), amounts, names, partial=st.booleans()),
        max_size=25,
    )
)
def test_no_run_of_commands_overdraws_or_unbalances_the_books(commands):
    wallet, books = new_wallet(), Books()
    for command in commands:
        wallet.send(command, OPERATOR)
        assert wallet.state.available >= 0
    for change in wallet.changes:
        books.see(wallet.stream, change)
    assert list(books.differences(settled_before=0)) == []
    assert books.figures()["runes_held"] == wallet.state.held

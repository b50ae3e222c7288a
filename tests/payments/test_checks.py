"""Each of the audit's checks catches a fault that is planted in a sound history."""

import pytest

from runebus_contracts import inventory, ledger, payments
from runebus_contracts.bundles import Bundle
from runebus_domain.kernel import Change
from runebus_domain.payments import Settlements
from tests.payments.shop import ANN, STREAM

RUNES, HALF, SOME = (Bundle({"runes": amount}) for amount in (100, 50, 20))
SOUND = {
    "seen": (STREAM, payments.TransactionSeen("store", "t-1")),
    "reported": (STREAM, payments.PaymentReported(ANN, "pouch", "Pouch", 1, RUNES)),
    "paid": (STREAM, payments.PaymentPaid(1)),
    "delivered": (STREAM, payments.PaymentDelivered(ANN, RUNES)),
    "refunded": (STREAM, payments.PaymentRefunded(1, 2)),
    "taken": (STREAM, payments.PaymentTakenBack(ANN, HALF)),
    "noted": (STREAM, payments.ShortfallRecorded(SOME)),
    "listed": ("payer.0.ann", payments.PaymentListed(STREAM)),
    "given": ("inventory.0.ann", inventory.BundleGiven(RUNES, STREAM, "purchase")),
    "lost": ("inventory.0.ann", inventory.BundleTakenBack(HALF, STREAM, "refund")),
    "short": ("wallet.0.ann", ledger.TakenBack({"runes": 30}, {"runes": 20}, "mint", "refund", STREAM)),
}


def audited(history, settled_before=10):
    check = Settlements()
    for stream, event in filter(None, history.values()):
        check.see(stream, Change(version=1, actor="service.any", at=5, events=(event,)))
    return [cause for _, cause in check.differences(settled_before)], check.figures()


def test_a_sound_history_passes_and_work_under_way_is_only_counted():
    names = ("delivered", "refunded", "with_shortfall", "under_way")
    assert audited(SOUND) == ([], {f"payments_{name}": int(name != "under_way") for name in names})
    faults, figures = audited(SOUND | {"lost": None}, settled_before=5)
    assert (faults, figures["payments_under_way"]) == ([], 1)


@pytest.mark.parametrize(
    ("planted", "found"),
    [
        ({"seen": (STREAM, payments.TransactionSeen("store", "t-2"))}, "could be delivered again"),
        ({"again": SOUND["delivered"], "too": SOUND["given"]}, "100 runes more than was paid for"),
        ({"paid": None}, "100 runes more than was paid for"),
        (dict.fromkeys(["delivered", "given"]), "should keep 50 runes, but nothing was delivered"),
        (dict.fromkeys(["taken", "lost"]), "and nothing taken back"),
        ({"refunded": None}, "should keep 100 runes"),
        ({"dispute": (STREAM, payments.DisputeReported("d", "lost"))}, "should keep nothing"),
        ({"given": None}, "delivered 100 runes, and the player's streams show nothing"),
        ({"again": SOUND["given"]}, "delivered 100 runes, and the player's streams show 200 runes"),
        ({"given": ("inventory.0.bob", SOUND["given"][1])}, "player.0.bob, who didn't pay"),
        ({"lost": None}, "took back 50 runes, and the player's streams show nothing"),
        ({"noted": None}, "fell short by nothing, and the player's streams show 20 runes"),
        ({"short": None}, "fell short by 20 runes, and the player's streams show nothing"),
        ({"listed": None}, "listed 0 times"),
        ({"again": SOUND["listed"]}, "listed 2 times"),
        (dict.fromkeys(SOUND.keys() - {"given"}), "delivered nothing, and the player's streams show 100"),
    ],
)
def test_a_planted_fault_is_found(planted, found):
    assert [fault for fault in audited(SOUND | planted)[0] if found in fault]

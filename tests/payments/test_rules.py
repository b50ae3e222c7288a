from contextlib import suppress
from itertools import permutations

import pytest

from runebus.features.gacha.service import SERVICE as GACHA
from runebus.features.payments.service import SERVICE
from runebus.testing import SimulatedBus, given
from runebus_contracts import gacha, inventory, ledger, payments
from runebus_contracts.bundles import Bundle
from runebus_contracts.players import stream_of
from runebus_domain.kernel import events_in
from runebus_domain.payments import PAYMENT, Products, view
from runebus_domain.payments.amounts import minus
from tests.payments.shop import ANN, BOB, CONTENT, KIT, SERVER, STREAM, WITH_KIT, dispute, paid, refund

NEW = given(PAYMENT, stream=STREAM, content={"payments": CONTENT})


def test_a_payment_is_delivered_once_for_whomever_it_is_reported_again():
    done = NEW.when(paid(), actor=SERVER)
    assert done.events[-1] == payments.PaymentDelivered(ANN, KIT)
    done.when(paid(), actor="service.other").then_refused("already_known")
    for other in (paid(BOB), paid(product="crate"), paid(quantity=2)):
        done.when(other, actor=SERVER).then_refused("other_purchase")


@pytest.mark.parametrize(
    ("command", "actor", "code"),
    [
        (paid(), ANN, "forbidden"),
        (refund(), ANN, "forbidden"),
        (refund(by="operator.another"), SERVER, "forbidden"),
        (paid(product="kti"), SERVER, "unknown_product"),
        (paid(product="crate", quantity=2), SERVER, "bundle_too_large"),
        (paid(currency=None), SERVER, "bad_command"),
        (paid("bot.random"), SERVER, "bad_command"),
        (paid(quantity=0), SERVER, "bad_command"),
        (payments.RefundPayment("Store", "t-1"), SERVER, "bad_command"),
        (payments.RefundPayment("store", "t-1 "), SERVER, "bad_command"),
        (payments.RefundPayment("store", "t-2"), SERVER, "wrong_stream"),
        (refund(100), SERVER, "bad_refund"),
        (refund(501, 500), SERVER, "bad_refund"),
        (payments.RecordShortfall(KIT), "service.payments", "bad_refund"),
    ],
)
def test_a_wrong_report_is_refused(command, actor, code):
    NEW.when(command, actor=actor).then_refused(code)


HALF = Bundle({"runes": 500}, {"golden_rune": 2, "plate_ember": 1}, {"standard": 1})


@pytest.mark.parametrize(
    ("reports", "kept", "status"),
    [
        ([paid(status="pending"), paid(status="failed")], Bundle(), "failed"),
        ([paid(status="pending"), paid(status="failed"), paid()], KIT, "delivered"),
        ([paid(status="pending"), paid(), refund()], Bundle(), "refunded"),
        ([paid(), refund(100, 500), refund(250, 500), refund(1, 2)], HALF, "partly_refunded"),
        ([paid(), refund(250, 500), refund(500, 500)], Bundle(), "refunded"),
        ([paid(), dispute("open")], KIT, "disputed"),
        ([paid(), dispute("open"), dispute("won")], KIT, "delivered"),
        ([paid(), dispute("open"), dispute("lost"), refund(250, 500)], Bundle(), "charged_back"),
        ([refund(250, 500), dispute("open")], Bundle(), "unreported"),
    ],
)
def test_reports_in_any_order_and_twice_leave_the_player_the_same(reports, kept, status):
    for order in permutations(reports):
        step = NEW
        for report in order:
            # An earlier stage that comes late tells nothing.
            with suppress(AssertionError):
                step = step.when(report, actor=SERVER).then_refused("already_known")
                continue
            step = step.when(report, actor=SERVER)
        for report in order:
            step.when(report, actor=SERVER).then_refused("already_known")
        payment = view(STREAM, step.state)
        assert (minus(payment.delivered, payment.taken_back), payment.status) == (kept, status), order
        assert not minus(payment.delivered, KIT)


def test_a_delayed_payment_delivers_what_was_bought_though_the_product_is_gone():
    waiting = NEW.when(paid(status="pending", quantity=2), actor=SERVER)
    later = given(PAYMENT, *waiting.events, stream=STREAM, content={"payments": Products({})})
    assert later.when(paid(quantity=2), actor=SERVER).state.delivered.currencies == {"runes": 2_000}


@pytest.mark.parametrize("seed", range(4))
def test_refunds_take_what_is_left_and_the_payment_records_the_rest_whatever_goes_wrong(seed):
    bus = SimulatedBus(WITH_KIT, GACHA, seed=seed, faults=True)
    wallet, items = stream_of(ANN, ledger.KIND), stream_of(ANN, inventory.KIND)
    assert bus.send(STREAM, paid(), actor=SERVER).ok
    bus.run_until_quiet()
    spend = ledger.CorrectRunes("debit", bus.state(wallet).balance - 600, "spent")
    assert bus.send(wallet, spend, actor=SERVER).ok
    assert bus.send(items, inventory.ConsumeItems("golden_rune", 3, "use", "c1"), actor=SERVER).ok
    assert bus.send(stream_of(ANN, "album"), gacha.Pull("standard", "luck", unopened=True), actor=ANN).ok
    for report in (refund(250), refund(reason="asked for")):
        assert bus.send(STREAM, report, actor=SERVER).ok
    assert bus.audit() == []
    payment = bus.state(STREAM)
    assert (payment.taken_back, bus.state(wallet).balance) == (KIT, 0)
    assert payment.shortfall == Bundle({"runes": 400}, {"golden_rune": 3}, {"standard": 1})
    taken = [each for record in bus.records(items) for each in events_in(record, inventory.BundleTakenBack)]
    assert [(each.by, each.reason) for each in taken] == [(SERVER, None), (SERVER, "asked for")]


def test_the_scenes_leave_nothing_wrong():
    delivered = 0
    for seed in range(6):
        bus = SimulatedBus(SERVICE, seed=seed, faults=True)
        assert bus.play_scenes(6) == []
        delivered += sum(bool(bus.state(stream).delivered) for stream in bus.streams(payments.KIND))
    assert delivered

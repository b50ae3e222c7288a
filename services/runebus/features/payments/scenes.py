"""The payments' part in the simulator: a provider whose reports come twice, late and in any order."""

from msgspec.structs import replace

from runebus.testing import Scene, Scenes, Script
from runebus_contracts import ledger
from runebus_contracts import payments as messages
from runebus_contracts.players import stream_of
from runebus_domain.payments import Products

PROVIDER = "simulator"
PRICE = 499


def _pay_and_regret(scene: Scene) -> Script:
    random, (player, other) = scene.random, scene.pick_players(2)
    transaction = f"t{random.getrandbits(48):x}"
    product = random.choice(sorted(scene.content(messages.SERVICE, Products).products) or ["none"])
    paid = messages.ReportPayment(PROVIDER, transaction, player, product, random.randint(1, 2), PRICE, "USD")
    others: list[messages.Report] = [
        paid,
        replace(paid, player=other),
        replace(paid, status="pending"),
        replace(paid, status="failed"),
        messages.RefundPayment(PROVIDER, transaction),
        messages.RefundPayment(PROVIDER, transaction, random.randint(1, PRICE), PRICE),
        messages.ReportDispute(PROVIDER, transaction, "d1", "open"),
        messages.ReportDispute(PROVIDER, transaction, "d1", "lost" if scene.happens(0.5) else "won"),
    ]
    for report in (paid, *random.sample(others, 3)):
        scene.start(_report(scene, report), scene.wait(0, 0.2))
    if scene.happens(0.5):
        yield scene.wait(0.2, 2)
        # The player has spent it by the time of the refund.
        debit = ledger.CorrectRunes("debit", random.randint(10_000, 130_000), "a test", partial=True)
        yield scene.send(stream_of(player, ledger.KIND), debit, actor=scene.operator)
        yield from _report(scene, messages.RefundPayment(PROVIDER, transaction))


def _report(scene: Scene, report: messages.Report) -> Script:
    yield scene.send(
        messages.payment_stream(report.provider, report.transaction), report, actor=scene.operator
    )


SCENES = Scenes({_pay_and_regret: 2}, open_figures=["payments_under_way"])

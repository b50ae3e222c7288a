"""A payment's bundle goes to and from the inventory, and whatever couldn't be taken back is noted."""

from collections.abc import Iterator

from runebus_contracts import bundles, gacha, inventory, ledger
from runebus_contracts import payments as messages
from runebus_contracts.bundles import Bundle
from runebus_contracts.ids import partition_of
from runebus_contracts.messages import Event
from runebus_contracts.players import stream_of
from runebus_contracts.record import Record
from runebus_domain.kernel import SendCommand, events_in

ACTOR = f"service.{messages.SERVICE}"

FOR_PLAYER = (messages.PaymentReported, messages.PaymentDelivered, messages.PaymentTakenBack)
# By kind, the event that tells what a refund couldn't take.
SHORTFALLS: dict[str, type[Event]] = {
    inventory.KIND: inventory.BundleTakenBack,
    ledger.KIND: ledger.TakenBack,
    gacha.KIND: gacha.PacksRevoked,
}


def to_player(record: Record) -> Iterator[SendCommand]:
    payment = record.stream
    for reported in events_in(record, messages.PaymentReported):
        yield SendCommand(stream_of(reported.player, messages.PAYER), messages.ListPayment(payment))
    for given in events_in(record, messages.PaymentDelivered):
        yield bundles.give(given.player, given.bundle, payment, messages.PURCHASE)
    for taken in events_in(record, messages.PaymentTakenBack):
        yield bundles.take_back(
            taken.player,
            taken.bundle,
            payment,
            messages.REFUND,
            part=record.version,
            by=taken.by,
            reason=taken.reason,
        )


def to_payment(record: Record) -> Iterator[SendCommand]:
    for event in events_in(record, *SHORTFALLS.values()):
        if (payment := payment_behind(event)) and (shortfall := shortfall_in(event)):
            yield SendCommand(payment, messages.RecordShortfall(shortfall))


def payment_behind(event: Event) -> str | None:
    """The payment that another service's event names as its cause."""
    cause: str = getattr(event, "cause", None) or ""
    try:
        return cause if cause.startswith(f"{messages.KIND}.") and partition_of(cause) else None
    except ValueError:
        return None


def shortfall_in(event: Event) -> Bundle:
    match event:
        case inventory.BundleTakenBack():
            return Bundle(items=event.shortfall)
        case ledger.TakenBack():
            return Bundle(currencies=event.shortfall)
        case gacha.PacksRevoked() if event.shortfall:
            return Bundle(packs={event.banner: event.shortfall})
    return Bundle()

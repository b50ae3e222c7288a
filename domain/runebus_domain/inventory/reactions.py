"""The inventory's side of each saga, with wallets and albums."""

from collections.abc import Iterator

from runebus_contracts import gacha, ledger
from runebus_contracts import inventory as messages
from runebus_contracts.ledger import SHOP
from runebus_contracts.messages import Command, Event
from runebus_contracts.players import owner_of, stream_of
from runebus_contracts.record import Record
from runebus_domain.kernel import SendCommand, events_in

ACTOR = f"service.{messages.SERVICE}"

FOR_ALBUM = (messages.BundleGiven, messages.BundleTakenBack)
FOR_WALLET = (*FOR_ALBUM, messages.OfferOrdered, messages.OfferRefunded, messages.ItemsSold)
FROM_WALLET = (ledger.PricePaid, ledger.DebitDeclined)


def to_wallet(record: Record) -> Iterator[SendCommand]:
    wallet = stream_of(owner_of(record.stream), ledger.KIND)
    for event in events_in(record, *FOR_WALLET):
        yield from (SendCommand(wallet, command) for command in _for_wallet(event))


def _for_wallet(event: Event) -> list[Command]:
    match event:
        case messages.OfferOrdered():
            return [ledger.Pay(event.price, SHOP, messages.OFFER, event.order)]
        case messages.BundleGiven(bundle, cause, purpose, account, by, reason):
            return _credits(bundle.currencies, account, purpose, cause, by, reason)
        case messages.OfferRefunded():
            return _credits(event.price, SHOP, messages.REFUND, event.order, event.by, event.reason)
        case messages.ItemsSold():
            return _credits(event.price, SHOP, messages.SALE, event.order)
        case messages.BundleTakenBack(bundle, cause, purpose, _, account, by, reason) if bundle.currencies:
            return [ledger.TakeBack(bundle.currencies, account, purpose, cause, by, reason)]
    return []


def _credits(
    amounts: dict[str, int],
    account: str,
    purpose: str,
    cause: str,
    by: str | None = None,
    reason: str | None = None,
) -> list[Command]:
    # In a fixed order, because each command's id is made from its place.
    return [
        ledger.Credit(amount, account, purpose, cause, currency, by, reason, owed=True)
        for currency, amount in sorted(amounts.items())
    ]


def to_album(record: Record) -> Iterator[SendCommand]:
    album = stream_of(owner_of(record.stream), gacha.KIND)
    for event in events_in(record, *FOR_ALBUM):
        assert isinstance(event, FOR_ALBUM)
        command = gacha.GrantPacks if isinstance(event, messages.BundleGiven) else gacha.RevokePacks
        for banner, packs in sorted(event.bundle.packs.items()):
            yield SendCommand(album, command(banner, packs, event.cause), actor=ACTOR)


def from_wallet(record: Record) -> Iterator[SendCommand]:
    # Another's payment may name an order, but it isn't the order's price.
    if record.actor != ACTOR:
        return
    inventory = stream_of(owner_of(record.stream), messages.KIND)
    for paid in events_in(record, ledger.PricePaid):
        yield SendCommand(inventory, messages.DeliverOffer(paid.cause))
    for declined in events_in(record, ledger.DebitDeclined):
        yield SendCommand(inventory, messages.CancelOffer(declined.cause, messages.InventoryCode.CANNOT_PAY))

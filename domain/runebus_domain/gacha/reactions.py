"""The gacha's side of each saga. It meets the ledger and the inventory only here, through contracts."""

from collections.abc import Iterator

from runebus_contracts import bundles, gacha, ledger
from runebus_contracts.ledger import SHOP, LedgerCode, Purpose
from runebus_contracts.messages import Event
from runebus_contracts.players import owner_of, stream_of
from runebus_contracts.record import Record
from runebus_domain.kernel import SendCommand, events_in

ACTOR = f"service.{gacha.SERVICE}"

_PURPOSES: dict[type[gacha.OrderPlaced], Purpose] = {
    gacha.PullRequested: Purpose.PULL,
    gacha.MaterialsRequested: Purpose.MATERIALS,
    gacha.UpgradeRequested: Purpose.UPGRADE,
}
ALBUM_EVENTS: tuple[type[Event], ...] = (*_PURPOSES, gacha.CardsSold, gacha.ItemsDrawn)
WALLET_EVENTS = (ledger.RunesDebited, ledger.CurrencyDebited, ledger.DebitDeclined)


def from_album(record: Record) -> Iterator[SendCommand]:
    wallet = stream_of(owner_of(record.stream), ledger.KIND)
    for order in events_in(record, *_PURPOSES):
        if not order.price:
            continue
        purpose = _PURPOSES[type(order)]
        if isinstance(order, gacha.PullRequested) and order.currency != ledger.RUNES:
            # It is declined if the currency has gone meanwhile, where a debit would be refused.
            yield SendCommand(wallet, ledger.Pay({order.currency: order.price}, SHOP, purpose, order.order))
        else:
            yield SendCommand(wallet, ledger.Debit(order.price, SHOP, purpose, order.order))
    for sale in events_in(record, gacha.CardsSold):
        if sale.price:
            yield SendCommand(wallet, ledger.Credit(sale.price, SHOP, Purpose.SALE, sale.order))
    for drawn in events_in(record, gacha.ItemsDrawn):
        for cause, bundle in item_bundles(drawn).items():
            yield bundles.give(owner_of(record.stream), bundle, cause, Purpose.PULL)


def item_bundles(drawn: gacha.ItemsDrawn) -> dict[str, bundles.Bundle]:
    """By cause: the order, and `<order>#2` and so on if it has more kinds of item than one bundle holds."""
    items, size = list(drawn.items.items()), bundles.MAX_ENTRIES
    return {
        f"{drawn.order}#{number}" if start else drawn.order: bundles.Bundle(
            items=dict(items[start : start + size])
        )
        for number, start in enumerate(range(0, len(items), size), 1)
    }


def to_album(record: Record) -> Iterator[SendCommand]:
    # Another's debit may name an order, but it isn't the order's price.
    if record.actor != ACTOR:
        return
    album = stream_of(owner_of(record.stream), gacha.KIND)
    for paid in events_in(record, ledger.RunesDebited, ledger.CurrencyDebited):
        yield SendCommand(album, gacha.DeliverOrder(paid.cause))
    for declined in events_in(record, ledger.DebitDeclined):
        yield SendCommand(album, gacha.CancelOrder(declined.cause, LedgerCode.INSUFFICIENT_RUNES))

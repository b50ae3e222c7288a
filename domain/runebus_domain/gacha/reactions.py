"""The gacha's side of each saga. It and the ledger meet only here, through their contracts."""

from collections.abc import Iterator

from runebus_contracts import gacha, ledger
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
ALBUM_EVENTS: tuple[type[Event], ...] = (*_PURPOSES, gacha.CardsSold)
WALLET_EVENTS = (ledger.RunesDebited, ledger.DebitDeclined)


def to_wallet(record: Record) -> Iterator[SendCommand]:
    wallet = stream_of(owner_of(record.stream), ledger.KIND)
    for order in events_in(record, *_PURPOSES):
        yield SendCommand(wallet, ledger.Debit(order.price, SHOP, _PURPOSES[type(order)], order.order))
    for sale in events_in(record, gacha.CardsSold):
        if sale.price:
            yield SendCommand(wallet, ledger.Credit(sale.price, SHOP, Purpose.SALE, sale.order))


def to_album(record: Record) -> Iterator[SendCommand]:
    # Another's debit may name an order, but it isn't the order's price.
    if record.actor != ACTOR:
        return
    album = stream_of(owner_of(record.stream), gacha.KIND)
    for paid in events_in(record, ledger.RunesDebited):
        yield SendCommand(album, gacha.DeliverOrder(paid.cause))
    for declined in events_in(record, ledger.DebitDeclined):
        yield SendCommand(album, gacha.CancelOrder(declined.cause, LedgerCode.INSUFFICIENT_RUNES))

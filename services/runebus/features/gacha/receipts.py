"""Reads what became of an album's orders."""

from collections.abc import AsyncIterator, Iterable
from itertools import count, takewhile

from msgspec.structs import replace

from runebus.extension import Store
from runebus_contracts import gacha
from runebus_contracts.errors import Refusal
from runebus_contracts.ledger import RUNES
from runebus_domain.gacha import Goods, Receipt, Stock, Stockroom, album_decider, receipt_for


async def receipts(store: Store, stockroom: Stockroom, album: str) -> AsyncIterator[Receipt]:
    """One for each delivered pull, oldest first. It has its secret seed only if that has been revealed."""
    requests: dict[str, gacha.PullRequested] = {}
    unrevealed: list[tuple[gacha.PullRequested, gacha.PullDelivered]] = []
    # The current seed's nonces whose orders are open or cancelled.
    unpaid: set[int] = set()
    numbers = count(1)

    async def receipt_of(
        request: gacha.PullRequested, delivery: gacha.PullDelivered, seed: str | None
    ) -> Receipt:
        stock = await store.with_content(lambda sources: stockroom.of_order(sources, request))
        skipped = takewhile(unpaid.__contains__, reversed(range(request.nonce)))
        receipt = receipt_for(request, delivery, stock.table(request.banner), seed)
        return replace(receipt, number=next(numbers), unpaid_nonces=tuple(sorted(skipped)))

    async for step in store.replay(album_decider(stockroom), album):
        for event in step.change.events:
            match event:
                case gacha.PullRequested():
                    requests[event.order] = event
                    unpaid.add(event.nonce)
                case gacha.OrderCancelled():
                    requests.pop(event.order, None)
                case gacha.PullDelivered():
                    unpaid.discard(requests[event.order].nonce)
                    unrevealed.append((requests.pop(event.order), event))
                case gacha.SeedRevealed():
                    for request, delivery in unrevealed:
                        yield await receipt_of(request, delivery, event.seed)
                    unrevealed.clear()
                    unpaid.clear()
    for request, delivery in unrevealed:
        yield await receipt_of(request, delivery, None)


async def order_times(store: Store, album: str, orders: Iterable[str]) -> dict[str, int]:
    """When each was placed. An order's id ends with the version that placed it."""
    by_version = {int(order.rpartition("@")[2]): order for order in orders}
    if not by_version:
        return {}
    records = store.records(album, min(by_version) - 1, max(by_version))
    return {by_version[each.version]: each.at async for each in records if each.version in by_version}


def order_in_words(
    goods: Goods, order: gacha.PullRequested | gacha.MaterialsRequested | gacha.UpgradeRequested
) -> tuple[str, str]:
    """What it is for, and what it costs."""
    if isinstance(order, gacha.PullRequested):
        what = f"{order.packs} pack{'' if order.packs == 1 else 's'} of {order.banner}"
        return what, goods.amount(order.price, order.currency)
    if isinstance(order, gacha.MaterialsRequested):
        return f"{order.amount:,} {order.material}", goods.amount(order.price, RUNES)
    return f"Level {order.level} of card {order.card}", goods.amount(order.price, RUNES)


def drawn_names(
    stock: Stock | Refusal, goods: Goods, drawn: Iterable[gacha.Drawn | gacha.DrawnItem]
) -> list[str]:
    """`stock` is a refusal if the cards' game has left the shop."""

    def name(each: gacha.Drawn | gacha.DrawnItem) -> str:
        if isinstance(each, gacha.DrawnItem):
            return goods.counted(each.item, each.count)
        return f"card {each.card}" if isinstance(stock, Refusal) else stock.name(each.card)

    return list(map(name, drawn))


def cost_text(goods: Goods, receipt: Receipt) -> str:
    if receipt.unopened is None:
        return goods.amount(receipt.price, receipt.currency)
    return f"{receipt.packs} unopened pack{'' if receipt.packs == 1 else 's'}"

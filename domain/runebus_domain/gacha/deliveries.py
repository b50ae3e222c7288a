"""The audit of the shop: each order ends with the goods or the money, never both and never neither."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from msgspec import Struct

from runebus_contracts import gacha, ledger
from runebus_domain.kernel import Change


class _Deal(Struct):
    """`due` and `paid` go from the player to the shop, so they are negative for a sale."""

    outcome: str = "no order is known"
    due: int = 0
    currency: str = ledger.RUNES
    paid: dict[str, int] = {}
    last_step: int = 0


_OPEN, _DELIVERED, _CANCELLED, _SOLD = (
    "it is open",
    "it was delivered",
    "it was cancelled",
    "the cards were sold",
)


class Deliveries:
    kinds = (gacha.KIND, ledger.KIND)

    def __init__(self) -> None:
        # By the player's part of the stream id too, so that a payment from another's wallet doesn't count.
        self._deals: defaultdict[tuple[str, str], _Deal] = defaultdict(_Deal)

    def see(self, stream: str, change: Change) -> None:
        def deal(order: str) -> _Deal:
            found = self._deals[stream.partition(".")[2], order]
            found.last_step = max(found.last_step, change.at)
            return found

        for event in change.events:
            match event:
                case gacha.OrderPlaced(order, price):
                    deal(order).outcome, deal(order).due = _OPEN, price
                    deal(order).currency = getattr(event, "currency", ledger.RUNES)
                case gacha.CardsSold(order=order, price=price):
                    deal(order).outcome, deal(order).due = _SOLD, -price
                case (
                    gacha.PullDelivered(order)
                    | gacha.MaterialsDelivered(order)
                    | gacha.CardUpgraded(str(order))
                ):
                    deal(order).outcome = _DELIVERED
                case gacha.OrderCancelled(order):
                    deal(order).outcome, deal(order).due = _CANCELLED, 0
                case ledger.Movement(_, ledger.SHOP, cause=cause) if cause.startswith(f"{gacha.KIND}."):
                    paid, currency = deal(cause).paid, ledger.currency_of(event)
                    paid[currency] = paid.get(currency, 0) - ledger.gain_of(event)

    def differences(self, settled_before: int) -> Iterator[tuple[str, str]]:
        for (_, order), deal in self._deals.items():
            if deal.last_step >= settled_before:
                continue
            if deal.outcome == _OPEN:
                yield (
                    order,
                    "it is stuck: "
                    + (
                        "paid, and not delivered" if any(deal.paid.values()) else "neither paid nor cancelled"
                    ),
                )
                continue
            for currency in sorted({deal.currency, *deal.paid}):
                due, paid = deal.due if currency == deal.currency else 0, deal.paid.get(currency, 0)
                if paid != due:
                    yield (
                        order,
                        f"{deal.outcome}, so the wallet should show {-due:+,} {currency}, not {-paid:+,}",
                    )

    def figures(self) -> dict[str, int]:
        outcomes = Counter(deal.outcome for deal in self._deals.values())
        return {"orders_delivered": outcomes[_DELIVERED], "orders_open": outcomes[_OPEN]}

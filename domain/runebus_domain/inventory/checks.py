"""The audit of inventories: every bundle, order and item is accounted for, and none is doubled."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping

from msgspec import Struct, field

from runebus_contracts import gacha, ledger
from runebus_contracts import inventory as messages
from runebus_contracts.bundles import Bundle
from runebus_contracts.messages import Event
from runebus_contracts.players import owner_of, stream_of
from runebus_domain.inventory.reactions import ACTOR
from runebus_domain.inventory.state import item_changes
from runebus_domain.kernel import Change

_CREDITED, _DEBITED = "should be credited", "should be debited"
_GRANTED, _REVOKED = "packs should be granted", "packs should be taken back"


class _Deal(Struct, gc=False):
    """All that happened for one player under one cause. `owed` and `done` are by deed and id."""

    order: messages.OfferOrdered | None = None
    outcome: str | None = None
    given: Bundle | None = None
    # What has been taken back, by the bundle's field and id. A partial refund takes only a share.
    taken: dict[tuple[str, str], int] = field(default_factory=dict)
    owed: dict[tuple[str, str], int] = field(default_factory=dict)
    done: dict[tuple[str, str], int] = field(default_factory=dict)
    last_step: int = 0


def _count(totals: dict[tuple[str, str], int], deed: str, amounts: Mapping[str, int]) -> None:
    for id, amount in amounts.items():
        totals[deed, id] = totals.get((deed, id), 0) + amount


class Deals:
    """Each cause gives once, each order ends, and wallets and albums show just what inventories do."""

    def __init__(self, *, has_packs: bool = True) -> None:
        self.kinds = (messages.KIND, ledger.KIND, *([gacha.KIND] if has_packs else []))
        self._deals: defaultdict[tuple[str, str], _Deal] = defaultdict(_Deal)
        self._faults: list[tuple[str, str]] = []

    def see(self, stream: str, change: Change) -> None:
        is_inventory = stream.startswith(f"{messages.KIND}.")
        if not (is_inventory or change.actor == ACTOR):
            return
        for event in change.events:
            cause = getattr(event, "order", None) or getattr(event, "cause", None)
            # A wallet that opens gets its starting amounts in the same record, under its own id.
            if cause in (None, stream) or isinstance(
                event, messages.ItemsConsumed | messages.ConsumeDeclined
            ):
                continue
            deal = self._deals[owner_of(stream), cause]
            deal.last_step = max(deal.last_step, change.at)
            if not is_inventory:
                _see_done(deal, event)
                continue
            for fault in (*_see_order(deal, event), *self._see_bundle(deal, event)):
                self._faults.append((f"{stream}@{change.version}", f"{cause}: {fault}"))

    def _see_bundle(self, deal: _Deal, event: Event) -> Iterator[str]:
        if isinstance(event, messages.BundleGiven):
            if deal.given is not None:
                yield "it gave a bundle twice"
            if deal.order is not None and (deal.outcome, deal.order.bundle) != ("delivered", event.bundle):
                yield "it gave a bundle that the order didn't deliver"
            deal.given, deeds = event.bundle, (_CREDITED, _GRANTED)
        elif isinstance(event, messages.BundleTakenBack):
            is_again, given = bool(deal.taken), deal.given or Bundle()
            for sort in Bundle.__struct_fields__:
                _count(deal.taken, sort, getattr(event.bundle, sort))
            if any(count > getattr(given, sort).get(id, 0) for (sort, id), count in deal.taken.items()):
                yield (
                    "its bundle was taken back twice"
                    if is_again
                    else "a bundle was taken back that it hadn't given"
                )
            deeds = (_DEBITED, _REVOKED)
        else:
            return
        _count(deal.owed, deeds[0], event.bundle.currencies)
        _count(deal.owed, deeds[1], event.bundle.packs if gacha.KIND in self.kinds else {})

    def differences(self, settled_before: int) -> Iterator[tuple[str, str]]:
        yield from self._faults
        for (player, cause), deal in self._deals.items():
            if deal.last_step >= settled_before:
                continue
            where = stream_of(player, messages.KIND)
            if deal.outcome == "open":
                state = "paid, and not delivered" if deal.done else "neither paid nor cancelled"
                yield where, f"{cause}: the order is stuck: {state}"
                continue
            if deal.outcome == "delivered" and deal.given is None:
                yield where, f"{cause}: the order was delivered, and gave no bundle"
            for deed, id in sorted(deal.owed.keys() | deal.done.keys()):
                if (owed := deal.owed.get((deed, id), 0)) != (done := deal.done.get((deed, id), 0)):
                    yield where, f"{cause}: {owed:,} {id} {deed}, and {done:,} were"

    def figures(self) -> dict[str, int]:
        deals = self._deals.values()
        outcomes = Counter(deal.outcome for deal in deals)
        return {
            "bundles_given": sum(deal.given is not None for deal in deals),
            "bundles_taken_back": sum(bool(deal.taken) for deal in deals),
            "offers_sold": outcomes["delivered"],
            "offers_refunded": outcomes["refunded"],
            "offers_unpaid": outcomes["open"],
        }


def _see_order(deal: _Deal, event: Event) -> Iterator[str]:
    match event:
        case messages.OfferOrdered():
            deal.order, deal.outcome = event, "open"
        case messages.OfferDelivered() | messages.OfferCancelled():
            if deal.outcome != "open":
                yield "the order ended, but it wasn't open"
            deal.outcome = "delivered" if isinstance(event, messages.OfferDelivered) else "cancelled"
            if deal.order is not None and deal.outcome == "delivered":
                _count(deal.owed, _DEBITED, deal.order.price)
        case messages.OfferRefunded():
            if deal.order is None or (deal.outcome, deal.order.price) != ("delivered", event.price):
                yield "it was refunded, but no order was delivered at that price"
            deal.outcome = "refunded"
            _count(deal.owed, _CREDITED, event.price)
        case messages.ItemsSold():
            _count(deal.owed, _CREDITED, event.price)


def _see_done(deal: _Deal, event: Event) -> None:
    """A shortfall that is on record counts as done."""
    match event:
        case ledger.Movement():
            deed = _CREDITED if isinstance(event, ledger.CREDITS) else _DEBITED
            _count(deal.done, deed, {ledger.currency_of(event): event.amount})
        case ledger.TakenBack():
            _count(deal.done, _DEBITED, event.shortfall)
        case gacha.PacksGranted():
            _count(deal.done, _GRANTED, {event.banner: event.packs})
        case gacha.PacksRevoked():
            _count(deal.done, _REVOKED, {event.banner: event.packs + event.shortfall})


class Holdings:
    """No item is lost that wasn't held, a shortfall is only what was gone, and what is equipped is owned."""

    kinds = (messages.KIND,)

    def __init__(self) -> None:
        self._held: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self._equipped: defaultdict[str, dict[str, str]] = defaultdict(dict)
        self._faults: list[tuple[str, str]] = []

    def see(self, stream: str, change: Change) -> None:
        held, equipped = self._held[stream], self._equipped[stream]
        faults = []
        for event in change.events:
            held.update(changes := item_changes(event))
            faults += [f"it loses more of {id} than it has" for id in changes if changes[id] < 0 > held[id]]
            match event:
                case messages.BundleTakenBack():
                    faults += [
                        f"it records a shortfall of {id}, but has some"
                        for id in event.shortfall
                        if held[id] > 0
                    ]
                case messages.ItemEquipped():
                    equipped[event.slot] = event.item
                case messages.SlotEmptied():
                    equipped.pop(event.slot, None)
        faults += [f"{id} is equipped, and isn't owned" for id in equipped.values() if held[id] < 1]
        self._faults += [(f"{stream}@{change.version}", fault) for fault in faults]

    def differences(self, settled_before: int) -> list[tuple[str, str]]:
        return self._faults

    def figures(self) -> dict[str, int]:
        return {"items_held": sum(held.total() for held in self._held.values())}

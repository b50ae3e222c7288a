"""The audit of payments. The inventory's own checks follow each bundle on, into wallets and albums."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from msgspec import Struct, field
from msgspec.structs import replace

from runebus_contracts import gacha, inventory
from runebus_contracts import payments as messages
from runebus_contracts.bundles import Bundle, Names, in_words
from runebus_contracts.messages import Event
from runebus_contracts.players import owner_of
from runebus_domain.kernel import Change
from runebus_domain.payments.amounts import minus, plus
from runebus_domain.payments.reactions import SHORTFALLS, payment_behind, shortfall_in
from runebus_domain.payments.state import NOTHING, Payment, evolve


class _Trail(Struct):
    """A payment, and what the players' own streams say of it."""

    payment: Payment = field(default_factory=Payment)
    given: Bundle = NOTHING
    taken: Bundle = NOTHING
    shortfall: Bundle = NOTHING
    players: tuple[str, ...] = ()
    listings: int = 0
    last_step: int = 0


class Settlements:
    """Each player got what they paid for, once, and lost what was refunded or has the shortfall on record."""

    def __init__(self, *, has_packs: bool = True) -> None:
        others = [kind for kind in SHORTFALLS if has_packs or kind != gacha.KIND]
        self.kinds = (messages.KIND, messages.PAYER, *others)
        self._trails: defaultdict[str, _Trail] = defaultdict(_Trail)

    def see(self, stream: str, change: Change) -> None:
        for event in change.events:
            if stream.startswith(f"{messages.KIND}."):
                trail = self._trails[stream]
                trail.payment = evolve(trail.payment, event)
            elif id := event.payment if isinstance(event, messages.PaymentListed) else payment_behind(event):
                if not _see_players_side(trail := self._trails[id], event):
                    continue
                if (player := owner_of(stream)) not in trail.players:
                    trail.players += (player,)
            else:
                continue
            trail.last_step = max(trail.last_step, change.at)

    def differences(self, settled_before: int) -> Iterator[tuple[str, str]]:
        for stream, trail in self._trails.items():
            yield from ((stream, fault) for fault in _own_faults(stream, trail.payment))
            if trail.last_step < settled_before:
                yield from ((stream, fault) for fault in self._faults_elsewhere(trail))

    def _faults_elsewhere(self, trail: _Trail) -> Iterator[str]:
        payment = trail.payment
        buyer = payment.purchase and payment.purchase.player
        if others := [player for player in trail.players if player != buyer]:
            yield f"it reached {', '.join(others)}, who didn't pay for it"
        if trail.listings != (buyer is not None):
            yield f"it is listed {trail.listings} times among the player's payments"
        # Albums aren't read while their service is left out.
        shortfall = payment.shortfall if gacha.KIND in self.kinds else replace(payment.shortfall, packs={})
        for deed, own, found in (
            ("delivered", payment.delivered, trail.given),
            ("took back", payment.taken_back, trail.taken),
            ("fell short by", shortfall, trail.shortfall),
        ):
            if own != found:
                yield f"it {deed} {_words(own)}, and the player's streams show {_words(found)}"

    def figures(self) -> dict[str, int]:
        counts = Counter[str]()
        for trail in self._trails.values():
            payment = trail.payment
            counts["payments_delivered"] += bool(payment.delivered)
            counts["payments_refunded"] += bool(payment.returned[0])
            counts["payments_with_shortfall"] += bool(payment.shortfall)
            counts["payments_under_way"] += (payment.delivered, payment.taken_back) != (
                trail.given,
                trail.taken,
            )
        names = ("delivered", "refunded", "with_shortfall", "under_way")
        return {f"payments_{name}": counts[f"payments_{name}"] for name in names}


def _see_players_side(trail: _Trail, event: Event) -> bool:
    """False for an event that only names the payment, such as an operator's correction."""
    if isinstance(event, messages.PaymentListed):
        trail.listings += 1
    elif isinstance(event, inventory.BundleGiven):
        trail.given = plus(trail.given, event.bundle)
    elif isinstance(event, inventory.BundleTakenBack):
        trail.taken = plus(trail.taken, event.bundle)
    elif not shortfall_in(event):
        return False
    trail.shortfall = plus(trail.shortfall, shortfall_in(event))
    return True


def _own_faults(stream: str, payment: Payment) -> Iterator[str]:
    if payment.provider and stream != messages.payment_stream(payment.provider, payment.transaction):
        yield "it isn't in its transaction's own stream, so it could be delivered again"
    is_paid = payment.purchase is not None and payment.paid_at is not None
    if extra := minus(
        payment.delivered, payment.purchase.bundle if payment.purchase and is_paid else NOTHING
    ):
        yield f"it delivered {_words(extra)} more than was paid for"
    elif payment.delivered != plus(payment.due, payment.taken_back):
        done = f"{_words(payment.delivered)} was delivered and {_words(payment.taken_back)} taken back"
        yield f"the player should keep {_words(payment.due)}, but {done}"


def _words(bundle: Bundle) -> str:
    return in_words(bundle, Names())

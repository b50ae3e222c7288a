"""What a run of one album's receipts proves that none can alone: each pull's pity, and its nonce."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

from msgspec import Struct

from runebus_domain.gacha.receipt import Receipt
from runebus_domain.gacha.shop.table import pity_after


class Link(Struct):
    """How a receipt follows the others. `on_trust` names its fields that they can't prove."""

    fault: str | None = None
    on_trust: list[str] = []

    def fail(self, fault: str) -> None:
        self.fault = self.fault or fault


def check_runs(receipts: Sequence[Receipt]) -> list[Link]:
    """One for each receipt. They may be in any order, of several albums, and repeated."""
    albums: defaultdict[str, dict[str, tuple[Receipt, Link]]] = defaultdict(dict)
    links = []
    for receipt in receipts:
        first, link = albums[receipt.order.partition("@")[0]].setdefault(receipt.order, (receipt, Link()))
        if _claims(first) != _claims(receipt):
            link.fail("two different receipts are for this order")
        links.append(link)
    for album in albums.values():
        run = list(album.values())
        is_numbered = all(receipt.number for receipt, _ in run)
        run.sort(key=lambda pair: (pair[0].number or 0) if is_numbered else _placed(pair[0]))
        _check_pity(run)
        _check_nonces(run)
    return links


def _check_pity(run: Sequence[tuple[Receipt, Link]]) -> None:
    first, link = run[0]
    if first.number != 1:
        link.on_trust.append("pity")
    elif _counts(first):
        link.fail(f"it is the album's first pull, and yet has a pity of {_shown(_counts(first))}")
    for (before, _), (receipt, link) in pairwise(run):
        if before.number and receipt.number and receipt.number != before.number + 1:
            link.fail(f"it is pull {receipt.number}, and the receipt before it is of pull {before.number}")
        elif (due := pity_after(before.table, before.pity, before.drawn)) != _counts(receipt):
            link.fail(f"its pity is {_shown(_counts(receipt))}, and {before.order} left {_shown(due)}")


def _check_nonces(run: Sequence[tuple[Receipt, Link]]) -> None:
    """Nonces go by the order of placing, which a delayed delivery doesn't change."""
    last: dict[str, int] = {}
    for place, (receipt, link) in enumerate(sorted(run, key=lambda pair: _placed(pair[0]))):
        due = last.get(receipt.seed_hash, -1) + 1
        last[receipt.seed_hash] = receipt.nonce
        if receipt.nonce < due:
            link.fail(f"its nonce is {receipt.nonce}, and its seed's next was {due}")
        elif receipt.nonce == due:
            continue
        elif receipt.number is None or (place == 0 and run[0][0].number != 1):
            link.on_trust.append("nonce")
        elif not all(_unpaid(receipt, due)):
            link.fail(f"its nonce is {receipt.nonce}, and no order accounts for those from {due}")
        else:
            # Only the player knows whether they placed those orders.
            link.on_trust.append("unpaid_nonces")


def _unpaid(receipt: Receipt, due: int) -> Iterator[bool]:
    unpaid = set(receipt.unpaid_nonces)
    return (nonce in unpaid for nonce in range(due, receipt.nonce))


def _placed(receipt: Receipt) -> int:
    """An order is named for its album and the version that placed it."""
    version = receipt.order.partition("@")[2]
    return int(version) if version.isdecimal() and len(version) < 20 else 0


def _claims(receipt: Receipt) -> object:
    return receipt.seed_hash, receipt.nonce, receipt.pity, receipt.drawn


def _counts(receipt: Receipt) -> dict[str, int]:
    return {tier: count for tier, count in receipt.pity.items() if count}


def _shown(pity: dict[str, int]) -> str:
    return ", ".join(f"{tier} {count}" for tier, count in sorted(pity.items())) or "none"

"""A receipt holds all that a pull was drawn from, so that anyone can draw it again, offline."""

from typing import Annotated

from msgspec import Meta, Struct

from runebus_contracts import gacha
from runebus_contracts.ledger import RUNES
from runebus_domain.gacha.shop.table import PullInputs, Table, draw, in_order
from runebus_domain.kernel import seed_hash


class Receipt(Struct, frozen=True, forbid_unknown_fields=True):
    """`seed` is null until it has been revealed.

    `number` counts the album's delivered pulls from 1. `unpaid_nonces` are those just before `nonce` that
    went to orders which weren't delivered. A receipt that 0.1.0 wrote has neither.

    `game` is whose the cards are, and null for the shop's default game. `unopened` is the banner whose
    unopened packs were used, and null for a purchase.
    """

    order: str
    banner: str
    price: int
    packs: Annotated[int, Meta(ge=1, le=gacha.MAX_PACKS)]
    seed_hash: str
    seed: str | None
    player_seed: gacha.PlayerSeed
    nonce: int
    pity: dict[str, Annotated[int, Meta(ge=0)]]
    excluded: tuple[int, ...]
    cards: tuple[gacha.Drawn, ...]
    table: Table
    number: Annotated[int, Meta(ge=1)] | None = None
    unpaid_nonces: tuple[int, ...] = ()
    items: tuple[gacha.DrawnItem, ...] = ()
    game: str | None = None
    currency: str = RUNES
    unopened: str | None = None

    @property
    def drawn(self) -> list[gacha.Drawn | gacha.DrawnItem]:
        return in_order(self.cards, self.items)


def receipt_for(
    request: gacha.PullRequested, delivery: gacha.PullDelivered, table: Table, revealed: str | None
) -> Receipt:
    return Receipt(
        request.order,
        request.banner,
        request.price,
        request.packs,
        request.seed_hash,
        revealed,
        request.player_seed,
        request.nonce,
        delivery.pity_before,
        delivery.excluded,
        delivery.cards,
        table,
        items=delivery.items,
        game=delivery.game,
        currency=request.currency,
        unopened=request.unopened,
    )


def why_unproven(receipt: Receipt) -> str | None:
    """None if the seed is the one that was committed to, and gives the receipt's cards and items."""
    if receipt.seed is None:
        return "the secret seed has not been revealed"
    if (found := seed_hash(receipt.seed)) != receipt.seed_hash:
        return f"the seed's hash is {found}, and {receipt.seed_hash} was published"
    ticket = PullInputs(
        receipt.seed, receipt.player_seed, receipt.nonce, receipt.packs, receipt.pity, receipt.excluded
    )
    (dues, _), givens = draw(receipt.table, ticket), receipt.drawn
    noun = "draw" if receipt.table.items or receipt.items else "card"
    if len(dues) != len(givens):
        return f"the seeds give {len(dues)} {noun}s, and the receipt has {len(givens)}"
    for number, (due, given) in enumerate(zip(dues, givens, strict=True), 1):
        if due != given:
            return f"{noun} {number} should be {drawn_text(due)}, not {drawn_text(given)}"
    return None


def drawn_text(drawn: gacha.Drawn | gacha.DrawnItem) -> str:
    """By id, since a receipt is read without the content."""
    if isinstance(drawn, gacha.Drawn):
        return f"{drawn.card} ({drawn.rarity})"
    count = "" if drawn.count == 1 else f" \N{MULTIPLICATION SIGN}{drawn.count:,}"
    return f"{drawn.item}{count} ({drawn.rarity})"

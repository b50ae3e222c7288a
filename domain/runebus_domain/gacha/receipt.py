"""A receipt holds all that a pull was drawn from, so that anyone can draw it again, offline."""

from typing import Annotated

from msgspec import Meta, Struct

from runebus_contracts import gacha
from runebus_domain.gacha.shop.table import PullInputs, Table, draw
from runebus_domain.kernel import seed_hash


class Receipt(Struct, frozen=True, forbid_unknown_fields=True):
    """`seed` is null until it has been revealed.

    `number` counts the album's delivered pulls from 1. `unpaid_nonces` are those just before `nonce` that
    went to orders which weren't delivered. A receipt that 0.1.0 wrote has neither.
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
    )


def why_unproven(receipt: Receipt) -> str | None:
    """None if the seed is the one that was committed to, and gives the receipt's cards."""
    if receipt.seed is None:
        return "the secret seed has not been revealed"
    if (found := seed_hash(receipt.seed)) != receipt.seed_hash:
        return f"the seed's hash is {found}, and {receipt.seed_hash} was published"
    ticket = PullInputs(
        receipt.seed, receipt.player_seed, receipt.nonce, receipt.packs, receipt.pity, receipt.excluded
    )
    cards, _ = draw(receipt.table, ticket)
    if len(cards) != len(receipt.cards):
        return f"the seeds give {len(cards)} cards, and the receipt has {len(receipt.cards)}"
    for number, (due, given) in enumerate(zip(cards, receipt.cards, strict=True), 1):
        if due != given:
            return f"card {number} should be {due.card} ({due.rarity}), not {given.card} ({given.rarity})"
    return None

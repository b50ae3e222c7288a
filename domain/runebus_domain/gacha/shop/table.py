"""A banner's table of cards, and the draw. With the two seeds, that is all it takes to repeat a pull."""

from collections.abc import Collection, Iterable, Mapping
from typing import Annotated

from msgspec import Meta, Struct

from runebus_contracts.gacha import Drawn
from runebus_domain.gacha.shop.rates import SCALE, Rates, Tiers
from runebus_domain.kernel import Dice

MAX_PACK_SIZE = 20

PackSize = Annotated[int, Meta(ge=1, le=MAX_PACK_SIZE)]


class Table(Struct, frozen=True, forbid_unknown_fields=True):
    """`pools` has each tier's card ids, rising. A card in `singles` leaves its owner's pool."""

    tiers: Tiers
    pools: tuple[tuple[int, ...], ...]
    singles: tuple[int, ...]
    pack_size: PackSize

    def __post_init__(self) -> None:
        Rates(self.tiers)
        if len(self.pools) != len(self.tiers):
            raise ValueError("there must be one pool for each tier")
        for tier, pool in zip(self.tiers, self.pools_without(self.singles), strict=True):
            if not pool:
                raise ValueError(
                    f"tier {tier.name} could run out: its pool needs a card with `find` and `dupl`"
                )

    def pools_without(self, excluded: Collection[int]) -> list[list[int]]:
        gone = set(excluded).intersection(self.singles)
        return [[card for card in pool if card not in gone] for pool in self.pools]


class PullInputs(Struct, frozen=True):
    """All that varies from one pull to another. `excluded` are the singles that the player owns."""

    secret: str
    player_seed: str
    nonce: int
    packs: int
    pity: Mapping[str, int]
    excluded: tuple[int, ...] = ()


def draw(table: Table, ticket: PullInputs) -> tuple[tuple[Drawn, ...], dict[str, int]]:
    """The cards, and the pity after them."""
    rates, dice = Rates(table.tiers), Dice(ticket.secret)
    pools, counts = table.pools_without(ticket.excluded), rates.counts_of(ticket.pity)
    cards = []
    for number in range(ticket.packs * table.pack_size):
        label = (ticket.player_seed, ticket.nonce, number)
        roll, chances, tier = dice.below(SCALE, "tier", *label), rates.chances(counts), 0
        while roll >= chances[tier]:
            roll -= chances[tier]
            tier += 1
        card = dice.pick(pools[tier], "card", *label)
        if card in table.singles:
            pools[tier].remove(card)
        counts = rates.after(counts, tier)
        cards.append(Drawn(card, table.tiers[tier].name))
    return tuple(cards), _named(table, ticket.pity, counts)


def pity_after(table: Table, pity: Mapping[str, int], cards: Iterable[Drawn]) -> dict[str, int]:
    """It follows from the cards' rarities, so it needs no seed. A rarity that the table lacks is no pull."""
    rates, tiers = Rates(table.tiers), {tier.name: number for number, tier in enumerate(table.tiers)}
    counts = rates.counts_of(pity)
    for drawn in cards:
        if drawn.rarity in tiers:
            counts = rates.after(counts, tiers[drawn.rarity])
    return _named(table, pity, counts)


def _named(table: Table, before: Mapping[str, int], counts: Iterable[int]) -> dict[str, int]:
    pity = {**before, **{tier.name: count for tier, count in zip(table.tiers, counts, strict=True)}}
    return {name: count for name, count in pity.items() if count}

"""A banner's table, and the draw. With the two seeds, that is all it takes to repeat a pull."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Annotated

from msgspec import Meta, Struct

from runebus_contracts.gacha import Drawn, DrawnItem
from runebus_domain.gacha.shop.rates import SCALE, Rates, Tiers
from runebus_domain.kernel import Dice

MAX_PACK_SIZE = 20

PackSize = Annotated[int, Meta(ge=1, le=MAX_PACK_SIZE)]


class PoolItem(Struct, frozen=True, forbid_unknown_fields=True):
    item: str
    count: int


class Table(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """`pools` has each tier's card ids, rising. A card in `singles` leaves its owner's pool.

    `items`, if the banner has any, has each tier's in the order of their ids. They follow its cards.
    """

    tiers: Tiers
    pools: tuple[tuple[int, ...], ...]
    singles: tuple[int, ...]
    pack_size: PackSize
    items: tuple[tuple[PoolItem, ...], ...] = ()

    def __post_init__(self) -> None:
        Rates(self.tiers)
        if len(self.pools) != len(self.tiers) or len(self.items) not in (0, len(self.tiers)):
            raise ValueError("there must be one pool for each tier")
        for tier, pool in zip(self.tiers, self.pools_without(self.singles), strict=True):
            if not pool:
                raise ValueError(
                    f"tier {tier.name} could run out: "
                    "its pool needs a card with `find` and `dupl`, or an item"
                )

    def pools_without(self, excluded: Collection[int]) -> list[list[int | PoolItem]]:
        gone = set(excluded).intersection(self.singles)
        pools: list[list[int | PoolItem]] = [
            [card for card in pool if card not in gone] for pool in self.pools
        ]
        for pool, items in zip(pools, self.items, strict=False):
            pool += items
        return pools


class PullInputs(Struct, frozen=True):
    """All that varies from one pull to another. `excluded` are the singles that the player owns."""

    secret: str
    player_seed: str
    nonce: int
    packs: int
    pity: Mapping[str, int]
    excluded: tuple[int, ...] = ()


def draw(table: Table, ticket: PullInputs) -> tuple[tuple[Drawn | DrawnItem, ...], dict[str, int]]:
    """The cards and items in the order in which they come, and the pity after them."""
    rates, dice = Rates(table.tiers), Dice(ticket.secret)
    pools, counts = table.pools_without(ticket.excluded), rates.counts_of(ticket.pity)
    drawn: list[Drawn | DrawnItem] = []
    for number in range(ticket.packs * table.pack_size):
        label = (ticket.player_seed, ticket.nonce, number)
        roll, chances, tier = dice.below(SCALE, "tier", *label), rates.chances(counts), 0
        while roll >= chances[tier]:
            roll -= chances[tier]
            tier += 1
        picked, rarity = dice.pick(pools[tier], "card", *label), table.tiers[tier].name
        if isinstance(picked, int):
            drawn.append(Drawn(picked, rarity))
            if picked in table.singles:
                pools[tier].remove(picked)
        else:
            drawn.append(DrawnItem(picked.item, picked.count, rarity, number))
        counts = rates.after(counts, tier)
    return tuple(drawn), _named(table, ticket.pity, counts)


def split(drawn: Sequence[Drawn | DrawnItem]) -> tuple[tuple[Drawn, ...], tuple[DrawnItem, ...]]:
    """Events and receipts keep the two apart, so that `cards` holds nothing but cards."""
    cards = [each for each in drawn if isinstance(each, Drawn)]
    items = [each for each in drawn if isinstance(each, DrawnItem)] if len(cards) < len(drawn) else []
    return tuple(cards), tuple(items)


def in_order(cards: Iterable[Drawn], items: Iterable[DrawnItem]) -> list[Drawn | DrawnItem]:
    """The opposite of `split`."""
    drawn: list[Drawn | DrawnItem] = list(cards)
    for item in items:
        drawn.insert(max(0, min(item.number, len(drawn))), item)
    return drawn


def pity_after(table: Table, pity: Mapping[str, int], drawn: Iterable[Drawn | DrawnItem]) -> dict[str, int]:
    """It follows from the rarities, so it needs no seed. A rarity that the table lacks is no pull."""
    rates, tiers = Rates(table.tiers), {tier.name: number for number, tier in enumerate(table.tiers)}
    counts = rates.counts_of(pity)
    for each in drawn:
        if each.rarity in tiers:
            counts = rates.after(counts, tiers[each.rarity])
    return _named(table, pity, counts)


def _named(table: Table, before: Mapping[str, int], counts: Iterable[int]) -> dict[str, int]:
    pity = {**before, **{tier.name: count for tier, count in zip(table.tiers, counts, strict=True)}}
    return {name: count for name, count in pity.items() if count}

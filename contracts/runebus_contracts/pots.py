"""A pot: what each player pays to enter, and how the whole is shared at the end."""

from collections import defaultdict
from collections.abc import Sequence
from fractions import Fraction
from typing import Annotated, NamedTuple

from msgspec import Meta, Struct

from runebus_contracts.ledger import RUNES, Currency

MAX_FEE = 10**9
MAX_PLACES = 64
MAX_RAKE = 50

Fee = Annotated[int, Meta(ge=1, le=MAX_FEE)]
Shares = Annotated[tuple[Annotated[int, Meta(ge=1, le=100)], ...], Meta(min_length=1, max_length=MAX_PLACES)]
Rake = Annotated[int, Meta(ge=0, le=MAX_RAKE)]


class Pot(Struct, frozen=True, forbid_unknown_fields=True):
    """`rake` is a percentage of the pot, and `shares` are each place's percentage of the rest, best first."""

    fee: Fee
    currency: Currency = RUNES
    shares: Shares = (100,)
    rake: Rake = 0

    def __post_init__(self) -> None:
        if fault := why_not_shares(self.shares):
            raise ValueError(fault)

    @property
    def price(self) -> dict[str, int]:
        return {self.currency: self.fee}


def why_not_shares(shares: Sequence[int]) -> str | None:
    if sum(shares) != 100:
        return f"`shares` are percentages, and must add up to 100, not {sum(shares)}"
    if list(shares) != sorted(shares, reverse=True):
        return "`shares` begin with first place, and no place may get more than the one before it"
    return None


class Share(NamedTuple):
    """The fields of the wallet's `pay_out`: what the player keeps, and their part of the rake."""

    amount: int
    rake: int


def share_pot(
    total: int, ranks: Sequence[int], shares: Sequence[int] = (100,), rake: int = 0, teams: Sequence[int] = ()
) -> list[Share]:
    """Each entrant's share of `total`, which they add up to exactly. The lowest rank is the best.

    A team takes one place, by its best rank, and its members share equally. Those who tie share equally the
    places that they fill. With fewer places than `shares`, the pot is shared in proportion to the first ones.
    The rake is rounded down. What rounding leaves over goes one each to the largest fractions, and among
    equal ones to the better rank, and then to the earlier entrant.
    """
    sides: defaultdict[int, list[int]] = defaultdict(list)
    for entrant in range(len(ranks)):
        sides[teams[entrant] if teams else entrant].append(entrant)
    tied: defaultdict[int, list[list[int]]] = defaultdict(list)
    for side in sides.values():
        tied[min(ranks[entrant] for entrant in side)].append(side)
    weights, place = [Fraction(0)] * len(ranks), 0
    for _, level in sorted(tied.items()):
        for side in level:
            for entrant in side:
                weights[entrant] = Fraction(sum(shares[place : place + len(level)]), len(level) * len(side))
        place += len(level)
    raked = total * rake // 100
    return list(map(Share, _divide(total - raked, weights, ranks), _divide(raked, weights, ranks)))


def _divide(total: int, weights: Sequence[Fraction], ranks: Sequence[int]) -> list[int]:
    whole = sum(weights)
    exact = [total * weight / whole for weight in weights]
    parts = [int(each) for each in exact]
    by_claim = sorted(range(len(parts)), key=lambda each: (parts[each] - exact[each], ranks[each], each))
    for entrant in by_claim[: total - sum(parts)]:
        parts[entrant] += 1
    return parts

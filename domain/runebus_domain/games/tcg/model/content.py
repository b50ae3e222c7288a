"""All of the game's data, as it is stored."""

from typing import Annotated, TypeAlias

from msgspec import Meta, Struct

from runebus_contracts.decks import Deck
from runebus_domain.games.tcg.model.cards import Card, Name, Rarity

MAX_STAKE = 10**12

Count: TypeAlias = Annotated[int, Meta(ge=1, le=100)]
Percent: TypeAlias = Annotated[int, Meta(ge=0, le=100)]
Amount: TypeAlias = Annotated[int, Meta(ge=0, le=100_000)]
Stake: TypeAlias = Annotated[int, Meta(ge=1, le=MAX_STAKE)]


class Rules(Struct, frozen=True, forbid_unknown_fields=True):
    opening_hand: Count
    draw: Count
    summons: Count
    round_limit: Count
    first_attack_round: Count
    # The stake of a casual match, at which damage to a player is not scaled.
    base_stake: Stake
    min_stake: Stake
    stake_cap_percent: Percent
    heavy_percent: Amount
    max_negation: Percent
    max_guard: Percent
    dodge_stamina: Amount
    block_stamina: Amount
    star_percent: Percent
    level_percent: Percent
    min_deck: Count
    max_deck: Count
    max_copies: Count
    # By category. Items have a price of their own, and creatures, NPCs and bosses sell for their runes.
    sell_prices: dict[str, Amount]
    rarity_percent: dict[Rarity, Amount]


class Content(Struct, frozen=True, forbid_unknown_fields=True):
    rules: Rules
    cards: dict[int, Card]
    decks: dict[Name, Deck]
    starter: Deck


class Options(Struct, frozen=True, forbid_unknown_fields=True):
    """What the creator of a match may choose. Each seat has a deck, or the name of a ready-made one."""

    decks: tuple[Deck | Name, Deck | Name] | None = None
    stake: Stake | None = None

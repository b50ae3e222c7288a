"""A deck as an album keeps it and as a match receives it: a copy, upgrades included."""

from typing import Annotated

from msgspec import Meta, Struct

MAX_STARS = 5
MAX_LEVEL = 25
MAX_DECK_ENTRIES = 200


class DeckCard(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """`choices` settles what the card leaves to the deck, such as `{"light": "axe_swing"}` for a boss."""

    card: Annotated[int, Meta(ge=0, le=10**9)]
    copies: Annotated[int, Meta(ge=1, le=100)] = 1
    stars: Annotated[int, Meta(ge=0, le=MAX_STARS)] = 0
    level: Annotated[int, Meta(ge=0, le=MAX_LEVEL)] = 0
    choices: Annotated[dict[str, str], Meta(max_length=8)] = {}


Deck = Annotated[tuple[DeckCard, ...], Meta(max_length=MAX_DECK_ENTRIES)]

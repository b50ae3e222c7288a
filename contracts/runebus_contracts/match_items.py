"""What a seat brought to a match: the items that its player had equipped."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from runebus_contracts.ids import Token, whole

MAX_SLOTS = 32
MAX_TRAITS = 16

Colour = Annotated[str, Meta(pattern=whole("#[0-9a-fA-F]{6}", 'a colour such as "#1b3a6b"'))]
Pattern = Literal["plain", "stripes", "checks", "dots", "rays", "diamonds"]
Traits = Annotated[dict[Token, int | Annotated[str, Meta(max_length=64)]], Meta(max_length=MAX_TRAITS)]


class Look(Struct, frozen=True, forbid_unknown_fields=True):
    """The `pattern` is drawn in `accent`, on a ground of `colour`."""

    colour: Colour
    accent: Colour
    pattern: Pattern = "plain"


class BroughtItem(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """An item as the catalogue had it when the match began. `traits` mean what the game says they do."""

    item: Token
    name: Annotated[str, Meta(max_length=80)]
    look: Look | None = None
    traits: Traits = {}


# By slot.
Brought = Annotated[dict[Token, BroughtItem], Meta(max_length=MAX_SLOTS)]

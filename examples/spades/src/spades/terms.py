"""The numbers in `content/`, and the options that change a match's length."""

from typing import Annotated, TypeAlias

from msgspec import Meta, Struct

Points: TypeAlias = Annotated[int, Meta(ge=0, le=10_000)]
Target: TypeAlias = Annotated[int, Meta(ge=1, le=10_000)]
Hands: TypeAlias = Annotated[int, Meta(ge=1, le=100)]
Cards: TypeAlias = Annotated[int, Meta(ge=1, le=13)]


class Length(Struct, frozen=True, forbid_unknown_fields=True):
    target: Target
    floor: Annotated[int, Meta(ge=-10_000, le=-1)]
    hands: Hands
    cards: Cards


class Scoring(Struct, frozen=True, forbid_unknown_fields=True):
    trick: Points
    nil: Points
    bag: Points
    bag_limit: Annotated[int, Meta(ge=1, le=100)]
    bag_penalty: Points


class Content(Struct, frozen=True):
    length: Length
    scoring: Scoring


class Options(Struct, frozen=True, forbid_unknown_fields=True):
    """What is left out comes from `length.toml`."""

    target: Target | None = None
    hands: Hands | None = None
    cards: Cards | None = None

    def applied_to(self, usual: Length) -> Length:
        return Length(
            self.target or usual.target, usual.floor, self.hands or usual.hands, self.cards or usual.cards
        )

"""A card, and the small vocabulary of moves and effects that it is built from."""

from typing import Annotated, Literal, TypeAlias

from msgspec import Meta, Struct

# An id is serial * 100 + its category's place here, counted from 1.
CATEGORIES = (
    "ammunition", "chest", "ashes", "bosses", "classes", "creatures", "gloves", "helms", "incantations",
    "items", "legs", "locations", "npcs", "shields", "sorceries", "spirits", "talismans", "weapons",
)  # fmt: skip
UNITS = ("classes", "npcs", "creatures", "bosses", "spirits")
ARMOUR = ("helms", "chest", "legs", "gloves")
SPELLS = ("sorceries", "incantations")
# Where a Class wears each category. It has one of each place.
GEAR = {
    "weapons": "weapon", "ammunition": "ammunition", "shields": "shield", "helms": "helm", "chest": "chest",
    "legs": "legs", "gloves": "gloves", "talismans": "talisman", "items": "item", "sorceries": "spell",
    "incantations": "spell", "ashes": "ash",
}  # fmt: skip
UPGRADES = {"weapons": "weapon", "classes": "class", "spirits": "spirit"}
SINGLE, AREA, LONG = 1, 2, 3

Name: TypeAlias = Annotated[str, Meta(min_length=1, max_length=64)]
Chance: TypeAlias = Annotated[int, Meta(ge=1, le=100)]
Range: TypeAlias = Annotated[int, Meta(ge=0, le=LONG)]
Rarity: TypeAlias = Literal["common", "uncommon", "rare", "epic", "legendary"]
Stat: TypeAlias = Literal["attack", "magic", "defence", "negation", "poise", "guard", "recovery"]
Kind: TypeAlias = Literal["light", "heavy", "magic", "skill"]
Trigger: TypeAlias = Literal["always", "summon", "play", "activate", "use", "hit", "round", "death"]
Target: TypeAlias = Literal["self", "target", "front", "allies", "foes"]
# Effects that fall together are applied in this order, whichever seat they belong to.
Deed: TypeAlias = Literal[
    "damage", "bleed", "heal", "restore", "poison", "boost",
    "draw", "search", "recall", "reveal", "banish", "offer", "cancel",
]  # fmt: skip
ON_UNITS = ("damage", "bleed", "heal", "restore", "poison", "boost")
HOSTILE = ("target", "front", "foes")


class Part(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    pass


class Stats(Part, frozen=True):
    """`negation` and `guard` are percentages. `recovery` is the stamina that returns each round."""

    attack: int = 0
    magic: int = 0
    defence: int = 0
    negation: int = 0
    poise: int = 0
    guard: int = 0
    recovery: int = 0


class Effect(Part, frozen=True):
    when: Trigger
    do: Deed
    target: Target = "self"
    amount: int = 0
    stat: Stat | None = None
    chance: Chance = 100
    turns: int = 0
    categories: tuple[str, ...] = ()


class Move(Part, frozen=True):
    """`power` is a percentage of the unit's attack or magic. A move of no power only has its effects."""

    name: Name
    kind: Kind
    power: int = 100
    range: Range = 0
    chance: Chance = 95
    stamina: int = 0
    fp: int = 0
    poise: int = 0
    effects: Annotated[tuple[Effect, ...], Meta(max_length=4)] = ()


class Tribute(Part, frozen=True):
    tag: Name
    count: Annotated[int, Meta(ge=1, le=5)]


class Card(Part, frozen=True):
    """docs/players/tcg-cards.md explains each field."""

    id: Annotated[int, Meta(ge=101, le=10**9)]
    name: Name
    rarity: Rarity
    dupl: bool = True
    find: bool = True

    hp: int = 0
    fp: int = 0
    stamina: int = 0
    stats: Stats = Stats()
    moveset: str = ""
    moves: Annotated[tuple[Move, ...], Meta(max_length=12)] = ()
    effects: Annotated[tuple[Effect, ...], Meta(max_length=8)] = ()
    tags: Annotated[tuple[Name, ...], Meta(max_length=8)] = ()
    runes: int = 0
    level: int = 0
    tribute: Tribute | None = None
    mimic: bool = False
    support: bool = False
    weapon: int = 0
    armour: Annotated[tuple[int, ...], Meta(max_length=4)] = ()
    range: Range = 0
    bow: bool = False
    time: int = 0
    consumable: bool = False
    sellvalue: int = 0
    trophies: int = 0
    check: bool = False

    # The loader fills these in, and a deck the rest. `bonus` is the percentage that stars and upgrades added.
    category: str = ""
    area: str = ""
    text: str = ""
    stars: int = 0
    upgrade: int = 0
    bonus: int = 0

    @property
    def is_unit(self) -> bool:
        return self.category in UNITS and not self.support

    @property
    def is_counter(self) -> bool:
        return any(effect.do == "cancel" for effect in self.effects)

    def effect(self, when: Trigger) -> Effect | None:
        return next((effect for effect in self.effects if effect.when == when), None)

"""The whole duel, secrets included. Copies of a card are alike, so its id is all that names one."""

from typing import Literal, TypeAlias

from msgspec import Struct

from runebus_domain.games.tcg.model.cards import Card, Effect

SLOTS = 5
SEATS = (0, 1)

Action: TypeAlias = Literal["dodge", "block", "charge", "move", "item", "light", "magic", "skill", "heavy"]


class Named(Struct, frozen=True):
    id: int
    name: str


class Worn(Struct, frozen=True, omit_defaults=True):
    """Its effects hold while it is `active`, to the end of round `until` if it has one.

    What a Mimic Tear `copied` is no card, and so never reaches the Erdtree.
    """

    place: str
    card: Card
    until: int | None = None
    active: bool = True
    copied: bool = False


class Status(Struct, frozen=True):
    """A boost or a poison that seat `by` put on a unit, to the end of round `until`."""

    source: Named
    by: int
    effect: Effect
    until: int


class Unit(Struct, frozen=True):
    """`since`, `dodged` and `activated` are the rounds in which it came, and last did those."""

    card: Card
    hp: int
    fp: int
    stamina: int
    since: int
    gear: tuple[Worn, ...] = ()
    statuses: tuple[Status, ...] = ()
    charged: bool = False
    dodged: int | None = None
    activated: int | None = None

    def worn(self, place: str) -> Worn | None:
        for worn in self.gear:
            if worn.place == place:
                return worn
        return None


class Support(Struct, frozen=True):
    card: Card
    until: int | None = None


class Order(Struct, frozen=True):
    slot: int
    action: Action
    target: int | None = None


class Ward(Struct, frozen=True):
    """A counter that is armed: in the hand, or on the unit in slot `holder`."""

    card: int
    holder: int | None = None


class Side(Struct, frozen=True):
    """`hand` and `erdtree` are sorted, so that their order says nothing. `deck` has its top card first."""

    deck_name: str = ""
    cards: dict[int, Card] = {}
    deck: tuple[int, ...] = ()
    hand: tuple[int, ...] = ()
    erdtree: tuple[int, ...] = ()
    field: tuple[Unit | None, ...] = (None,) * SLOTS
    support: Support | None = None
    life: int = 0
    winnings: int = 0
    loot: int = 0
    plan: tuple[Order, ...] | None = None
    ward: Ward | None = None

    def units(self) -> list[tuple[int, Unit]]:
        return [(slot, unit) for slot, unit in enumerate(self.field) if unit is not None]

    def has(self, category: str) -> bool:
        return any(unit is not None and unit.card.category == category for unit in self.field)

    def named(self, card: int) -> Named:
        return Named(card, self.cards[card].name)


class Ending(Struct, frozen=True):
    ranks: tuple[int, int]
    reason: str


class State(Struct, frozen=True):
    """`lead` started this round. `summons` and `offerings` (tributes of any kind) are the active seat's."""

    sides: tuple[Side, Side] = (Side(), Side())
    stake: int = 0
    round: int = 0
    lead: int = 0
    active: int = 0
    summons: int = 0
    offerings: int = 0
    ending: Ending | None = None

    def unit(self, seat: int, slot: int) -> Unit:
        unit = self.sides[seat].field[slot]
        assert unit is not None
        return unit

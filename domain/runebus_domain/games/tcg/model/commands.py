"""What a seat may ask for, and the codes with which it may be refused. Slots count from 0."""

from enum import StrEnum
from typing import Annotated, TypeAlias

from msgspec import Meta

from runebus_domain.games.tcg.model.state import SLOTS
from runebus_domain.kernel import Command

Slot: TypeAlias = Annotated[int, Meta(ge=0, lt=SLOTS)]


class Summon(Command, frozen=True, omit_defaults=True):
    """`tributes` are the slots of the units that pay for a boss."""

    card: int
    slot: Slot
    tributes: Annotated[tuple[Slot, ...], Meta(max_length=SLOTS)] = ()


class PlaceSupport(Command, frozen=True):
    card: int


class Equip(Command, frozen=True):
    card: int
    slot: Slot


class PlayCard(Command, frozen=True, omit_defaults=True):
    """`pick` is the card to take, for an effect that searches the deck or the Erdtree."""

    card: int
    pick: int | None = None


class Activate(Command, frozen=True, omit_defaults=True):
    slot: Slot
    pick: int | None = None


class Cancel(Command, frozen=True, omit_defaults=True):
    """Spend a counter, from the hand or from the unit in slot `holder`, on the effects of the card `source`.

    They are in force on the unit at `seat` and `slot`. Without a slot, `source` is that seat's support.
    """

    card: int
    source: int
    seat: Annotated[int, Meta(ge=0, le=1)]
    slot: Slot | None = None
    holder: Slot | None = None


class Plan(Command, frozen=True):
    """Ends the turn. Orders are `slot:action` or `slot:action:target`; `slot:arm` or `hand:arm:card` arms."""

    orders: Annotated[tuple[Annotated[str, Meta(max_length=32)], ...], Meta(max_length=SLOTS + 1)] = ()


Deployment: TypeAlias = Summon | PlaceSupport | Equip | PlayCard | Activate | Cancel
AnyCommand: TypeAlias = Deployment | Plan


class Illegal(StrEnum):
    # Decks
    DECK_SIZE = "deck_size"
    UNKNOWN_CARD = "unknown_card"
    NOT_A_DECK_CARD = "not_a_deck_card"
    TOO_MANY_COPIES = "too_many_copies"
    COPIES_DIFFER = "copies_differ"
    NOT_UPGRADABLE = "not_upgradable"
    BAD_CHOICE = "bad_choice"

    # Deployment
    NOT_IN_HAND = "not_in_hand"
    WRONG_CARD = "wrong_card"
    NO_SUMMON_LEFT = "no_summon_left"
    SLOT_OCCUPIED = "slot_occupied"
    SLOT_EMPTY = "slot_empty"
    NEEDS_CLASS = "needs_class"
    ONE_BOSS = "one_boss"
    BAD_TRIBUTES = "bad_tributes"
    NOT_READY = "not_ready"
    BAD_PICK = "bad_pick"
    NO_SUCH_EFFECT = "no_such_effect"

    # Plans
    BAD_ORDER = "bad_order"
    ONE_ACTION = "one_action"
    NO_SUCH_MOVE = "no_such_move"
    TOO_EARLY = "too_early"
    OUT_OF_REACH = "out_of_reach"
    NOT_CHARGED = "not_charged"
    JUST_DODGED = "just_dodged"
    NEEDS_AMMUNITION = "needs_ammunition"
    NO_STAMINA = "no_stamina"
    NO_FP = "no_fp"

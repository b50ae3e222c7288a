"""All that can happen in a duel. Events carry names and results, so they fold and read without content."""

from typing import Literal, TypeAlias

from msgspec import Struct

from runebus_domain.games.tcg.model.cards import Card
from runebus_domain.games.tcg.model.state import Action, Named, Order, Status, Support, Unit, Ward, Worn
from runebus_domain.kernel import Event


class Who(Struct, frozen=True):
    seat: int
    slot: int
    name: str


class DuelOpened(Event, frozen=True):
    stake: int
    coin: Literal["marika", "radagon"]
    first: int


class DeckDealt(Event, frozen=True):
    """`cards` has the deck's upgrades counted in. Only its owner sees them, and nobody sees the `order`."""

    seat: int
    size: int
    name: str = ""
    cards: tuple[Card, ...] = ()
    order: tuple[int, ...] = ()


class RoundStarted(Event, frozen=True):
    round: int
    lead: int


class TurnStarted(Event, frozen=True):
    seat: int
    summons: int


class CardsDrawn(Event, frozen=True):
    seat: int
    count: int
    cards: tuple[Named, ...] = ()


class UnitTributed(Event, frozen=True):
    who: Who
    unit: Unit


class UnitSummoned(Event, frozen=True):
    who: Who
    unit: Unit
    offerings: int = 0


class SupportPlaced(Event, frozen=True):
    seat: int
    support: Support


class CardEquipped(Event, frozen=True):
    who: Who
    worn: Worn
    replaced: Worn | None


class CardPlayed(Event, frozen=True):
    """From the hand to the Erdtree."""

    seat: int
    card: Named


class GearSpent(Event, frozen=True):
    who: Who
    place: str
    card: Named


class UnitActivated(Event, frozen=True):
    who: Who


class UnitOffered(Event, frozen=True):
    who: Who


class SummonGranted(Event, frozen=True):
    """One more summon this turn, and one tribute of any kind."""

    seat: int


class CardFound(Event, frozen=True):
    seat: int
    card: Named | None = None


class CardRecalled(Event, frozen=True):
    seat: int
    card: Named


class HandRevealed(Event, frozen=True):
    """`seat` shows its hand to its opponent, and not to spectators."""

    seat: int
    cards: tuple[Named, ...] | None = None


class SupportLeft(Event, frozen=True):
    seat: int
    card: Named
    cause: Literal["expired", "destroyed"]


class StatusGained(Event, frozen=True):
    who: Who
    status: Status


class EffectEnded(Event, frozen=True):
    """What the card `source` of seat `by` had in force on a unit."""

    who: Who
    source: Named
    by: int
    cause: Literal["expired", "cancelled"]


class EffectFailed(Event, frozen=True):
    """It missed its chance against the unit `who`, or else against a player."""

    seat: int
    source: Named
    who: Who | None


class EffectCountered(Event, frozen=True):
    """The counter that `seat` had armed stops an effect of `source`."""

    seat: int
    source: Named


class PlanMade(Event, frozen=True):
    seat: int
    orders: tuple[Order, ...] = ()
    ward: Ward | None = None


class ShowdownBegan(Event, frozen=True):
    round: int


class SpiritIdled(Event, frozen=True):
    who: Who


class UnitActed(Event, frozen=True):
    """`stamina` and `fp` are what it has left. The events that follow say what came of it."""

    who: Who
    action: Action
    move: str
    target: int | None
    stamina: int
    fp: int


class UnitMoved(Event, frozen=True):
    who: Who
    to: int


class MoveClashed(Event, frozen=True):
    who: Who
    to: int


class UnitStaggered(Event, frozen=True):
    who: Who
    poise_damage: int
    poise: int


class MoveMissed(Event, frozen=True):
    who: Who
    move: str


class BlowDodged(Event, frozen=True):
    who: Who
    source: str


class UnitHurt(Event, frozen=True):
    who: Who
    source: str
    cause: Literal["attack", "blocked", "damage", "bleed", "poison"]
    amount: int
    hp: int


class UnitHealed(Event, frozen=True):
    who: Who
    source: str
    amount: int
    hp: int


class FpRestored(Event, frozen=True):
    who: Who
    source: str
    amount: int
    fp: int


class RunesLost(Event, frozen=True):
    """From the life of `seat` to its opponent's winnings."""

    seat: int
    source: str
    cause: Literal["attack", "damage", "bleed", "forfeit"]
    amount: int
    life: int


class UnitDefeated(Event, frozen=True):
    who: Who
    loot: int


class Rested(Struct, frozen=True):
    seat: int
    slot: int
    stamina: int


class RoundEnded(Event, frozen=True):
    rested: tuple[Rested, ...]


class DuelEnded(Event, frozen=True):
    ranks: tuple[int, int]
    reason: str


# An effect is never undone: that it went through shows that the opponent had no counter armed.
Reversible: TypeAlias = UnitTributed | UnitSummoned | SupportPlaced | CardEquipped
AnyEvent: TypeAlias = (
    Reversible | DuelOpened | DeckDealt | RoundStarted | TurnStarted | CardsDrawn | CardPlayed | GearSpent
    | UnitActivated | UnitOffered | SummonGranted | CardFound | CardRecalled | HandRevealed | SupportLeft
    | StatusGained | EffectEnded | EffectFailed | EffectCountered | PlanMade | ShowdownBegan | SpiritIdled
    | UnitActed | UnitMoved | MoveClashed | UnitStaggered | MoveMissed | BlowDodged | UnitHurt | UnitHealed
    | FpRestored | RunesLost | UnitDefeated | RoundEnded | DuelEnded
)  # fmt: skip

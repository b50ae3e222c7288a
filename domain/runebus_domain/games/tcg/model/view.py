"""What a seat or a spectator (a seat of None) may know. Hands, decks and plans are secret."""

from msgspec import Struct

from runebus_domain.games.tcg.model import events
from runebus_domain.games.tcg.model.cards import Card, Move, Stats
from runebus_domain.games.tcg.model.fighter import moves_of, stats_of
from runebus_domain.games.tcg.model.state import (
    Ending,
    Named,
    Order,
    Side,
    State,
    Status,
    Support,
    Unit,
    Ward,
    Worn,
)


class UnitView(Struct, frozen=True):
    """`stats` and `moves` have gear, statuses and support counted in. `card` has the full HP and so on."""

    card: Card
    hp: int
    fp: int
    stamina: int
    stats: Stats
    moves: tuple[Move, ...]
    gear: tuple[Worn, ...]
    statuses: tuple[Status, ...]
    charged: bool
    since: int
    dodged: int | None


class Secrets(Struct, frozen=True):
    """`deck` lists what is left to draw, by id and not in order."""

    deck_name: str
    hand: tuple[Card, ...]
    deck: tuple[Named, ...]
    plan: tuple[Order, ...] | None
    ward: Ward | None


class SideView(Struct, frozen=True):
    life: int
    winnings: int
    loot: int
    deck_size: int
    hand_size: int
    has_planned: bool
    field: tuple[UnitView | None, ...]
    support: Support | None
    erdtree: tuple[Named, ...]


class View(Struct, frozen=True):
    seat: int | None
    stake: int
    round: int
    lead: int
    active: int
    summons: int
    offerings: int
    sides: tuple[SideView, ...]
    own: Secrets | None
    ending: Ending | None


def view(state: State, seat: int | None) -> View:
    return View(
        seat=seat,
        stake=state.stake,
        round=state.round,
        lead=state.lead,
        active=state.active,
        summons=state.summons,
        offerings=state.offerings,
        sides=tuple(map(_side_view, state.sides)),
        own=None if seat is None else _secrets(state.sides[seat]),
        ending=state.ending,
    )


def redact(event: events.AnyEvent, seat: int | None) -> events.AnyEvent:
    match event:
        case events.DeckDealt() if seat == event.seat:
            return events.DeckDealt(event.seat, event.size, event.name, event.cards)
        case events.DeckDealt():
            return events.DeckDealt(event.seat, event.size)
        case events.CardsDrawn() if seat != event.seat:
            return events.CardsDrawn(event.seat, event.count)
        case events.CardFound() | events.PlanMade() if seat != event.seat:
            return type(event)(event.seat)
        case events.HandRevealed() if seat is None:
            return events.HandRevealed(event.seat)
    return event


def _secrets(side: Side) -> Secrets:
    hand = tuple(side.cards[card] for card in side.hand)
    return Secrets(side.deck_name, hand, tuple(map(side.named, sorted(side.deck))), side.plan, side.ward)


def _side_view(side: Side) -> SideView:
    return SideView(
        life=side.life,
        winnings=side.winnings,
        loot=side.loot,
        deck_size=len(side.deck),
        hand_size=len(side.hand),
        has_planned=side.plan is not None,
        field=tuple(None if unit is None else _unit_view(unit, side) for unit in side.field),
        support=side.support,
        erdtree=tuple(map(side.named, side.erdtree)),
    )


def _unit_view(unit: Unit, side: Side) -> UnitView:
    return UnitView(
        card=unit.card,
        hp=unit.hp,
        fp=unit.fp,
        stamina=unit.stamina,
        stats=stats_of(unit, side),
        moves=tuple(move for _, move in moves_of(unit).values()),
        gear=unit.gear,
        statuses=unit.statuses,
        charged=unit.charged,
        since=unit.since,
        dodged=unit.dodged,
    )

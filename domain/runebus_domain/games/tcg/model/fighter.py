"""What a unit's card, gear, statuses and support add up to."""

from collections.abc import Iterator

from msgspec.structs import astuple

from runebus_domain.games.tcg.model.cards import AREA, LONG, Card, Effect, Move, Stats
from runebus_domain.games.tcg.model.state import SLOTS, Side, Unit

_PLACE_OF_STAT = {name: place for place, name in enumerate(Stats.__struct_fields__)}


def has_bow(unit: Unit) -> bool:
    weapon = unit.worn("weapon")
    return weapon is not None and weapon.card.bow


def effects_of(unit: Unit) -> Iterator[tuple[Card, Effect]]:
    """Its own effects, and those of its gear that are in force. Ammunition counts only with a bow."""
    for effect in unit.card.effects:
        yield unit.card, effect
    for worn in unit.gear:
        if worn.active and (worn.place != "ammunition" or has_bow(unit)):
            for effect in worn.card.effects:
                yield worn.card, effect


def stats_of(unit: Unit, side: Side) -> Stats:
    if not (unit.gear or unit.statuses or side.support):
        return unit.card.stats
    parts = [worn.card.stats for worn in unit.gear if worn.place != "ammunition" or has_bow(unit)]
    totals = [sum(column) for column in zip(*map(astuple, (unit.card.stats, *parts)), strict=True)]
    boosts = [effect for _, effect in effects_of(unit) if effect.when == "always"]
    boosts += [status.effect for status in unit.statuses]
    if side.support is not None:
        boosts += [effect for effect in side.support.card.effects if effect.when == "always"]
    for boost in boosts:
        if boost.stat is not None:
            totals[_PLACE_OF_STAT[boost.stat]] += boost.amount
    return Stats(*[max(total, 0) for total in totals])


def moves_of(unit: Unit) -> dict[str, tuple[Card, Move]]:
    """By kind, with the card that gives it. A weapon's replace the unit's own; an Ash of War needs one."""
    is_armed = unit.worn("weapon") is not None
    cards = [unit.card, *(worn.card for worn in unit.gear if is_armed or worn.place != "ash")]
    return {move.kind: (card, move) for card in cards for move in card.moves}


def reach(slot: int, move_range: int = AREA) -> list[int]:
    """The opposing slots that a move can hit: the opposite one, then the nearest, lower before higher."""
    furthest = SLOTS if move_range == LONG else 1
    slots = [each for each in range(SLOTS) if abs(each - slot) <= furthest]
    return sorted(slots, key=lambda each: abs(each - slot))

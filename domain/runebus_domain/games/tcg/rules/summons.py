"""Bringing units to the field: the limit, tributes for a boss, and the Mimic Tear's copy."""

from collections.abc import Iterator
from itertools import combinations

from msgspec.structs import replace

from runebus_domain.games.tcg.catalogue.text import listed
from runebus_domain.games.tcg.catalogue.upgrades import strengthened
from runebus_domain.games.tcg.model import events
from runebus_domain.games.tcg.model.cards import Card
from runebus_domain.games.tcg.model.commands import Illegal, Summon
from runebus_domain.games.tcg.model.fighter import stats_of
from runebus_domain.games.tcg.model.state import SLOTS, Side, State, Unit
from runebus_domain.games.tcg.rules.effects import fire, triggered
from runebus_domain.games.tcg.rules.scene import Scene
from runebus_domain.kernel import Refusal


def check_summon(state: State, card: Card, command: Summon) -> Refusal | None:
    side = state.sides[state.active]
    if not card.is_unit:
        return Refusal(Illegal.WRONG_CARD, f"{card.name} is not a unit that fights")
    if not state.summons:
        return Refusal(Illegal.NO_SUMMON_LEFT, "you have used this turn's summon")
    if card.mimic and not side.has("classes"):
        return Refusal(Illegal.NEEDS_CLASS, f"{card.name} needs a Class on your field to copy")
    if card.category == "bosses" and side.has("bosses"):
        return Refusal(Illegal.ONE_BOSS, "you have a boss on the field already")
    if (holder := side.field[command.slot]) is not None and command.slot not in command.tributes:
        others = ", and you have no free slot" if all(side.field) else ""
        return Refusal(Illegal.SLOT_OCCUPIED, f"{holder.card.name} stands in slot {command.slot}{others}")
    if card.tribute is None:
        return Refusal(Illegal.BAD_TRIBUTES, f"{card.name} takes no tributes") if command.tributes else None
    paid, fitting, count = command.tributes, _fitting(side, card.tribute.tag), card.tribute.count
    if len(set(paid) & set(fitting)) < len(paid) or not count - state.offerings <= len(paid) <= count:
        wanted = f"{card.name} takes {count} of your {card.tribute.tag} units as tribute"
        have = listed([f"{state.unit(state.active, slot).card.name} in slot {slot}" for slot in fitting])
        return Refusal(Illegal.BAD_TRIBUTES, f"{wanted}, and you have {have or 'none on your field'}")
    return None


def summons_of(state: State, card: Card) -> Iterator[Summon]:
    """Every summon of `card` that is worth checking."""
    side = state.sides[state.active]
    payments: list[tuple[int, ...]] = [()]
    if card.tribute is not None:
        fitting = _fitting(side, card.tribute.tag)
        payments = [paid for count in range(card.tribute.count + 1) for paid in combinations(fitting, count)]
    for paid in payments:
        yield from (
            Summon(card.id, slot, paid) for slot in range(SLOTS) if not side.field[slot] or slot in paid
        )


def summon(scene: Scene, command: Summon) -> None:
    seat = scene.state.active
    side = scene.state.sides[seat]
    card = side.cards[command.card]
    for slot in sorted(command.tributes):
        scene.emit(events.UnitTributed(scene.who(seat, slot), scene.state.unit(seat, slot)))
    unit = Unit(card, card.hp, card.fp, card.stamina, scene.state.round)
    offerings = 0 if card.tribute is None else card.tribute.count - len(command.tributes)
    who = events.Who(seat, command.slot, card.name)
    scene.emit(events.UnitSummoned(who, _as_copy(unit, side) if card.mimic else unit, offerings))
    fire(scene, triggered(scene.state.sides[seat], seat, command.slot, "summon"))


def _fitting(side: Side, tag: str) -> list[int]:
    return [slot for slot, unit in side.units() if tag in unit.card.tags]


def _as_copy(mimic: Unit, side: Side) -> Unit:
    """`max` keeps the first of equals, which is the one in the lowest slot."""
    classes = [unit for _, unit in side.units() if unit.card.category == "classes"]
    model = max(classes, key=lambda unit: (unit.card.level, stats_of(unit, side).attack))
    body = strengthened(model.card, mimic.card.bonus)
    card = replace(
        mimic.card, hp=body.hp, fp=body.fp, stamina=body.stamina, stats=body.stats, moves=body.moves
    )
    gear = tuple(replace(worn, copied=True) for worn in model.gear)
    return Unit(card, card.hp, card.fp, card.stamina, mimic.since, gear)

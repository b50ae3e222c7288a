"""What each category of card may have. A field that the rules would ignore is an error, so no text lies."""

from collections.abc import Iterator
from typing import Any

from msgspec import Struct
from msgspec.structs import asdict, fields

from runebus_domain.games.tcg.model.cards import (
    ARMOUR,
    CATEGORIES,
    HOSTILE,
    ON_UNITS,
    SPELLS,
    Card,
    Effect,
    Move,
)
from runebus_domain.kernel import names

MAX_NUMBER = 100_000

# A field of a card, and what is wrong with it.
Fault = tuple[str, str]

_COMMON = {"id", "name", "rarity", "dupl", "find", "category", "area"}
_BODY = "hp! stamina! fp stats! effects tags moves! moveset range"
_ARMOUR = "stats! effects time"
# The fields that a role may have. Those marked with ! it must have.
_FIELDS = {
    "classes": f"{_BODY} level! runes",
    "creatures": f"{_BODY} runes!",
    "spirits": f"{_BODY} runes",
    "bosses": f"{_BODY} runes! tribute!",
    "npcs": "hp! stamina! fp stats effects tags moves runes! weapon! armour!",
    "support": "support effects! time runes!",
    "mimic": "mimic tags runes",
    "weapons": "stats! range! moves! moveset bow effects",
    "ammunition": "stats effects",
    "shields": "stats! effects",
    "talismans": "stats effects",
    "items": "effects! consumable sellvalue!",
    "ashes": "moves! range",
    "locations": "trophies check",
    **dict.fromkeys(SPELLS, "moves effects range"),
    **dict.fromkeys(ARMOUR, _ARMOUR),
}
_OF_UNITS = ("summon", "activate", "hit", "round", "death")
_OF_GEAR = ("always", "hit", "round", "death")
_TRIGGERS = {
    **dict.fromkeys(("classes", "creatures", "spirits", "bosses", "npcs"), _OF_UNITS),
    **dict.fromkeys(SPELLS, ("play",)),
    "support": ("always", "summon", "round"),
    "items": ("use", "play"),
}
_KINDS = {"weapons": ("light", "heavy"), "ashes": ("skill",), **dict.fromkeys(SPELLS, ("magic",))}
_ONLY_WHEN = {
    "search": ("play", "activate"),
    "recall": ("play", "activate"),
    "offer": ("activate",),
    "cancel": ("play",),
}


def faults(card: Card) -> Iterator[Fault]:
    role = card.category
    role = (
        "support"
        if card.support and role == "npcs"
        else "mimic"
        if card.mimic and role == "spirits"
        else role
    )
    allowed = _FIELDS[role].split()
    for field in fields(card):
        is_set = getattr(card, field.name) != field.default
        if not is_set and f"{field.name}!" in allowed:
            yield field.name, f"a card among the {card.category} needs it"
        if is_set and field.name not in _COMMON and not {field.name, f"{field.name}!"} & set(allowed):
            yield field.name, "this kind of card doesn't use it"
    yield from _out_of_bounds(card, "")
    yield from _card_faults(card)
    yield from _move_faults(card, role)
    for place, effect in enumerate(card.effects):
        has_unit = role != "support" and effect.when != "play"
        for name, cause in _effect_faults(effect, _TRIGGERS.get(role, _OF_GEAR), has_unit):
            yield f"effects[{place}].{name}", cause


def _out_of_bounds(value: Any, path: str) -> Iterator[Fault]:
    if isinstance(value, Struct):
        for name, inner in asdict(value).items():
            if name not in ("id", "weapon", "armour"):
                yield from _out_of_bounds(inner, f"{path}.{name}" if path else name)
    elif isinstance(value, tuple):
        for place, inner in enumerate(value):
            yield from _out_of_bounds(inner, f"{path}[{place}]")
    elif isinstance(value, int):
        least = -MAX_NUMBER if path.startswith("stats.") or path.endswith(".amount") else 0
        if not least <= value <= MAX_NUMBER:
            yield path, f"must be from {least:,} to {MAX_NUMBER:,}"
    elif isinstance(value, str) and (fault := names.fault(value)):
        yield path, fault


def _card_faults(card: Card) -> Iterator[Fault]:
    triggers = [effect.when for effect in card.effects]
    if card.category == "locations" and card.find:
        yield "find", "a location is an arena, and can't be in a banner"
    if card.category != "locations" and not (
        card.mimic or card.moves or triggers or any(asdict(card.stats).values())
    ):
        yield "effects", "the card does nothing"
    if card.hp and min(asdict(card.stats).values()) < 0:
        yield "stats", "a unit's can't be negative"
    if card.category in ARMOUR and bool(card.time) != bool(triggers):
        yield "time", "armour has it exactly when it has effects"
    if card.category == "shields" and card.stats.guard <= 0:
        yield "stats.guard", "a shield needs it"
    if triggers.count("activate") > 1:
        yield "effects", "only one can be activated"
    if "play" in triggers and (card.moves or set(triggers) != {"play"}):
        yield "effects", "a card that is played from the hand has no other effects or moves"
    if "play" in triggers and card.category == "items" and not card.consumable:
        yield "consumable", "an item that is played from the hand is used up"
    if len(triggers) > 1 and any(each.when == "play" and each.do in _ONLY_WHEN for each in card.effects):
        yield "effects", "a search, a recall or a counter must be the card's only effect"


def _move_faults(card: Card, role: str) -> Iterator[Fault]:
    kinds = [move.kind for move in card.moves]
    if role in ("bosses", "weapons", "classes") and not {"light", "heavy"} <= set(kinds):
        yield "moves", "it needs a light and a heavy attack"
    names = [move.name.lower().replace(" ", "_") for move in card.moves]
    for place, move in enumerate(card.moves):
        may_repeat = role == "bosses" and move.kind in ("light", "heavy")
        if move.kind not in _KINDS.get(role, ("light", "heavy", "magic")):
            yield f"moves[{place}].kind", f"this kind of card has no {move.kind} moves"
        if (kinds.count(move.kind) > 1 and not may_repeat) or names.count(names[place]) > 1:
            yield f"moves[{place}]", "another move has the same kind or name"
        for pool in ("stamina", "fp"):
            if card.hp and getattr(move, pool) > getattr(card, pool):
                yield f"moves[{place}].{pool}", "the unit could never afford it"
        yield from ((f"moves[{place}].{name}", cause) for name, cause in _one_move_faults(move))


def _one_move_faults(move: Move) -> Iterator[Fault]:
    if not move.power and (not move.effects or move.poise or move.kind in ("light", "heavy")):
        yield "power", "only a spell or skill with effects and no poise damage can do without"
    for place, effect in enumerate(move.effects):
        for name, cause in _effect_faults(effect, ("hit",) if move.power else ("use",), has_unit=True):
            yield f"effects[{place}].{name}", cause


def _effect_faults(effect: Effect, triggers: tuple[str, ...], has_unit: bool) -> Iterator[Fault]:
    do, is_passive = effect.do, effect.when == "always"
    triggers = tuple(each for each in triggers if each in _ONLY_WHEN.get(do, triggers))
    if effect.when not in triggers or (is_passive and do != "boost"):
        usable = ", ".join(each for each in triggers if each != "always" or do == "boost") or "none"
        yield "when", f"the triggers for {do!r} on this card are: {usable}"
    if effect.target not in (targets := _targets(effect, has_unit)):
        yield "target", f"must be one of: {', '.join(targets)}"
    needs = {
        "amount": do in ON_UNITS or do == "draw",
        "stat": do == "boost",
        "turns": do in ("boost", "poison") and not is_passive,
        "categories": do in ("search", "recall"),
    }
    for name, is_needed in needs.items():
        if bool(getattr(effect, name)) != is_needed:
            yield name, "this effect needs it" if is_needed else "this effect doesn't use it"
    if effect.amount < 0 and do != "boost":
        yield "amount", "only a boost can be negative"
    if effect.chance < 100 and (is_passive or do == "cancel"):
        yield "chance", "this effect is never rolled"
    if not set(effect.categories) <= set(CATEGORIES):
        yield "categories", f"the categories are {', '.join(CATEGORIES)}"


def _targets(effect: Effect, has_unit: bool) -> list[str]:
    if effect.do not in ON_UNITS:
        return ["self"]
    if effect.when == "always":
        return ["self" if has_unit else "allies"]
    targets = [
        "allies",
        "foes",
        *(["self", "front"] if has_unit else []),
        *(["target"] * (effect.when == "hit")),
    ]
    is_harm = effect.do in ("damage", "bleed", "poison")
    return [each for each in targets if effect.do == "boost" or (each in HOSTILE) == is_harm]

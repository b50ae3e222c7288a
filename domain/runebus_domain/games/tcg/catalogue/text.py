"""A card's text, written from the same fields that the rules read."""

from collections.abc import Iterator, Sequence

from msgspec.structs import asdict

from runebus_domain.games.tcg.model.cards import AREA, LONG, SINGLE, Card, Effect, Move, Stats

_RANGES = {SINGLE: "one slot in front", AREA: "all three slots in front", LONG: "any one slot"}
_WHOM = {
    "self": "this unit",
    "target": "each unit hit",
    "front": "each foe in front",
    "allies": "each of your units",
    "foes": "each foe",
}
_WHEN = {
    "summon": "When it arrives",
    "play": "Play from your hand",
    "activate": "Once a turn, from your next turn",
    "use": "As an action",
    "hit": "When it hits with anything but magic",
    "round": "After each showdown's attacks",
    "death": "When it is defeated",
}
_FIXED = {
    "reveal": "look at your opponent's hand",
    "banish": "destroy your opponent's support",
    "offer": "send this unit to the Erdtree for one more summon; it counts as one tribute of any kind",
}
_COUNTER = (
    "Equip it or keep it in your hand. Send it to the Erdtree to cancel an opponent's effect in force "
    "(a support is destroyed), or arm it in your plan to cancel their next one."
)
_CATEGORY_WORDS = {"classes": "Classes", "npcs": "NPCs", "ashes": "Ashes of War", "chest": "chest armour"}


def card_text(card: Card) -> str:
    return " ".join(_sentences(card))


def stats_text(stats: Stats, sign: str = "") -> str:
    return ", ".join(stat_text(name, value, sign) for name, value in asdict(stats).items() if value)


def kinds_of(effect: Effect) -> list[str]:
    """The kinds of card that it can take."""
    return [_CATEGORY_WORDS.get(each, each) for each in effect.categories]


def listed(names: Sequence[object], last: str = "and") -> str:
    """As in `0, 1 and 2`."""
    words = [str(name) for name in names]
    return f" {last} ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def deed_text(effect: Effect) -> str:
    whom, amount = _WHOM[effect.target], effect.amount
    struck = "each unit or player hit" if effect.target == "target" else whom
    kinds = ", ".join(kinds_of(effect))
    lasting = f" for {_count(effect.turns, 'turn')}" if effect.turns else ""
    words = {
        **_FIXED,
        "damage": f"deal {amount} damage to {struck}",
        "bleed": f"deal {amount} blood loss to {struck}",
        "heal": f"restore {amount} HP to {whom}",
        "restore": f"restore {amount} FP to {whom}",
        "poison": f"poison {whom} for {amount} damage a turn{lasting}",
        "boost": f"give {whom} {stat_text(effect.stat or '', amount, '+')}{lasting}",
        "draw": f"draw {_count(amount, 'card')}",
        "search": f"take a card from your deck ({kinds})",
        "recall": f"return a card from your Erdtree to your hand ({kinds})",
    }[effect.do]
    return words if effect.chance == 100 else f"{effect.chance}% chance to {words}"


def _sentences(card: Card) -> Iterator[str]:
    yield from _nature(card)
    if card.hp:
        pools = f"{card.hp} HP, {f'{card.fp} FP, ' if card.fp else ''}{card.stamina} stamina"
        yield f"{pools}, {stats_text(card.stats)}."
    elif card.stats != Stats():
        yield f"{stats_text(card.stats, '+')}."
    yield from map(_move, card.moves)
    for effect in card.effects:
        if effect.do == "cancel":
            yield _COUNTER
        else:
            yield f"{_WHEN.get(effect.when, 'Always')}: {deed_text(effect)}."
    if card.time:
        yield f"{'It stands' if card.support else 'Its effects last'} for {_count(card.time, 'turn')}."
    if card.consumable:
        yield "Used once."
    if card.tags:
        yield f"Tribute as: {', '.join(card.tags)}."
    if card.runes and card.is_unit:
        yield f"Drops {card.runes:,} runes."


def _nature(card: Card) -> Iterator[str]:
    if card.tribute is not None:
        yield f"Boss. Tribute: {card.tribute.count} {card.tribute.tag}."
    if card.support:
        yield "Support."
    if card.mimic:
        more = f", {card.bonus}% stronger" if card.bonus else ""
        yield f"Arrives as a copy of your strongest Class{more}, with its gear."
    if card.bow:
        yield "Needs ammunition."
    by_category = {
        "classes": f"Class, level {card.level}.",
        "spirits": "Acts only while you have a Class.",
        "ammunition": "Counts only with a bow.",
        "ashes": "Needs a weapon.",
        "shields": "Allows blocking.",
        "locations": f"Arena from {card.trophies:,} trophies{'; a checkpoint' if card.check else ''}.",
    }
    if card.category in by_category:
        yield by_category[card.category]


def _move(move: Move) -> str:
    parts = [f"{move.power}% power at {_RANGES[move.range]}"] if move.power else []
    parts.append(f"{move.chance}% success")
    costs = ((move.poise, "poise damage"), (move.stamina, "stamina"), (move.fp, "FP"))
    parts += [f"{value} {name}" for value, name in costs if value]
    deeds = "".join(f"; {'on a hit, ' if move.power else ''}{deed_text(each)}" for each in move.effects)
    return f"{move.name} ({move.kind}): {', '.join(parts)}{deeds}."


def stat_text(name: str, value: int, sign: str) -> str:
    return f"{value:{sign}}{'%' if name in ('negation', 'guard') else ''} {name}"


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"
